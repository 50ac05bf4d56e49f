"""Reads the documents for a folder, or all of them, as entries. It loads little, for hooks."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from zlib import crc32

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.errors import GitError, Refusal
from memtui.store.light import TYPE_CHECKING, Any
from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache
from memtui.store.storage.parse_cache import MAX_FILE_BYTES, TRUSTED_AFTER_NS, NamedFile, ParseCache
from memtui.store.text.plain import fold, read_bytes

if TYPE_CHECKING:
    from memtui.store.formats.discovery import Original
    from memtui.store.storage.documents.listing import Listed, Shelves, Way

HANDFUL = 8
"""Past this many documents that are read on request, a slice counts them and names none."""
_BATCH = 64


class Documents:
    def __init__(self, repository: Repository, parse_cache: ParseCache) -> None:
        self._repository, self._parse_cache = repository, parse_cache
        self._listed: tuple[object, Shelves] = (None, {})
        self._paths: set[str] = set()
        self.are_unknown = False
        """Whether git failed when they were last listed, so that there only seem to be none."""

    @property
    def exist(self) -> bool:
        return bool(self._shelves())

    def all(self) -> list[Entry]:
        shelves = self._shelves()
        return self._entries(shelves, sorted(shelves))

    def parse_within(self, seconds: float) -> bool:
        """Parse documents until time runs out, and return whether all are done. It is kept."""
        deadline = time.monotonic() + seconds
        for shelf, listed in self._shelves().items():
            for _ in self._read(shelf, listed):
                self._parse_cache.save()
                if time.monotonic() > deadline:
                    return False
        return True

    def of(self, scopes: Sequence[str]) -> tuple[list[Entry], int]:
        """Return the sections of these folders' documents, and how many documents were not read.

        Those that are for reading on request are read only if they are a handful.
        """
        if not (shelves := self._shelves()):
            return [], 0
        on_request = [(scope, False) for scope in scopes if (scope, False) in shelves]
        loaded = [(scope, True) for scope in scopes if (scope, True) in shelves]
        if (unread := sum(len(shelves[shelf]) for shelf in on_request)) > HANDFUL:
            return self._merged(shelves, loaded), unread
        return self._merged(shelves, loaded + on_request), 0

    def are_for(self, scope: str) -> bool:
        """Whether the folder has documents of its own, as they were last listed."""
        return (scope, True) in self._listed[1] or (scope, False) in self._listed[1]

    def has(self, path: str) -> bool:
        """Whether the file is one of the documents, as they were last listed."""
        return path in self._paths

    def cited_as(self, name: str) -> str:
        """Return the document that a source names with its white space folded, or else ""."""
        return (
            name if self.has(name) else min((p for p in self._paths if fold(p) == name), default="")
        )

    def ways(self) -> dict[str, list["Way"]]:
        """Return each way in which each document is read, by its path."""
        from memtui.store.formats.discovery import FileKind, Original
        from memtui.store.storage.documents.listing import Way

        ways: dict[str, list[Way]] = {}
        for rows in self._shelves().values():
            for path, kind, scope, hosts, _, includer in rows:
                way = Way(Original(path, FileKind(kind), scope), hosts, includer)
                ways.setdefault(path, []).append(way)
        return ways

    def original(self, path: str, scope: str) -> "Original":
        """Return how a section's file is read. Of several ways, the nearest one above its scope."""
        own = (way.original for way in self.ways().get(path, ()))
        if not (above := [o for o in own if f"{scope}/".startswith(f"{o.scope}/".lstrip("/"))]):
            raise Refusal(f"{path} is no longer one of the team's documents")
        return max(above, key=lambda original: len(original.scope))

    def stamps(self) -> tuple[object, list[tuple[int, ...]]]:
        """Return a value that changes whenever a document or the list of them does."""
        paths = [row[0] for rows in self._shelves().values() for row in rows]
        return self._listed[0], stamps_of(map(self._repository.locate, paths))

    def _merged(self, shelves: "Shelves", chosen: list[tuple[str, bool]]) -> list[Entry]:
        """Return `_entries`, from a cache while none of their files has changed."""
        if not chosen:
            return []
        from memtui.store.storage.documents import merged_cache

        paths = [self._repository.locate(row[0]) for shelf in chosen for row in shelves[shelf]]
        trusted_before = time.time_ns() - TRUSTED_AFTER_NS
        stamps = stamps_of(paths)
        state = (self._listed[0], stamps)
        if (entries := merged_cache.read(self._repository, chosen, state)) is None:
            entries = self._entries(shelves, chosen)
            if all(max(stamp[:2]) < trusted_before for stamp in stamps if stamp):
                merged_cache.write(self._repository, chosen, state, entries)
        return entries

    def _entries(self, shelves: "Shelves", chosen: Iterable[tuple[str, bool]]) -> list[Entry]:
        read = []
        for shelf in chosen:
            parsed = {k: v for batch in self._read(shelf, shelves[shelf]) for k, v in batch.items()}
            rows = ((row, parsed.get(_name(row))) for row in shelves[shelf])
            read += [(shelf[1], row, own) for row, own in rows if own]
        if not read:
            return []
        from memtui.store.storage.documents import merging

        return merging.entries(self._repository, read, self._committed_digests)

    def _read(self, shelf: tuple[str, bool], listed: list["Listed"]) -> Iterator[dict[str, Any]]:
        """Yield what the parse cache has for the documents that are there, a batch at a time."""
        by_name = {_name(row): row for row in listed}

        def parse(name: str, data: bytes | str) -> tuple[str, Any]:
            return name, self._parse(by_name[name], data)

        # By name, so that a new document leaves the other batches as they are.
        batches: list[list[NamedFile]] = [
            [] for _ in range(1 << (len(listed) // _BATCH).bit_length())
        ]
        for name, row in by_name.items():
            at = crc32(os.fsencode(name)) % len(batches)
            batches[at].append(NamedFile(name, self._repository.locate(row[0])))
        for at, files in enumerate(batches):
            yield dict(self._parse_cache.parsed(f"{layout.DOCUMENTS}{shelf}{at}", files, parse))

    def _parse(self, listed: "Listed", data: bytes | str) -> Any:
        from memtui.store.formats.discovery import FileKind, Original
        from memtui.store.storage.documents import rows

        path, kind, scope, *_ = listed
        exists = partial(rows.is_on_disk, self._repository)
        return rows.parse(Original(path, FileKind(kind), scope), data, exists)

    def _committed_digests(self, listed: "Listed") -> list[str]:
        """Return the digests of the sections that HEAD's version of a document has."""
        path, kind, scope, _, blob, _ = listed
        if not blob:
            return []
        known: dict[tuple[str, ...], tuple[str, list[str]]]
        known = cache.read(self._repository, "committed") or {}
        if known.get((path, kind, scope), ("",))[0] != blob:
            from memtui.store.repo import git

            with tolerating(GitError):  # A partial clone may lack it.
                data = os.fsencode(git.run(self._repository, "cat-file", "blob", blob))
                digests = [row["entry"]["digest"] for row in self._parse(listed, data)["rows"]]
                known[path, kind, scope] = blob, digests
                cache.write(self._repository, "committed", known)
        found = known.get((path, kind, scope))
        return found[1] if found and found[0] == blob else []

    def _shelves(self) -> "Shelves":
        """Return the list of documents. Git is asked again only if its index or HEAD moved."""
        repository = self._repository
        moving = (os.path.join(repository.git_dir, name) for name in ("index", "HEAD", "logs/HEAD"))
        state = stamps_of([*moving, repository.locate(layout.SECTIONS)])
        if state != self._listed[0]:
            self.are_unknown = False
            if (shelves := cache.read(repository, "documents", state)) is None:
                shelves = self._list() if state[0] else {}
                if state[0] and not self.are_unknown:
                    cache.write(repository, "documents", shelves, state)
            self._listed = state, shelves
            self._paths = {row[0] for rows in shelves.values() for row in rows}
        return self._listed[1]

    def _list(self) -> "Shelves":
        from memtui.store.storage.documents import listing
        from memtui.store.storage.documents.record import SectionRecord

        written = SectionRecord.read(self._repository).accepted
        with tolerating(GitError):  # The store's entries and rules must hold without git.
            return listing.shelves(self._repository, written, self._includes_of)
        self.are_unknown = True
        return {}

    def _includes_of(self, original: "Original") -> list[str]:
        from memtui.store.formats import host_text

        with tolerating(OSError, Refusal):
            data = read_bytes(self._repository.locate(original.path), MAX_FILE_BYTES)
            # Perhaps a link, checked out as text.
            if len(data) < 200 and b"\n" not in data.strip():
                listed = (original.path, str(original.kind), original.scope, (), "", "")
                return list(self._parse(listed, data)["includes"])
            return [path for _, path in host_text.includes(original.path, host_text.as_read(data))]
        return []


def _name(listed: "Listed") -> str:
    return f"{listed[1]}:{listed[0]}"


def stamps_of(paths: Iterable[str]) -> list[tuple[int, ...]]:
    stamps: list[tuple[int, ...]] = []
    for path in paths:
        try:
            stat = os.stat(path)
            stamps.append((stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino))
        except OSError:
            stamps.append(())
    return stamps
