"""Gives the counts of a period and a path, and counts again only when something has changed."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from memtui.agents.impact import advice, kept, succession
from memtui.agents.impact.results import (
    Counts,
    Coverage,
    EntryImpact,
    Impact,
    Offence,
    PathImpact,
    total,
    with_offences,
)
from memtui.agents.impact.tally import Column, Counted, Gap, Seen
from memtui.store.api import Memory
from memtui.store.api.reading import AnyPath
from memtui.store.entries.drafted_rule import DraftedRule
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repo import layout, pathname
from memtui.store.slices.select import hangs_within
from memtui.store.storage import ledger, said_again
from memtui.store.storage.documents.reader import stamps_of
from memtui.store.storage.parse_cache import TRUSTED_AFTER_NS
from memtui.store.text.plain import count, digest

_GAPS = {
    Gap.HISTORY: (
        "For {} older than this clone's history, or with no time, what the host loaded is taken "
        "from the oldest files that the clone has."
    ),
    Gap.TIME: "For {} with no recorded time, that of the transcript's file or capture is used.",
    Gap.HOST: "What the host loaded is not counted for {} whose host is not known.",
    Gap.NAME: "What the host loaded is not counted for {} that hooks may have counted.",
    Gap.HELPER: "The opening files are not counted for {} of sub-agents, which may have had none.",
    Gap.COPY: "Only the opening files are counted for {} whose copies were pruned.",
}


def measure(
    memory: Memory,
    path: AnyPath = ".",
    *,
    since: str = "",
    mine: bool = False,
    pause: Callable[[], object] = lambda: None,
) -> Impact:
    """Count the entries that reach a path or hang below it.

    `since` is a date, or a number of days such as `30d`; by default all on record counts.
    The first count reads every session, and calls `pause` between them.
    """
    day, repository, memory = first_day(since), memory.repository, memory.pinned()
    entries, drafts = _entries(memory), drafts_in(memory)
    said = [(entry.id, entry.file, entry.digest, entry.agents) for entry in entries]
    said += [(d.rule.id, d.source.id, d.words, d.rule.agents) for d in drafts]
    watched = [repository.locate(name) for name in (layout.SESSIONS, ledger.FILE, layout.SECTIONS)]
    watched += [os.path.join(repository.git_dir, name) for name in ("HEAD", "logs/HEAD")]
    watched += [os.path.join(repository.common_dir, "shallow")]
    watched += [repository.locate(said_again.FILE)]
    trusted_before, stamps = time.time_ns() - TRUSTED_AFTER_NS, stamps_of(watched)
    state = (stamps, digest(ascii(said).encode()))
    was, plain = kept.read(repository, "tally") or (None, ())
    if was != state:
        from memtui.agents.impact import counting

        plain = tuple(counting.count(memory.store, memory.catalog(), entries, drafts, pause))
        # A second change in the same tick of the clock would leave the same stamp.
        is_settled = all(max(stamp[:2]) < trusted_before for stamp in stamps if stamp)
        if was or plain != Counted():
            kept.write(repository, "tally", (state if is_settled else (), plain))
    return _over(Counted(*plain), memory, entries, path, day, mine)


def last_measured(
    memory: Memory, path: AnyPath = ".", *, since: str = "", mine: bool = False
) -> Impact | None:
    """Return at once what `measure` last counted, which may be behind. None if it never has."""
    if not (known := kept.read(memory.repository, "tally")):
        return None
    return _over(Counted(*known[1]), memory, _entries(memory), path, first_day(since), mine)


def drafts_in(memory: Memory) -> list[DraftedRule]:
    """Return the drafted rules: those that Health offers, and those that wait as proposals."""
    catalog = memory.catalog()
    proposed = (
        DraftedRule(rule, source, rule.drafted_words)
        for rule in catalog.inbox
        if rule.drafted_words and (source := catalog.by_id.get(rule.drafted_from))
    )
    return [*memory.health.drafted_rules(), *proposed]


def first_day(since: str) -> str:
    """Return the day on which a period begins, or "" for all time. `1d` is today alone."""
    if not since:
        return ""
    if since.endswith("d") and since[:-1].isdecimal() and len(since) < 10:
        began = time.time() - (max(int(since[:-1]), 1) - 1) * 86400
        return time.strftime("%Y-%m-%d", time.gmtime(max(began, 0)))
    from memtui.store.text import dates

    try:
        return dates.read_day(since)
    except ValueError as error:
        raise Refusal(f"{error}, or give a number of days, such as 30d") from None


def _entries(memory: Memory) -> list[Entry]:
    catalog = memory.catalog()
    return list(
        {
            e.id: e for e in sorted((*catalog.sections, *catalog.live), key=lambda e: not e.is_mine)
        }.values()
    )


def _over(
    tally: Counted, memory: Memory, entries: Sequence[Entry], path: AnyPath, day: str, mine: bool
) -> Impact:
    place = memory.resolve(path)
    near = [
        e for e in entries if not place.path or hangs_within(e, place) or e.place.reaches(place)
    ]
    about = set(tally.about_paths)
    replaced: dict[str, list[str]] = defaultdict(list)
    for old, heir in succession.heirs(memory.catalog(), entries).items():
        replaced[heir.id].append(old)
    shown = (entry for entry in near if mine or not entry.is_mine)
    found = [_of_entry(tally, e, day, e.id in about, replaced.get(e.id, ())) for e in shown]
    found.sort(key=lambda one: -one.counts.tokens)
    days: dict[str, list[Counts]] = defaultdict(list)
    own: dict[str, list[Counts]] = defaultdict(list)
    within: dict[str, list[Counts]] = defaultdict(list)
    for one in found:
        own[one.entry.scope].append(one.own_counts)
        for when, counts in one.own_days.items():
            days[when].append(counts)
    sums = {scope: total(counts) for scope, counts in own.items()}
    for scope, counts in sums.items():
        for folder in pathname.ancestors(scope):
            within[folder].append(counts)
    all_tokens = sum(counts.tokens for counts in sums.values())
    sessions = [one for one in map(Seen._make, tally.sessions) if one.last >= day]
    captured = [one for one in sessions if not one.by_hook]
    hooked = [one for one in sessions if one.by_hook]
    notes = list(_notes(tally, found, captured, day, is_whole=not place.path))
    if left_out := len(near) - len(found):
        notes.append(f"Left out: {count(left_out, 'personal entry')}.")
    return Impact(
        [one._replace(advice=[*advice.on(one, all_tokens)]) if one.days else one for one in found],
        {f: PathImpact(sums.get(f, Counts()), total(within[f])) for f in sorted(within)},
        {when: total(days[when]) for when in sorted(days)},
        _coverage(captured, day),
        _coverage(hooked, day),
        sessions=sum(not one.is_repeat for one in sessions),
        notes=notes,
    )


def _coverage(sessions: Sequence[Seen], day: str) -> Coverage:
    if not sessions:
        return Coverage()
    first, last = min(one.first for one in sessions), max(one.last for one in sessions)
    return Coverage(len(sessions), max(first, day), last)


def _of_entry(
    tally: Counted, entry: Entry, day: str, is_about_paths: bool, replaced: Sequence[str]
) -> EntryImpact:
    rows = {when: row for when, row in tally.days.get(entry.id, {}).items() if when >= day}
    offences = [Offence._make(row) for row in tally.offences.get(entry.id, ()) if row[3] >= day]
    if not (rows or offences):
        return EntryImpact(entry, Counts(), {})
    watched, relevant, judged = (
        sum(row[column] for row in rows.values())
        for column in (Column.WATCHED, Column.RELEVANT, Column.JUDGED)
    )
    own_days = {when: Counts._make(rows[when][: Column.WATCHED]) for when in sorted(rows)}
    days = with_offences(own_days, (offence for offence in offences if offence.is_echo))
    return EntryImpact(
        entry,
        total(list(days.values())),
        days,
        offences,
        watched,
        relevant if is_about_paths and watched else None,
        judged,
        entry.id in tally.helped and tally.helped[entry.id] >= day,
        own_days,
        replaced,
    )


def _notes(
    tally: Counted,
    found: Sequence[EntryImpact],
    captured: Sequence[Seen],
    day: str,
    *,
    is_whole: bool,
) -> Iterator[str]:
    gaps = Counter(gap for one in captured for gap in (one.gap, one.guess))
    yield from (
        text.format(count(gaps[gap], "session")) for gap, text in _GAPS.items() if gaps[gap]
    )
    gone = sum(row[Column.TOKENS] for when, row in tally.days.get("", {}).items() if when >= day)
    if gone and is_whole:
        yield f"Another {gone:,} tokens went to text that no live entry has now."
    if any(offence.is_echo for one in found for offence in one.offences):
        yield "An entry and the rule accepted from it both show its breaches. Sums have each once."
    if on_request := sum(one.entry.is_on_request for one in found):
        yield (
            f"For {count(on_request, 'entry')} that agents read on request, such as a skill, that "
            "reading is not counted."
        )
    shown = {one.entry.id for one in found}
    if (untold := sum(one.lacks_text for one in captured)) and shown & {*tally.on_content}:
        yield (
            f"In {count(untold, 'session')}, the text of some edits is not known, so a rule on "
            "content may have been broken more often."
        )
    if cut := sum(one.cut for one in captured):
        yield f"Of {count(cut, 'long command')}, only the first 500 characters could be checked."
    if tally.lacking:
        yield f"Not counted: {count(tally.lacking, 'old file version')} that this clone lacks."
    if tally.is_slow:
        yield "A rule's pattern was too slow for some calls, which are not counted."
