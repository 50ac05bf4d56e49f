"""Finds entries that fork, repeat or contradict each other."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.health import merging
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.repo import layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.text.secrets import Redactor
from memtui.store.text.similarity import claim

_RAREST, _MOST_SHARING = 4, 25
_LONGEST_COMPARED = 400
_ALIKE = 0.45


class _Siblings(NamedTuple):
    """Entries that say the same in neighbouring folders."""

    parent: str
    by_id: dict[str, Entry]

    def finding(self) -> Finding:
        own, parent = _newest_first(list(self.by_id.values())), Place(self.parent)
        covering = Place.covering([entry.place for entry in own])
        fixes = [
            Fix(FixAction.MERGE, f"one entry for {parent}", own, [parent]),
            Fix(FixAction.MERGE, "one entry for just these folders", own, [covering]),
        ]
        message = f"{len(own)} folders of {parent} have the same entry"
        return Finding(FindingKind.SIBLINGS, message, own, fixes)


def in_lineage(catalog: Catalog) -> Iterator[Finding]:
    """Yield findings for repeated ids, and for cycles and forks in what supersedes what."""
    yield from _repeated_ids(catalog)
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

    copies: dict[str, list[Entry]] = {}
    for entry in catalog.entries:
        if not entry.problem:
            copies.setdefault(entry.id, []).append(entry)
    for id, own in copies.items():
        if len(own) > 1:
            own.sort(key=worth, reverse=True)
            fixes = [_keeping(kept, own) for kept in own[:2]]
            message = f"{len(own)} files have the id {id}"
            yield Finding(
                FindingKind.REPEATED_ID, message, own, fixes, [entry.file for entry in own]
            )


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
    """Yield findings for entries that repeat or contradict each other."""
    siblings: list[_Siblings] = []
    merged: set[str] = set()
    comparable = [e for e in entries if e.type != EntryType.SKILL and e.body and not e.conflicts]
    for one, other in _candidates(comparable, pause):
        pause()
        first, second = claim(one.body), claim(other.body)
        is_close = first.overlap(second) >= 0.7 and first.repeats(second, loosely=True)
        is_same = (is_close or first.repeats(second)) and merging.loses_nothing([one, other])
        how = first.contradicts(second)
        if not (is_same or how) or one.id == other.id:
            continue
        pair = _newest_first([one, other])
        if not _share_a_file(one.place, other.place, tree):
            if is_same:
                _gather(siblings, *pair)
        elif is_same and merged.isdisjoint((one.id, other.id)):
            merged |= {one.id, other.id}
            fix = Fix(
                FixAction.MERGE, "merge into one", pair, [Place.covering([one.place, other.place])]
            )
            yield Finding(FindingKind.DUPLICATE, f"{_named(pair[0])} is said twice", pair, [fix])
        elif not is_same and _may_disagree(one, other):
            message = f"{_named(pair[0])} may disagree with another entry: {how}"
            yield Finding(FindingKind.CONTRADICTION, message, pair, _either(pair))
    yield from (group.finding() for group in siblings)


def _gather(siblings: list[_Siblings], one: Entry, other: Entry) -> None:
    parent = pathname.parent(one.scope)
    if parent != pathname.parent(other.scope) or one.match or other.match:
        return
    pair = {one.id: one, other.id: other}
    for group in siblings:
        if group.parent == parent and group.by_id.keys() & pair.keys():
            if merging.loses_nothing([*(group.by_id | pair).values()]):
                group.by_id.update(pair)
            return
    siblings.append(_Siblings(parent, pair))


def _may_disagree(one: Entry, other: Entry) -> bool:
    # One author's own list sets "do this" beside "not that" on purpose.
    is_one_list = merging.are_from_one_file(one, other)
    return not is_one_list and max(len(one.body), len(other.body)) <= _LONGEST_COMPARED


def _candidates(
    entries: Sequence[Entry], pause: Callable[[], object]
) -> Iterator[tuple[Entry, Entry]]:
    """Yield the pairs of entries that share enough words to be worth comparing.

    Only entries that share one of their rarest words are tried, which keeps the work near linear.
    """
    words = []
    for entry in entries:
        pause()
        words.append(tuple(map(sys.intern, claim(entry.body).words)))
    frequency = Counter(word for own in words for word in own)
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
            if shared_words >= _ALIKE * (len(mine) + len(words[other]) - shared_words):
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
    ]
