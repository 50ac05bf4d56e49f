"""The adapter for Cursor, written from its documentation: it has no CLI to run against a mock."""

from typing import Any

from memtui.agents.calls.call import Call, Reply, Stage
from memtui.agents.hosts.host import TIMEOUT_SECONDS, Host


class Cursor(Host):
    name, title = "cursor", "Cursor"
    stages = {
        "sessionStart": Stage.START,
        "beforeSubmitPrompt": Stage.PROMPT,
        "preToolUse": Stage.BEFORE,
        "postToolUse": Stage.AFTER,
        "postToolUseFailure": Stage.AFTER,
        "preCompact": Stage.COMPACTING,
        "sessionEnd": Stage.END,
    }
    # Its editor is not known to pass on context at the other stages, so that waits for these.
    speaks_at = (Stage.START, Stage.AFTER)
    hooks_file, mcp_file = ".cursor/hooks.json", ".cursor/mcp.json"
    signs = (".cursor", ".cursorrules")
    trust = "Cursor runs a project's hooks only in a workspace that you trust."

    def call(self, event: str, payload: dict[str, Any]) -> Call:
        roots = payload.get("workspace_roots")
        if not payload.get("cwd") and isinstance(roots, list) and roots:
            payload = {**payload, "cwd": roots[0]}
        return super().call(event, payload)

    def answer(self, event: str, reply: Reply) -> dict[str, Any] | None:
        if reply.denial:
            return {
                "permission": "deny",
                "user_message": reply.denial,
                "agent_message": reply.denial,
            }
        return {"additional_context": reply.context} if reply.context else None

    def command(self, event: str) -> str:
        # It takes output that is not JSON for a denial, so there is always some.
        return f"memtui hook cursor {event} 2>/dev/null | grep . || echo '{{}}'"

    def handler(self, event: str) -> dict[str, Any]:
        return {"command": self.command(event), "timeout": TIMEOUT_SECONDS}

    def hook_settings(self) -> dict[str, Any]:
        return {"version": 1, **super().hook_settings()}


HOST = Cursor()
