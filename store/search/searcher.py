"""Search, for every interface. What it returns is read from disk, never from the index."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from memtui.store import database, layout, usage
from memtui.store.catalog import Catalog
from memtui.store.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.lineage import settle
from memtui.store.repository import Target
from memtui.store.search import freshness, models, ranking
from memtui.store.search.index import Doc, KeywordIndex, said_by
from memtui.store.search.keywords import Keywords
from memtui.store.search.ranking import Hit
from memtui.store.store import Store

if TYPE_CHECKING:
    from memtui.store.search.meaning import Model, Vector, Vectors

T = TypeVar("T")
_FILE = "search-1.sqlite"
_RETRY_SECONDS = 3600
_RERANKED = 20


def is_indexed(store: Store) -> bool:
    return os.path.exists(os.path.join(store.repository.git_dir, "memtui", _FILE))


class Searcher:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._folder = os.path.join(store.repository.git_dir, "memtui")
        self._path = os.path.join(self._folder, _FILE)
        self.index = self._open()
        self.vectors: Vectors | None = None
        self._reranker: Model | None = None
        self.depth = 30
        """The fewest candidates that each signal puts forward."""
        self.also_ranked: list[str] = []
        """The ids of all that the last query bore on at all, best first."""

    def refresh(
        self, folders: Iterable[str] | None = None, *, seconds: float | None = None
    ) -> bool:
        """Catch up with the disk. With `seconds` it hurries, and returns whether it finished."""

        def run() -> bool:
            changed = folders
            if changed is None:
                changed = freshness.changed_folders(
                    self.store, self.index, thorough=seconds is None
                )
            return freshness.update(self.store, self.index, changed, seconds or 1e9)

        return self._mending(run)

    def use_meaning(self, tell: Callable[[str], object] | None = None) -> None:
        """Load the model if there is one. Only a caller who can `tell` someone may fetch it."""
        if self.vectors or models.turned_off():
            return
        name = models.embedder()
        if model := self._model(name, tell):
            from memtui.store.entry import digest
            from memtui.store.search.meaning import Vectors

            if os.access(self._folder, os.W_OK):
                path = os.path.join(self._folder, f"vectors-{digest(name.encode())}.f32")
                self.vectors = Vectors(model, path, self.index)

    def has_vectors(self) -> bool:
        """Whether most entries have one, without loading anything to find out."""
        missing = self.index.db.execute("SELECT count(*) FROM docs WHERE slot IS NULL").fetchone()
        return bool(missing[0] < self.index.size() / 2)

    def use_reranker(self, tell: Callable[[str], object]) -> None:
        from memtui.store import preferences

        if not models.turned_off() and (name := preferences.read()["reranker"]):
            self._reranker = self._model(name, tell)

    def fill(self, most: int = 1 << 30) -> int:
        """Compute missing vectors, and return how many are still missing."""
        with suppress(sqlite3.OperationalError):  # Another process is at it.
            return self.vectors.fill(self.index, most, self.store.progress) if self.vectors else 0
        return 0

    def search(
        self,
        query: str,
        *,
        scope: Target | None = None,
        limit: int = 10,
        archived: bool = False,
        near: str | None = None,
    ) -> list[Hit]:
        """Best first. Nothing, if the store does not know the subject."""

        def run() -> list[Hit]:
            allowed = None
            if scope and scope.path:
                allowed = self.index.within(layout.ancestors(scope.folder), scope.path)
            reader = _Reader(self.store, self.index, archived)
            wanted = max(limit, _RERANKED * bool(self._reranker))
            hits = self._ranked(self.index, query, allowed, wanted, reader.entries, scope)
            return self._finished(hits, scope.folder if scope else near)

        hits = self._mending(run)
        if not any(hit.is_plausible for hit in hits):
            return []
        return self._reranked(query, hits)[:limit]

    def rank(
        self,
        query: str,
        entries: Sequence[Entry],
        near: str | None = None,
        *,
        by_meaning: bool = True,
    ) -> list[Hit]:
        """Order some entries for a task, whatever else the store holds."""
        index = KeywordIndex.of(entries)
        if self.vectors and by_meaning:
            with suppress(sqlite3.OperationalError):
                self.vectors.fill(index, len(entries), self.store.progress)
        by_file = {entry.file: entry for entry in entries}
        everything = range(1, len(entries) + 1)
        hits = self._ranked(
            index,
            query,
            everything,
            len(entries),
            lambda doc: [(by_file[doc.file], "")] if doc.file in by_file else [],
            None,
        )
        return self._finished(hits, near)

    def catalog_around(self, names: Sequence[str]) -> Catalog:
        """A catalog that is whole as far as these ids go, without reading every entry."""
        docs = [doc for name in names for doc in self.index.starting_with(name.strip().lower())]
        if not all(any(doc.id.startswith(name) for doc in docs) for name in names):
            return Catalog.read(self.store)  # A proposal, a file's name, or one that is unreadable.
        seen = {doc.n for doc in docs}
        for doc in docs:
            linked = (*self.index.successors(doc.id), *self.index.named_by(doc))
            docs += {other.n: other for other in linked if other.n not in seen}.values()
            seen.update(other.n for other in linked)
        folders = {
            folder(doc.scope)
            for doc in docs
            for folder in (layout.live_folder, layout.archive_folder)
        }
        return Catalog({}).refreshed(self.store, [*folders, *layout.PROPOSAL_FOLDERS])

    def neighbours(self, entry: Entry) -> list[tuple[str, str]]:
        """The ids of linked entries, each with what links it."""
        found: dict[str, str] = {}
        for doc in self.index.docs("id", [entry.id]):
            linked = self.index.neighbours(doc)
            found |= {other.id: linked[other.n] for other in self.index.docs("n", linked)}
        return list(found.items())

    def _ranked(
        self,
        index: KeywordIndex,
        query: str,
        allowed: Sequence[int] | set[int] | None,
        wanted: int,
        read: Callable[[Doc], Iterable[tuple[Entry, str]]],
        scope: Target | None,
    ) -> list[Hit]:
        keywords = Keywords(index, query)
        cosines: Vector | None = None
        if self.vectors and keywords.terms:
            cosines = self.vectors.similarities(query[:2000])
        hits: dict[str, Hit] = {}
        candidates = ranking.candidates(
            index, keywords, cosines, allowed, max(4 * wanted, self.depth)
        )
        self.also_ranked = [candidate.doc.id for candidate in candidates]
        for doc, signals, via in candidates:
            matched = keywords.matched(doc.n)
            found = tuple(term.found_as[0] for term in matched if term.is_typed)
            for entry, note in read(doc):
                if scope is None or _bears_on(entry, scope):
                    cosine = ranking.cosine(cosines, doc)
                    hit = Hit(
                        entry,
                        dict(signals),
                        keywords.share(doc.n),
                        found,
                        cosine,
                        note or via,
                        keywords.is_chat,
                    )
                    hits.setdefault(entry.id, hit)
            if (
                len(hits) >= wanted + 3
            ):  # A few more than wanted, for the tie-breakers to choose from.
                break
        return list(hits.values())

    def _finished(self, hits: list[Hit], near: str | None) -> list[Hit]:
        uses = usage.uses(self.store.repository, (hit.entry.id for hit in hits))
        ties = ranking.tie_breaker(uses, near)
        for hit in hits:
            hit.signals.update(ties(hit.entry))
        return sorted(hits, key=lambda hit: (-hit.score, hit.entry.id))

    def _reranked(self, query: str, hits: list[Hit]) -> list[Hit]:
        if self._reranker:
            for hit in hits:
                hit.signals["reranker"] = (
                    self._reranker.relevance(query[:500], said_by(hit.entry)) / 4
                )
        return sorted(hits, key=lambda hit: -hit.score)

    def _open(self) -> KeywordIndex:
        with suppress(sqlite3.Error, OSError):
            if os.access(
                self._folder if os.path.isdir(self._folder) else self.store.repository.git_dir,
                os.W_OK,
            ):
                return KeywordIndex(self._path)
        index = KeywordIndex()  # `.git` is read-only or busy, so work on a copy of what is there.
        with suppress(sqlite3.Error):
            if os.path.exists(self._path):
                sqlite3.connect(self._path, timeout=0.1).backup(
                    index.db, sleep=0, progress=_give_up_if_busy
                )
        return index

    def _mending(self, work: Callable[[], T]) -> T:
        """If the index is damaged, or another process holds it, do the work on a new one."""
        try:
            return work()
        except sqlite3.DatabaseError as error:
            self.index.db.close()
            if is_damaged := database.is_damage(error):
                database.discard(self._path)
            is_gone = is_damaged and not os.path.exists(self._path)  # Not so in a read-only .git.
            self.index, self.vectors = self._open() if is_gone else KeywordIndex(), None
        freshness.update(self.store, self.index, [layout.SCOPES])
        return work()

    def _model(self, name: str, tell: Callable[[str], object] | None) -> "Model | None":
        failure = os.path.join(self._folder, "model-failure")
        try:
            if not (files := models.on_disk(name)):
                # Offline, every search would otherwise wait for the network first.
                tried = (
                    os.path.exists(failure)
                    and time.time() - os.path.getmtime(failure) < _RETRY_SECONDS
                )
                if tell is None or tried:
                    return None
                tell(
                    f"Fetching {name}, once, to search by meaning. "
                    "MEMTUI_SEMANTIC=0 turns that off."
                )
                files = models.fetch(name)
            from memtui.store.search.meaning import Model

            return Model(*files)
        except Refusal as refusal:
            with suppress(OSError), open(failure, "w", encoding="utf-8") as file:
                file.write(str(refusal))
            if tell:
                tell(f"Searching by keywords alone: {refusal}.")
            return None


class _Reader:
    """From the index's rows to entries as they are on disk now."""

    def __init__(self, store: Store, index: KeywordIndex, archived: bool) -> None:
        self._store, self._index, self._archived = store, index, archived
        self._scopes: dict[str, dict[str, Entry]] = {}

    def entries(self, doc: Doc) -> Iterator[tuple[Entry, str]]:
        """The entry if it is live; if it is retired, its live successors."""
        entry = self._read(doc)
        if entry is None or entry.digest != doc.digest:
            return
        newer = self._index.successors(doc.id)
        seen = {doc.id}
        for successor in newer:
            if successor.id not in seen:
                seen.add(successor.id)
                newer += self._index.successors(successor.id)
        is_cycle = any(successor.id == doc.id for successor in newer)
        is_live = entry.status == "live" and (is_cycle or not newer)
        if is_live or self._archived:
            yield entry if is_live else entry._replace(status="archived"), ""
        for successor in newer if not is_live else ():
            head = self._read(successor)
            if head and head.status == "live" and not self._index.successors(head.id):
                yield head, f"replaces {doc.id}"

    def _read(self, doc: Doc) -> Entry | None:
        if doc.scope not in self._scopes:
            folders = (layout.live_folder(doc.scope), layout.archive_folder(doc.scope))
            found = settle(
                [entry for folder in folders for entry in self._store.entries_in(folder)]
            )
            self._scopes[doc.scope] = {entry.file: entry for entry in found if not entry.problem}
        return self._scopes[doc.scope].get(doc.file)


def _bears_on(entry: Entry, scope: Target) -> bool:
    is_below = scope.is_folder and layout.within(entry.scope, scope.path)
    return is_below or entry.place.reaches(scope)


def _give_up_if_busy(status: int, _remaining: int, _total: int) -> None:
    if status == sqlite3.SQLITE_BUSY:
        raise sqlite3.OperationalError("busy")
