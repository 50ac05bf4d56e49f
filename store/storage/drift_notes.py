"""Caches which entries the last check found out of date, so that a slice need not run a check."""

from collections.abc import Mapping, Sequence

from memtui.store.entries.entry import Entry
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache

DriftNotes = Mapping[str, tuple[str, bool]]
"""`drift` and `has_moved` by a file's digest, so editing or confirming an entry clears its note."""


def read(repository: Repository) -> DriftNotes:
    return cache.read(repository, "drifted", repository.branch()) or {}


def write(repository: Repository, notes: DriftNotes) -> None:
    if notes != read(repository):
        cache.write(repository, "drifted", notes, repository.branch())


def applied(notes: DriftNotes, entries: Sequence[Entry]) -> list[Entry]:
    """The entries, each with its note if it has one."""
    if not notes:
        return list(entries)
    return [
        entry._replace(drift=note[0], has_moved=note[1])
        if (note := notes.get(entry.digest))
        else entry
        for entry in entries
    ]
