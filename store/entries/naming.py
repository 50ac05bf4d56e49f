"""Names entries in messages, and refuses those whose status is wrong for an operation."""

from collections.abc import Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.text.plain import count, fold, shorten


def called(entries: Sequence[Entry]) -> str:
    """Name entries for a message: one by its quoted headline, several by their number."""
    if len(entries) == 1:
        return f"“{shorten(entries[0].headline, 60)}”"
    return count(len(entries), "proposal" if all(e.is_proposal for e in entries) else "entry")


def require(entries: Sequence[Entry], *statuses: Status) -> None:
    """Refuse unless every entry is readable and has one of these statuses."""
    for entry in entries:
        if entry.status == Status.WITHHELD:
            raise Refusal(f"{entry.file} cannot be read: {entry.problem}")
        if entry.status not in statuses:
            raise Refusal(f"{called([entry])} is {entry.status_label}, not {' or '.join(statuses)}")


def in_words(entry: Entry) -> str:
    """Return all that an entry says, on one line."""
    words = entry.body if entry.body_leads else f"{entry.headline}: {entry.body}"
    return fold(words).removesuffix(":")
