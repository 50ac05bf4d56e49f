"""Keeps each agent's state from one hook call to the next. No failure here stops a reply."""

import _sqlite3 as sqlite3
import json
import os
from collections.abc import Callable, Sequence
from zlib import crc32

from memtui.store import debug
from memtui.store.debug import tolerating
from memtui.store.light import Any
from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import database, ledger
from memtui.store.storage.ledger import Ledger

State = dict[str, Any]
_MOVED = "moved-session-"
_IN_CONTEXT = (
    *("sent", "left", "high", "started", "parts", "checked", "since", "opening"),
    *("pushed", "named", "unsent", "counted"),
)
_OF_THE_AGENT = ("compactions", "tasks", "milestones", "helpers", "helped", "read", "proposing")
"""What holds in every work tree. The state that was saved last has it right."""


def compact(state: State, times: int = 1) -> None:
    """Forget what an agent loses when its context is compacted."""
    state["compactions"] = state.get("compactions", 0) + times
    for key in _IN_CONTEXT:
        state.pop(key, None)


class Recall:
    """The states of one session's agents, in one work tree. Each work tree has its own entries.

    They are in `.git`. If that is read-only, full or locked, the session goes on in the temp
    folder. If that fails too, every agent seems new, and so is sent things again.
    """

    def __init__(
        self,
        repository: Repository,
        session: str,
        host: str,
        report: Callable[[str], object],
        beside: "Recall | None" = None,
    ) -> None:
        """`beside` is that of another work tree of the clone, which the same hook answers for."""
        self._tree = "" if repository.git_dir == repository.common_dir else repository.worktree
        self._repository, self._session, self._host = repository, session, host
        self._report = report
        # An empty file, which even a full disk has room for.
        name = f"{_MOVED}{crc32(session.encode(errors='replace')):x}"
        self._marker = repository.locate(f"{layout.PRIVATE}/{name}")
        self._has_moved, self._is_lost = os.path.exists(self._marker), False
        # A second connection would wait for the first one's lock.
        self._ledgers: dict[str, Ledger] = beside._ledgers if beside else {}
        self._saved: dict[str, str] = {}

    def state(self, agent: str) -> State:
        """Return a copy of the agent's state as it was last read."""
        if agent not in self._saved:
            self._saved[agent] = ""
            self._try(self._read)
        trees = _by_tree(self._saved[agent])
        state: State = json.loads(trees.get(self._tree, "{}"))
        if trees and (last := next(reversed(trees))) != self._tree:
            latest = json.loads(trees[last])
            if missed := latest.get("compactions", 0) - state.get("compactions", 0):
                compact(state, missed)
            state |= {key: latest[key] for key in _OF_THE_AGENT if key in latest}
        return state

    def elsewhere(self, agent: str, state: State) -> list[State]:
        """Return the agent's states in other work trees, unless they predate a compaction."""
        trees = _by_tree(self._saved[agent])
        others = (json.loads(text) for tree, text in trees.items() if tree != self._tree)
        return [other for other in others if other.get("compactions") == state.get("compactions")]

    def of_session(self) -> list[State]:
        """Return the states of all the session's agents, as they are saved now."""
        saved: list[str] = []
        self._try(lambda opened: saved.extend(opened.states(self._session)))
        return [json.loads(_by_tree(text).get(self._tree, "{}")) for text in saved]

    def is_saved(self, agent: str, state: State) -> bool:
        return json.dumps(state) == _by_tree(self._saved[agent]).get(self._tree)

    def lock(self) -> bool:
        """Make other hooks wait until `keep` or `release`. Return whether one got in before."""
        before = dict(self._saved)

        def begin(opened: Ledger) -> None:
            opened.begin()
            self._read(opened)

        self._try(begin)
        return before != self._saved

    def keep(self, agent: str, state: State, deliveries: Sequence[Any] = ()) -> bool:
        """Save the state and each `Delivery`, and return whether that worked."""
        text = json.dumps(state)

        def joined(saved: str) -> str:
            others = [pair for pair in _by_tree(saved).items() if pair[0] != self._tree]
            return "\n".join(f"{own}\t{tree}" for tree, own in (*others, (self._tree, text)))

        def write(opened: Ledger) -> None:
            opened.begin()
            if not self._saved[agent]:  # A new agent is the time to forget old ones.
                opened.forget_old()
            saved = opened.state(self._session, agent) or self._saved[agent]
            opened.keep(self._session, agent, self._host, joined(saved))
            opened.record(deliveries)
            opened.commit()

        is_kept = self._try(write)
        self._saved[agent] = joined(self._saved[agent])
        return is_kept

    def release(self) -> None:
        while self._ledgers:
            self._ledgers.popitem()[1].close()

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
                if path not in self._ledgers:
                    self._ledgers[path] = Ledger(path)
                work(self._ledgers[path])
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


def _by_tree(saved: str) -> dict[str, str]:
    """Return each work tree's state, oldest first. A saved line is JSON, a tab and the name."""
    lines = (line.partition("\t") for line in saved.split("\n") if line)
    return {tree: text for text, _, tree in lines}
