"""Names entries in messages, and refuses those whose status is wrong for an operation."""

from collections.abc import Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.repo import pathname
from memtui.store.text import titles
from memtui.store.text.plain import count, fold, shorten


def listed(entry: Entry) -> str:
    """Return what a list calls an entry: its headline, or its file if that has no words."""
    title = titles.unmarked(entry.headline)
    return title if title.strip("-=_* ") else pathname.name_of(entry.path)


def called(entries: Sequence[Entry]) -> str:
    """Name entries for a message: one by its quoted headline, several by their number."""
    if len(entries) == 1:
        return f"“{shorten(listed(entries[0]), 60)}”"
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


def require_whole(entries: Sequence[Entry]) -> None:
    """Refuse a part of a section, where only a whole one can be kept track of."""
    for entry in entries:
        if entry.in_file and entry.in_file.part_of:
            raise Refusal(only_a_part(entry.headline, entry.in_file.part_of))


def only_a_part(heading: str, whole: str) -> str:
    return f"“{heading}” is only a part of the section {whole}; name that one instead"
