"""Reads entry files from git, less those that are known to equal an entry in the work tree."""

from collections.abc import Iterable, Iterator, Mapping

from memtui.store.entries.entry import Entry
from memtui.store.repo import git
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache
from memtui.store.storage.parse_cache import MAX_FILE_BYTES
from memtui.store.text.plain import digest


def read(
    repository: Repository, objects: git.Objects, blobs: Mapping[str, str], like: Iterable[Entry]
) -> Iterator[tuple[str, Entry | bytes | None]]:
    """Yield each path of `blobs` with the entry of `like` that it equals, or else its bytes.

    None is for a file that is too large, or not in this clone.
    """
    entries = {(entry.file, entry.digest): entry for entry in like}
    cached: dict[str, str] = (cache.read(repository, "blobs") if entries else None) or {}
    unread = {path: blob for path, blob in blobs.items() if (path, cached.get(blob)) not in entries}
    contents, learned = objects.each(list(unread.values())), {}
    for path, blob in blobs.items():
        if path not in unread:
            yield path, entries[path, cached[blob]]
        elif (data := next(contents)) is None or len(data) > MAX_FILE_BYTES:
            yield path, None
        elif entry := entries.get((path, digest(data))):
            learned[blob] = entry.digest
            yield path, entry
        else:
            yield path, data
    if learned:
        in_use = {entry.digest for entry in entries.values()}
        kept = {blob: known for blob, known in cached.items() if known in in_use}
        cache.write(repository, "blobs", kept | learned)
