"""Settles between the team's entries and a person's copies of what a branch says.

A copy *waits* until the default branch settles it. It then *follows* that branch, wherever HEAD
lacks the settling commit, and has *ended* everywhere else. Git's history says which, so no run of
memtui has to witness it. A copy that the person has edited is theirs, and does neither.
"""

from collections.abc import Iterable, Mapping, Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status


def settled(entries: Sequence[Entry], sections: Sequence[Entry] = ()) -> list[Entry]:
    """Return the entries less the copies that give way, with `is_shadowed` set."""
    theirs = of_the_team((*entries, *sections))
    kept = [
        e._replace(id=e.borrowed["other_id"]) if e.borrowed and e.id in theirs else e
        for e in entries
        if not (e.borrowed and _gives_way(e, theirs))
    ]
    files = _shadowed(kept, theirs)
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


def _gives_way(copy: Entry, theirs: Mapping[str, Entry]) -> bool:
    """Whether it has ended, or the work tree has a later version of its entry."""
    tie = copy.borrowed
    assert tie
    own = theirs.get(tie["id"])
    is_later = own is not None and not stands_in_for(copy, own)
    return not tie["is_edited"] and (tie["has_ended"] or is_later)


def _shadowed(entries: Iterable[Entry], theirs: Mapping[str, Entry]) -> set[str]:
    """Return the files of the team's entries that the copies among these stand in for."""
    return {
        theirs[id].file
        for copy in entries
        if copy.borrowed and copy.is_in_force
        for id in (copy.borrowed["id"], *copy.borrowed["over"])
        if id in theirs and theirs[id].status == Status.LIVE and stands_in_for(copy, theirs[id])
    }


def stands_in_for(copy: Entry, entry: Entry) -> bool:
    """Whether the copy was made to change just this version of one of the team's entries."""
    tie = copy.borrowed
    if not tie or entry.is_mine:
        return False
    ids = (entry.id, *(entry.in_file.other_ids if entry.in_file else ()))
    states = [was[id] for was in (tie["over"], tie["at_fork"]) for id in ids if id in was]
    if any(_is_as_it_was(entry, state) for state in states):
        return True
    return bool(tie["is_edited"] and tie["id"] == entry.id and tie["version"] == entry.version)


def state(entry: Entry) -> str:
    """Return what a copy notes of an entry that it is over, to tell when that has changed."""
    if entry.status != Status.LIVE:
        return str(entry.status)
    return f"{entry.version} {entry.digest} /{entry.scope}"


def _is_as_it_was(entry: Entry, state: str) -> bool:
    if entry.status != Status.LIVE:
        return state == entry.status
    version, _, file = state.partition(" ")
    # The same bytes in the same scope need no hashing, whose import would slow a hook.
    return file == f"{entry.digest} /{entry.scope}" or (bool(state) and version == entry.version)
