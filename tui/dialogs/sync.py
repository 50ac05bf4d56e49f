"""The sync dialog: picks the sync targets, and previews the diff."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from rich.text import Text
from textual.widget import Widget

from memtui.store.sync.plan import SyncPlan
from memtui.store.sync.sync_targets import WRITES
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, TO_PREVIEW, Dialog
from memtui.tui.keys import Key
from memtui.tui.state.jobs import Jobs
from memtui.tui.views.prose import diff_line
from memtui.tui.views.rows import line, said
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList

_MOST_LINES = 5000
_REMOVE = "originals"
_CHOICES = {**WRITES, _REMOVE: "also take approved text out of its old files"}


class SyncDialog(Dialog):
    KEYS = (Key("enter", "write", "write", ""), Key("space", "", "tick", ""), TO_PREVIEW, CANCEL)
    BINDINGS = keys.bindings([KEYS[0], TO_PREVIEW, CANCEL])

    def __init__(
        self,
        jobs: Jobs,
        chosen: Sequence[str],
        plan: Callable[[Sequence[str], bool], SyncPlan],
        write: Callable[[Sequence[str], bool], object],
    ) -> None:
        super().__init__("Sync to the agents' own files")
        self._jobs, self._plan, self._write = jobs, plan, write
        self.list: RowList[str] = RowList(self._draw, str, self._show, markable=bool, id="choices")
        self.list.marks, self.list.has_boxes = set(chosen), True
        self.list.caption(line("Files to write", "muted"))
        self.preview = Pager("preview")
        self._planned: set[str] | None = None

    def parts(self) -> Iterable[Widget]:
        return self.list, self.preview

    def on_mount(self) -> None:
        self.list.show(list(_CHOICES))

    def action_write(self) -> None:
        self.close_then(lambda: self._write(*self._choice()))

    def _choice(self) -> tuple[list[str], bool]:
        return sorted(self.list.marks - {_REMOVE}), _REMOVE in self.list.marks

    def _draw(self, name: str, width: int) -> Text:
        return Text.assemble(f"{name:14}", (_CHOICES[name], "muted"))

    def _show(self) -> None:
        if self._planned != (marks := set(self.list.marks)):
            self._planned, choice = marks, self._choice()
            self._jobs.in_background(
                lambda: self._plan(*choice),
                self._show_plan,
                wanted=lambda: self._planned == marks and self.is_active,
            )

    def _show_plan(self, plan: SyncPlan) -> None:
        self.preview.caption(line(f"{count(len(plan.files), 'file')} would change", "muted"))
        notes = (said(note, "warning") for note in (*plan.problems, *plan.outcome.notes)[:3])
        lines = [*map(diff_line, islice(plan.diff(), _MOST_LINES))]
        if len(lines) == _MOST_LINES:
            lines.append(line("… `memtui sync --dry-run` prints the whole diff.", "warning"))
        lines = lines or [
            line("Nothing to write. Tick other files, or approve an entry first.", "muted")
        ]
        self.preview.show([*notes, *lines])
