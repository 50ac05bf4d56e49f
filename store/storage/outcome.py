"""The result that every operation that writes returns."""

from typing import NamedTuple

from memtui.store.entries.entry import Entry


class Outcome(NamedTuple):
    """What an operation did: a summary, the entries it touched, and notes for the person."""

    summary: str
    entries: list[Entry]
    """What was made or changed, as it is now."""
    notes: list[str]
    folders: set[str]
    """The folders of entries that a catalog must read again."""
    undoable: bool
