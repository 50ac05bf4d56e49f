"""The tools that agents can call over MCP. None of them approves anything."""

import os
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from memtui.agents.mcp import nearest
from memtui.agents.mcp.connection import Connection
from memtui.store.curation import describing
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Action, Status
from memtui.store.errors import Refusal
from memtui.store.formats.pointers import for_all_its_readers
from memtui.store.repo.place import Place
from memtui.store.search.ranking import Hit
from memtui.store.slices import slice_text
from memtui.store.slices.select import Audience, Slice
from memtui.store.text.plain import shorten

_AGENT = Audience(is_agent=True)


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
        audience = connection.audience
        note = "" if audience.host else _whose_files(memory.context(self.path, audience=audience))
        budget = self.budget and max(self.budget - slice_text.size(note), 1)
        found = memory.context(self.path, prompt=self.task, budget=budget, audience=audience)
        connection.gave(found.entries, f"asked about {found.repo_path.path or '.'}")
        return note + slice_text.render(found, budget) or "Nothing is recorded for that path."


class SearchTool(Tool):
    """Search the team's memory. No result means that nothing is recorded: do not guess."""

    query: str
    scope: str = Field("", description="Only what bears on this path")
    limit: int = Field(5, ge=1, le=50)
    archived: bool = Field(False, description="Also retired entries and the unreviewed log")

    def run(self, connection: Connection) -> str:
        hits = self._hits(connection)
        connection.gave(
            [hit.entry for hit in hits if hit.entry.status == Status.LIVE], "found by a search"
        )
        return (
            "\n".join(describing.describe_hit(hit.entry, self.query) for hit in hits)
            or "Nothing is recorded about that."
        )

    def _hits(self, connection: Connection, spare: int = 0) -> list[Hit]:
        """Return the hits that are for this client. Those for other hosts use up no places."""
        memory = connection.memory_at(self.scope)
        hits = memory.hits(
            self.query,
            scope=self.scope or None,
            limit=self.limit + spare,
            archived=self.archived,
            log=self.archived and connection.reads_log,
        )
        bar, repository = connection.audience.bar, memory.repository
        allowed = [hit for hit in hits if not bar(for_all_its_readers(repository, hit.entry))]
        barred = len(hits) - len(allowed)
        return allowed if barred <= spare else self._hits(connection, barred)


class GetTool(Tool):
    """One entry or skill in full, with its history."""

    id: str

    def run(self, connection: Connection) -> str:
        memory = connection.memory_with(self.id).pinned(self.id)
        entry = memory.get(self.id)
        if entry.problem:
            raise Refusal(f"{entry.file} is withheld: {entry.problem}")
        _refuse_proposal(entry)
        if reason := _AGENT.bar(entry):
            raise Refusal(f"{entry.id} cannot be read: {reason}")
        connection.gave([entry], "asked for by id")
        history = memory.history(entry)
        past = describing.describe_history(
            history if connection.reads_log else history._replace(events=())
        )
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
        old = [_refuse_proposal(memory.get(self.target, Status.LIVE))] if self.target else []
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
            draft = draft.succeeding([for_all_its_readers(memory.repository, e) for e in old])
        entry, notes = connection.propose(memory, draft._replace(mine=self.is_mine()), old)
        waits = (
            [f"Proposal {entry.id} waits for a person."] if entry.status == Status.PROPOSED else []
        )
        near = nearest.lines(memory, entry, option="`supersedes`", reader="`get`")
        return "\n".join([" ".join([*waits, *notes]), *near])

    def is_mine(self) -> bool:
        return False


class ProposeInCloneTool(ProposeTool):
    __doc__ = ProposeTool.__doc__
    mine: bool = Field(False, description="This person's own habit, not the team's")

    def is_mine(self) -> bool:
        return self.mine


class LogTool(Tool):
    """Note what happened in the team's log. Not reviewed, and not given to other agents."""

    only_reads = False
    summary: str
    type: Literal["completion", "decision", "pitfall", "log"] = "log"
    scope: str = ""

    def run(self, connection: Connection) -> str:
        memory = connection.memory_at(self.scope)
        return " ".join(["Logged.", *connection.log(memory, self.summary, self.type, self.scope)])


def _whose_files(found: Slice) -> str:
    """Say which of a slice's files are for certain hosts, to a client that may be none of them."""
    files: dict[tuple[str, ...], dict[str, None]] = {}
    for entry in found.entries:
        if entry.in_file and entry.agents:
            files.setdefault(entry.agents, {})[entry.path] = None
    return "".join(
        f"Only for {', '.join(hosts)}: {shorten(', '.join(paths), 150)}\n"
        for hosts, paths in files.items()
    )


def _refuse_proposal(entry: Entry) -> Entry:
    """Return the entry unless it is a proposal, whose words any other refusal would quote."""
    if entry.is_proposal:
        raise Refusal(f"{entry.id} is {entry.status}; only approved entries can be read or changed")
    return entry


TOOLS: dict[str, type[Tool]] = {
    "context": ContextTool,
    "search": SearchTool,
    "get": GetTool,
    "propose": ProposeTool,
    "log": LogTool,
}
IN_CLONE = TOOLS | {"propose": ProposeInCloneTool}
"""The tools on stdio, where there is one person to propose for."""
