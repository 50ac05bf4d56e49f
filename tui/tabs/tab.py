"""The base class of the tabs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple, TypeVar

from textual.containers import Container

from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repo.pathname import RepoPath
from memtui.tui import keys
from memtui.tui.actions import applying
from memtui.tui.actions.actions import Actions
from memtui.tui.keys import Key
from memtui.tui.widgets.lines import Lines
from memtui.tui.widgets.row_list import RowList

T = TypeVar("T")


class Frame(NamedTuple):
    """What a tab can ask of the screen around it."""

    show_bars: Callable[[], object]
    go_to: Callable[[Entry | RepoPath], object]
    show_moment: Callable[[str, int], object]
    show_tab: Callable[[str], object]
    just_approved: Callable[[], Sequence[Entry]]


class Tab(Container):
    KEYS: ClassVar[Sequence[Key]] = ()
    PURPOSES: ClassVar[Sequence[str]] = ()
    """What each pane is for, in order."""
    BINDINGS = keys.bindings(keys.PANES)

    def __init__(self, actions: Actions, frame: Frame) -> None:
        super().__init__()
        self.actions, self.performer, self.frame = actions, actions.performer, frame
        self.workspace = self.performer.workspace
        self._pane = 0
        self._request = 0

    @property
    def label(self) -> str:
        return type(self).__name__.removesuffix("Tab")

    @property
    def panes(self) -> list[Lines]:
        return list(self.query(Lines))

    @property
    def pane_number(self) -> int:
        """The index, from 0, of the pane that has the focus or last had it."""
        self.remember_pane()
        return self._pane

    def remember_pane(self) -> None:
        if isinstance(focused := self.screen.focused, Lines) and focused in self.panes:
            self._pane = self.panes.index(focused)

    def leave(self) -> None:
        """Remember the focused pane. Called before another tab is shown."""
        self.remember_pane()

    def reload(self) -> None:
        """Show the workspace as it is now, with the cursor where it was."""
        raise NotImplementedError

    def reload_after_action(self) -> None:
        """Reload after a change that the person made in the app."""
        self.reload()

    def point_at(self, changed: Sequence[Entry]) -> None:
        """Put the cursor on one of these, if the tab lists such entries."""

    def follows(self, folders: set[str]) -> bool:
        """Whether it shows something from these folders that the catalog does not hold."""
        return False

    def go_to(self, place: Entry | RepoPath) -> None:
        raise NotImplementedError

    def find(self) -> None:
        from memtui.tui.dialogs.find import Find

        catalog, tree = self.workspace.catalog, self.workspace.tree
        search = partial(self.workspace.memory.search, limit=20)
        self.app.push_screen(Find(catalog, tree, search, self.performer.jobs, self.frame.go_to))

    def sections(self) -> list[str]:
        """The parts of `keys.SECTIONS` that apply to the focused pane."""
        return [self.label, "Moving", "Marking"]

    def require(self, action: str) -> None:
        """Refuse an action that does not apply to the cursor row, or to the marked rows."""

    def footer(self) -> list[Key]:
        """The keys worth showing, most useful first. Those that `require` refuses are left out."""
        raise NotImplementedError

    def _require_entries(self, action: str, chosen: Callable[[], Sequence[Entry]]) -> None:
        applying.require_for(action, chosen)
        if action == "supersede" and chosen()[0].is_proposal and not self.workspace.catalog.live:
            raise Refusal("there is no live entry to replace yet")
        if action == "draft_rules":
            self.actions.enforcer.require_agent()

    def later(self, work: Callable[[], T], show: Callable[[T], None]) -> None:
        """Do slow work for the row under the cursor, once the cursor rests, and off its thread."""
        self.forget_later()
        request = self._request
        self.performer.jobs.in_background(work, show, wanted=lambda: request == self._request)

    def forget_later(self) -> None:
        self._request += 1

    def on_mount(self) -> None:
        for pane in self.query(RowList):
            pane.chosen = self.go_in

    def go_in(self) -> None:
        self.action_pane(self.pane_number + 2)

    def action_go_in(self) -> None:
        self.go_in()

    def action_pane(self, number: int) -> None:
        if 1 <= number <= len(self.panes):
            self.screen.set_focus(self.panes[number - 1])

    def action_back(self) -> None:
        marked = [pane for pane in self.panes if isinstance(pane, RowList) and pane.marks]
        for pane in marked:
            pane.clear_marks()
        if not marked:
            self.action_pane(self.pane_number)
