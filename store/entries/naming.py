"""Entries as messages speak of them."""

from collections.abc import Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.text.plain import count, shorten


def called(entries: Sequence[Entry]) -> str:
    """One entry by its headline, several by their number."""
    if len(entries) == 1:
        return f"“{shorten(entries[0].headline, 60)}”"
    return count(len(entries), "proposal" if all(e.is_proposal for e in entries) else "entry")


def require(entries: Sequence[Entry], *statuses: Status) -> None:
    for entry in entries:
        if entry.status == Status.WITHHELD:
            raise Refusal(f"{entry.file} cannot be read: {entry.problem}")
        if entry.status not in statuses:
            raise Refusal(f"{called([entry])} is {entry.status}, not {' or '.join(statuses)}")
