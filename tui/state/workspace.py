"""`Workspace`: what the app knows about the repository now. Tabs only read it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from memtui.store.api import Memory
from memtui.store.api.watcher import News
from memtui.store.formats.discovery import Original
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage.catalog import Catalog

if TYPE_CHECKING:
    from memtui.store.health.finding import Finding
    from memtui.store.team.receiving.offer import Offer


class Workspace:
    def __init__(self, memory: Memory, start: RepoPath) -> None:
        self.memory = memory.using(
            lambda: self.catalog, tell=lambda text: self.tell(text), stays_open=True
        )
        self.repository = memory.repository
        self.start = start
        self.branch = memory.repository.branch()
        self.tree = Tree([])
        self.originals: list[Original] = []
        self.uncommitted: frozenset[str] = frozenset()
        self.head = ""
        self.findings: list[Finding] = []
        self.is_checking = False
        self.offers: list[Offer] = []
        self.waiting_offers: list[Offer] = []
        """What fetched branches offer, and the part of it that is neither in use nor dismissed."""
        self.is_fetching = self.has_remote = False
        self.drift_notes = memory.health.drift_notes()
        self.new_sessions = 0
        self.at = ""
        """The commit being looked at, if this is not the present."""
        self._present: tuple[Catalog, Tree, list[Original]] | None = None
        self.is_complete = False
        """Until then the catalog holds only what the first frame needs."""
        self.catalog: Catalog = memory.catalog_above(start)
        self._written: set[str] = set()
        self.tell: Callable[[str], object] = lambda text: None
        """Shows a message. Safe to call from any thread."""

    def wrote(self, folders: set[str]) -> None:
        """Read again the folders that this app has just changed."""
        self.catalog = self.memory.reread(self.catalog, folders)
        self._written |= folders
        self.take_offers(self.offers)

    def drop_findings(self, is_settled: "Callable[[Finding], bool]") -> None:
        """Drop findings without waiting for the next check, which brings back any that hold."""
        self.findings = [finding for finding in self.findings if not is_settled(finding)]

    def take_offers(self, offers: "list[Offer]") -> None:
        self.offers = offers
        self.waiting_offers = self.memory.team.waiting(offers) if offers else []

    def travel(self, at: str, catalog: Catalog, tree: Tree) -> None:
        self._present = self._present or (self.catalog, self.tree, self.originals)
        self.at, self.catalog, self.tree, self.originals = at, catalog, tree, []

    def come_back(self) -> None:
        if self._present:
            self.catalog, self.tree, self.originals = self._present
        self.at, self._present = "", None

    def take(self, news: News) -> bool:
        """Apply the watcher's news, and return whether what the tabs show has changed."""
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
            fresh = self.memory.reread(news.catalog, self._written)
            self._written, self.is_complete = set(), True
        elif news.folders:
            fresh = self.memory.reread(self.catalog, news.folders)
        if fresh.folders != self.catalog.folders:
            self.catalog = fresh
        return bool(news.catalog) or before != (self.tree, self.originals, self.catalog, self.head)
