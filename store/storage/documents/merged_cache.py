"""Keeps the sections that are above one folder, so that a hook need not merge them again."""

from collections.abc import Sequence
from zlib import crc32

from memtui.store.entries.entry import Entry, packed, unpacked
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache


def read(repository: Repository, shelves: object, state: object) -> list[Entry] | None:
    """Return the sections kept for these shelves, or None unless they were kept in this `state`."""
    if (rows := cache.read(repository, _name(shelves), (shelves, state))) is None:
        return None
    return [unpacked(*row) for row in rows]


def write(repository: Repository, shelves: object, state: object, entries: Sequence[Entry]) -> None:
    # A failure of git or of the disk looks like either of these, and must not outlast its cause.
    if not any(entry.problem or entry.is_uncommitted for entry in entries):
        cache.write(repository, _name(shelves), [*map(packed, entries)], (shelves, state))


def _name(shelves: object) -> str:
    return f"sections-{crc32(ascii(shelves).encode()):x}"
