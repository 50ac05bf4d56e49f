"""What applies to a path. Only the path's ancestors are read, so store size does not matter."""

import os
from collections.abc import Callable, Collection, Container, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from memtui.store import layout, marks
from memtui.store.entry import Entry
from memtui.store.lineage import settle
from memtui.store.places import Place
from memtui.store.repository import Target
from memtui.store.store import Store

# Counting what lies below stops here, or the root's slice would have to list the whole store.
_MOST_COUNTED = 1000
_MOST_FOLDERS = 250


class Slice(NamedTuple):
    target: Target
    entries: list[Entry]
    """Root first, nearest last."""
    archived: list[Entry]
    withheld: list[Entry]
    below: int = 0
    more_below: bool = False
    """There are more than `below`."""
    tasks: Container[str] = ()
    left_out: Sequence[Entry] = ()
    """What a budget had no room for."""

    def only(self, types: Collection[str]) -> "Slice":
        return self._replace(entries=[entry for entry in self.entries if entry.type in types])

    def is_offered(self, entry: Entry) -> bool:
        return entry.is_offered(self.tasks)


def slice_of(target: Target, entries_in: Callable[[str], Sequence[Entry]]) -> Slice:
    """The one slice function. `entries_in` reads a folder, from disk or from a catalog."""
    found: list[Entry] = []
    for scope in layout.ancestors(target.folder):
        if layout.is_archive(f"/{scope}"):
            break
        found += in_reading_order(entries_in(layout.live_folder(scope)))
        found += entries_in(layout.archive_folder(scope))
    live: dict[str, Entry] = {}
    archived, withheld = [], []
    # Many entries share their globs.
    reaches = cache(lambda scope, match: Place(scope, match).reaches(target))
    for entry in settle(found):
        if entry.match and not reaches(entry.scope, entry.match):
            continue
        if entry.status == "live":
            live.pop(entry.id, None)  # A repeated id is delivered once, from the nearest scope.
            live[entry.id] = entry
        elif entry.status == "archived":
            archived.append(entry)
        elif not layout.is_archive(entry.folder):
            withheld.append(entry)
    return Slice(target, list(live.values()), archived, withheld)


def read_slice(store: Store, target: Target, *, count_below: bool = True) -> Slice:
    """The slice as it is on disk now."""
    # A linked folder would lead out of the store, and so would every folder beneath it.
    linked = [
        folder
        for folder in map(layout.live_folder, layout.ancestors(target.folder))
        if os.path.islink(store.repository.locate(folder))
    ]

    def entries_in(folder: str) -> list[Entry]:
        return [] if linked and layout.within(folder, linked[0]) else store.entries_in(folder)

    found = slice_of(target, entries_in)
    store.index.save()
    found = found._replace(entries=marks.applied(marks.read(store.repository), found.entries))
    if linked or not (target.is_folder and count_below):
        return found
    waiting = store.listing(layout.live_folder(target.path))[1]
    below = 0
    for visited, folder in enumerate(waiting):
        if visited == _MOST_FOLDERS or below >= _MOST_COUNTED:
            return found._replace(below=min(below, _MOST_COUNTED), more_below=True)
        if not layout.is_archive(folder):
            files, folders = store.listing(folder)
            below += len(files)
            waiting += folders
    return found._replace(below=below)


def in_reading_order(entries: Sequence[Entry]) -> list[Entry]:
    """One scope's entries, with those that share a heading side by side, after those with none."""
    groups: dict[str, list[Entry]] = {"": []}
    for entry in sorted(entries, key=attrgetter("order", "id", "file")):
        groups.setdefault(entry.context, []).append(entry)
    return [entry for group in groups.values() for entry in group]
