"""The one-line bars: tabs on top, and below, what just happened and which keys to press."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from memtui.tui.keys import Key

Part = tuple[Text, str]
"""Some text, and the action that a click on it runs."""


class LineBar(Widget):
    """A one-line bar of clickable parts.

    It is cheaper than Textual's Footer, which mounts a widget for each key at each change of focus.
    """

    ALLOW_SELECT = False

    def __init__(self, id: str | None, clicked: Callable[[str], object]) -> None:
        super().__init__(id=id)
        self._clicked = clicked
        self._parts: Callable[[int], Sequence[Part]] = lambda width: ()
        self._state: object = None

    def show(self, parts: Callable[[int], Sequence[Part]], state: object) -> None:
        """Set what the bar shows, unless `state` is unchanged. `parts` is given the width."""
        if state != self._state:
            self._parts, self._state = parts, state
            self.refresh()

    def render_line(self, y: int) -> Strip:
        text = Text.assemble(*(text for text, _ in self._parts(self.size.width)), end="")
        text.truncate(self.size.width, overflow="ellipsis", pad=True)
        return Strip(text.render(self.app.console)).apply_style(self.rich_style)

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for text, action in self._parts(self.size.width):
            x -= text.cell_len
            if x < 0:
                if action:
                    self._clicked(action)
                return


def key_parts(keys: Sequence[Key], width: int, *, always: int = 0) -> list[Part]:
    """Return bar parts for as many keys as fit. The last `always` keys are never dropped."""
    parts = [
        (Text.assemble(" ", (key.shown[0], "key"), (f" {key.label} ", "muted")), key.action)
        for key in keys
    ]
    while len(parts) > always and sum(text.cell_len for text, _ in parts) > width:
        del parts[len(parts) - always - 1]
    return parts


def spread(left: Sequence[Part], right: Sequence[Part], width: int) -> list[Part]:
    """Lay out left and right parts across the width, cutting only the first if they do not fit."""
    rest = sum(text.cell_len for text, _ in (*left[1:], *right))
    first = left[0][0].copy()
    first.truncate(max(width - rest, 1), overflow="ellipsis")
    gap = Text(" " * (width - rest - first.cell_len))
    return [(first, left[0][1]), *left[1:], (gap, ""), *right]
