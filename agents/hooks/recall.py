"""Keeps each agent's state from one hook call to the next. No failure here stops a reply."""

import _sqlite3 as sqlite3
import json
import os
from collections.abc import Callable, Sequence
from typing import Any
from zlib import crc32

from memtui.store import debug
from memtui.store.debug import tolerating
from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import database, ledger
from memtui.store.storage.ledger import Ledger

State = dict[str, Any]
_MOVED = "moved-session-"


class Recall:
    """The states of one session's agents.

    They are in `.git`. If that is read-only, full or locked, the session goes on in the temp
    folder. If that fails too, every agent seems new, and so is sent things again.
    """

    def __init__(
        self, repository: Repository, session: str, host: str, report: Callable[[str], object]
    ) -> None:
        self._repository, self._session, self._host = repository, session, host
        self._report = report
        # An empty file, which even a full disk has room for.
        name = f"{_MOVED}{crc32(session.encode(errors='replace')):x}"
        self._marker = repository.locate(f"{layout.PRIVATE}/{name}")
        self._has_moved, self._is_lost = os.path.exists(self._marker), False
        self._ledger: Ledger | None = None
        self._saved: dict[str, str] = {}

    def state(self, agent: str) -> State:
        """Return a copy of the agent's state as it was last read."""
        if agent not in self._saved:
            self._saved[agent] = ""
            self._try(self._read)
        return dict(json.loads(self._saved[agent] or "{}"))

    def is_saved(self, agent: str, state: State) -> bool:
        return json.dumps(state) == self._saved[agent]

    def lock(self) -> bool:
        """Make other hooks wait until `keep` or `release`. Return whether one got in before."""
        before = dict(self._saved)

        def begin(opened: Ledger) -> None:
            opened.begin()
            self._read(opened)

        self._try(begin)
        return before != self._saved

    def keep(self, agent: str, state: State, deliveries: Sequence[Any] = ()) -> bool:
        """Save the state and each `usage.Delivery`, and return whether that worked."""
        text = json.dumps(state)

        def write(opened: Ledger) -> None:
            opened.begin()
            if not self._saved[agent]:  # A new agent is the time to forget old ones.
                opened.forget_old()
            opened.keep(self._session, agent, self._host, text)
            opened.record(deliveries)
            opened.commit()

        is_kept = self._try(write)
        self._saved[agent] = text
        return is_kept

    def release(self) -> None:
        if self._ledger:
            self._ledger.close()
        self._ledger = None

    def _read(self, opened: Ledger) -> None:
        # What was read before a move to the temp folder still holds.
        for agent, known in self._saved.items():
            self._saved[agent] = opened.state(self._session, agent) or known

    def _try(self, work: Callable[[Ledger], None]) -> bool:
        is_mended = False
        while not self._is_lost:
            path = self._repository.locate(ledger.FILE)
            try:
                path = ledger.spare_file(self._repository) if self._has_moved else path
                self._ledger = self._ledger or Ledger(path)
                work(self._ledger)
                return True
            except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
                debug.note("The usage record failed", error)
                self._report(f"the usage record could not be kept: {error}")
                self.release()
                if database.is_damage(error) and not is_mended:
                    database.discard(path)
                    is_mended = True
                else:
                    self._move()
        return False

    def _move(self) -> None:
        self._is_lost, self._has_moved = self._has_moved, True
        with tolerating(OSError):
            open(self._marker, "wb").close()
            with os.scandir(os.path.dirname(self._marker)) as files:
                for file in files:
                    if file.name.startswith(_MOVED) and file.stat().st_mtime < ledger.oldest_kept():
                        os.remove(file.path)
