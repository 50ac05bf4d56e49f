"""What the tools need of the server that runs them, and the stdio server's way of giving it."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from sqlite3 import Error as DatabaseError

from memtui.store.api import Memory
from memtui.store.debug import tolerating
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repo.repository import Repository
from memtui.store.slices.select import Audience
from memtui.store.storage import usage
from memtui.store.storage.delivered import DeliveryOutcome

# The name that each host gives in MCP's `clientInfo`.
_HOSTS = {
    "claude-code": "claude",
    "codex-mcp-client": "codex",
    "gemini-cli-mcp-client": "gemini",
    "copilot-cli": "copilot",
    "Visual Studio Code": "copilot",
    "opencode": "opencode",
    "cursor-vscode": "cursor",
}


class Connection:
    """Where a client's answers come from, and where what it writes goes."""

    memory: Memory
    client: str
    """The name that signs what it writes."""
    reads_log = True
    """Whether it may be given lines of the log, which nobody has reviewed."""
    audience = Audience(is_agent=True)
    """It names no host if the client is none that memtui knows."""

    def meet(self, name: str) -> None:
        """Take the name that the client gives for itself."""
        self.audience = Audience(_HOSTS.get(name, ""), is_agent=True)

    def memory_at(self, *paths: str) -> Memory:
        raise NotImplementedError

    def memory_with(self, id: str) -> Memory:
        return self.memory

    def gave(self, entries: Sequence[Entry], why: str) -> None:
        """Record that the client was given these entries, if this server keeps a record."""

    def propose(
        self, memory: Memory, draft: Draft, affects: Sequence[Entry]
    ) -> tuple[Entry, list[str]]:
        """Return the proposal, or what it repeats, and notes for the client."""
        raise NotImplementedError

    def log(self, memory: Memory, text: str, type: str, scope: str) -> list[str]:
        """Return notes for the client."""
        raise NotImplementedError


class InClone(Connection):
    """One MCP client's session: its work trees, its name, and the record of what it is given."""

    def __init__(self, opener: Callable[[str], Memory], folder: str) -> None:
        self._opener = opener
        self.memory = opener(folder)
        """That of the work tree in which the server was started."""
        self._work_trees = {self.memory.repository: self.memory}
        self.client = "mcp"
        self._session = f"mcp-{os.getpid()}-{time.time():.0f}"

    def meet(self, name: str) -> None:
        super().meet(name)
        self.client = name.replace("human:", "")[:60] or self.client

    def memory_at(self, *paths: str) -> Memory:
        """The memory of the work tree that holds these paths: each has its own branch's entries."""
        holders = {self._work_tree_of(path) for path in paths if os.path.isabs(path)}
        if len(holders) > 1:
            raise Refusal("these paths are in different work trees")
        holder = holders.pop() if holders else self.memory.repository
        if holder not in self._work_trees:
            self._work_trees[holder] = self._opener(holder.root)
        self._work_trees[holder].store.check()
        return self._work_trees[holder]

    def memory_with(self, id: str) -> Memory:
        """The first memory that has the entry, of those that the client has asked about."""
        if len(self._work_trees) > 1:
            for memory in self._work_trees.values():
                with suppress(Refusal, OSError):
                    memory.pinned(id).get(id)
                    return memory
        return self.memory

    def _work_tree_of(self, path: str) -> Repository:
        own = self.memory.repository
        with suppress(Refusal, ValueError, OSError):
            holder = Repository.holding(path)
            while not os.path.samefile(holder.common_dir, own.common_dir):  # Such as a submodule.
                if (above := os.path.dirname(holder.root)) == holder.root:
                    return own
                holder = Repository.holding(above)
            return holder
        return own

    def gave(self, entries: Sequence[Entry], why: str) -> None:
        if not entries:
            return
        ids = " ".join(entry.id for entry in entries)
        given = usage.Delivery(
            time.time(), self.client, self._session, "", "mcp", DeliveryOutcome.GIVEN, why, ids
        )
        with tolerating(DatabaseError, OSError), usage.ledger(self.memory.repository) as ledger:
            ledger.record([given])

    def propose(
        self, memory: Memory, draft: Draft, affects: Sequence[Entry]
    ) -> tuple[Entry, list[str]]:
        done = memory.propose(draft, supersedes=affects, by=self.client)
        return done.entries[0], done.notes

    def log(self, memory: Memory, text: str, type: str, scope: str) -> list[str]:
        return memory.log(text, type, scope=scope, by=self.client).notes
