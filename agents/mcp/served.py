"""A repository as the HTTP server has it: one commit's approved text, and a remote to push to."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PureWindowsPath

from memtui.agents.mcp.connection import Connection
from memtui.store.api import Memory
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal, explain
from memtui.store.team.serving import relaying
from memtui.store.team.serving.following import ServedCheckout, Upstream
from memtui.store.text import dates

_START_SECONDS = 10
"""How long a server that has an earlier commit waits for its first fetch."""


class Served:
    """Follows the remote in the background. Its files change only while nobody has the `lock`."""

    def __init__(self, upstream: Upstream, every: float, tell: Callable[[str], object]) -> None:
        self.name, self.tell = upstream.name, tell
        self.checkout = ServedCheckout(upstream)
        self.lock, self.log_lock = threading.Lock(), threading.Lock()
        self.commit = ""
        self._memory: Memory | None = None
        self._failing_since = ""
        if known := self.checkout.fetched():
            self._move_to(known)
        has_tried = threading.Event()
        threading.Thread(target=self._follow, args=(every, has_tried), daemon=True).start()
        has_tried.wait(_START_SECONDS if known else None)
        with self.lock:
            if not self.commit:
                raise Refusal(f"there is no commit to serve from {upstream}")

    def memory(self) -> Memory:
        """The caller holds the lock."""
        if not self.commit:
            raise Refusal("the server's copy of the repository is broken; its output says why")
        root = self.checkout.repository.root
        self._memory = self._memory or Memory.open(
            root, tell=self.tell, stays_open=True, mine=False
        )
        return self._memory

    def footer(self) -> str:
        behind = self._failing_since and f"; fetching has failed since {self._failing_since}"
        return f"[{self.name} at commit {self.commit[:12] or 'none'}{behind}]"

    def _follow(self, every: float, has_tried: threading.Event) -> None:
        while True:
            try:
                self.checkout.fetch()
                if (commit := self.checkout.fetched()) and commit != self.commit:
                    self._move_to(commit)
                if self._failing_since:
                    self.tell(f"{self.name}: fetching works again")
                self._failing_since = ""
            except (Refusal, OSError) as error:
                if not self._failing_since:
                    self._failing_since = dates.stamp(dates.now())
                    self.tell(f"{self.name}: cannot fetch: {explain(error)}")
            finally:
                has_tried.set()
            time.sleep(every)

    def _move_to(self, commit: str) -> None:
        with self.lock:
            self.commit = ""  # If this fails halfway, the files are no commit's.
            self.checkout.move_to(commit)
            self.commit = commit


class Visit(Connection):
    """One call over HTTP, made while holding the repository's lock."""

    reads_log = False

    def __init__(self, served: Served, token: str) -> None:
        self._served, self.memory, self.client = served, served.memory(), token

    def memory_at(self, *paths: str) -> Memory:
        if any(PureWindowsPath(path).root for path in paths):  # Either system's absolute path.
            raise Refusal("this server does not see your disk; give paths from the repository root")
        return self.memory

    def propose(
        self, memory: Memory, draft: Draft, affects: Sequence[Entry]
    ) -> tuple[Entry, list[str]]:
        entry, parcel = relaying.proposal(memory.store, draft, affects, self.client)
        if not parcel.files:
            return entry, parcel.notes
        with self._pushing() as parent:
            sent = relaying.send_proposal(self._served.checkout, parent, parcel)
        return entry, [sent, *parcel.notes]

    def log(self, memory: Memory, text: str, type: str, scope: str) -> list[str]:
        parcel = relaying.event(memory.store, text, type, memory.resolve(scope).folder, self.client)
        with self._pushing() as parent, self._served.log_lock:
            return [relaying.send_event(self._served.checkout, parent, parcel), *parcel.notes]

    @contextmanager
    def _pushing(self) -> Iterator[str]:
        """Yield the commit to build on, and let others read while the remote takes its time."""
        parent = self._served.commit
        self._served.lock.release()
        try:
            yield parent
        except (Refusal, OSError) as error:
            checkout, reason = self._served.checkout, explain(error)
            self._served.tell(f"{self._served.name}: {reason}")
            # Where the server keeps things is not for its clients.
            for place in (checkout.repository.root, checkout.upstream.url.removeprefix("file://")):
                reason = reason.replace(place, self._served.name)
            raise Refusal(
                f"It was NOT saved; try again later, or tell the person. {reason}"
            ) from None
        finally:
            self._served.lock.acquire()
