"""What a write gives back."""

from typing import NamedTuple

from memtui.store.entries.entry import Entry


class Outcome(NamedTuple):
    summary: str
    entries: list[Entry]
    """What was made or changed, as it is now."""
    notes: list[str]
    folders: set[str]
    """The folders of entries that a catalog must read again."""
    undoable: bool
