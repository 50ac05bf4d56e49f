"""Runs searches for every interface. Each hit is read from disk, never from the index."""

import _sqlite3 as sqlite3
import os
from collections.abc import Callable, Iterable, Sequence

from memtui.store import debug
from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.light import TYPE_CHECKING, NamedTuple, TypeVar
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.search import fts_refresh, ranking
from memtui.store.search.fts import Checked, KeywordIndex, said_by
from memtui.store.search.fts_reader import FtsReader
from memtui.store.search.ranking import Hit, Question
from memtui.store.storage import cache, database
from memtui.store.storage.store import Store
from memtui.store.text.plain import digest

if TYPE_CHECKING:
    from memtui.store.search.semantic.inference import Model
    from memtui.store.search.vectors import Vectors
    from memtui.store.storage.catalog import Catalog

T = TypeVar("T")
_RERANKED = 20
# Read past what is wanted, for the tie-breakers to choose from.
_SPARE = 3


class Results(NamedTuple):
    """What a search found."""

    hits: list[Hit]
    """The hits, best first. Empty if none is plausible."""
    bearing: list[str]
    """The ids of all that the query bears on at all, best first."""


def is_indexed(store: Store) -> bool:
    return os.path.exists(_path(store.repository))


class Searcher:
    """Searches one store, by keywords and, once a model is loaded, by meaning."""

    def __init__(self, store: Store, index: KeywordIndex | None = None) -> None:
        self.store = store
        self.index = index or _opened(store.repository)
        self._clone: Repository | None = store.repository
        self.vectors: Vectors | None = None
        self._reranker: Model | None = None
        self.has_new_sections = False

    @classmethod
    def ready(
        cls, store: Store, tell: Callable[[str], object] | None, *, thorough: bool = True
    ) -> "Searcher":
        """Return a searcher with its index up to date and its models loaded, however slow."""
        searcher = cls(store)
        searcher.refresh(thorough=thorough)
        if searcher.index.size():
            searcher.use_meaning(tell)
            searcher.use_reranker(tell)
            searcher.fill()
        return searcher

    @classmethod
    def from_files_alone(cls, store: Store) -> "Searcher":
        """Return a searcher that answers alike in every clone: no model, no record, no clock."""
        searcher = cls(store, KeywordIndex())
        searcher._clone = None
        folders = {folder: own for root in store.roots for folder, own in store.walk(root)}
        folders[layout.DOCUMENTS] = store.entries_in(layout.DOCUMENTS)
        with searcher.index.db:
            searcher.index.db.execute("BEGIN")
            for folder in sorted(folders):  # Equal scores are taken in the order of the rows.
                searcher.index.replace(folder, sorted(folders[folder], key=lambda e: e.file))
            searcher.index.flush()
        return searcher

    def refresh(
        self,
        folders: Iterable[str] | None = None,
        *,
        seconds: float | None = None,
        thorough: bool = True,
    ) -> bool:
        """Update the index from disk, within `seconds` if given. Return whether it finished.

        With `seconds`, or if not `thorough`, a large store's files are not looked at one by one.
        """
        thorough = thorough and seconds is None and folders is None

        def run() -> bool:
            if seconds and not self.store.documents.parse_within(seconds):
                return False
            staging = fts_refresh.staging_stamp(self.store)
            self.has_new_sections = fts_refresh.update_sections(self.store, self.index)
            changed = folders
            if changed is None:
                changed = fts_refresh.changed_folders(self.store, self.index, thorough=thorough)
            is_done = fts_refresh.update(self.store, self.index, changed, seconds or 1e9)
            if thorough:
                self.index.note(Checked.FILES, staging)
            return is_done

        return self._mending(run)

    def look_up(self, names: Sequence[str]) -> "Catalog":
        """Refresh as much of the index as these names need, and return the catalog around them."""

        def run() -> "Catalog":
            reader = FtsReader(self.store, self.index)
            if not fts_refresh.update_for_ids(self.store, self.index, reader, names):
                self.refresh()
                reader = FtsReader(self.store, self.index)
            return reader.catalog_around(names)

        return self._mending(run)

    def folders(self, ids: Sequence[str]) -> tuple[list[str], set[str]]:
        """Return the folders with files, and those with these ids or a side of a supersession."""

        def run() -> tuple[list[str], set[str]]:
            changed = fts_refresh.changed_folders(self.store, self.index, thorough=True)
            fts_refresh.update(self.store, self.index, changed)
            return self.index.filled_folders(ids)

        return self._mending(run)

    def use_meaning(self, tell: Callable[[str], object] | None = None) -> None:
        """Load the embedding model, if there is one. It is fetched only if `tell` is given."""
        from memtui.store.search.semantic import models

        repository = self.store.repository
        if self.vectors or models.turned_off() or not _can_write(cache.folder(repository)):
            return
        name = models.embedder()
        if model := models.load(repository, name, tell):
            from memtui.store.search.vectors import Vectors

            path = cache.path(repository, f"vectors-{digest(name.encode())}", ".f32")
            self.vectors = Vectors(model, path, self.index, is_english=name == models.EMBEDDER)

    def use_reranker(self, tell: Callable[[str], object] | None) -> None:
        from memtui.store.search.semantic import models
        from memtui.store.storage import user_config

        if not models.turned_off() and (name := user_config.read()["reranker"]):
            self._reranker = models.load(self.store.repository, name, tell)

    def has_vectors(self) -> bool:
        """Whether most entries have an embedding. It loads no model to find out."""
        (have,) = self.index.db.execute("SELECT count(*) FROM docs WHERE slot >= 0").fetchone()
        return bool(have and have > self.index.size() / 2)

    def fill(self, most: int = 1 << 30, index: KeywordIndex | None = None) -> int:
        """Compute missing vectors, and return how many are still missing."""
        if self.vectors:
            with tolerating(sqlite3.OperationalError, OSError):  # Another process is at it.
                return self.vectors.fill(index or self.index, most, self.store.progress)
        return 0

    def search(
        self,
        query: str,
        *,
        scope: RepoPath | None = None,
        limit: int = 10,
        archived: bool = False,
        near: str | None = None,
        depth: int = 30,
        is_asked: bool = True,
    ) -> Results:
        """Return up to `limit` entries that answer the query, best first.

        `depth` is the fewest candidates that each signal puts forward. A prompt is not `is_asked`,
        so its stop words never count.
        """
        wanted = max(limit, _RERANKED) if self._reranker else limit
        hits, bearing = self._mending(
            lambda: self._results(query, scope, wanted, max(4 * wanted, depth), archived, is_asked)
        )
        if not any(hit.is_plausible for hit in hits):
            return Results([], bearing)
        if self._reranker:
            for hit in hits:
                relevance = self._reranker.relevance(query[:500], said_by(hit.entry))
                hit.signals["reranker"] = ranking.RERANKER * relevance
        near = scope.folder if scope else near
        return Results(ranking.in_order(self._clone, hits, near)[:limit], bearing)

    def catalog_around(self, names: Sequence[str]) -> "Catalog":
        return self._mending(lambda: FtsReader(self.store, self.index).catalog_around(names))

    def neighbours(self, entry: Entry) -> list[tuple[str, str]]:
        """The ids of linked entries, each with what links it."""
        found: dict[str, str] = {}
        for doc in self.index.docs("id", [entry.id]):
            linked = self.index.neighbours(doc)
            found |= {other.id: linked[other.n] for other in self.index.docs("n", linked)}
        return list(found.items())

    def _results(
        self,
        query: str,
        scope: RepoPath | None,
        wanted: int,
        depth: int,
        archived: bool,
        is_asked: bool,
    ) -> Results:
        allowed = None
        if scope and scope.path:
            allowed = self.index.within(pathname.ancestors(scope.folder), scope.path)
        question = Question(self.index, query, self.vectors, is_asked=is_asked)
        candidates = question.candidates(depth, allowed)
        reader = FtsReader(self.store, self.index, archived=archived)
        hits: dict[str, Hit] = {}
        for candidate in candidates:
            for entry, note in reader.entries(candidate.doc):
                if entry.id not in hits and (scope is None or _bears_on(entry, scope)):
                    hit = question.hit(entry, candidate)
                    hits[entry.id] = hit._replace(via=note or hit.via)
            if len(hits) >= wanted + _SPARE:
                break
        return Results(
            reader.each_once(list(hits.values())), [candidate.doc.id for candidate in candidates]
        )

    def _mending(self, work: Callable[[], T]) -> T:
        """Run `work`. If the index is damaged or locked, build a new one and run it again."""
        try:
            return work()
        except sqlite3.DatabaseError as error:
            debug.note("The search index is set aside", error)
            self.index.db.close()
            self.index, self.vectors = KeywordIndex(), None
            if database.is_damage(error):
                database.discard(_path(self.store.repository))
                if not is_indexed(self.store):  # In a read-only .git it is still there.
                    self.index = _opened(self.store.repository)
        fts_refresh.update(self.store, self.index, self.store.roots)
        fts_refresh.update_sections(self.store, self.index)
        return work()


def _path(repository: Repository) -> str:
    return cache.path(repository, "search", ".sqlite")


def _opened(repository: Repository) -> KeywordIndex:
    path, folder = _path(repository), cache.folder(repository)
    with tolerating(sqlite3.Error, OSError):
        if _can_write(folder):
            cache.make_room(path)
            return KeywordIndex(path)
    index = KeywordIndex()  # `.git` is read-only or busy, so work on a copy of what is there.
    with tolerating(sqlite3.Error):
        if os.path.exists(path):
            sqlite3.connect(path, timeout=0.1).backup(index.db, sleep=0, progress=_give_up_if_busy)
    return index


def _can_write(folder: str) -> bool:
    """Find out by trying, since a folder's mode says nothing of access lists or of a sandbox."""
    probe = os.path.join(folder, f"probe.{os.urandom(4).hex()}")
    with tolerating(OSError):
        os.makedirs(folder, exist_ok=True)
        os.close(os.open(probe, os.O_CREAT | os.O_WRONLY))
        os.remove(probe)
        return True
    return False


def _bears_on(entry: Entry, scope: RepoPath) -> bool:
    is_below = scope.is_folder and pathname.within(entry.scope, scope.path)
    return is_below or entry.place.reaches(scope)


def _give_up_if_busy(status: int, _remaining: int, _total: int) -> None:
    if status == sqlite3.SQLITE_BUSY:
        raise sqlite3.OperationalError("busy")
