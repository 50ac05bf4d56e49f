"""A scrolling pane of rendered text."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip

from memtui.tui.widgets.lines import Lines


class Pager(Lines):
    """Renders its blocks one at a time, only as far down as anyone has looked."""

    class TitleClicked(Message):
        def __init__(self, word: str) -> None:
            super().__init__()
            self.word = word

    def __init__(self, id: str | None = None, empty: Text | None = None) -> None:
        """`empty` is what it says while it is given nothing to show."""
        super().__init__(id)
        self._empty = [empty] if empty else []
        self._blocks: Sequence[RenderableType] = ()
        self._lines: list[Strip] = []
        self._done = 0
        self._width = 0

    def show(self, blocks: Sequence[RenderableType], *, keep_place: bool = False) -> None:
        self._blocks, self._width = blocks or self._empty, 0
        if not keep_place:
            self.top = 0
        self.refresh()

    def restyle(self) -> None:
        self._width = 0
        super().restyle()

    @property
    def length(self) -> int:
        """The number of lines, counting each block that is not yet rendered as one."""
        self._render_to(self.top + self.size.height)
        return len(self._lines) + len(self._blocks) - self._done

    def show_from(self, top: int) -> None:
        self._render_to(top + self.size.height)
        super().show_from(top)

    def action_edge(self, direction: int) -> None:
        self.show_from(direction * 10**9)

    def line(self, number: int, width: int) -> Strip:
        return self._lines[number] if number < len(self._lines) else Strip([])

    def on_click(self, event: events.Click) -> None:
        if event.y == 0 and self._captions:
            title, at = self._captions[0].plain, event.x - 3
            if 0 <= at < len(title):
                word = title[:at].rpartition(" ")[2] + title[at:].partition(" ")[0]
                self.post_message(self.TitleClicked(word))

    def _render_to(self, wanted: int) -> None:
        width = max(self.size.width - 1, 8)
        if width != self._width:
            self._width, self._lines, self._done = width, [], 0
        console = self.app.console
        while len(self._lines) < wanted and self._done < len(self._blocks):
            block = self._blocks[self._done]
            self._done += 1
            if isinstance(block, Text) and block.cell_len <= width and "\n" not in block.plain:
                block.expand_tabs()
                self._lines.append(self.strip(block))
            else:
                options = console.options.update(width=width, markup=False, highlight=False)
                self._lines += map(Strip, console.render_lines(block, options, pad=False))
