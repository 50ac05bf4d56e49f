"""The Impact tab: what each entry cost, and how often it denied, was broken or was said again."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from memtui.agents.impact import measuring
from memtui.agents.impact.results import Offence, total
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.actions.actions import Actions
from memtui.tui.state.figures import Figures, RowFigures
from memtui.tui.tabs import impact_chart, impact_keys, impact_rows
from memtui.tui.tabs.impact_rows import SORTS, ImpactRow
from memtui.tui.tabs.tab import Frame, Tab
from memtui.tui.views import impact_details
from memtui.tui.views.rows import hint, line
from memtui.tui.widgets.drawings import CostTree, Drawing
from memtui.tui.widgets.lines import Lines
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.path_counts import TreeCounts
from memtui.tui.widgets.path_tree import TreeData
from memtui.tui.widgets.row_list import RowList

_PERIODS = {"all time": "", "7 days": "7d", "30 days": "30d", "90 days": "90d"}
_IN_THE_PAST = hint("These counts are of today's entries. ", "T", " returns to the present.")
_FOR_ONE = "what each session would cost"
_NO_ENTRIES = hint(
    "There is no entry or instruction file here to count. In Browse, ", "n", " writes an entry."
)


class ImpactTab(Tab):
    KEYS = keys.IMPACT
    BINDINGS = keys.bindings(KEYS)
    PURPOSES = (
        "The tokens that the entries at or below each path cost. Without sessions, what a session "
        "there would be given. Tokens are an estimate from bytes.",
        "The rules that were broken most, then the entries at or below the path. A sparkline spans "
        "the period. “commits” counts the latest commits that a rule matches. A number in brackets "
        "counts calls that only match: from before the rule's words stood, or where the pattern "
        "cannot check them all. Tokens are an estimate from bytes.",
        "The counts in words, what they suggest, and each breach. ▶ is the one that L goes to.",
    )

    def __init__(self, actions: Actions, frame: Frame) -> None:
        super().__init__(actions, frame)
        self.paths = CostTree(self.workspace.repository.name, self._show_path)
        self.list: RowList[ImpactRow] = RowList(
            self._draw, impact_rows.key, self._show_detail, id="counted"
        )
        self.chart, self.detail = Drawing("chart"), Pager("counts")
        self._pane = 1
        self._period, self._sort = next(iter(_PERIODS)), SORTS[0]
        self._figures: Figures | None = None
        self._shown: RepoPath | None = None
        self._started_at = ""
        """The row that the cursor was put on, by figures that were not final."""
        self._breach = ("", 0)
        """A row's key, and which of its breaches is pointed at."""
        self._is_of_path = False
        """Whether the detail pane is about the path, and not the row."""
        self._round, self._is_counting, self._is_closed = 0, False, False
        self._thread = ThreadPoolExecutor(1)  # Two counts at once would do the same work.

    def compose(self) -> ComposeResult:
        yield from (self.paths, self.list, self.chart, self.detail)

    @property
    def panes(self) -> list[Lines]:
        return [self.paths, self.list, self.detail]

    def reload(self) -> None:
        workspace, figures = self.workspace, self._figures
        self._round += 1
        self._is_counting = not workspace.at
        if figures and not workspace.at:
            figures.catch_up(workspace.catalog)
        self._show(None if workspace.at else figures)
        if not workspace.at:
            self._count()

    def on_unmount(self) -> None:
        self._is_closed = True

    def on_descendant_focus(self) -> None:
        self.set_class(self.pane_number == 0, "-on-paths")
        self._is_of_path = (True, False, self._is_of_path)[self.pane_number]
        self._show_detail()

    def on_resize(self) -> None:
        self._show_rows()

    def follows(self, folders: set[str]) -> bool:
        return layout.SESSIONS in folders

    def sections(self) -> list[str]:
        return ["Impact", "Moving"]

    def require(self, action: str) -> None:
        row = self._row
        if action == "accept_rule" and not (row and row.draft):
            raise Refusal("there is no drafted rule under the cursor")
        if action == "to_rule" and not self._its_rule():
            raise Refusal("no rule is drafted from this entry")
        if action == "moment" and not self._offence():
            raise Refusal("no captured session has a breach to go to")
        if not (action == "archive" and row and row.draft):
            self._require_entries(action, self._chosen)

    def footer(self) -> list[keys.Key]:
        if not (figures := self._figures):
            return []
        row, is_on_path = self._row, self.pane_number == 0
        return impact_keys.suggested(figures, row, bool(_PERIODS[self._period]), is_on_path)

    def action_period(self) -> None:
        names = [*_PERIODS]
        self._period = names[(names.index(self._period) + 1) % len(names)]
        self._figures = self._shown = None
        self.reload()

    def action_sort(self) -> None:
        self._sort = SORTS[(SORTS.index(self._sort) + 1) % len(SORTS)]
        self._show_rows(fresh=True)

    def action_toggle_paths(self) -> None:
        self.paths.toggle_paths()

    def action_accept_rule(self) -> None:
        row, figures = self._row, self._figures
        assert figures and row and row.draft

        def follow(rule: Entry) -> None:  # At once, since the next key may be `b`.
            figures.accept(row, self.workspace.catalog.by_id[rule.id])
            self._show_rows(at=impact_rows.key(row._replace(entry=rule)))

        if not row.entry.is_proposal:
            self.actions.enforcer.accept(row.draft, follow)
            return
        self.actions.curator.approve([row.entry])
        if (rule := self.workspace.catalog.by_id.get(row.entry.id)) and not rule.is_proposal:
            follow(rule)

    def action_draft_rules(self) -> None:
        def show() -> None:
            self._figures = self._shown = None
            self.reload()

        self.actions.enforcer.ask_agent(show)

    def action_block(self) -> None:
        self.actions.enforcer.block(self._chosen())

    def action_to_rule(self) -> None:
        if rule := self._its_rule():
            self._show_rows(at=impact_rows.key(rule))

    def action_rescope(self) -> None:
        self.actions.curator.rescope(self._chosen())

    def action_edit(self) -> None:
        self.actions.editing.edit(self._chosen())

    def action_archive(self) -> None:
        if (row := self._row) and row.entry.is_proposal:
            self.actions.curator.reject([row.entry])
        elif row and row.draft:
            self.actions.enforcer.dismiss(row.draft)
        else:
            self.actions.curator.archive(self._chosen())

    def action_moment(self) -> None:
        if offence := self._offence():
            self.frame.show_moment(offence.session, offence.moment)

    def action_breach(self, by: int) -> None:
        if (row := self._row) and 0 <= self._breach[1] + by < len(row.offences):
            self._breach = (self._breach[0], self._breach[1] + by)
            self._show_detail()

    def action_copy(self) -> None:
        from memtui.tui.actions import report

        report.copy(self.performer, self._path, _PERIODS[self._period])

    def action_write_report(self) -> None:
        from memtui.tui.actions import report

        report.write(self.performer, self._path, _PERIODS[self._period])

    @property
    def _path(self) -> RepoPath:
        return self.paths.current or ROOT

    @property
    def _row(self) -> RowFigures | None:
        row = self.list.current
        return row if isinstance(row, RowFigures) else None

    def _chosen(self) -> list[Entry]:
        if not (row := self._row):
            raise Refusal("there is no entry under the cursor")
        if row.draft:
            raise Refusal("this rule is only a draft; a accepts it")
        return [row.entry]

    def _offence(self) -> Offence | None:
        offences = self._row.offences[self._breach[1] :] if self._row else ()
        return offences[0] if offences and offences[0].session else None

    def _its_rule(self) -> RowFigures | None:
        row = self._row
        return self._figures.rule_for(row) if self._figures and row else None

    def _count(self) -> None:
        catalog, number, since = self.workspace.catalog, self._round, _PERIODS[self._period]
        memory, day = self.workspace.memory.using(lambda: catalog), measuring.first_day(since)

        def is_wanted() -> bool:
            return number == self._round

        def pause() -> None:
            if self._is_closed:  # Quitting would otherwise wait for the count.
                raise Refusal("the app has closed")

        def last_counted() -> Figures | None:
            impact = measuring.last_measured(memory, since=since, mine=True)
            return Figures(impact, measuring.drafts_in(memory), day) if impact else None

        def counted() -> Figures:
            impact = measuring.measure(memory, since=since, mine=True, pause=pause)
            figures = Figures(impact, measuring.drafts_in(memory), day)
            figures.take_commits(memory.health.commits_matching(figures.rules, pause))
            return figures

        def show(figures: Figures) -> None:
            self._is_counting = False
            if self._row and impact_rows.key(self._row) == self._started_at:
                self._shown = None  # Nobody has moved it, and another draft may be worse.
            self._show(figures)
            self._started_at = ""

        def show_last(figures: Figures | None) -> None:
            self._show(figures)
            start(counted, show, pause=0.05)  # Counting would hold up the drawing.

        start = partial(
            self.performer.jobs.in_background, wanted=is_wanted, pause=0, thread=self._thread
        )
        if self._figures:
            start(counted, show)
        else:
            start(last_counted, show_last)

    def _show(self, figures: Figures | None) -> None:
        workspace = self.workspace
        self._figures = self.paths.figures = figures
        counts = TreeCounts(workspace.catalog, [*figures.files] if figures else ())
        self.paths.reload(TreeData(workspace.tree, counts, (), workspace.is_complete))

    def _show_path(self) -> None:
        if self._figures and self._path != self._shown:
            self._shown = self._path
            drafts = [row for row in self._figures.within(self._path) if row.draft]
            worst = min(drafts, key=impact_rows.worst_first, default=None)
            self._show_rows(at=impact_rows.key(worst) if worst else "", fresh=True)
            self._started_at = impact_rows.key(self._row) if self._row and self._is_counting else ""
        else:
            self._show_rows()
        self.forget_later()
        if self.workspace.at:
            self.chart.caption(Text())
            self.chart.show(lambda width, height: [])
        elif figures := self._figures:
            read = partial(impact_chart.read, self.workspace.repository, self._path, figures.hosts)
            self.later(read, partial(impact_chart.show, self.chart))

    def _show_rows(self, *, at: str = "", fresh: bool = False) -> None:
        figures, path = self._figures, self._path
        title, rows = line(path.path or self.workspace.repository.name), []
        self.list.empty = _IN_THE_PAST if self.workspace.at else line("Counting…", "muted")
        if figures:
            own = figures.within(path)
            keep = at or ("" if fresh or not self._row else impact_rows.key(self._row))
            most = max(self.size.height // 7, 2)
            rows = impact_rows.listing(figures, own, self._sort, most, keep)
            self.list.empty = _NO_ENTRIES
            sessions = count(figures.impact.sessions, "session")
            title.append(f" · {sessions if figures.has_sessions else _FOR_ONE}", "muted")
        footnote = Text.assemble(("p", "key"), (f" {self._period}", "muted"))
        if figures and self._is_counting:
            footnote = Text.assemble(("counting… ", "warning"), footnote)
        self.list.caption(title, None if self.workspace.at else footnote)
        self.list.show(rows, at=at, fresh=fresh)

    def _draw(self, row: ImpactRow, width: int) -> Text:
        return impact_rows.draw(self._figures, self._sort, row, width) if self._figures else Text()

    def _show_detail(self) -> None:
        figures, row, blocks = self._figures, self._row, []
        key = impact_rows.key(row) if row else ""
        if key != self._breach[0] or (row and self._breach[1] >= len(row.offences)):
            self._breach = (key, 0)
        title, footnote = "", ""
        if figures and (self._is_of_path or not row):
            counts = total([own.own_counts for own in figures.within(self._path)])
            title, blocks = (
                "Path",
                impact_details.path_view(figures, counts, figures.cost(self._path)),
            )
        elif figures and row:
            title = "Drafted rule" if row.draft else "Rule" if row.entry.forbid else "Entry"
            footnote = "" if row.draft else row.entry.id
            blocks = impact_details.row_view(figures, row, self._breach[1])
        self.detail.caption(Text(title), line(footnote, "muted"))
        self.detail.show(blocks)
        self.frame.show_bars()
