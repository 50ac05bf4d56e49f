"""The base class of the host adapters. Its defaults are the shape that most hosts share."""

import os
from collections.abc import Mapping

from memtui.agents.calls.call import Call, Reply, Stage, text_in
from memtui.agents.hosts import shells
from memtui.store.debug import tolerating
from memtui.store.errors import Refusal
from memtui.store.formats.host_files import READS, Reads
from memtui.store.light import Any, ClassVar, suppress
from memtui.store.repo.repository import Repository

TIMEOUT_SECONDS = 10
GUARD = "MEMTUI_NO_HOOKS"
"""Set for an agent that memtui itself starts."""
ROOT_VARIABLE = "MEMTUI_MCP_ROOT"
"""The folder that the MCP server is for, where a host does not start it there."""
TOKEN_VARIABLE = "MEMTUI_TOKEN"
"""Holds the token that a host sends to the HTTP server."""


def lists_memtui(repository: Repository, file: str, key: str) -> bool:
    """Whether a JSON or TOML settings file names memtui under this key."""
    path = repository.locate(file)
    if os.path.isfile(path):
        parser = __import__("tomllib" if file.endswith(".toml") else "json")
        with tolerating(OSError, ValueError, LookupError, TypeError), open(path, "rb") as opened:
            return "memtui" in parser.loads(opened.read().decode().removeprefix("\ufeff"))[key]
    return False


def transcript_end(path: str, most: int, since: int = 0) -> tuple[int, bytes]:
    """Return a transcript's last bytes past `since`, after the offset at which they begin."""
    if os.path.isfile(path):
        with tolerating(OSError), open(path, "rb", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            start = file.seek(min(max(size - most, since), size))
            return start, file.read(size - start)
    return 0, b""


def number_after(label: str, text: str) -> int | None:
    """Return the number that follows the last `label` in the text."""
    _, found, rest = text.rpartition(label)
    digits = rest[: len(rest) - len(rest.lstrip("0123456789"))][:9]
    return int(digits) if found and digits else None


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


class Host:
    name: ClassVar[str]
    title: ClassVar[str]
    stages: ClassVar[Mapping[str, Stage]] = {
        "SessionStart": Stage.START,
        "SubagentStart": Stage.START,
        "UserPromptSubmit": Stage.PROMPT,
        "PreToolUse": Stage.BEFORE,
        "PostToolUse": Stage.AFTER,
        "PreCompact": Stage.COMPACTING,
        "SessionEnd": Stage.END,
    }
    """The host's events, and the stage that each is."""
    speaks_at: ClassVar[tuple[Stage, ...]] = (
        Stage.START,
        Stage.COMPACTED,
        Stage.PROMPT,
        Stage.BEFORE,
        Stage.AFTER,
    )
    """The stages at which context reaches the model."""

    # For a host whose events show neither a sub-agent nor a compaction.
    delegates_with: ClassVar[str] = ""
    compaction_mark: ClassVar[bytes] = b""

    # Bytes of the transcript, for what no event tells. Their bare quotes cannot be within a text.
    refusal_marks: ClassVar[tuple[bytes, ...]] = ()
    """The person refused a tool call and typed why."""
    interruption_marks: ClassVar[tuple[bytes, ...]] = ()

    forgets_start: ClassVar[bool] = False
    """A resumed session no longer has the context that was given at its start."""
    guards_git: ClassVar[bool] = False
    """Its sandbox keeps a shell command from writing to `.git`, where the Inbox is."""
    shows_notices: ClassVar[bool] = True
    silence: ClassVar[str] = ""
    """What a hook prints when it has nothing to say."""

    hooks_file: ClassVar[str]
    private_hooks_file: ClassVar[str] = ""
    """A second file that gets the same hooks, and stays out of git."""
    plugin: ClassVar[str] = ""
    """The file of this package that is installed whole, for a host that has no command hooks."""
    mcp_file: ClassVar[str] = ".mcp.json"
    signs: ClassVar[tuple[str, ...]]
    """Paths that show a repository is used with it."""
    trust: ClassVar[str] = ""

    @property
    def reads_as(self) -> str:
        """The name by which an entry's `agents` means this host."""
        return self.name

    @property
    def reads(self) -> Reads:
        return READS[self.name]

    def call(self, event: str, payload: dict[str, Any]) -> Call:
        stage = self.stages.get(event, Stage.OTHER)
        if stage == Stage.START and payload.get("source") in ("compact", "clear"):
            stage = Stage.COMPACTED
        cwd = text_in(payload, "cwd") or os.getcwd()
        call = Call(
            stage,
            text_in(payload, "parentAgentId", "session_id", "sessionId", "conversation_id"),
            text_in(payload, "agent_id", "agentId"),
            cwd,
            prompt=text_in(payload, "prompt"),
            transcript=text_in(payload, "transcript_path", "transcriptPath"),
            tool=text_in(payload, "tool_name", "toolName"),
            agent_type=text_in(payload, "agent_type"),
        )
        if stage not in (Stage.BEFORE, Stage.AFTER):
            return call
        from memtui.agents.calls import tools

        arguments = payload.get("tool_input", payload.get("toolArgs"))
        touches, command = tools.touches(
            call.tool, arguments, text_in(payload, "workspace_cwd") or cwd
        )
        status = self.exit_status(event, payload) if command and stage == Stage.AFTER else None
        return call._replace(touches=touches, command=command, status=status)

    def exit_status(self, event: str, payload: dict[str, Any]) -> int | None:
        """Return how a shell command ended. None if that is unknown, or it was cut short."""
        return None

    def answer(self, event: str, reply: Reply) -> dict[str, Any] | None:
        """Return the reply in the host's JSON shape, or None if there is nothing to say.

        It never says that a tool may run: that would skip the person's own permission check.
        """
        if reply.denial:
            said = {"permissionDecision": "deny", "permissionDecisionReason": reply.denial}
        elif reply.context:
            said = {"additionalContext": reply.context}
        else:
            return self.shown(reply) or None
        return {"hookSpecificOutput": {"hookEventName": event, **said}, **self.shown(reply)}

    def shown(self, reply: Reply) -> dict[str, Any]:
        return {"systemMessage": reply.notice} if reply.notice else {}

    def really(self, payload: dict[str, Any]) -> str:
        """Return the name of the host that sent the payload; some run another host's hooks too."""
        return self.name

    def has_hooks(self, folder: str) -> bool:
        """Whether the host, at work in the folder, finds memtui's hooks in its own files."""
        paths = [self.user_hooks_file()]
        with suppress(Refusal, ValueError):
            repository = Repository.holding(folder)
            paths += filter(repository.contains, [repository.locate(self.hooks_file)])
        for path in filter(os.path.isfile, paths):
            with tolerating(OSError), open(path, "rb") as file:
                if self.is_named_in(file.read()):
                    return True
        return False

    def has_server(self, repository: Repository, launched_in: str) -> bool:
        """Whether the repository's settings give memtui's MCP server to the host, started there."""
        (section,) = self.mcp_settings()
        return lists_memtui(repository, self.mcp_file, section)

    def is_named_in(self, settings: bytes) -> bool:
        return f"memtui hook {self.name}".encode() in settings

    def user_hooks_file(self) -> str:
        """The absolute path of the file that holds a person's hooks for every repository."""
        raise NotImplementedError

    def is_trusted(self, root: str) -> bool:
        """Whether the host's own settings prove that it trusts the repository. It may raise."""
        return False

    def bare_command(self, event: str) -> str:
        return f"memtui hook {self.name} {event}"

    def command(self, event: str) -> str:
        return shells.for_both(self.bare_command(event), self.silence)

    def launch(self, event: str, payload: str, *, on_windows: bool) -> shells.Launch:
        """Return the process that the host starts to run the event's hook."""
        if on_windows:
            return shells.in_powershell(self.command(event), payload)
        return ["sh", "-c", self.command(event)], payload

    def sample(self, event: str, root: str, path: str) -> dict[str, Any]:
        """Return a payload as the host sends it. A tool's event is about writing the file."""
        return {
            "session_id": event,
            "transcript_path": os.path.join(root, "transcript.jsonl"),
            "cwd": root,
            "hook_event_name": event,
            **self._by_stage(
                event, {"tool_name": "Write", "tool_input": {"file_path": path, "content": "é"}}
            ),
        }

    def _by_stage(self, event: str, tool_call: dict[str, Any]) -> dict[str, Any]:
        stage = self.stages[event]
        if stage in (Stage.BEFORE, Stage.AFTER):
            return tool_call
        return {"prompt": "Hello"} if stage == Stage.PROMPT else {}

    def handler(self, event: str) -> dict[str, Any]:
        return {
            "hooks": [
                {"type": "command", "command": self.command(event), "timeout": TIMEOUT_SECONDS}
            ]
        }

    def hook_settings(self) -> dict[str, Any]:
        return {"hooks": {event: [self.handler(event)] for event in self.stages}}

    def mcp_settings(self) -> dict[str, Any]:
        return {"mcpServers": {"memtui": {"command": "memtui", "args": ["mcp"]}}}

    def http_entry(self, url: str) -> dict[str, Any]:
        """Its settings for the HTTP server. The host itself fills in the token."""
        return {"type": "http", "url": url, "headers": bearer(f"${{{TOKEN_VARIABLE}}}")}
