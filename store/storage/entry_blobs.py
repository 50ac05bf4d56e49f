"""Reads entry files from git, less those that are known to equal an entry in the work tree."""

from collections.abc import Iterable, Iterator, Mapping

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repo import git
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache
from memtui.store.storage.parse_cache import MAX_FILE_BYTES
from memtui.store.text.plain import digest, read_bytes


def read(
    repository: Repository, objects: git.Objects, blobs: Mapping[str, str], like: Iterable[Entry]
) -> Iterator[tuple[str, Entry | bytes | None]]:
    """Yield each path of `blobs` with the entry of `like` that it equals, or else its bytes.

    None is for a file that is too large, or not in this clone.
    """
    entries = {entry.file: entry for entry in like}
    cached: dict[str, str] = (cache.read(repository, "blobs") if entries else None) or {}
    learned, equal = {}, {}
    for path, blob in blobs.items():
        if entry := entries.get(path):
            if cached.get(blob) == entry.digest:
                equal[path] = entry
            elif _is_on_disk(repository, entry, blob):
                equal[path], learned[blob] = entry, entry.digest
    contents = objects.each([blob for path, blob in blobs.items() if path not in equal])
    for path in blobs:
        if path in equal:
            yield path, equal[path]
        else:
            data = next(contents)
            yield path, None if data and len(data) > MAX_FILE_BYTES else data
    if learned:
        in_use = {entry.digest for entry in entries.values()}
        kept = {blob: known for blob, known in cached.items() if known in in_use}
        cache.write(repository, "blobs", kept | learned)


def _is_on_disk(repository: Repository, entry: Entry, blob: str) -> bool:
    """Whether the entry's file is this blob. Hashing it is quicker than having git unpack that."""
    with tolerating(OSError, Refusal):
        if entry.digest:  # A link, or a file that could not be read, has none.
            data = read_bytes(repository.locate(entry.file), MAX_FILE_BYTES)
            return digest(data) == entry.digest and blob in git.hashes_of(data)
    return False
