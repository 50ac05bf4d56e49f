"""A list that narrows as a person types, with a preview of the row under the cursor."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual.widget import Widget
from textual.widgets import Input

from memtui.store.entries.entry import Entry
from memtui.store.repo.pathname import RepoPath
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, Dialog
from memtui.tui.keys import Key
from memtui.tui.views.rows import entry_row, line
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList

T = TypeVar("T", bound=Entry | RepoPath)
CHOOSE = Key("enter", "choose", "choose", "")


class Picker(Dialog, Generic[T]):
    KEYS: ClassVar[Sequence[Key]] = (CHOOSE, CANCEL)
    BINDINGS = keys.bindings(KEYS) + keys.unlisted(
        down="move(1)", up="move(-1)", pagedown="move(10)", pageup="move(-10)"
    )

    def __init__(self, title: str, hint: str) -> None:
        super().__init__(title)
        self.input = Input(placeholder=hint, compact=True)
        self.list: RowList[T] = RowList(self.draw, _key, self.show_preview, id="choices")
        self.list.is_active, self.list.chosen = True, self.action_choose
        self.list.empty = line("Nothing matches. Try fewer or other words.", "muted")
        self.preview = Pager("preview")
        self.list.can_focus = self.preview.can_focus = False
        self._listed_for: str | None = None

    def choices(self, typed: str) -> Sequence[T]:
        raise NotImplementedError

    def preview_of(self, choice: T) -> list[RenderableType]:
        raise NotImplementedError

    def chosen(self, choice: T) -> None:
        raise NotImplementedError

    def draw(self, choice: T, width: int) -> Text:
        if isinstance(choice, Entry):
            return entry_row(choice, width, line(choice.scope or "the root", "muted"))
        assert isinstance(choice, RepoPath)
        kind, name = ("FOLDER", f"{choice.path}/") if choice.is_folder else ("FILE", choice.path)
        return Text.assemble((f"  {kind:9}", "muted"), line(name if choice.path else "the root"))

    def parts(self) -> Iterable[Widget]:
        return self.input, self.list, self.preview

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        # Keys typed faster than the list is drawn all arrive here with the same, latest text.
        if self.input.value != self._listed_for:
            self._listed_for = self.input.value
            self.show_choices(self.choices(self.input.value), fresh=True)

    def show_choices(self, choices: Sequence[T], *, fresh: bool) -> None:
        self.list.show(choices, fresh=fresh)
        self.list.caption(line(f"{len(choices):,} found", "muted"))

    def show_preview(self) -> None:
        choice = self.list.current
        self.preview.show([] if choice is None else self.preview_of(choice))

    def action_move(self, by: int) -> None:
        self.on_input_changed()
        self.list.action_move(by)

    def action_choose(self) -> None:
        self.on_input_changed()
        if (choice := self.list.current) is not None:
            self.close_then(lambda: self.chosen(choice))


def _key(choice: Entry | RepoPath) -> str:
    return choice.file if isinstance(choice, Entry) else f"/{choice.path}"
