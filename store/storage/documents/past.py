"""Reads the team's documents as they were at a commit."""

from collections.abc import Sequence
from functools import cache, partial

from memtui.store.entries.entry import Entry
from memtui.store.formats import discovery, host_files, host_text, managed_block
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import git, pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage.documents import listing

_MOST_DOCUMENTS = 2000


def sections(
    repository: Repository, commit: str, objects: git.Objects, scopes: Sequence[str] = ()
) -> list[Entry]:
    """Return the sections of the files that hosts loaded then, and of those that they included.

    With `scopes`, only the files for those folders are read.
    """
    names = (*host_files.FILES, *host_files.RULE_SUFFIX)
    # Git finds a name only in the Unicode form that it was committed in.
    wanted = [pathname.join(s, name) for s in scopes for name in names if "".join(scopes).isascii()]
    listed = cache(partial(listing.blobs, repository, commit))
    blobs = listed(tuple(wanted)) if wanted else listed()

    def blob_of(path: str) -> str | None:
        is_plain = path.isascii() and {"", ".", ".."}.isdisjoint(path.split("/"))
        return objects.blob(f"{commit}:{path}") if wanted and is_plain else listed().get(path)

    def exists(path: str) -> bool:
        return bool(blob_of(path))

    def is_teams_own(path: str) -> bool:
        data = objects.data(blob) if (blob := blob_of(path)) else None
        return data is not None and not managed_block.is_all_of(host_text.as_read(data))

    waiting = [
        (original, discovery.hosts_of(original, is_teams_own), "")
        for original in map(discovery.recognise, filter(host_files.is_loaded, blobs))
        if original
    ]
    if not waiting:
        return []
    from memtui.store.storage.documents import merging, rows

    read, seen = [], set[object]()
    for original, hosts, includer in waiting:
        if (original, hosts) in seen or len(seen) > _MOST_DOCUMENTS:
            continue
        seen.add((original, hosts))
        path, kind, scope, *_ = original
        blob = blobs.get(path) or blob_of(path) or ""
        data = objects.data(blob) or b""
        # A link is stored as the path that it leads to, which reads as an include.
        parsed = rows.parse(original, data, exists)
        read.append((True, (path, str(kind), scope, hosts, blob, includer), parsed))
        waiting += [
            (Original(included, FileKind.INCLUDED, scope), hosts, path)
            for included in parsed["includes"]
            if exists(included)
        ]
    return merging.entries(repository, read, lambda _: [])
