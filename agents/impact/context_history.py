"""How much an agent was given at its start, at each commit that changed that."""

from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from typing import NamedTuple

from memtui.agents.impact.loading import HostLoads
from memtui.agents.impact.past import Past, entry_in, origin_of
from memtui.store.debug import tolerating
from memtui.store.errors import Refusal
from memtui.store.formats import host_text, managed_block
from memtui.store.formats.host_files import READS
from memtui.store.repo import git, pathname
from memtui.store.repo.repository import Repository
from memtui.store.slices import slice_text


class ContextSize(NamedTuple):
    """What an agent was given from one commit on, in bytes."""

    at: int
    files: int
    entries: int

    @property
    def total(self) -> int:
        return self.files + self.entries


class ContextHistory(NamedTuple):
    host: str
    sizes: Sequence[ContextSize]
    """Oldest first, one for each time at which a commit of the main line changed the size."""
    is_shallow: bool


def read(repository: Repository, folder: str, hosts: Sequence[str] = ()) -> ContextHistory:
    """Return the history for an agent that starts in this folder.

    It is for the first of `hosts`, and then of the others, that was ever given anything.
    """
    with closing(git.Objects(repository)) as objects:
        past = Past(repository, objects)
        known = (host for host in dict.fromkeys((*hosts, *READS)) if host in READS)
        tried = ((host, _sizes(past, host, folder)) for host in known)
        host, sizes = next((pair for pair in tried if pair[1]), ("", []))
        past.save()
    return ContextHistory(host, sizes, past.is_shallow)


def _sizes(past: Past, host: str, folder: str) -> list[ContextSize]:
    loads, scopes = HostLoads(past), pathname.ancestors(folder)
    changed: dict[str, list[str]] = {}
    for path in past.stored:
        if (origin := origin_of(path)) and pathname.parent(path) in map(origin.live_folder, scopes):
            for at in past.changes_to(path):
                changed.setdefault(at, []).append(path)
    files = {
        at: sum(
            min(taken, past.reading(_own_bytes, path, at))
            for path, taken in loaded
            if not pathname.name_of(path).startswith("memtui-")
        )
        for at, loaded in past.each_answer(lambda at: loads.at_start(host, folder, at))
    }
    entries: dict[str, int] = {}
    sizes = [ContextSize(0, 0, 0)]
    for at in sorted({*files, *changed} - {""}):
        for path in changed.get(at, ()):
            size, hosts = past.reading(_entry_bytes, path, at)
            entries[path] = size * (host in hosts or not hosts)
        if (now := (files.get(at, sizes[-1].files), sum(entries.values()))) != sizes[-1][1:]:
            sizes.append(ContextSize(int(datetime.fromisoformat(at).timestamp()), *now))
    return sizes[1:]


def _own_bytes(_path: str, data: bytes) -> int:
    """Return a file's size less its synced block, whose entries are counted as entries."""
    text = host_text.as_read(data)
    with tolerating(Refusal):
        return len(data) - slice_text.size(text[slice(*managed_block.span(text) or (0, 0))])
    return len(data)


def _entry_bytes(path: str, data: bytes) -> tuple[int, tuple[str, ...]]:
    """Return what an entry adds at a start, and for which hosts. One with globs adds nothing."""
    if not (entry := entry_in(path, data)) or entry.match:
        return 0, ()
    return slice_text.size(slice_text.item(entry, entry.may_be_offered)), entry.agents
