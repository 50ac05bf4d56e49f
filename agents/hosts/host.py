"""The base class of the host adapters. Its defaults are the shape that most hosts share."""

import os
from collections.abc import Mapping
from typing import Any, ClassVar

from memtui.agents.calls.call import Call, Reply, Stage, text_in
from memtui.store.formats.host_files import READS, Reads

TIMEOUT_SECONDS = 10
GUARD = "MEMTUI_NO_HOOKS"
"""Set for an agent that memtui itself starts."""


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
    not_installed: ClassVar[tuple[str, ...]] = ()
    """Events that are answered if they come, but not asked for."""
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

    hooks_file: ClassVar[str]
    mcp_file: ClassVar[str] = ".mcp.json"
    signs: ClassVar[tuple[str, ...]]
    """Paths that show a repository is used with it."""
    trust: ClassVar[str] = ""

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
        return call._replace(touches=touches, command=command)

    def answer(self, event: str, reply: Reply) -> dict[str, Any] | None:
        """Return the reply in the host's JSON shape, or None if there is nothing to say.

        It never says that a tool may run: that would skip the person's own permission check.
        """
        if reply.denial:
            said = {"permissionDecision": "deny", "permissionDecisionReason": reply.denial}
        elif reply.context:
            said = {"additionalContext": reply.context}
        else:
            return None
        return {"hookSpecificOutput": {"hookEventName": event, **said}}

    def really(self, payload: dict[str, Any]) -> str:
        """Return the name of the host that sent the payload; some run another host's hooks too."""
        return self.name

    def command(self, event: str) -> str:
        # Some hosts block the tool when a hook fails, as it does for a teammate without memtui.
        return f"memtui hook {self.name} {event} 2>/dev/null || true"

    def handler(self, event: str) -> dict[str, Any]:
        return {
            "hooks": [
                {"type": "command", "command": self.command(event), "timeout": TIMEOUT_SECONDS}
            ]
        }

    def hook_settings(self) -> dict[str, Any]:
        events = (event for event in self.stages if event not in self.not_installed)
        return {"hooks": {event: [self.handler(event)] for event in events}}

    def mcp_settings(self) -> dict[str, Any]:
        return {"mcpServers": {"memtui": {"command": "memtui", "args": ["mcp"]}}}
