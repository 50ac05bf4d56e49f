"""How the store's entries override those of a source: by superseding them, with a reason."""

from collections.abc import Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Action, Status
from memtui.store.entries.origin import STORE
from memtui.store.repo import pathname


def obstacle(new: Entry, old: Entry) -> str:
    """Return why an entry or a proposal cannot override a source's entry, or "" if it can."""
    if new.action != Action.ADD:
        return read_only(old)
    if not new.why:
        return f"overriding “{old.headline}” of {old.origin} needs a reason, given as `why`"
    if new.match and new.place != old.place:
        return f"an override of “{old.headline}” holds for a whole folder, not for some files"
    if not (pathname.within(new.scope, old.scope) or covers(new, old)):
        return f"“{old.headline}” is for {old.place}, so it cannot be overridden in {new.place}"
    return ""


def read_only(entry: Entry) -> str:
    return (
        f"“{entry.headline}” comes from {entry.origin}, which is only read here; "
        "to override it, supersede it and say why"
    )


def covers(override: Entry, old: Entry) -> bool:
    """Whether an override holds wherever the source's entry would apply."""
    return pathname.within(old.scope, override.scope)


def in_force(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Return, by the id of a source's entry, the live entries that override it.

    The entries' statuses are settled. A new version of an override is an override too.
    """
    ours = {e.id: e for e in entries if e.supersedes and e.origin == STORE.name}
    theirs = {e.id: e for e in entries if e.is_from_source and not e.problem} if ours else {}
    found: dict[str, list[Entry]] = {}
    for head in (entry for entry in ours.values() if theirs and entry.status == Status.LIVE):
        versions, seen = [head], {head.id}
        for version in versions:
            for id in version.supersedes:
                if id in theirs:
                    if not obstacle(head._replace(why=head.why or version.why), theirs[id]):
                        found.setdefault(id, []).append(head)
                elif id in ours and id not in seen:
                    seen.add(id)
                    versions.append(ours[id])
    return found


def distinct_id(source: str, id: str) -> str:
    """Return the id for a source's entry whose own id is taken here."""
    return f"{source}-{id}"[:64]


def with_distinct_ids(entries: Sequence[Entry]) -> list[Entry]:
    """Give another id to each source's entry whose id the team, or an earlier source, has too."""
    owners = {e.id: e.origin for e in entries if not (e.is_from_source or e.is_mine)}
    for entry in sorted((e for e in entries if e.is_from_source), key=lambda e: e.origin):
        if not entry.problem:
            owners.setdefault(entry.id, entry.origin)
    return [
        entry._replace(id=distinct_id(entry.origin, entry.id))
        if entry.is_from_source and owners.get(entry.id, entry.origin) != entry.origin
        else entry
        for entry in entries
    ]
