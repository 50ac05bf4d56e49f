"""Search for a process that stays open: the app, or the MCP server."""

import os
import sys
import threading
import time
from collections.abc import Callable, Generator
from typing import Any

from memtui.store import layout
from memtui.store.catalog import Catalog
from memtui.store.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repository import Target
from memtui.store.search.ranking import Hit
from memtui.store.search.searcher import Searcher
from memtui.store.store import Store

# Below this, looking at every file costs less than asking what changed.
_WORTH_WATCHING = 150
_AT_ONCE = 20


class LiveSearch:
    """Keywords answer at once. The model loads, and vectors are computed, in the background."""

    def __init__(
        self, store: Store, *, reranks: bool = False, tell: Callable[[str], object] | None = None
    ) -> None:
        self._store, self._reranks = store, reranks
        self._tell = tell or (lambda text: print(text, file=sys.stderr))
        self._lock = threading.Lock()
        self._searcher: Searcher | None = None
        self._changes: Generator[set[tuple[Any, str]], None, None] | None = None
        self._watched = 0
        self._learner: threading.Thread | None = None
        self._has_changed = False

    def search(
        self, query: str, *, scope: Target | None = None, limit: int = 10, archived: bool = False
    ) -> list[Hit]:
        with self._lock:
            searcher = self._fresh()
            self._keep_learning(searcher)
            return searcher.search(query, scope=scope, limit=limit, archived=archived).hits

    def neighbours(self, entry: Entry) -> list[tuple[str, str]]:
        with self._lock:
            return self._fresh().neighbours(entry)

    def catalog_around(self, id: str) -> Catalog:
        with self._lock:
            return self._fresh().catalog_around([id])

    def _fresh(self) -> Searcher:
        searcher = self._searcher = self._searcher or Searcher(self._store)
        changed = self._changed()
        searcher.refresh(changed)
        if changed is None and self._changes is None and searcher.index.size() > _WORTH_WATCHING:
            self._watch()
            searcher.refresh()  # For what changed before the watch was in place.
        self._has_changed |= changed != []
        return searcher

    def _keep_learning(self, searcher: Searcher) -> None:
        needs_vectors = self._has_changed and searcher.fill(most=_AT_ONCE)
        self._has_changed = False
        if (self._learner is None and searcher.index.size()) or (
            needs_vectors and self._learner and not self._learner.is_alive()
        ):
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
            self._tell(f"Searching by keywords alone: {error}.")

    def _watch(self) -> None:
        from watchfiles import watch

        top = self._store.repository.locate(layout.SCOPES)
        self._watched = os.stat(top).st_ino
        # Events gather by themselves, and each step of this collects them without waiting.
        self._changes = watch(
            top, watch_filter=None, debounce=0, step=0, rust_timeout=1, yield_on_timeout=True
        )
        if self._changed() is None:
            self._changes = (set() for _ in ())

    def _changed(self) -> list[str] | None:
        """The folders with changes, or None if every file has to be looked at."""
        if self._changes is None:
            return None
        root = self._store.repository.root
        try:
            if os.stat(f"{root}/{layout.SCOPES}").st_ino != self._watched:
                self._changes = None
                return None
            paths = [
                os.path.relpath(path, root).replace(os.sep, "/") for _, path in next(self._changes)
            ]
        except (OSError, StopIteration):  # Such as a system that is out of watches.
            return None
        # A folder that came or went takes its contents along, with no event for them.
        if not all(path.endswith((".md", ".tmp", layout.KEEP)) for path in paths):
            return None
        return list({layout.parent(path) for path in paths})
