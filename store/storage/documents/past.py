"""Reads the team's documents as they were at a commit."""

from memtui.store.entries.entry import Entry
from memtui.store.formats import discovery, host_files
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import git
from memtui.store.repo.repository import Repository
from memtui.store.storage.documents import listing, merging, rows

_MOST_DOCUMENTS = 2000


def sections(repository: Repository, commit: str, objects: git.Objects) -> list[Entry]:
    """Return the sections of the files that hosts loaded then, and of those that they included."""
    blobs = listing.blobs(repository, commit)
    waiting = [
        (original, discovery.hosts_of(original, blobs.__contains__), "")
        for original in map(discovery.recognise, filter(host_files.is_loaded, blobs))
        if original
    ]
    read, seen = [], set[object]()
    for original, hosts, includer in waiting:
        if (original, hosts) in seen or len(seen) > _MOST_DOCUMENTS:
            continue
        seen.add((original, hosts))
        path, kind, scope, *_ = original
        data = objects.data(blobs[path]) or b""
        # A link is stored as the path that it leads to, which reads as an include.
        parsed = rows.parse(original, data, blobs.__contains__)
        read.append((True, (path, str(kind), scope, hosts, blobs[path], includer), parsed))
        waiting += [
            (Original(included, FileKind.INCLUDED, scope), hosts, path)
            for included in parsed["includes"]
            if included in blobs
        ]
    return merging.entries(repository, read, lambda listed: [])
