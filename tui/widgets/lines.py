"""A pane that draws only the lines in view, so its cost does not grow with its content."""

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from memtui.tui import keys


class Lines(Widget, can_focus=True):
    """The base class of the scrolling panes. A subclass supplies `length` and `line`.

    It scrolls by itself: a ScrollView lays the whole screen out again when its length changes.
    """

    ALLOW_SELECT = False
    BINDINGS = keys.bindings(keys.MOVING)

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.top = 0
        self._captions: tuple[Text, Text] | None = None

    @property
    def length(self) -> int:
        raise NotImplementedError

    def line(self, number: int, width: int) -> Strip:
        raise NotImplementedError

    def caption(self, title: Text, footnote: Text | None = None) -> None:
        """Set the text in the top and bottom borders."""
        captions = (title, footnote or Text())
        if captions != self._captions:
            self._captions = captions
            # In a dialog it has only a top edge, around whose title Textual leaves no space.
            gap = int(not self.is_attached or self.screen.is_modal)
            self.border_title, self.border_subtitle = (
                Content.from_rich_text(text, self.app.console).pad(gap, gap) if text else None
                for text in captions
            )

    def restyle(self) -> None:
        captions, self._captions = self._captions, None
        if captions:
            self.caption(*captions)
        self.refresh()

    def strip(self, text: Text) -> Strip:
        return Strip([s for s in text.render(self.app.console) if s.text != "\n"])

    def render_line(self, y: int) -> Strip:
        width, height = self.size
        length, base = self.length, self.rich_style
        line = self.line(self.top + y, width - 1)
        bar = " "
        if length > height:
            thumb = max(1, height * height // length)
            start = (height - thumb) * self.top // (length - height)
            bar = "▐" if start <= y < start + thumb else " "
        edge = Strip([Segment(bar, self.app.console.get_style("faint"))], 1)
        return Strip.join([line.adjust_cell_length(width - 1), edge]).apply_style(base)

    def show_from(self, top: int) -> None:
        top = max(0, min(top, self.length - self.size.height))
        if top != self.top:
            self.top = top
            self.refresh()

    def action_move(self, by: int) -> None:
        self.show_from(self.top + by)

    def action_page(self, direction: int) -> None:
        self.action_move(direction * max(1, self.size.height - 2))

    def action_edge(self, direction: int) -> None:
        self.action_move(direction * self.length)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.show_from(self.top + 3)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.show_from(self.top - 3)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at and at.x == self.size.width - 1:
            self.show_from((self.length - self.size.height) * at.y // max(1, self.size.height - 1))
