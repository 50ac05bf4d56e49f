"""The adapter for GitHub Copilot CLI."""

from typing import Any

from memtui.agents.calls.call import Reply, Stage
from memtui.agents.hosts.host import TIMEOUT_SECONDS, Host


class Copilot(Host):
    name, title = "copilot", "Copilot CLI"
    stages = {
        "sessionStart": Stage.START,
        "subagentStart": Stage.START,
        "userPromptSubmitted": Stage.PROMPT,
        "preToolUse": Stage.BEFORE,
        "postToolUse": Stage.AFTER,
        "postToolUseFailure": Stage.AFTER,
        "preCompact": Stage.COMPACTING,
        "sessionEnd": Stage.END,
    }
    hooks_file = ".github/hooks/memtui.json"
    signs = (".github/copilot-instructions.md", ".github/instructions", ".github/hooks")
    trust = "Copilot CLI skips hooks and MCP servers, silently, until you trust the folder."

    def answer(self, event: str, reply: Reply) -> dict[str, Any] | None:
        said = (super().answer(event, reply) or {}).get("hookSpecificOutput", {})
        return {key: value for key, value in said.items() if key != "hookEventName"} or None

    def handler(self, event: str) -> dict[str, Any]:
        return {"type": "command", "bash": self.command(event), "timeoutSec": TIMEOUT_SECONDS}

    def hook_settings(self) -> dict[str, Any]:
        return {"version": 1, **super().hook_settings()}


HOST = Copilot()
