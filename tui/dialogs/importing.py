"""The import dialog: lists the sources with their counts and sizes, for a person to choose from."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual.widget import Widget

from memtui.store.adopt.sources import ImportSource
from memtui.store.formats.discovery import Original
from memtui.store.text import titles
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, Dialog
from memtui.tui.keys import Key
from memtui.tui.views.rows import about, justified, line
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList

_MOST_TITLES = 200


class ImportDialog(Dialog):
    KEYS = (
        Key("enter", "file", "import those ticked", ""),
        Key("space", "mark", "tick", ""),
        Key("a", "mark_all", "all or none", ""),
        CANCEL,
    )
    BINDINGS = keys.bindings(KEYS)

    def __init__(
        self, sources: list[ImportSource], file: Callable[[list[Original]], object]
    ) -> None:
        super().__init__("Import: choose the sources")
        self._sources, self._file = sources, file
        self.list: RowList[ImportSource] = RowList(
            _draw, lambda source: source.name, self._show, markable=lambda _: True, id="choices"
        )
        self.list.chosen, self.list.has_boxes = self.action_file, True
        self.preview = Pager("preview", line("All of this has been imported already.", "muted"))

    def parts(self) -> Iterable[Widget]:
        return self.list, self.preview

    def on_mount(self) -> None:
        self.list.show(self._sources)
        self.list.action_mark_all()

    def action_mark(self) -> None:
        self.list.action_mark()

    def action_mark_all(self) -> None:
        if len(self.list.marks) == len(self._sources):
            self.list.clear_marks()
        else:
            self.list.action_mark_all()

    def action_file(self) -> None:
        if chosen := [original for source in self.list.marked for original in source.originals]:
            self.close_then(lambda: self._file(chosen))
        else:
            self.complain("nothing is ticked; space ticks the row under the cursor")

    def _show(self) -> None:
        new = {passage.id: passage for source in self.list.marked for passage in source.new}
        total = ImportSource("", [], list(new.values()))
        marked = f"{len(self.list.marks)} of {count(len(self._sources), 'source')}"
        self.list.caption(line(f"{marked}: {_amount(total)}", "muted"))
        shown = self.list.current.new[:_MOST_TITLES] if self.list.current else []
        names = (p.title or titles.headline(p.candidate.body) for p in shown)
        self.preview.show([line(titles.unmarked(name)) for name in names])


def _amount(source: ImportSource) -> str:
    if not source.new:
        return "nothing new"
    return f"{count(len(source.new), 'proposal')} · {about(source.size)}"


def _draw(source: ImportSource, width: int) -> Text:
    name = line(source.name)
    if source.name.endswith("/"):
        name.append(f"  {count(len(source.originals), 'file')}", "muted")
    return justified(name, line(_amount(source), "muted"), width)
