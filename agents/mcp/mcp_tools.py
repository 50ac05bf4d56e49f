"""The tools that agents can call over MCP. None of them approves anything."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from sqlite3 import Error as DatabaseError
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from memtui.agents.mcp import nearest
from memtui.store.api import Memory
from memtui.store.curation import describing
from memtui.store.debug import tolerating
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Action, Status
from memtui.store.errors import Refusal
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository
from memtui.store.slices import slice_text
from memtui.store.slices.select import Audience
from memtui.store.storage import usage
from memtui.store.storage.usage import DeliveryOutcome

_AGENT = Audience(is_agent=True)


class Connection:
    """One MCP client's session: its work trees, its name, and the record of what it is given."""

    def __init__(self, opener: Callable[[str], Memory], folder: str) -> None:
        self._opener = opener
        self.memory = opener(folder)
        """That of the work tree in which the server was started."""
        self._work_trees = {self.memory.repository: self.memory}
        self.client = "mcp"
        self._session = f"mcp-{os.getpid()}-{time.time():.0f}"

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


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid")
    only_reads: ClassVar[bool] = True

    def run(self, connection: Connection) -> str:
        raise NotImplementedError


class ContextTool(Tool):
    """The team's rules, decisions, lessons and facts for a path. Call before changing it."""

    path: str = Field(".", description="From the repository root; need not exist yet")
    task: str = Field("", description="What you are about to do")
    budget: int | None = Field(None, ge=200, description="Bytes; default all")

    def run(self, connection: Connection) -> str:
        memory = connection.memory_at(self.path)
        found = memory.context(self.path, prompt=self.task, budget=self.budget, audience=_AGENT)
        connection.gave(found.entries, f"asked about {found.repo_path.path or '.'}")
        return slice_text.render(found, self.budget) or "Nothing is recorded for that path."


class SearchTool(Tool):
    """Search the team's memory. No result means that nothing is recorded: do not guess."""

    query: str
    scope: str = Field("", description="Only what bears on this path")
    limit: int = Field(5, ge=1, le=50)
    archived: bool = Field(False, description="Also retired entries and the unreviewed log")

    def run(self, connection: Connection) -> str:
        hits = connection.memory_at(self.scope).hits(
            self.query,
            scope=self.scope or None,
            limit=self.limit,
            archived=self.archived,
            log=self.archived,
        )
        hits = [hit for hit in hits if not _AGENT.bar(hit.entry)]
        connection.gave(
            [hit.entry for hit in hits if hit.entry.status == Status.LIVE], "found by a search"
        )
        return (
            "\n".join(describing.describe_hit(hit.entry, self.query) for hit in hits)
            or "Nothing is recorded about that."
        )


class GetTool(Tool):
    """One entry or skill in full, with its history."""

    id: str

    def run(self, connection: Connection) -> str:
        memory = connection.memory_with(self.id).pinned(self.id)
        entry = memory.get(self.id)
        if entry.problem:
            raise Refusal(f"{entry.file} is withheld: {entry.problem}")
        if entry.is_proposal:
            raise Refusal(f"{entry.id} is {entry.status}; only approved entries can be read")
        if reason := _AGENT.bar(entry):
            raise Refusal(f"{entry.id} cannot be read: {reason}")
        connection.gave([entry], "asked for by id")
        past = describing.describe_history(memory.history(entry))
        return (
            f"{describing.describe(memory.repository, memory.catalog(), entry)}\n\nHistory:\n{past}"
        )


class ProposeTool(Tool):
    """Suggest something durable for the team to remember, or change an entry. A person decides."""

    only_reads = False
    text: str = Field("", description="One point that stands alone")
    supersedes: str = Field("", description="The id of an entry that the text replaces")
    action: Literal["add", "replace", "archive", "rescope"] = "add"
    target: str = Field("", description="The id of the entry to archive or rescope")
    scope: list[str] | str = Field([], description="The narrowest files or folders it applies to")
    type: Literal["fact", "decision", "lesson", "rule", "skill"] | None = None
    title: str = ""
    why: str = ""
    evidence: str = Field("", description="Such as src/a.py#L10-L20")

    def run(self, connection: Connection) -> str:
        if self.supersedes:
            if self.action not in ("add", "replace") or self.target not in ("", self.supersedes):
                raise Refusal("`supersedes` goes with no other `action` or `target`")
            self.action, self.target = "replace", self.supersedes
        if (self.action != "add") != bool(self.target) and not (self.target and self.text):
            raise Refusal("`target` goes with the actions replace, archive and rescope")
        named = [self.scope] if isinstance(self.scope, str) else self.scope
        if self.target and not any(map(os.path.isabs, named)):
            memory = connection.memory_with(self.target)
        else:
            memory = connection.memory_at(*(named if any(named) else [self.evidence]))
        old = [memory.get(self.target, Status.LIVE)] if self.target else []
        paths = [memory.resolve(path) for path in named if path]
        if self.action == "rescope" and not paths:
            raise Refusal("a rescope needs a `scope`")
        place = (old[0].place if old else Place()).moved_to(paths) if paths else None
        fields: dict[str, Any] = {
            "type": self.type or (old[0].type if old else None),
            "title": self.title,
            "why": self.why,
        }
        fields["action"] = Action.ADD if self.action == "replace" else Action(self.action)
        fields["sources"] = [{"resource": self.evidence}] if self.evidence else []
        draft = Draft(self.text, fields, place)
        if fields["action"] == Action.ADD:
            draft = draft.succeeding(old)
        done = memory.propose(draft, supersedes=old, by=connection.client)
        entry = done.entries[0]
        waits = (
            [f"Proposal {entry.id} waits for a person."] if entry.status == Status.PROPOSED else []
        )
        near = nearest.lines(memory, entry, option="`supersedes`", reader="`get`")
        return "\n".join([" ".join([*waits, *done.notes]), *near])


class LogTool(Tool):
    """Note what happened in the team's log. Not reviewed, and not given to other agents."""

    only_reads = False
    summary: str
    type: Literal["completion", "decision", "pitfall", "log"] = "log"
    scope: str = ""

    def run(self, connection: Connection) -> str:
        done = connection.memory_at(self.scope).log(
            self.summary, self.type, scope=self.scope, by=connection.client
        )
        return " ".join(["Logged.", *done.notes])


TOOLS: dict[str, type[Tool]] = {
    "context": ContextTool,
    "search": SearchTool,
    "get": GetTool,
    "propose": ProposeTool,
    "log": LogTool,
}
