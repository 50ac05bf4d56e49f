"""The team's documents and entries as this branch had them at any time since a given one."""

import os
import posixpath
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar, cast

from memtui.store.debug import tolerating
from memtui.store.entries import entry_file, section_ids
from memtui.store.entries.entry import Entry
from memtui.store.entries.origin import STORE, Origin, source_at
from memtui.store.errors import Refusal
from memtui.store.formats import discovery, dispatch, host_files, host_text, managed_block
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import diffs, git, layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache as caches
from memtui.store.storage.documents import listing, rows
from memtui.store.storage.documents.reader import stamps_of
from memtui.store.storage.sessions import in_utc
from memtui.store.text.plain import digest, fold

T = TypeVar("T")
_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".txt", "rules")
_MOST_LINKS = 4
Versions = dict[str, list[tuple[str, str]]]
"""For each file, the time of each change and the blob from then on, which is "" once deleted."""


class PastPiece(NamedTuple):
    """The text under one heading of a file, or one item of its synced block."""

    id: str
    section: str
    """The id of the section that it was part of."""
    words: str
    """That section's `words_of`."""
    start: int
    end: int
    place: tuple[str, tuple[str, ...]] | None = None
    """Its scope and globs. None where they depend on another file, as when it is included."""


def words_of(body: str) -> str:
    """Return a digest by which a section is known under another heading, or in another file."""
    return digest(fold(body).encode(errors="replace")) if body.strip() else ""


def origin_of(path: str) -> Origin | None:
    """Return the store or the source in which this is an entry's file."""
    if not layout.is_entry_name(pathname.name_of(path)):
        return None
    if pathname.within(path, layout.SOURCES):
        return source_at(path)
    return STORE if STORE.holds(path) else None


def entry_in(path: str, data: bytes) -> Entry | None:
    """Return the entry that a version of a file held, if it can be read."""
    entry = entry_file.read(path, data, origin) if data and (origin := origin_of(path)) else None
    return entry if entry and not entry.problem else None


class Past:
    """Follows first parents, so a change counts from when it reached this branch."""

    def __init__(self, repository: Repository, objects: git.Objects, since: str = "") -> None:
        self._repository, self._head = repository, git.head(repository)
        self._name = "versions" if since else "context"
        # Deepening a shallow clone changes its past, and not its HEAD.
        shallow = os.path.join(repository.common_dir, "shallow")
        self.is_shallow = os.path.exists(shallow)
        state = (self._head, since[:10], stamps_of([shallow]))
        if (known := caches.read(repository, self._name, state)) is None:
            known = _read(repository, self._head, since) if self._head else ("9999", {})
            caches.write(repository, self._name, known, state)
        self.begins: str = known[0]
        """Nothing is known of the time before this."""
        self._versions: Versions = known[1]
        documents = [path for path in self._versions if not pathname.within(path, layout.MEMORY)]
        self.stored = sorted(self._versions.keys() - documents)
        """The store's files, of any time."""
        self.loadable = sorted(filter(host_files.is_loaded, documents))
        """The files that some host would load, of any time."""
        self._changes = sorted({at for path in documents for at, _ in self._versions[path]})
        firsts = (self._versions[path][0][0] for path in self.loadable)
        self._oldest = max(self.begins, min(firsts, default=""))
        self._readings = caches.read(repository, f"{self._name}_read") or {}
        self._has_read = False
        self._asked: set[str] = set()
        self._data = cache(objects.data)
        self._text = cache(lambda blob: host_text.as_read(self.data(blob)))
        self.lacking: set[str] = set()
        """The blobs that were needed and that the clone does not have, as a partial one may not."""

    def data(self, blob: str) -> bytes:
        if blob and (data := self._data(blob)) is not None:
            return data
        self.lacking |= {blob} - {""}
        return b""

    def nearest(self, at: str) -> str:
        """Return the time itself or, for one before the history, that of its oldest documents."""
        return self._oldest if at < self.begins else at

    def era(self, at: str) -> str:
        """Return the time of the last change to any document. All sessions since saw the same."""
        return self._changes[n - 1] if (n := bisect_right(self._changes, self.nearest(at))) else ""

    def version(self, path: str, at: str) -> tuple[str, str]:
        """Return since when the file had been as it then was, and its blob."""
        self._asked.add(path)
        versions = self._versions.get(path, ())
        return versions[n - 1] if (n := bisect_right(versions, (at, "~"))) else ("", "")

    def changes_to(self, path: str) -> list[str]:
        return [at for at, _ in self._versions.get(path, ())]

    def next_change(self, path: str, at: str) -> str:
        """Return when a file was next changed, or "" if it has not been."""
        versions = self._versions.get(path, ())
        return versions[n][0] if (n := bisect_right(versions, (at, "~"))) < len(versions) else ""

    def each_answer(self, ask: Callable[[str], T]) -> Iterator[tuple[str, T]]:
        """Yield what `ask` makes of the beginning, and of each change to a file that it read."""
        at = ""
        while True:
            self._asked = set()
            answer = ask(at)
            later = [when for path in self._asked if (when := self.next_change(path, at))]
            yield at, answer
            if not (at := min(later, default="")):
                return

    def is_as_now(self, path: str, at: str) -> bool:
        """Whether the file on disk is, as far as is known, what it was at a time."""
        return self.version(path, at) == self.version(path, "~") and at >= self._saved.get(path, "")

    @cached_property
    def _saved(self) -> dict[str, str]:
        """When each file with uncommitted changes was last saved."""
        wanted = ("--no-renames", "HEAD", "--", *(f"*{ending}" for ending in _ENDINGS))
        paths = [own.path for own in diffs.between(self._repository, *wanted)] if self._head else []
        files = map(self._repository.locate, paths)
        times = (in_utc(os.lstat(f).st_mtime) if os.path.lexists(f) else "~" for f in files)
        return dict(zip(paths, times, strict=True))

    def text(self, path: str, at: str) -> str:
        return self._text(self.version(path, at)[1])

    def reading(self, read: Callable[[str, bytes], T], path: str, at: str, of: str = "") -> T:
        """Return the plain data that `read` makes of a file as it was. `save` keeps it.

        For a link, `of` is the file that it led to.
        """
        blob = self.version(of or path, at)[1]
        if (key := (read.__name__, path, blob)) not in self._readings:
            self._readings[key], self._has_read = read(path, self.data(blob)), True
        return cast("T", self._readings[key])

    def real(self, path: str, at: str) -> str:
        """Return the file that a path led to, or "" if none."""
        for _ in range(_MOST_LINKS):
            if not self.version(path, at)[1]:
                return ""
            if not self.version(target := self.reading(_target, path, at), at)[1]:
                break
            path = target
        return path

    def pieces(self, path: str, at: str) -> list[PastPiece]:
        return [*map(PastPiece._make, self.reading(_cut, path, at))]

    def save(self) -> None:
        if self._has_read:
            had = {"", *(blob for own in self._versions.values() for _, blob in own)} - self.lacking
            kept = {key: value for key, value in self._readings.items() if key[2] in had}
            caches.write(self._repository, f"{self._name}_read", kept)


def _target(path: str, data: bytes) -> str:
    """Return where the file leads if it is a link, which git keeps as the path of its target."""
    target = host_text.as_read(data).strip() if len(data) < 200 else ""
    return target and posixpath.normpath(pathname.join(pathname.parent(path), target))


def _read(repository: Repository, head: str, since: str) -> tuple[str, Versions]:
    # Git misreads a date before 1970, and a transcript can claim one.
    before = f"--before={max(since[:10], '1971-01-01')}T00:00:00Z"
    base = git.run(repository, "rev-list", "-1", "--first-parent", before, head, "--")
    listed = listing.blobs(repository, base) if base else {}
    versions = {path: [("0", blob)] for path, blob in listed.items() if path.endswith(_ENDINGS)}
    walk = ("--first-parent", "--diff-merges=first-parent", "--no-renames", "--reverse")
    span, paths = f"{base}..{head}" if base else head, (f"*{ending}" for ending in _ENDINGS)
    commits = diffs.by_commit(repository, *walk, span, "--", *paths, header="%ct %H")
    at = "0"
    for header, changes in commits.items():
        at = max(at, in_utc(header.split()[0]))  # Clocks disagree, but commits have an order.
        for change in changes:
            versions.setdefault(change.path, []).append((at, change.new_blob))
    for path, own in versions.items():
        versions[path] = list(dict(own).items())
    if base:
        return "", versions
    first = ("log", "--first-parent", "--max-parents=0", "--format=%ct", head, "--")
    return in_utc(git.run(repository, *first)), versions


def _cut(path: str, data: bytes) -> list[Any]:
    """Cut a file at every heading, since its sections may have been divided otherwise since."""
    text, offsets = host_text.as_read(data), [0]
    for line in text.split("\n"):
        offsets.append(offsets[-1] + len(line.encode()) + 1)
    offsets[-1] -= 1
    original, found = discovery.recognise(path), list[Any]()
    if not (original and host_files.is_loaded(path)):
        original = Original(path, FileKind.INCLUDED, "")
    with tolerating(Refusal):
        candidates = dispatch.read_markdown(original, text, lambda _: False).candidates
        for id, one in rows.with_ids(original, candidates):
            inner = one.section.inner if one.section else ()
            ids = [id, *(section_ids.of(path, heading.anchor) for heading in inner)]
            lines = [one.first, *(heading.first for heading in inner), one.last + 1]
            edges = [offsets[min(max(line, 1), len(offsets)) - 1] for line in lines]
            words = words_of(one.body)
            scope, match = one.place or (original.scope, ())
            place = None if original.kind == FileKind.INCLUDED else (scope, tuple(match))
            found += [(own, id, words, *edges[n : n + 2], place) for n, own in enumerate(ids)]
        at = (managed_block.span(text) or (0, 0))[0]
        for item in managed_block.read(text):
            if item.id and item.text:
                at = max(text.find(item.text, at), at)
                start = len(text[:at].encode())
                found.append((item.id, "", "", start, start + len(item.text.encode()) + 1, None))
    return found
