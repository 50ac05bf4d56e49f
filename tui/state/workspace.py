"""What the app knows about the repository now. Tabs only read it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from memtui.store.errors import Refusal
from memtui.store.formats.discovery import Original
from memtui.store.repo import layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage import drift_notes
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.tui.state.watcher import News

if TYPE_CHECKING:
    from memtui.store.health.finding import Finding
    from memtui.store.search.live import LiveSearch


class Workspace:
    def __init__(self, store: Store, start: RepoPath) -> None:
        self.store = store
        self.start = start
        self.branch = store.repository.branch()
        self.tree = Tree([])
        self.originals: list[Original] = []
        self.uncommitted = 0
        self.head = ""
        self.findings: list[Finding] = []
        self.is_checking = False
        self.drift_notes = drift_notes.read(store.repository)
        self.new_sessions = 0
        self.at = ""
        """The commit being looked at, if this is not the present."""
        self._present: tuple[Catalog, Tree, list[Original]] | None = None
        self.is_complete = False
        """Until then the catalog holds only what the first frame needs."""
        scopes = pathname.ancestors(start.folder)
        first = [folder for scope in scopes for folder in layout.folders_of(scope)]
        self.catalog = Catalog({}).refreshed(store, first)
        self._written: set[str] = set()
        self.tell: Callable[[str], object] = lambda text: None
        """Shows a message. Safe to call from any thread."""

    @cached_property
    def search(self) -> "LiveSearch":
        from memtui.store.search.live import LiveSearch

        return LiveSearch(self.store.for_background(), tell=lambda text: self.tell(text))

    def wrote(self, folders: set[str]) -> None:
        self.catalog = self.catalog.refreshed(self.store, folders)
        self._written |= folders

    def travel(self, at: str, catalog: Catalog, tree: Tree) -> None:
        self._present = self._present or (self.catalog, self.tree, self.originals)
        self.at, self.catalog, self.tree, self.originals = at, catalog, tree, []

    def come_back(self) -> None:
        if self._present:
            self.catalog, self.tree, self.originals = self._present
        self.at, self._present = "", None

    def take(self, news: News) -> bool:
        """Returns whether what the tabs show has changed."""
        if self._present:  # The present goes on changing, out of sight.
            shown, at = (self.catalog, self.tree, self.originals), self.at
            self.come_back()
            self.take(news)
            self.travel(at, *shown[:2])
            return False
        before = (self.tree, self.originals, self.catalog, self.head)
        if news.checkout:
            self.tree, self.originals, self.branch, self.uncommitted, self.head = news.checkout
        fresh = self.catalog
        if news.catalog:
            # It was read in the background, perhaps before what this app last wrote.
            fresh = news.catalog.refreshed(self.store, self._written)
            self._written, self.is_complete = set(), True
        elif news.folders:
            self._finish_interrupted()
            fresh = self.catalog.refreshed(self.store, news.folders)
        if fresh.folders != self.catalog.folders:
            self.catalog = fresh
        return bool(news.catalog) or before != (self.tree, self.originals, self.catalog, self.head)

    def _finish_interrupted(self) -> None:
        """Its writer may have been killed half-way. A living one is not waited for."""
        from memtui.store.storage import transaction

        with suppress(Refusal, OSError):  # The next action meets the same trouble, and says so.
            transaction.finish_pending(self.store.repository, seconds=0)
