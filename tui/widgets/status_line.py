"""The line that says what just happened."""

from collections.abc import Callable, Sequence

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Static

from memtui.store.entries.entry import Entry
from memtui.tui.views.rows import said
from memtui.tui.widgets.bars import LineBar
from memtui.tui.widgets.chrome import Notice

_SECONDS = 8
_MOST_NOTES = 3
_LONGEST = 1500


class StatusLine(Widget):
    """Shows the latest notice, and grows for a while when one line is not enough.

    A toast would cover what is being read.
    """

    def __init__(self, welcome: Callable[[], Notice], clicked: Callable[[str], object]) -> None:
        super().__init__()
        self._welcome = welcome
        """Gives what to say until something has happened."""
        self._status = Notice()
        self._bar = LineBar("status", clicked)
        self._in_full = Static(id="in-full")
        self._timer: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self._bar
        yield self._in_full

    def update(self) -> None:
        status = self._status if self._status.text else self._welcome()
        self._bar.show(status.parts, status)

    def report(self, status: Notice, notes: Sequence[str] = ()) -> None:
        self._status = status
        self._shrink()
        self.update()
        if notes:
            self.add_notes(notes)

    def just_approved(self) -> Sequence[Entry]:
        return self._status.approved

    def move_on(self) -> None:
        """Drop what held only until the next key: an error, or the offer to share."""
        if self._status.style == "error":
            self.report(Notice())
        elif self._status.approved:
            self._status = self._status._replace(approved=())
            self.update()

    def say(self, text: str, style: str) -> None:
        status = Notice(text, style)
        self.report(status)
        if cell_len(status.signed) >= self.size.width or "\n" in text:
            self._grow(status.signed, style)
            self._bar.display = False

    def add_notes(self, notes: Sequence[str]) -> None:
        shown = list(notes[:_MOST_NOTES])
        if len(notes) > _MOST_NOTES:
            shown.append(f"And {len(notes) - _MOST_NOTES} more.")
        self._grow("\n".join(shown), "warning")

    def _grow(self, text: str, style: str) -> None:
        self._shrink()
        self._in_full.update(Content.from_rich_text(said(text[:_LONGEST], style), self.app.console))
        self._in_full.display = True
        self._timer = self.set_timer(_SECONDS, self._shrink)

    def _shrink(self) -> None:
        if self._timer:
            self._timer.stop()
            self._timer = None
            self._bar.display, self._in_full.display = True, False
