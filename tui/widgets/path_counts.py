"""How much memory hangs at or below each path."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from memtui.store import layout
from memtui.store.catalog import Catalog
from memtui.store.entry import Entry
from memtui.store.repository import Target

Children = dict[str, set[Target]]


class Counts(NamedTuple):
    live: Counter[str]
    proposed: Counter[str]
    troubled: Counter[str]
    originals: Counter[str]
    children: Children
    """Every path that has memory, by its parent. It may not be in the work tree."""


def count_paths(catalog: Catalog, originals: list[str]) -> Counts:
    children: Children = {}
    proposed = [proposal for proposal in catalog.inbox if not proposal.problem]
    troubled = [entry.scope for entry in catalog.entries if entry.problem or entry.conflicts]
    for path in originals:
        _note(children, Target(path, False))
    return Counts(
        _totals(children, catalog.live_in, catalog.live),
        _totals(children, Counter(proposal.scope for proposal in proposed), proposed),
        _totals(children, Counter(troubled), ()),
        Counter(up for path in originals for up in layout.ancestors(path)),
        children,
    )


def _totals(children: Children, own: Counter[str], entries: Iterable[Entry]) -> Counter[str]:
    """Summed a level at a time from the deepest, so that each folder is visited once."""
    total: Counter[str] = Counter()
    levels: dict[int, dict[str, int]] = {}
    for scope, number in own.items():
        levels.setdefault(scope.count("/") + 1 if scope else 0, {})[scope] = number
    for depth in range(max(levels, default=0), -1, -1):
        above = levels.setdefault(depth - 1, {})
        for folder, number in levels.get(depth, {}).items():
            total[folder] = number
            parent = layout.parent(folder)
            above[parent] = above.get(parent, 0) + number
            if folder:
                children.setdefault(parent, set()).add(Target(folder, True))
    for entry in entries:
        if entry.match:
            anchors = entry.place.anchors()
            for anchor in anchors:
                _note(children, anchor)
            on_the_way = {up for anchor in anchors for up in layout.ancestors(anchor.path)}
            total.update(on_the_way.difference(layout.ancestors(entry.scope)))
    return total


def _note(children: Children, target: Target) -> None:
    while target.path:
        siblings = children.setdefault(layout.parent(target.path), set())
        if target in siblings:
            return
        siblings.add(target)
        target = Target(layout.parent(target.path), True)
