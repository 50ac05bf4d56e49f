"""The Inbox tab: approves or rejects proposals, and uses or dismisses the team's offers."""

from collections.abc import Sequence
from types import UnionType

from rich.text import Text
from textual.app import ComposeResult

from memtui.store.curation import triage_score
from memtui.store.entries.entry import Entry, in_reading_order
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage import sessions
from memtui.store.team.receiving.offer import Offer
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.actions import reshape, take
from memtui.tui.actions.actions import Actions
from memtui.tui.tabs import inbox_keys
from memtui.tui.tabs.inbox_rows import (
    LOW,
    SET_ASIDE,
    Group,
    InboxRow,
    TeamGroup,
    heading,
    kind_of,
    proposal_row,
    row_key,
    source_of,
    team_heading,
)
from memtui.tui.tabs.tab import Frame, Tab
from memtui.tui.views import offers, triage
from memtui.tui.views.rows import line, precedence
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList


class Inbox(Tab):
    KEYS = keys.INBOX
    BINDINGS = keys.bindings(KEYS)
    PURPOSES = (
        "Proposals, best first, grouped by where they came from and where they would apply. "
        "No agent gets one until you approve it. On a group's heading, a key acts on the whole "
        "group. The Team group has what fetched branches offer.",
        "The proposal's exact text, what it would reach, what it resembles, and its evidence.",
    )

    def __init__(self, actions: Actions, frame: Frame) -> None:
        super().__init__(actions, frame)
        self.list: RowList[InboxRow] = RowList(
            self._draw,
            row_key,
            self._show_detail,
            markable=lambda row: isinstance(row, Entry | Offer),
            id="inbox",
        )
        self.list.empty = inbox_keys.NOTHING_WAITS
        self.detail = Pager("proposal", inbox_keys.WAYS_IN)
        self._shown: InboxRow | None = None
        self._scores: dict[str, triage_score.TriageScore] = {}
        self._ranks: dict[tuple[str, str], float] = {}
        self._shows_set_aside = self._shows_idle = False

    def compose(self) -> ComposeResult:
        yield self.list
        yield self.detail

    def reload(self) -> None:
        catalog = self.workspace.catalog
        groups: dict[tuple[str, str], list[Entry]] = {}
        low: list[Entry] = []
        # A scope at a time, since its proposals are all compared with the same entries.
        for proposal in sorted(catalog.inbox, key=lambda proposal: proposal.scope):
            self._judged(proposal)
        for proposal in catalog.inbox:
            if not proposal.problem and self._score(proposal) < triage_score.LOW_BELOW:
                low.append(proposal)
            else:
                groups.setdefault((proposal.scope, source_of(proposal)), []).append(proposal)
        # A group keeps its first rank, or it would move about under the cursor as it empties.
        for name, members in groups.items():
            if name not in self._ranks:
                mean = sum(0 if p.problem else self._score(p) for p in members) / len(members)
                self._ranks[name] = round(mean, 1)
        rows = self._team_rows(is_idle=False)
        for scope, source in sorted(groups, key=self._order):
            # Those that score the same stay in their file's order.
            members = sorted(in_reading_order(groups[scope, source]), key=self._score, reverse=True)
            rows += [Group(source, scope, members), *members]
        if low:
            rows += [Group(LOW, "", low), *low]
        if aside := list(catalog.entries_in(layout.SET_ASIDE)):
            rows.append(Group(SET_ASIDE, "", aside, is_folded=not self._shows_set_aside))
            rows += aside if self._shows_set_aside else []
        rows += self._team_rows(is_idle=True)
        was_on_heading = isinstance(self.list.current, Group | TeamGroup)
        self.list.show(rows)
        # Someone going proposal by proposal must not find the next key settling a whole group.
        if not was_on_heading and isinstance(self.list.current, Group | TeamGroup):
            self.list.action_move(1)

    def _team_rows(self, *, is_idle: bool) -> list[InboxRow]:
        own = [offer for offer in self.workspace.waiting_offers if offer.is_idle == is_idle]
        if self.workspace.at or not own:
            return []
        is_folded = is_idle and not self._shows_idle
        return [TeamGroup(own, is_idle, is_folded), *(() if is_folded else own)]

    def _order(self, group: tuple[str, str]) -> tuple[float, int, str, str]:
        scope, source = group
        return -self._ranks[group], precedence(kind_of(source)), scope, source

    def go_to(self, place: Entry | RepoPath) -> None:
        if isinstance(place, Entry):
            if place not in self.list.rows:
                self._shows_set_aside = True
                self.reload()
            self.list.show(self.list.rows, at=row_key(place))

    def point_at(self, changed: Sequence[Entry]) -> None:
        files, catalog = {entry.file for entry in changed}, self.workspace.catalog
        # The rows come first for their order; the rest may be folded away.
        rows = (*self.list.rows, *catalog.inbox, *catalog.entries_in(layout.SET_ASIDE))
        if found := next((r for r in rows if isinstance(r, Entry) and r.file in files), None):
            self.go_to(found)

    def go_in(self) -> None:
        if isinstance(row := self.list.current, Group) and row.source == SET_ASIDE:
            self._shows_set_aside = not self._shows_set_aside
            self.reload()
        elif isinstance(row, TeamGroup) and row.is_idle:
            self._shows_idle = not self._shows_idle
            self.reload()
        else:
            super().go_in()

    def action_evidence(self) -> None:
        self.frame.show_moment(*self._moment())

    def _moment(self) -> tuple[str, int]:
        for source in self._chosen()[0].sources:
            cited = sessions.cited(source.get("resource", ""))
            if cited and sessions.note(self.workspace.repository, cited[0]):
                return cited
        raise Refusal("it quotes no session that this clone still has")

    def _score(self, proposal: Entry) -> float:
        return self._judged(proposal).total

    def _judged(self, proposal: Entry) -> triage_score.TriageScore:
        if proposal.digest not in self._scores:
            self._scores[proposal.digest] = triage_score.judge(
                proposal, self.workspace.catalog, self.workspace.tree.has
            )
        return self._scores[proposal.digest]

    def require(self, action: str) -> None:
        if action == "share" and self.frame.just_approved():
            return
        if action in ("approve", "reject") and self._offers():
            is_heading = isinstance(self.list.current, TeamGroup) and not self.list.marks
            if action == "approve" and is_heading:
                raise Refusal("read each before you use it; space marks several")
            return
        self._require_entries(action, self._chosen)
        if action == "approve_group":
            self._chosen()
        if action == "evidence":
            self._moment()

    def footer(self) -> list[keys.Key]:
        return inbox_keys.on_row(self.list, is_focused=self.pane_number == 0)

    def action_approve(self) -> None:
        if chosen := self._offers():
            take.use(self.performer, chosen)
        else:
            self.actions.curator.approve(self._chosen())

    def action_fetch(self) -> None:
        take.fetch(self.performer, self.reload)

    def action_approve_quoted(self) -> None:
        self.actions.curator.approve(self._chosen(), with_quotes=True)

    def action_for_me(self) -> None:
        self.actions.curator.approve(self._chosen(), mine=True)

    def action_share(self) -> None:
        self.actions.share(self.frame.just_approved() or self._chosen())

    def action_for_team(self) -> None:
        self.actions.curator.approve(self._chosen(), mine=False)

    def action_approve_group(self) -> None:
        rows = self.list.rows[self.list.cursor :: -1]
        self.actions.curator.approve(next(row for row in rows if isinstance(row, Group)).proposals)

    def action_reject(self) -> None:
        if chosen := self._offers():
            take.dismiss(self.performer, chosen)
        else:
            self.actions.curator.reject(self._chosen())

    def action_reject_with_reason(self) -> None:
        self.actions.curator.reject_with_reason(self._chosen())

    def action_edit(self) -> None:
        self.actions.editing.edit(self._chosen(), approve=True)

    def action_edit_file(self) -> None:
        self.actions.editing.edit_file(self._chosen(), approve=True)

    def action_rescope(self) -> None:
        self.actions.curator.rescope(self._chosen(), approve=True)

    def action_supersede(self) -> None:
        self.actions.curator.approve_as_replacing(self._chosen())

    def action_approve_under(self) -> None:
        self.actions.curator.approve_under(self._chosen())

    def action_cut(self) -> None:
        reshape.cut(self.performer, self._chosen(), self.go_to)

    def action_merge(self) -> None:
        reshape.merge(self.performer, self._chosen(), self.go_to)

    def action_set_keys(self) -> None:
        reshape.set_keys(self.performer, self._chosen())

    def action_skip(self) -> None:
        is_heading = isinstance(self.list.current, Group | TeamGroup)
        self._jump(Group | TeamGroup if is_heading else Entry | Offer, 1)

    def action_group(self, direction: int) -> None:
        self._jump(Group | TeamGroup, direction)

    def _jump(self, kind: type | UnionType, direction: int) -> None:
        rows, at = self.list.rows, self.list.cursor
        onward = range(at + direction, len(rows) if direction > 0 else -1, direction)
        self.list.go_to(next((n for n in onward if isinstance(rows[n], kind)), at))

    def _offers(self) -> list[Offer]:
        """Return the offers that a key applies to. None are, if it applies to proposals."""
        rows = self.list.selection
        if rows and isinstance(rows[0], TeamGroup):
            if rows[0].is_folded:
                raise Refusal("these are folded away; enter unfolds them")
            return rows[0].offers
        chosen = [row for row in rows if isinstance(row, Offer)]
        if chosen and len(chosen) < len(rows):
            raise Refusal("mark either proposals or the team's offers, not both")
        return chosen

    def _chosen(self) -> list[Entry]:
        row = self.list.current
        if row is None:
            raise Refusal("no proposal is waiting")
        if self._offers() or isinstance(row, Offer | TeamGroup):
            raise Refusal("that is on a fetched branch, not yours; a uses it, and r dismisses it")
        if isinstance(row, Group) and row.is_folded:
            raise Refusal("these are folded away; enter unfolds them")
        marked = [row for row in self.list.marked if isinstance(row, Entry)]
        return marked or (row.proposals if isinstance(row, Group) else [row])

    def _draw(self, row: InboxRow, width: int) -> Text:
        if isinstance(row, Group):
            return heading(row, width)
        if isinstance(row, TeamGroup):
            return team_heading(row, width)
        if isinstance(row, Offer):
            return offers.offer_row(row, width)
        found = [] if row.problem else self._judged(row).findings
        return proposal_row(self.workspace.catalog, row, found[0].name if found else "", width)

    def _show_detail(self) -> None:
        workspace, row = self.workspace, self.list.current
        waiting, marks = len(workspace.catalog.inbox), len(self.list.marks)
        offered = sum(isinstance(one, Offer) for one in self.list.rows) if workspace.offers else 0
        counts = f" · {waiting} waiting" + f" · {offered} offered" * bool(offered)
        self.list.caption(
            Text.assemble("Proposals", (counts, "muted")),
            line(f"{marks} marked", "warning") if marks else None,
        )
        self.frame.show_bars()
        is_same, self._shown = row == self._shown, row
        self.forget_later()
        if isinstance(row, TeamGroup):
            self.detail.caption(line(f"{count(len(row.offers), 'offer')} from the team"))
            self.detail.show(offers.group_view(row.offers), keep_place=is_same)
            return
        if isinstance(row, Offer):
            self.detail.caption(line(f"Team · {row.kind}"), line(row.entry.id, "muted"))
            view = offers.offer_view(workspace.catalog, row, marked=self.app.no_color)
            self.detail.show(view, keep_place=is_same)
            return
        if isinstance(row, Group):
            self.detail.caption(line(f"{count(len(row.proposals), 'proposal')} from {row.source}"))
            self.detail.show(triage.group_view(workspace, row.proposals), keep_place=is_same)
            return
        self.detail.caption(Text("Proposal"), line(row.id, "muted") if row else None)
        if row is None:
            self.detail.show([])
            return

        def show(slow: triage.Slow, keep_place: bool = True) -> None:
            view = triage.proposal_view(workspace, row, slow, marked=self.app.no_color)
            self.detail.show(view, keep_place=keep_place)

        if not is_same:
            show(triage.Slow(), keep_place=False)
        self.later(lambda: triage.slow_parts(workspace, row, self.performer.jobs.give_way), show)
