"""The Browse tab: shows the entries that an agent is given at each path, and why."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from memtui.store.curation.rotation import Overflow
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.slices import slice_text
from memtui.store.slices.select import slice_in
from memtui.store.storage import drift_notes, said_again
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.actions.actions import Actions
from memtui.tui.tabs import browse_keys, browse_rows
from memtui.tui.tabs.browse_rows import BrowseRow
from memtui.tui.tabs.tab import Frame, Tab
from memtui.tui.views.rows import but_not_mine, hint, line
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.path_counts import TreeCounts
from memtui.tui.widgets.path_tree import PathTree, TreeData
from memtui.tui.widgets.row_list import RowList

VIEWS = ("Entry", "History", "Evidence", "Links")


class Browse(Tab):
    KEYS = keys.BROWSE
    BINDINGS = keys.bindings(KEYS)
    PURPOSES = (
        "The repository's paths. Beside each: the entries at or below it, +proposals, !problems, "
        "≡ for an instruction file, and “over” for a scope past its budget.",
        "What an agent knows at the selected path: its own entries, then those it inherits. "
        "+ is a proposal, ○ is archived and ! is withheld; no agent gets those.",
        "The entry under the cursor, how it came to be, and the evidence for it.",
    )

    def __init__(self, actions: Actions, frame: Frame) -> None:
        super().__init__(actions, frame)
        self.paths = PathTree(self.workspace.repository.name, self.workspace.start, self._show_path)
        self._over_budget: dict[str, Overflow] = {}
        self.entries: RowList[BrowseRow] = RowList(
            lambda row, width: browse_rows.draw(self._with_drift(row), width, self._said_again),
            browse_rows.key,
            self._show_detail,
            markable=lambda row: isinstance(row, Entry),
            id="entries",
        )
        self.entries.empty = hint(
            "Agents are told nothing here yet. Press ", "n", " to write an entry for this path."
        )
        self.detail = Pager("detail", browse_keys.FIRST_STEPS)
        self.with_archive = False
        self._view = VIEWS[0]
        self._shown: RepoPath | None = None
        self._detailed: tuple[str, str] | None = None
        self._title = self._footnote = Text()
        self._not_copied = ""
        self._said_again: set[str] = set()

    def compose(self) -> ComposeResult:
        yield self.paths
        with Vertical():
            yield self.entries
            yield self.detail

    @property
    def repo_path(self) -> RepoPath:
        return self.paths.current or ROOT

    @property
    def _next_view(self) -> str:
        return VIEWS[(VIEWS.index(self._view) + 1) % len(VIEWS)]

    def reload(self) -> None:
        workspace = self.workspace
        self._over_budget = workspace.memory.overflows()
        self._said_again = set() if workspace.at else said_again.entries(workspace.repository)
        counts = TreeCounts(workspace.catalog, [original.path for original in workspace.originals])
        paths = TreeData(workspace.tree, counts, self._over_budget, workspace.is_complete)
        self.paths.reload(paths, None if self._shown else workspace.start)

    def follows(self, folders: set[str]) -> bool:
        return layout.SESSIONS in folders

    def go_to(self, place: RepoPath | Entry) -> None:
        if isinstance(place, RepoPath):
            self.paths.reveal(place)
            self.action_pane(1)
            return
        self.with_archive |= place.status == Status.ARCHIVED
        self.paths.reveal(next(iter(place.place.anchors()), RepoPath(place.scope, True)))
        self.entries.show(self.entries.rows, at=browse_rows.key(place))
        self.action_pane(2)

    def point_at(self, changed: Sequence[Entry]) -> None:
        by_id = self.workspace.catalog.by_id
        changed = [by_id.get(e.in_file.part_of, e) if e.in_file else e for e in changed]
        files = {entry.file for entry in changed}
        listed = (row for row in self.entries.rows if isinstance(row, Entry) and row.file in files)
        if here := next(listed, None):
            self._follow(here)
        elif elsewhere := [
            entry for entry in changed if entry.status in (Status.LIVE, Status.PROPOSED)
        ]:
            self.go_to(elsewhere[0])

    def sections(self) -> list[str]:
        if self.pane_number == 0:
            return ["Browse: the Paths pane", "Browse", "Moving"]
        return super().sections()

    def require(self, action: str) -> None:
        self._require_entries(action, self._chosen)
        if action == "rotate" and not self._over_budget:
            raise Refusal("every scope is within its budget")
        if action == "copy" and self._not_copied:
            raise Refusal(self._not_copied)

    def footer(self) -> list[keys.Key]:
        is_over = self.repo_path.path in self._over_budget
        if self.pane_number == 0:
            return browse_keys.on_path(bool(self.entries.rows), is_over=is_over)
        if self.entries.marks:
            return browse_keys.on_marks()
        return browse_keys.on_row(self.workspace, self.entries.current, self._next_view)

    def action_toggle_paths(self) -> None:
        self.paths.toggle_paths()

    def action_toggle_archive(self) -> None:
        self.with_archive = not self.with_archive
        self._show_path()

    def action_next_view(self) -> None:
        self._view = self._next_view
        self._show_detail()

    def on_pager_title_clicked(self, event: Pager.TitleClicked) -> None:
        if event.word in VIEWS:
            self._view = event.word
            self._show_detail()

    def action_approve(self) -> None:
        self.actions.curator.approve(self._chosen())

    def action_reject(self) -> None:
        self.actions.curator.reject(self._chosen())

    def action_new(self) -> None:
        self.actions.editing.new(self.repo_path, then=self.go_to)

    def action_edit(self) -> None:
        self.actions.editing.edit(self._chosen())

    def action_edit_file(self) -> None:
        self.actions.editing.edit_file(self._chosen())

    def action_supersede(self) -> None:
        self.actions.editing.supersede(self._chosen(), then=self._follow)

    def action_archive(self) -> None:
        self.actions.curator.archive(self._chosen())

    def action_restore(self) -> None:
        self.actions.curator.restore(self._chosen(), then=self._follow)

    def action_block(self) -> None:
        self.actions.enforcer.block(self._chosen())

    def action_rescope(self) -> None:
        self.actions.curator.rescope(self._chosen())

    def action_share(self) -> None:
        self.actions.share(self._chosen())

    def action_for_team(self) -> None:
        self.actions.curator.give(self._chosen(), self._follow, mine=False)

    def action_for_me(self) -> None:
        self.actions.curator.give(self._chosen(), self._follow, mine=True)

    def action_rotate(self) -> None:
        over, folder = self._over_budget, self.repo_path.folder
        nearest = [
            *reversed(pathname.ancestors(folder)),
            *(s for s in over if pathname.within(s, folder)),
        ]
        scope = next(scope for scope in (*nearest, *over) if scope in over)
        self.actions.curator.rotate(over[scope])

    def action_copy(self) -> None:
        mine = sum(e.is_mine for e in slice_in(self.workspace.catalog, self.repo_path).entries)
        found = slice_in(self.workspace.catalog.without_mine(), self.repo_path)
        found = found._replace(
            entries=drift_notes.applied(self.workspace.drift_notes, found.entries)
        )
        what = count(len(found.entries), "entry") + but_not_mine(mine)
        self.performer.copy(slice_text.render(found), what)

    def action_cut(self) -> None:
        from memtui.tui.actions import reshape

        reshape.cut(self.performer, self._chosen(), self._follow)

    def action_merge(self) -> None:
        from memtui.tui.actions import reshape

        reshape.merge(self.performer, self._chosen(), self._follow)

    def action_set_keys(self) -> None:
        from memtui.tui.actions import reshape

        reshape.set_keys(self.performer, self._chosen())

    def action_follow_link(self) -> None:
        from memtui.tui.dialogs.find import PickLinked

        def show(linked: list[tuple[Entry, str]]) -> None:
            if not linked:
                raise Refusal("nothing is linked to this entry")
            self.app.push_screen(PickLinked(linked, self.go_to))

        entry = self._chosen()[0]
        self.performer.wait_for("Finding links", lambda: self.workspace.memory.linked(entry), show)

    def action_export(self) -> None:
        from memtui.tui.dialogs.export import Export

        self.app.push_screen(
            Export(self.workspace.memory, self.repo_path, self.performer.copy, self.performer.say)
        )

    def _chosen(self) -> list[Entry]:
        entries = [row for row in self.entries.selection if isinstance(row, Entry)]
        if not entries:
            raise Refusal("there is no entry under the cursor; n writes one, i imports files")
        return entries

    def _with_drift(self, row: BrowseRow) -> BrowseRow:
        if isinstance(row, Entry) and not self.workspace.at:
            return drift_notes.applied(self.workspace.drift_notes, [row])[0]
        return row

    def _follow(self, entry: Entry) -> None:
        self.entries.show(self.entries.rows, at=browse_rows.key(entry))

    def _show_path(self) -> None:
        repo_path = self.repo_path
        listing = browse_rows.listing(
            self.workspace,
            repo_path,
            with_archive=self.with_archive,
            is_narrow=self.app.size.width < 110,
        )
        self._title, self._footnote = listing.title, listing.footnote
        self._not_copied = listing.not_copied
        if over := self._over_budget.get(repo_path.path):
            self._footnote = Text.assemble(
                (f"{over.held} facts, budget {over.budget} · ", "warning"),
                ("o", "key"),
                (" rotate", "warning"),
            )
        had_entries = any(isinstance(row, Entry) for row in self.entries.rows)
        is_first = not had_entries and any(isinstance(row, Entry) for row in listing.rows)
        is_fresh, self._shown = repo_path != self._shown or is_first, repo_path
        self.entries.show(listing.rows, fresh=is_fresh)

    def _show_detail(self) -> None:
        chosen = len(self.entries.marks)
        self.entries.caption(
            self._title, line(f"{chosen} marked", "warning") if chosen else self._footnote
        )
        row = self.entries.current and self._with_drift(self.entries.current)
        names = (Text.assemble((view, "key" if view == self._view else "muted")) for view in VIEWS)
        self.detail.caption(
            Text(" · ").join(names), line(row.id, "muted") if isinstance(row, Entry) else None
        )
        self.frame.show_bars()
        self.forget_later()
        if self.workspace.is_complete:
            showing = (browse_rows.key(row) if row else "", self._view)
            is_same, self._detailed = showing == self._detailed, showing
            from memtui.tui.tabs import browse_detail

            browse_detail.show(self, self.detail, row, self._view, keep_place=is_same)
