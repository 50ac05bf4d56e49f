"""Works out which entries supersede, duplicate or conflict with which."""

from collections.abc import Iterable, Sequence

from memtui.store.entries import overrides
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status


class Lineage:
    """The `supersedes` links among some entries, archived ones included."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.before: dict[str, list[str]] = {}
        self.after: dict[str, list[str]] = {}
        for entry in entries:
            for old in entry.supersedes:
                if old != entry.id:
                    self.before.setdefault(entry.id, []).append(old)
                    self.after.setdefault(old, []).append(entry.id)

    def predecessors(self, id: str) -> list[str]:
        """Return the ids that this entry replaces, directly or not, nearest first."""
        return _reachable(self.before, id)

    def successors(self, id: str) -> list[str]:
        """Return the ids that replace this entry, directly or not, nearest first."""
        return _reachable(self.after, id)

    def is_superseded(self, id: str) -> bool:
        """Whether a newer entry replaces this one.

        Members of a cycle do not retire each other, or all of them would vanish unseen.
        """
        return id in self.after and not set(self.successors(id)) <= set(self.predecessors(id))

    def heads(self, id: str) -> list[str]:
        """Return the ids of the entry's successors that nothing has superseded in turn."""
        return [newer for newer in self.successors(id) if not self.is_superseded(newer)]


def with_statuses(
    entries: Sequence[Entry], sections: Sequence[Entry] = (), *, on_one_path: bool = False
) -> list[Entry]:
    """Return the entries with their `status` and `conflicts` set in the light of each other.

    A live entry counts as archived if it is superseded, or has a copy in its scope's archive. Live
    entries that replace the same one conflict, unless they are its parts. A borrowed copy is left
    out if it has ended, or gives way to one of them or of `sections`. A source's entry counts as
    archived if it is overridden everywhere, or with `on_one_path`, by any of these.
    """
    if any(entry.borrowed for entry in entries):
        from memtui.store.entries import borrowed

        entries = borrowed.settled(entries, sections)
    if not any(entry.origin != "store" and entry.is_from_source for entry in entries):
        return _settled(entries, set())
    entries = overrides.with_distinct_ids([*entries, *sections])[: len(entries)]
    settled = _settled(entries, {entry.id for entry in entries if entry.is_from_source})
    overriding = overrides.in_force(settled)
    return [
        entry._replace(status=Status.ARCHIVED)
        if entry.id in overriding
        and entry.is_from_source
        and (on_one_path or any(overrides.covers(ours, entry) for ours in overriding[entry.id]))
        else entry
        for entry in settled
    ]


def tied_ids(entries: Sequence[Entry]) -> list[str]:
    """Return the ids that these entries bring into `with_statuses`.

    It neither heeds nor changes an entry whose id no entry brings.
    """
    ids = []
    for entry in entries:
        if entry.supersedes or entry.status == Status.ARCHIVED:
            ids += [entry.id, *entry.supersedes]
        if tie := entry.borrowed:
            ids += [entry.id, tie["id"], tie["other_id"], *tie["over"]]
        if entry.origin != "store" and entry.is_from_source:
            ids += [entry.id, overrides.distinct_id(entry.origin, entry.id)]
    return ids


def _settled(entries: Sequence[Entry], from_sources: set[str]) -> list[Entry]:
    if any(entry.supersedes and entry.is_mine for entry in entries):
        entries = _sparing_the_team(entries)
    lineage = Lineage([entry for entry in entries if entry.supersedes])
    # Of the parts of a cut entry only the first stands for it, so they are not each other's rivals.
    versions = Lineage(e for e in entries if e.supersedes and e.part[-4:] in ("", ".001"))
    archived = {(e.origin, e.scope, e.id) for e in entries if e.status == Status.ARCHIVED}
    archived_ids = {id for _, _, id in archived}
    settled = list(entries)
    claims: dict[str, list[int]] = {}
    for position, entry in enumerate(entries):
        if entry.status != Status.LIVE or entry.in_file:  # What a file says is never overruled.
            continue
        if (id := entry.id) in from_sources and not entry.is_mine:
            continue
        if (id in archived_ids and (entry.origin, entry.scope, id) in archived) or (
            id in lineage.after and lineage.is_superseded(id)
        ):
            settled[position] = entry._replace(status=Status.ARCHIVED)
        elif entry.supersedes:
            for old in (id, *versions.predecessors(id)):
                claims.setdefault(old, []).append(position)
    for old, positions in claims.items():
        if len(positions) > 1 and old not in from_sources:
            ids = {entries[position].id for position in positions}
            for position in positions:
                entry = settled[position]
                rivals = (ids | set(entry.conflicts)) - {entry.id}
                settled[position] = entry._replace(conflicts=tuple(sorted(rivals)))
    return settled


def _sparing_the_team(entries: Sequence[Entry]) -> list[Entry]:
    """Drop each personal entry's claim to supersede one of the team's."""
    theirs = {entry.id for entry in entries if not entry.is_mine}
    return [
        entry._replace(supersedes=tuple(id for id in entry.supersedes if id not in theirs))
        if entry.is_mine
        else entry
        for entry in entries
    ]


def _reachable(links: dict[str, list[str]], start: str) -> list[str]:
    found, seen = [start], {start}
    for id in found:
        for linked in links.get(id, ()):
            if linked not in seen:
                seen.add(linked)
                found.append(linked)
    return found[1:]
