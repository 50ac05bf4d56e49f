"""A thread that loads what the first frame could not wait for, then reports changes on disk."""

import os
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import NamedTuple

from memtui.store.api.reading import ReadOnlyMemory
from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal, explain
from memtui.store.formats.discovery import Original, importable
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.storage import usage
from memtui.store.storage.catalog import Catalog


class Checkout(NamedTuple):
    """The work tree's state: its files, its originals, its branch and what is uncommitted."""

    tree: Tree
    originals: list[Original]
    branch: str
    uncommitted: frozenset[str]
    head: str


class News(NamedTuple):
    """One report from the watcher: a new catalog, changed folders, a checkout or a problem."""

    catalog: Catalog | None = None
    folders: set[str] | None = None
    checkout: Checkout | None = None
    problem: str = ""


# A pull or a branch switch touches more folders than this, and is read off the screen's thread.
_FEW_FOLDERS = 30


class Watcher(threading.Thread):
    def __init__(
        self, memory: ReadOnlyMemory, wake: Callable[[], object], loaded: Callable[[], object]
    ) -> None:
        """Set up the thread, which calls `wake` after any news and `loaded` after a full read."""
        super().__init__(name="memtui-watcher", daemon=True)
        self.stopped = threading.Event()
        self._store, self._loaded = memory.store, loaded
        self.news: SimpleQueue[News] = SimpleQueue()
        self._wake = wake
        self._checkout: Checkout | None = None
        self._copies: list[Entry] = []
        self._git_state: list[int] = []
        self._next_survey = self._next_look = 0.0
        self._document_stamps: object = None
        self._sessions_at_first = self._sessions_now()
        self._problem = ""

    def begin(self) -> None:
        if self.ident is None:
            self.start()

    def end(self) -> None:
        self.stopped.set()
        if self.is_alive():  # Python cannot shut down under a thread that is inside the watch.
            self.join(1)

    def _tell(self, news: News) -> None:
        self.news.put(news)
        self._wake()

    def run(self) -> None:
        polling = False
        while not self.stopped.is_set():
            try:
                self._watch(polling)
            except (Refusal, OSError) as error:
                # The system can run out of watches; polling is slower but always works.
                if isinstance(error, OSError) and not polling:
                    polling = not isinstance(error, FileNotFoundError)
                elif explain(error) != self._problem:
                    self._problem = explain(error)
                    self._tell(News(problem=self._problem))
                self.stopped.wait(0.5)

    def _roots(self) -> dict[str, tuple[str, int]]:
        names = (layout.MEMORY, layout.PRIVATE, *filter(os.path.isabs, self._store.roots))
        paths = {name: self._store.repository.locate(name) for name in names}
        return {n: (path, os.stat(path).st_ino) for n, path in paths.items() if os.path.isdir(path)}

    def _watch(self, polling: bool) -> None:
        """Read everything, then follow changes until a watched folder appears or is replaced."""
        self._survey()
        self._document_stamps = self._store.documents.stamps()
        self._tell(News(catalog=Catalog.read(self._store, with_sections=True)))
        self._problem = ""
        self._loaded()
        from watchfiles import watch

        roots = self._roots()
        batches = watch(
            *(path for path, _ in roots.values()),
            watch_filter=None,
            step=40,
            debounce=400,
            rust_timeout=250,
            yield_on_timeout=True,
            stop_event=self.stopped,
            force_polling=polling or None,
        )
        for number, batch in enumerate(batches):
            if self._roots() != roots:
                return
            names = _names(roots, [path for _, path in batch])
            # The first round also catches what changed before the watch was in place.
            self._report(names, everything=number == 0)
            if number == 0 and self._sessions_now() != self._sessions_at_first:
                self._tell(News(folders={layout.SESSIONS}))
            if any(name.startswith(layout.MEMORY) for name in names):
                self._next_survey = min(self._next_survey, time.monotonic() + 0.3)
            if not names:
                self._store.parse_cache.save()
                self._look_at_documents()
                if time.monotonic() > self._next_survey or self._git_now() != self._git_state:
                    self._survey()

    def _report(self, names: set[str], *, everything: bool) -> None:
        from memtui.store.storage import transaction

        folders, locate = set(), self._store.repository.locate
        for name in names:
            folder = pathname.parent(name)
            is_stored = any(pathname.within(name, root) for root in self._store.roots)
            if folder in layout.PROPOSAL_FOLDERS or folder == layout.LOG:
                folders.add(folder)
            elif name == layout.MY_LOG:
                folders.add(layout.LOG)
            elif name in (usage.FILE, layout.SESSIONS) or folder == layout.SESSIONS:
                folders.add(layout.SESSIONS)
            elif name.endswith((".tmp", layout.KEEP)):
                continue
            elif is_stored and name.lower().endswith(".md"):
                folders.add(folder)
            elif is_stored and os.path.isdir(locate(name)):
                # Files can land in a new folder before it is watched.
                folders |= {beneath for beneath, _ in self._store.walk(name)}
            elif name in layout.PROPOSAL_FOLDERS:
                folders.add(name)
            elif is_stored or name.startswith(layout.MEMORY):  # The config, or a moved folder.
                everything = True
        if everything or len(folders) > _FEW_FOLDERS:
            self._tell(News(catalog=Catalog.read(self._store, with_sections=True)))
        elif folders:
            # Its writer may have been killed half-way. A living one is not waited for.
            with tolerating(Refusal, OSError):  # The next action meets the trouble, and says so.
                transaction.finish_pending(self._store.repository, seconds=0)
            self._tell(News(folders=folders))

    def _look_at_documents(self) -> None:
        """Report a change to the documents. They lie anywhere, so they are polled."""
        if time.monotonic() > self._next_look:
            began, known = time.monotonic(), self._document_stamps
            self._document_stamps = self._store.documents.stamps()
            self._next_look = time.monotonic() + 100 * (time.monotonic() - began)
            if self._document_stamps != known:
                self._store.documents.all()  # So that the screen's thread finds them parsed.
                self._tell(News(folders={layout.DOCUMENTS}))

    def _sessions_now(self) -> int:
        path = self._store.repository.locate(layout.SESSIONS)
        return os.stat(path).st_mtime_ns if os.path.isdir(path) else 0

    def _git_now(self) -> list[int]:
        paths = (os.path.join(self._store.repository.git_dir, name) for name in ("HEAD", "index"))
        return [os.stat(path).st_mtime_ns for path in paths if os.path.exists(path)]

    def _survey(self) -> None:
        """Ask git for the files and what is uncommitted."""
        # It loads the parsers, which the first frame does without.
        from memtui.store.curation import committing

        repository = self._store.repository
        began = time.monotonic()
        self._git_state = self._git_now()
        files = git.files(repository)
        known = self._checkout
        tree = known.tree if known and known.tree.files == files else Tree(files)
        uncommitted = committing.uncommitted(repository)
        head = git.head(repository) or ""
        checkout = Checkout(
            tree, importable(repository, files), repository.branch(), uncommitted, head
        )
        if checkout != known:
            self._checkout = checkout
            self._tell(News(checkout=checkout))
        mine = self._store.walk(layout.MINE) if self._store.my_origins else ()
        copies = [entry for _, own in mine for entry in own if entry.borrowed]
        if copies != self._copies:  # A fetch or a pull can settle one, and leave its file as it is.
            self._copies = copies
            self._tell(News(folders={copy.folder for copy in copies}))
        # New files announce themselves nowhere, so look again, but seldom where looking is dear.
        self._next_survey = time.monotonic() + max(2, 50 * (time.monotonic() - began))


def _names(roots: dict[str, tuple[str, int]], paths: list[str]) -> set[str]:
    """Convert absolute paths under the watched roots to names as `layout` spells them."""
    return {
        name + path[len(root) :].replace(os.sep, "/")
        for path in paths
        for name, (root, _) in roots.items()
        if path.startswith(root)
    }
