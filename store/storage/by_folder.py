"""Remembers what catalogs work out from their folders, so that a change costs only its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, TypeVar

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.supersession import tied_ids, with_statuses
from memtui.store.repo import layout

T = TypeVar("T")
Folders = Mapping[str, list[Entry]]
OfFolder = Callable[[Sequence[Entry]], T]
"""Works something out from one folder's entries alone. It is also the key: never a lambda."""


class ByFolder:
    """Shared by the catalogs that were made from one another.

    An answer stands while its folder has the very same list, and lists are never changed. So any of
    those catalogs may ask, in any order and from any thread.
    """

    def __init__(self) -> None:
        self.last_read: dict[str, list[Entry]] = {}
        """The folders as they were when the whole store was last read."""
        self._answers: dict[object, tuple[Folders, dict[str, Any]]] = {}
        self._by_id: tuple[Folders, dict[str, Entry]] = ({}, {})

    def each(self, work: OfFolder[T], folders: Folders) -> dict[str, T]:
        """Return what `work` makes of each folder, calling it only for those that have changed."""
        were, known = self._answers.get(work, ({}, {}))
        answers = {f: known[f] if were.get(f) is own else work(own) for f, own in folders.items()}
        self._answers[work] = folders, answers
        return answers

    def settled(self, folders: Folders, sections: Sequence[Entry]) -> Folders:
        """Return the folders as `with_statuses` leaves them. It gets only what it could change."""
        if not (ids := set(chain.from_iterable(self.each(tied_ids, folders).values()))):
            return folders
        holding = self._holding(ids, folders)
        tied = [entry for folder in holding for entry in folders[folder] if entry.id in ids]
        became = {entry.file: entry for entry in with_statuses(tied, sections)}
        changed = {entry.file for entry in tied if became.get(entry.file) != entry}
        settled = dict(folders)
        for folder in holding:
            if any(entry.file in changed for entry in folders[folder]):
                kept = (e for e in folders[folder] if e.file in became or e.file not in changed)
                settled[folder] = [became.get(entry.file, entry) for entry in kept]
        return settled

    def by_id(self, settled: Folders, sections: list[Entry]) -> dict[str, Entry]:
        """Return the live and archived entries by id, by mending a copy of the last answer."""
        were, found = self._by_id
        folders = {layout.DOCUMENTS: sections, **settled}
        entries: Iterable[Entry] = chain.from_iterable(folders.values())
        if found := found.copy():
            changed = (f for f in {*were, *folders} if were.get(f) is not folders.get(f))
            ids = {e.id for f in changed for e in (*were.get(f, ()), *folders.get(f, ()))}
            for id in ids:
                found.pop(id, None)
            entries = [e for f in self._holding(ids, folders) for e in folders[f] if e.id in ids]
        for entry in entries:
            is_archived = entry.status == Status.ARCHIVED == found.get(entry.id, entry).status
            if is_archived or entry.status == Status.LIVE:
                found[entry.id] = entry
        self._by_id = folders, found
        return found

    def _holding(self, ids: set[str], folders: Folders) -> list[str]:
        return [f for f, own in self.each(_ids, folders).items() if not own.keys().isdisjoint(ids)]


def _ids(entries: Sequence[Entry]) -> dict[str, None]:
    return {entry.id: None for entry in entries}  # A set would take three times the room.
