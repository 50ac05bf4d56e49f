"""The dialog that shows what a source adds, edits and retires, before anything is written."""

from collections.abc import Callable, Iterable, Sequence

from textual.widget import Widget

from memtui.store.team.sources.updating import Update
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, Dialog
from memtui.tui.keys import Key
from memtui.tui.views.prose import diff_line
from memtui.tui.views.rows import said
from memtui.tui.widgets.pager import Pager


class SourceUpdateDialog(Dialog):
    KEYS = (Key("enter", "write", "write", ""), CANCEL)
    BINDINGS = keys.bindings(KEYS)

    def __init__(self, updates: Sequence[Update], write: Callable[[], object]) -> None:
        super().__init__("; ".join(f"{own.name}: {own.changes}" for own in updates))
        self._updates, self._write = updates, write
        self.preview = Pager("preview")

    def parts(self) -> Iterable[Widget]:
        yield self.preview

    def on_mount(self) -> None:
        notes = [said(note, "warning") for own in self._updates for note in own.notes]
        self.preview.show([*notes, *(diff_line(s) for own in self._updates for s in own.diff())])

    def action_write(self) -> None:
        self.close_then(self._write)
