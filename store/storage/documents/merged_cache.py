"""Keeps the sections that are above one folder, so that a hook need not merge them again."""

from collections.abc import Sequence
from zlib import crc32

from memtui.store.entries.entry import Entry
from memtui.store.entries.in_file import InFile
from memtui.store.entries.kinds import TYPES
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache

_PLAIN = Entry._fields.index("in_file")
"""The fields before this one are plain data. Of those after it, sections differ only in type."""


def read(repository: Repository, shelves: object, state: object) -> list[Entry] | None:
    """Return the sections kept for these shelves, or None unless they were kept in this `state`."""
    if (rows := cache.read(repository, _name(shelves), (shelves, state))) is None:
        return None
    kinds = [Entry("", "", "", "", type=type)[_PLAIN + 1 :] for type in TYPES]
    return [
        Entry._make((*plain, InFile._make(in_file), *kinds[type])) for plain, in_file, type in rows
    ]


def write(repository: Repository, shelves: object, state: object, entries: Sequence[Entry]) -> None:
    # A failure of git or of the disk looks like either of these, and must not outlast its cause.
    if not any(entry.problem or entry.is_uncommitted for entry in entries):
        rows = [(e[:_PLAIN], tuple(e.in_file or ()), TYPES.index(e.type)) for e in entries]
        cache.write(repository, _name(shelves), rows, (shelves, state))


def _name(shelves: object) -> str:
    return f"sections-{crc32(ascii(shelves).encode()):x}"
