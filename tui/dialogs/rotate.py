"""The rotate dialog: picks the entries to archive from a scope that is over its fact budget."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual.widget import Widget

from memtui.store.curation import rotation
from memtui.store.entries.entry import Entry
from memtui.store.repo.place import Place
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, Dialog
from memtui.tui.keys import Key
from memtui.tui.views import prose
from memtui.tui.views.rows import entry_row, line
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList


class Rotate(Dialog):
    KEYS = (
        Key("enter", "rotate", "archive those ticked", ""),
        Key("space", "", "tick", ""),
        CANCEL,
    )
    BINDINGS = keys.bindings([KEYS[0], CANCEL])

    def __init__(self, overflow: rotation.Overflow, then: Callable[[list[Entry]], object]) -> None:
        super().__init__(f"Rotate {Place(overflow.scope)}")
        self._overflow, self._then = overflow, then
        self.list: RowList[Entry] = RowList(
            self._draw,
            lambda entry: entry.file,
            self._show,
            markable=lambda entry: True,
            id="choices",
        )
        self.list.empty = line(
            "Every fact here is of high priority, so none is offered. Archive one by hand.", "muted"
        )
        self.list.has_boxes = True
        self.preview = Pager("preview")

    def parts(self) -> Iterable[Widget]:
        return self.list, self.preview

    def on_mount(self) -> None:
        self.list.marks = {entry.file for entry in self._overflow.picked}
        self.list.show(self._overflow.candidates)

    def action_rotate(self) -> None:
        if self.list.marks:
            self.close_then(lambda: self._then(self.list.marked))
        else:
            self.complain("nothing is ticked; space ticks the row under the cursor")

    def _draw(self, entry: Entry, width: int) -> Text:
        return entry_row(entry, width, line(rotation.reason(entry), "muted"))

    def _show(self) -> None:
        overflow, going = self._overflow, len(self.list.marks)
        left = overflow.held - going
        verdict = ("within budget", "success")
        if left > overflow.budget:
            why = ": the rest are of high priority" if going == len(overflow.candidates) else ""
            verdict = (f"still {left - overflow.budget} over{why}", "warning")
        summary = f"{going} go, {left} stay, for a budget of {overflow.budget} · "
        self.list.caption(Text.assemble(summary, verdict))
        self.preview.show(prose.raw(self.list.current.body if self.list.current else ""))
