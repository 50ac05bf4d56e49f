"""Search for a process that stays open: the app, or the MCP server."""

import threading
import time
from collections.abc import Callable, Sequence

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal, explain
from memtui.store.repo.pathname import RepoPath
from memtui.store.search.ranking import Hit
from memtui.store.search.searcher import Searcher
from memtui.store.search.watching import IS_RELIABLE, Lost, Watch
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store

# Below this, looking at every file costs less than asking what changed.
_WORTH_WATCHING = 150
# Where a watch keeps failing, setting up another costs more than it could save.
_MOST_WATCHES = 10
_AT_ONCE = 20


class LiveSearch:
    """A searcher that stays open and follows changes on disk.

    Keywords answer at once. The model loads, and vectors are computed, in the background.
    """

    def __init__(
        self, store: Store, *, reranks: bool = False, tell: Callable[[str], object] | None = None
    ) -> None:
        self._store, self._reranks = store, reranks
        self._tell = tell
        self._lock = threading.Lock()
        self._searcher: Searcher | None = None
        self._watch: Watch | None = None
        self._watches_left = _MOST_WATCHES if IS_RELIABLE else 0
        self._learner: threading.Thread | None = None
        self._has_changed = False

    def search(
        self, query: str, *, scope: RepoPath | None = None, limit: int = 10, archived: bool = False
    ) -> list[Hit]:
        with self._lock:
            searcher = self._fresh()
            self._keep_learning(searcher)
            return searcher.search(query, scope=scope, limit=limit, archived=archived).hits

    def neighbours(self, entry: Entry) -> list[tuple[str, str]]:
        with self._lock:
            return self._fresh().neighbours(entry)

    def catalog_around(self, ids: Sequence[str]) -> Catalog:
        with self._lock:
            return self._fresh().catalog_around(ids)

    def _fresh(self) -> Searcher:
        searcher = self._searcher = self._searcher or Searcher(self._store)
        changed = self._changed()
        if self._watch is None and searcher.index.size() > _WORTH_WATCHING:
            self._begin_watching()  # Before the refresh, so that no change falls between them.
        searcher.refresh(changed)
        self._has_changed |= changed != [] or searcher.has_new_sections
        return searcher

    def _changed(self) -> list[str] | None:
        """The folders with changes, or None if every file has to be looked at."""
        try:
            return self._watch.changed() if self._watch else None
        except (Lost, OSError):
            self._watch = None
            return None

    def _begin_watching(self) -> None:
        if self._watches_left:
            self._watches_left -= 1
            with tolerating(
                OSError
            ):  # Such as a read-only .git, or a system that is out of watches.
                self._watch = Watch(self._store.repository, self._store.roots)

    def _keep_learning(self, searcher: Searcher) -> None:
        needs_vectors = self._has_changed and searcher.fill(most=_AT_ONCE)
        self._has_changed = False
        if self._learner is None:
            is_due = searcher.index.size() > 0
        else:
            is_due = bool(needs_vectors) and not self._learner.is_alive()
        if is_due:
            self._learner = threading.Thread(target=self._learn, args=(searcher,), daemon=True)
            self._learner.start()

    def _learn(self, searcher: Searcher) -> None:
        try:
            searcher.use_meaning(self._tell)
            if self._reranks:
                searcher.use_reranker(self._tell)
            while threading.main_thread().is_alive():
                with self._lock:  # In small steps, so that a search never waits long.
                    if not searcher.fill(most=_AT_ONCE):
                        return
                time.sleep(0.002)
        except (Refusal, OSError) as error:
            reason = explain(error)
            if self._tell:
                self._tell(f"Searching by keywords alone: {reason}.")
