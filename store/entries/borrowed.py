"""Settles between the team's entries and a person's copies of what a branch says."""

from collections.abc import Iterable, Mapping, Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status


def settled(entries: Sequence[Entry], sections: Sequence[Entry] = ()) -> list[Entry]:
    """Return the entries less the copies that have arrived, with `is_shadowed` set."""
    theirs = of_the_team((*entries, *sections))
    kept = [e for e in entries if not (e.borrowed and has_arrived(e, theirs))]
    files = shadowed(kept, theirs)
    return [e._replace(is_shadowed=True) if e.file in files else e for e in kept] if files else kept


def of_the_team(entries: Iterable[Entry]) -> dict[str, Entry]:
    """Return the team's entries by each id that they have. An archived copy outweighs a live."""
    theirs: dict[str, Entry] = {}
    for entry in entries:
        if not (entry.is_mine or entry.problem):
            if entry.status == Status.ARCHIVED or entry.id not in theirs or entry.in_file:
                theirs[entry.id] = entry
            for id in entry.in_file.other_ids if entry.in_file else ():
                theirs.setdefault(id, entry)
    return theirs


def has_arrived(copy: Entry, theirs: Mapping[str, Entry]) -> bool:
    """Whether the team has its entry in any version but the one that the copy was to change."""
    assert copy.borrowed
    own = theirs.get(copy.borrowed["id"])
    return own is not None and not _is_as_it_was(own, copy.borrowed["over"].get(own.id, ""))


def shadowed(entries: Iterable[Entry], theirs: Mapping[str, Entry]) -> set[str]:
    """Return the files of the team's entries that the copies among these stand in for."""
    return {
        theirs[id].file
        for copy in entries
        if copy.borrowed and (copy.status == Status.LIVE or copy.borrowed["retires"])
        for id, was in copy.borrowed["over"].items()
        if id in theirs and theirs[id].status == Status.LIVE and _is_as_it_was(theirs[id], was)
    }


def state(entry: Entry) -> str:
    """Return what a copy notes of an entry that it is over, to tell when that has changed."""
    return f"{entry.digest} {entry.version}" if entry.status == Status.LIVE else str(entry.status)


def _is_as_it_was(entry: Entry, state: str) -> bool:
    if entry.status != Status.LIVE:
        return state == entry.status
    # The same bytes need no hashing, whose import would slow a hook.
    return bool(state) and (entry.digest in state.split() or entry.version in state.split())
