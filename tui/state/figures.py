"""`Figures`: what the Impact tab draws, worked out off the screen's thread."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple

from memtui.agents.impact.results import (
    Advice,
    Counts,
    EntryImpact,
    Impact,
    Offence,
    total,
    with_offences,
)
from memtui.store.entries.drafted_rule import DraftedRule
from memtui.store.entries.entry import Entry
from memtui.store.formats.host_files import READS, owner
from memtui.store.repo import pathname
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.slices import slice_text
from memtui.store.slices.select import PERSON, Slice, hangs_within
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import today, tokens


class RowFigures(NamedTuple):
    """An entry, a section or a drafted rule, with what was counted of it."""

    entry: Entry
    counts: Counts
    days: Mapping[str, Counts]
    offences: Sequence[Offence] = ()
    advice: Sequence[Advice] = ()
    size: int = 0
    """The tokens that one delivery of it takes."""
    draft: DraftedRule | None = None
    commits: Sequence[str] | None = None
    """The latest commits that its rule matches. None if no commit can tell, or not yet."""
    is_among_rules: bool = False
    """Whether it is listed with the rules, above the entries."""
    own_counts: Counts = Counts()
    """What it adds to a sum: no breach that another row has too."""
    carried_from: Sequence[str] = ()


class Figures:
    def __init__(self, impact: Impact, drafts: Sequence[DraftedRule], since: str) -> None:
        """`since` is the period's first day, or "" for all time."""
        self.impact, self.in_all = impact, impact.counts
        self.ages, self.span = _ages(impact.days, since)
        """How long before the period's end each counted day was, and the period's days."""
        by_rule: defaultdict[str, list[Offence]] = defaultdict(list)
        for offence in (offence for own in impact.entries for offence in own.offences):
            for rule in (offence.rule, *offence.also):
                by_rule[rule].append(offence)
        self._rows = [_of_entry(own) for own in impact.entries]
        self._rows += [_of_draft(d, by_rule[d.rule.id]) for d in drafts if not d.source.is_proposal]
        self.files: Counter[str] = Counter()
        """The tokens of each document's sections."""
        self._at_start: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for row in self._rows:
            entry = row.entry
            if entry.in_file and (row.counts.tokens or not entry.is_on_request):
                self.files[entry.path] += self.tokens(row)
            if not (entry.match or row.draft):
                self._at_start[entry.scope].update(dict.fromkeys(entry.agents or READS, row.size))
        self.cost = cache(self._cost)
        folders = [""] if self.has_sessions else self._at_start
        costs = (self.cost(RepoPath(folder, True)) for folder in folders)
        self.most = max([*self.files.values(), *costs], default=0)
        """The cost of the costliest path."""

    @property
    def has_sessions(self) -> bool:
        return bool(self.impact.sessions)

    @property
    def hosts(self) -> list[str]:
        """The hosts that the documents are meant for, the costliest's first."""
        return [host for path, _ in self.files.most_common() if (host := owner(path))]

    @property
    def rules(self) -> list[Entry]:
        return [row.entry for row in self._rows if row.entry.forbid]

    def take_commits(self, commits: Mapping[str, Sequence[str]]) -> None:
        self._rows = [row._replace(commits=commits.get(row.entry.id)) for row in self._rows]

    def tokens(self, row: RowFigures) -> int:
        """What a row cost in the period, or without sessions, would cost in each."""
        return row.counts.tokens if self.has_sessions else row.size

    def _cost(self, repo_path: RepoPath) -> int:
        """The tokens of the entries at or below a path, or without sessions, of starting there."""
        path = repo_path.path
        if self.has_sessions and path in self.impact.paths:
            return self.impact.paths[path].within.tokens
        if path in self.impact.paths:
            above = (self._at_start.get(scope) for scope in pathname.ancestors(path))
            return max(sum(filter(None, above), Counter[str]()).values(), default=0)
        return sum(map(self.tokens, (row for row in self.within(repo_path) if not row.draft)))

    def is_only_cost(self, path: str) -> bool:
        """Whether one document accounts for every token."""
        return 0 < self.files[path] == self.most == self.files.total()

    def within(self, repo_path: RepoPath) -> list[RowFigures]:
        """Return the rows that hang at or below the path, or whose words stand in a file there."""
        return [
            row
            for row in self._rows
            for source in [row.draft.source if row.draft else row.entry]
            if hangs_within(row.entry, repo_path)
            or (source.in_file and pathname.within(source.path, repo_path.path))
        ]

    def rule_for(self, row: RowFigures) -> RowFigures | None:
        """Return the rule, drafted from this entry, that was broken most."""
        drafts = (own for own in self._rows if own.draft and own.draft.source.id == row.entry.id)
        return max(drafts, key=lambda own: (own.counts.broken, len(own.offences)), default=None)

    def accept(self, draft: RowFigures, rule: Entry) -> None:
        """Put a rule in its draft's place, until it has been counted."""
        self._rows = [row for row in self._rows if row.entry.id != draft.entry.id]
        self._rows.append(draft._replace(entry=rule, draft=None))

    def catch_up(self, catalog: Catalog) -> None:
        """Take each entry as it is now, since a key may act on it before the next count ends."""
        live = {entry.id: entry for entry in (*catalog.sections, *catalog.live)}
        self._rows = [
            row if row.draft else row._replace(entry=live[row.entry.id])
            for row in self._rows
            if (row.draft.source if row.draft else row.entry).id in live
        ]


def _of_entry(own: EntryImpact) -> RowFigures:
    is_silent = PERSON.bar(own.entry)
    size = 0 if is_silent else tokens(slice_text.estimate(Slice(ROOT, [own.entry], [], [])))
    row = RowFigures(own.entry, own.counts, own.days, own.offences, own.advice, size)
    return row._replace(own_counts=own.own_counts, carried_from=own.carried_from)


def _of_draft(draft: DraftedRule, offences: Sequence[Offence]) -> RowFigures:
    offences = sorted(offences, key=lambda offence: (offence.at, offence.moment), reverse=True)
    by_day = with_offences({}, offences)
    return RowFigures(draft.rule, total([*by_day.values()]), by_day, offences, draft=draft)


def _ages(counted: Iterable[str], since: str) -> tuple[dict[str, int], int]:
    numbers = {}
    for day in counted:
        with suppress(ValueError):  # A transcript may give no date.
            numbers[day] = date.fromisoformat(day).toordinal()
    ends = [date.fromisoformat(day).toordinal() for day in (since, today()) if since]
    if not (every := [*numbers.values(), *ends]):
        return {}, 0
    last = max(every)
    return {day: last - number for day, number in numbers.items()}, last - min(every) + 1
