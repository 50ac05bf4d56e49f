"""Finds entries that fork, repeat, resemble or contradict each other."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from memtui.store.entries.differences import differences
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.repo import layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.text.secrets import Redactor
from memtui.store.text.similarity import claim, same, shared_share, wording

_RAREST, _MOST_SHARING = 4, 25
_LONGEST_COMPARED = 400
# From the first, two entries may disagree. From the second, they are worth a look even if not.
_RELATED, _VERY_ALIKE = 0.62, 0.75


def in_lineage(catalog: Catalog) -> Iterator[Finding]:
    """Yield findings for repeated ids, and for cycles and forks in what supersedes what."""
    yield from _repeated_ids(catalog)
    yield from _back_in_their_files(catalog)
    seen: set[str] = set()
    lineage = catalog.lineage
    for id in sorted(lineage.before):
        ring = {id} | set(lineage.predecessors(id)) & set(lineage.successors(id))
        if len(ring) > 1 and id not in seen:
            seen |= ring
            members = _newest_first([catalog.by_id[m] for m in ring if m in catalog.by_id])
            fix = Fix(FixAction.UNCYCLE, f"keep {members[0].id}, the newest", members)
            message = f"{' and '.join(sorted(ring))} supersede each other"
            yield Finding(FindingKind.CYCLE, message, members, [fix])
    for entry in catalog.live:
        if entry.conflicts and entry.id not in seen:
            seen.update(entry.conflicts)
            rivals = _newest_first([entry, *(catalog.by_id[id] for id in entry.conflicts)])
            message = f"{len(rivals)} entries replace the same one"
            yield Finding(FindingKind.FORK, message, rivals, _either(rivals))


def _repeated_ids(catalog: Catalog) -> Iterator[Finding]:
    def worth(entry: Entry) -> tuple[bool, bool, int]:
        return entry.status == Status.LIVE, layout.is_archive(entry.folder), len(entry.scope)

    copies: dict[tuple[str, bool], list[Entry]] = {}
    times = Counter(entry.id for entry in catalog.entries)
    for entry in catalog.entries:
        if times[entry.id] > 1 and not entry.problem:
            copies.setdefault((entry.id, entry.is_mine), []).append(entry)
    for (id, _), own in copies.items():
        if len(own) > 1:
            own.sort(key=worth, reverse=True)
            fixes = [_keeping(kept, own) for kept in own[:2]]
            message = f"{len(own)} files have the id {id}"
            yield Finding(
                FindingKind.REPEATED_ID, message, own, fixes, [entry.file for entry in own]
            )


def _back_in_their_files(catalog: Catalog) -> Iterator[Finding]:
    """Yield a finding for each section that went into the store, and whose heading is back."""
    for section in catalog.sections:
        stored = catalog.by_id.get(section.id, section)
        if stored.status == Status.LIVE and not (stored.in_file or stored.is_mine):
            own = [section, stored]
            fixes = [
                Fix(FixAction.SEPARATE, "keep both, each with its own id", own),
                Fix(FixAction.ARCHIVE, f"keep {section.path}'s, archive the other", [stored]),
            ]
            message = f"{_named(stored)} went into the store, and is in {section.path} again"
            yield Finding(FindingKind.REPEATED_ID, message, own, fixes, [section.path, stored.file])


def _keeping(kept: Entry, copies: Sequence[Entry]) -> Fix:
    others = [copy for copy in copies if copy is not kept]
    if any(copy.folder == kept.folder for copy in others):
        label = f"keep {pathname.name_of(kept.file)}"
    else:
        state = "archived" if layout.is_archive(kept.folder) else "live"
        label = f"keep it {state} in {Place(kept.scope)}"
    return Fix(FixAction.SEPARATE, label, [kept, *others])


def in_meaning(
    entries: Sequence[Entry], tree: Tree, pause: Callable[[], object]
) -> Iterator[Finding]:
    """Yield findings for entries that are the same, and advice on those that are only alike."""
    comparable = [e for e in entries if e.type != EntryType.SKILL and e.body and not e.conflicts]
    spare: set[str] = set()
    for copies in _copies(comparable, pause):
        held = _by_widest(copies)
        for widest, *others in held:
            if others:
                spare.update(entry.id for entry in others)
                own = _newest_first([widest, *others])
                times = "twice" if len(own) == 2 else f"{len(own)} times"
                fix = Fix(FixAction.MERGE, "merge into one", own, [widest.place])
                yield Finding(
                    FindingKind.DUPLICATE, f"{_named(own[0])} is said {times}", own, [fix]
                )
        yield from _siblings([widest for widest, *_ in held])
    shown: set[str] = set()
    for one, other in _candidates([e for e in comparable if e.id not in spare], pause):
        pause()
        # Each entry is shown beside one earlier entry at most, or ten alike would make 45 findings.
        if other.id not in shown and (found := _advice(one, other, tree)):
            shown.add(other.id)
            yield found


def unsettled(store: Store, findings: Iterable[Finding]) -> list[Finding]:
    """Leave out the advice on pairs of which a person has confirmed both, as they now stand."""
    findings, guesses = list(findings), (FindingKind.ALIKE, FindingKind.CONTRADICTION)
    if not any(finding.kind in guesses for finding in findings):
        return findings
    from memtui.store.storage import event_log

    last = {event.id: event.did for event in event_log.read(store).events if event.did}
    return [
        finding
        for finding in findings
        if finding.kind not in guesses
        or any(last.get(entry.id) != Verb.CONFIRMED for entry in finding.entries)
    ]


def _copies(entries: Sequence[Entry], pause: Callable[[], object]) -> Iterator[list[Entry]]:
    """Yield each group of entries that tell an agent the very same thing, wherever they are."""

    def said(entry: Entry) -> tuple[str, ...]:
        pause()
        return tuple(map(wording, (entry.body, entry.title, entry.why)))

    entries = list({entry.id: entry for entry in entries}.values())
    hashes = [hash(said(entry)) for entry in entries]  # The words would be a copy of the store.
    times = Counter(hashes)
    groups: dict[tuple[str, ...], list[list[Entry]]] = {}
    for entry in (entry for entry, own in zip(entries, hashes, strict=True) if times[own] > 1):
        near = groups.setdefault(said(entry), [])
        if group := next((own for own in near if _can_be_one(own[0], entry)), None):
            group.append(entry)
        else:
            near.append([entry])
    return (group for near in groups.values() for group in near if len(group) > 1)


def _can_be_one(one: Entry, other: Entry) -> bool:
    return one.is_mine == other.is_mine and not differences(one, other)


def _by_widest(copies: Sequence[Entry]) -> list[list[Entry]]:
    """Group copies under the one whose place holds theirs, which comes first in its group."""
    held: dict[Place, list[Entry]] = {}
    for entry in sorted(copies, key=lambda entry: (len(entry.scope), bool(entry.match))):
        wider = (place for place in map(Place, pathname.ancestors(entry.scope)) if place in held)
        held.setdefault(next(wider, entry.place), []).append(entry)
    return list(held.values())


def _siblings(copies: Sequence[Entry]) -> Iterator[Finding]:
    below: dict[Place, list[Entry]] = {}
    for entry in _newest_first([entry for entry in copies if not entry.match]):
        below.setdefault(Place(pathname.parent(entry.scope)), []).append(entry)
    for parent, own in below.items():
        if len(own) > 1:
            covering = Place.covering([entry.place for entry in own])
            fixes = [
                Fix(FixAction.MERGE, f"one entry for {parent}", own, [parent]),
                Fix(FixAction.MERGE, "one entry for just these folders", own, [covering]),
            ]
            message = f"{len(own)} folders of {parent} have the same entry"
            yield Finding(FindingKind.SIBLINGS, message, own, fixes)


def _advice(one: Entry, other: Entry, tree: Tree) -> Finding | None:
    # One author's own list sets "do this" beside "not that" on purpose.
    if one.id == other.id or imported_from(one) == imported_from(other) != "":
        return None
    first, second = claim(one.body), claim(other.body)
    is_short = max(len(one.body), len(other.body)) <= _LONGEST_COMPARED
    how = first.contradicts(second) if is_short else ""
    if not (how or first.likeness(second) >= _VERY_ALIKE):
        return None
    if not _share_a_file(one.place, other.place, tree):
        return None
    pair = _newest_first([one, other])
    fixes = [*_either(pair), Fix(FixAction.CONFIRM, "keep both", pair)]
    evidence = [f"They differ in `{key}`." for key in differences(one, other)]
    if how:
        message = f"{_named(pair[0])} may disagree with another entry: {how}"
        return Finding(FindingKind.CONTRADICTION, message, pair, fixes, evidence)
    like = "has the words of" if same(one.body, other.body) else "reads much like"
    message = f"{_named(pair[0])} {like} another entry"
    return Finding(FindingKind.ALIKE, message, pair, fixes, evidence)


def _candidates(
    entries: Sequence[Entry], pause: Callable[[], object]
) -> Iterator[tuple[Entry, Entry]]:
    """Yield the pairs of entries that share enough words to be worth comparing.

    Only entries that share one of their rarest words are tried, which keeps the work near linear.
    """
    words, frequency = [], Counter[str]()
    for entry in entries:
        pause()
        words.append(tuple(map(sys.intern, claim(entry.body).words)))
        frequency.update(words[-1])
    holding: dict[str, list[int]] = {}
    for number, own in enumerate(words):
        pause()
        shared = sorted((frequency[word], word) for word in own if frequency[word] > 1)
        if 2 * len(shared) < len(own):
            continue
        earlier: set[int] = set()
        for _, word in shared[:_RAREST]:
            if len(others := holding.setdefault(word, [])) < _MOST_SHARING:
                earlier.update(others)
                others.append(number)
        mine = set(own)
        for other in sorted(earlier):
            shared_words = len(mine.intersection(words[other]))
            if shared_share(shared_words, len(mine), len(words[other])) >= _RELATED:
                yield entries[other], entries[number]


def _share_a_file(one: Place, other: Place, tree: Tree) -> bool:
    wide, narrow = sorted((one, other), key=lambda place: (len(place.scope), bool(place.match)))
    if not pathname.within(narrow.scope, wide.scope):
        return False
    return not wide.match or not set(tree.reached_by(wide)).isdisjoint(tree.reached_by(narrow))


def _named(entry: Entry) -> str:
    # A message reaches CI annotations, and the entry may hold a secret.
    return f"“{Redactor().text(entry.headline)}”"


def _newest_first(entries: list[Entry]) -> list[Entry]:
    return sorted(
        entries, key=lambda entry: ((entry.verified or {}).get("at", ""), entry.id), reverse=True
    )


def _either(rivals: Sequence[Entry]) -> list[Fix]:
    return [
        Fix(
            FixAction.ARCHIVE,
            f"keep {kept.id}, archive the other",
            [e for e in rivals if e is not kept],
        )
        for kept in rivals[:2]
        if not kept.is_mine or all(rival.is_mine for rival in rivals)
    ]
