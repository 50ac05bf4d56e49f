"""Tells a person when their change to one of the team's entries ends a copy that they used."""

from collections.abc import Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.naming import called
from memtui.store.entries.origin import MINE
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store


def in_use(store: Store) -> list[Entry]:
    """Return the copies of teammates' changes that are in force."""
    mine = store.walk(MINE.root) if MINE in store.my_origins else ()
    if not any(_is_used(entry) for _, entries in mine for entry in entries):
        return []
    return list(filter(_is_used, Catalog.read(store, with_sections=True).entries))


def notes(store: Store, were: Sequence[Entry]) -> list[str]:
    """Return a line for each of these copies that is no longer in force."""
    still = {copy.file for copy in in_use(store)} if were else ()
    return [
        f"That ends your copy of {called([copy])} from {copy.borrowed['branch']}: "
        "your agents get this branch's version again."
        for copy in were
        if copy.borrowed and copy.file not in still
    ]


def _is_used(entry: Entry) -> bool:
    return bool(entry.borrowed and not entry.borrowed["is_own"] and entry.is_in_force)
