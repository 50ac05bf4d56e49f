"""The export dialog: previews a slice or an export, then copies it or writes it to a file."""

import os
from collections.abc import Callable, Iterable

from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Label, Select

from memtui.store.api import Memory
from memtui.store.entries.kinds import TYPES
from memtui.store.errors import Refusal
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices import slice_text
from memtui.store.slices.select import slice_in
from memtui.store.text.plain import count, write_file
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, NEXT_FIELD, Dialog
from memtui.tui.dialogs.tick_box import TickBox
from memtui.tui.keys import Key
from memtui.tui.views import prose
from memtui.tui.views.rows import about, but_not_mine, line
from memtui.tui.widgets.pager import Pager

_FORMATS = {
    "slice": ("The slice, as an agent gets it", "memory-slice.md"),
    "markdown": ("One Markdown document", "memory-export.md"),
    "jsonl": ("JSONL, with history", "memory-export.jsonl"),
    "mcp": ("An MCP memory.jsonl", "memory.jsonl"),
    "okf": ("An Open Knowledge Format bundle", "memory-bundle"),
}


class Export(Dialog):
    KEYS = (
        Key("y,ctrl+y", "copy", "copy", ""),
        Key("ctrl+s", "write", "write the file", ""),
        NEXT_FIELD,
        CANCEL,
    )
    BINDINGS = keys.bindings(KEYS)

    def __init__(
        self,
        memory: Memory,
        repo_path: RepoPath,
        copy: Callable[[str, str], object],
        say: Callable[[str, str], object],
    ) -> None:
        super().__init__(f"Export {repo_path.path or 'the root'}")
        catalog = memory.catalog()
        self._files = memory.using(lambda: catalog).files
        self._found, self._copy, self._say = slice_in(catalog.without_mine(), repo_path), copy, say
        self._with_mine = slice_in(catalog, repo_path)
        self._mine = sum(entry.is_mine for entry in self._with_mine.entries)
        self._mine_too = TickBox("mine too", False)
        self._format = Select(
            [(label, name) for name, (label, _) in _FORMATS.items()],
            allow_blank=False,
            compact=True,
            id="format",
        )
        self._types = {type: TickBox(f"{type}s", True) for type in TYPES}
        self._budget = Input(
            placeholder="no limit", restrict=r"[0-9]{0,9}", compact=True, id="budget"
        )
        self._file = Input(_FORMATS["slice"][1], compact=True, id="file")
        self._preview = Pager("preview", line("There is nothing to export here yet.", "muted"))
        self._text = self._what = self._may_replace = ""

    def parts(self) -> Iterable[Widget]:
        yield self._preview
        yield Horizontal(Label("Format"), self._format, classes="field")
        boxes = list(self._types.values())  # One row of them would not fit 80 columns.
        yield Horizontal(Label("Types"), *boxes[:4], classes="field slice")
        yield Horizontal(Label(), *boxes[4:], classes="field slice")
        if self._mine:
            yield Horizontal(Label(), self._mine_too, classes="field slice")
        yield Horizontal(Label("Budget, bytes"), self._budget, classes="field slice")
        yield Horizontal(Label("File"), self._file, classes="field")

    def on_mount(self) -> None:
        self._show()

    def on_checkbox_changed(self) -> None:
        self._show()

    def on_select_changed(self, event: Select.Changed) -> None:
        if self._file.value in [file for _, file in _FORMATS.values()]:
            self._file.value = _FORMATS[str(event.value)][1]
        for row in self.query(".slice"):
            row.display = event.value == "slice"
        self._show()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self._budget:
            self._show()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is self._file:
            self.action_write()

    def action_copy(self) -> None:
        self.close_then(lambda: self._copy(self._text, self._what))

    def action_write(self) -> None:
        self.attempt(self._write)

    def _write(self) -> None:
        path = os.path.abspath(os.path.expanduser(self._file.value.strip()))
        if os.path.lexists(path) and path != self._may_replace:
            self._may_replace = path
            raise Refusal(f"{path} exists. Save again to replace it")
        if self._format.value == "okf":
            self._files.export_bundle(self._found.repo_path, path)
        else:
            write_file(path, self._text)
        self._say(f"Wrote {self._what} to {path}.", "")

    def _show(self) -> None:
        if self._format.value == "slice":
            self._show_slice()
        else:
            self._show_document(str(self._format.value))

    def _show_document(self, format: str) -> None:
        repo_path = self._found.repo_path
        exported, mine = self._files.exported(repo_path), self._files.left_out(repo_path)
        self._what = count(len(exported), "entry") + but_not_mine(len(mine))
        shown = "markdown" if format == "okf" else format
        self._text = self._files.export(repo_path, shown)
        self._preview.caption(line(f"{self._what}: inherited, here and below"))
        self._preview.show(prose.raw(self._text[:100_000]))

    def _show_slice(self) -> None:
        found = self._with_mine if self._mine_too.value else self._found
        found = found.only([type for type, box in self._types.items() if box.value])
        budget = int(self._budget.value) if self._budget.value else None
        if budget is not None:
            found = slice_text.fit(found, budget)
        self._text = slice_text.render(found, budget)
        self._what = count(len(found.entries), "entry")
        self._what += "" if self._mine_too.value else but_not_mine(self._mine)
        size = slice_text.size(self._text)
        left_out = f" · {len(found.left_out)} left out" if found.left_out else ""
        self._preview.caption(line(f"{self._what} · {size:,} bytes · {about(size)}{left_out}"))
        self._preview.show(prose.raw(self._text) if self._text else [])
