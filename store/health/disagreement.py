"""Entries that fork, repeat or contradict each other."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from memtui.store import layout
from memtui.store.catalog import Catalog
from memtui.store.claims import claim
from memtui.store.entry import Entry
from memtui.store.evidence import imported_from
from memtui.store.health.findings import Finding, Fix
from memtui.store.places import Place
from memtui.store.redact import Redactor
from memtui.store.tree import Tree

_RAREST, _MOST_SHARING = 4, 25
_LONGEST_COMPARED = 400
_ALIKE = 0.45


def in_lineage(catalog: Catalog) -> Iterator[Finding]:
    copies: dict[str, list[Entry]] = {}
    for entry in catalog.entries:
        if not entry.problem:
            copies.setdefault(entry.id, []).append(entry)
    for id, own in copies.items():
        if len(own) > 1:
            keep = max(
                own, key=lambda e: (e.status == "live", layout.is_archive(e.folder), len(e.scope))
            )
            fix = Fix("separate", "keep the id for one", [keep, *(e for e in own if e is not keep)])
            yield Finding(
                "repeated id",
                f"{len(own)} files have the id {id}",
                own,
                [fix],
                [e.file for e in own],
            )
    seen: set[str] = set()
    lineage = catalog.lineage
    for id in sorted(lineage.before):
        ring = {id} | set(lineage.predecessors(id)) & set(lineage.successors(id))
        if len(ring) > 1 and id not in seen:
            seen |= ring
            members = _newest_first(
                [catalog.by_id[member] for member in ring if member in catalog.by_id]
            )
            fix = Fix("uncycle", f"keep {members[0].id}, the newest", members)
            yield Finding(
                "cycle", f"{' and '.join(sorted(ring))} supersede each other", members, [fix]
            )
    for entry in catalog.live:
        if entry.conflicts and entry.id not in seen:
            seen.update(entry.conflicts)
            rivals = _newest_first([entry, *(catalog.by_id[id] for id in entry.conflicts)])
            yield Finding(
                "fork", f"{len(rivals)} entries replace the same one", rivals, _either(rivals)
            )


def in_meaning(
    entries: Sequence[Entry], tree: Tree, pause: Callable[[], object]
) -> Iterator[Finding]:
    siblings: dict[tuple[str, str], dict[str, Entry]] = {}
    merged: set[str] = set()
    for one, other in _candidates(
        [e for e in entries if e.type != "skill" and e.body and not e.conflicts], pause
    ):
        pause()
        first, second = claim(one.body), claim(other.body)
        pair = _newest_first([one, other])
        is_same = first.repeats(second) or (
            first.overlap(second) >= 0.7 and first.repeats(second, loosely=True)
        )
        if not (is_same or first.contradicts(second)) or one.id == other.id:
            continue
        if not _share_a_file(one.place, other.place, tree):
            if (
                is_same
                and layout.parent(one.scope) == layout.parent(other.scope)
                and not (one.match or other.match)
            ):
                group = next(
                    (
                        g
                        for (at, _), g in siblings.items()
                        if at == layout.parent(one.scope) and g.keys() & {one.id, other.id}
                    ),
                    None,
                )
                (group or siblings.setdefault((layout.parent(one.scope), one.id), {})).update(
                    {e.id: e for e in pair}
                )
        elif is_same and merged.isdisjoint((one.id, other.id)):
            merged |= {one.id, other.id}
            fix = Fix("merge", "merge into one", pair, [Place.covering([one.place, other.place])])
            yield Finding("duplicate", f"{_named(pair[0])} is said twice", pair, [fix])
        # One author's own list sets "do this" beside "not that" on purpose.
        elif (
            not is_same
            and max(len(one.body), len(other.body)) <= _LONGEST_COMPARED
            and (not imported_from(one) or imported_from(one) != imported_from(other))
        ):
            yield Finding(
                "contradiction",
                f"{_named(pair[0])} may disagree with another entry: {first.contradicts(second)}",
                pair,
                _either(pair),
            )
    for (parent, _), group in siblings.items():
        own = _newest_first(list(group.values()))
        fixes = [
            Fix("merge", f"one entry for {Place(parent)}", own, [Place(parent)]),
            Fix(
                "merge",
                "one entry for just these folders",
                own,
                [Place.covering([e.place for e in own])],
            ),
        ]
        yield Finding(
            "siblings", f"{len(own)} folders of {Place(parent)} have the same entry", own, fixes
        )


def _candidates(
    entries: Sequence[Entry], pause: Callable[[], object]
) -> Iterator[tuple[Entry, Entry]]:
    """Pairs that share one of their rarest words, which keeps the work near linear."""
    words = []
    for entry in entries:
        pause()
        words.append(tuple(map(sys.intern, claim(entry.body).words)))
    frequency = Counter(word for own in words for word in own)
    holding: dict[str, list[int]] = {}
    for number, own in enumerate(words):
        shared = sorted((frequency[word], word) for word in own if frequency[word] > 1)
        for _, word in shared[:_RAREST] if 2 * len(shared) >= len(own) else ():
            holding.setdefault(word, []).append(number)
    later: dict[int, set[int]] = {}
    for numbers in holding.values():
        for at, number in enumerate(numbers[: _MOST_SHARING - 1]):
            later.setdefault(number, set()).update(numbers[at + 1 : _MOST_SHARING])
    for number in sorted(later):
        pause()
        mine = set(words[number])
        for other in sorted(later.pop(number)):
            shared_words = len(mine.intersection(words[other]))
            if shared_words >= _ALIKE * (len(mine) + len(words[other]) - shared_words):
                yield entries[number], entries[other]


def _share_a_file(one: Place, other: Place, tree: Tree) -> bool:
    wide, narrow = sorted((one, other), key=lambda place: (len(place.scope), bool(place.match)))
    if not layout.within(narrow.scope, wide.scope):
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
        Fix("archive", f"keep {kept.id}, archive the other", [e for e in rivals if e is not kept])
        for kept in rivals[:2]
    ]
