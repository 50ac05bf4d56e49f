"""GitHub Copilot CLI."""

from typing import Any

from memtui.agents.calls.call import Reply
from memtui.agents.hosts.host import TIMEOUT_SECONDS, Host


class Copilot(Host):
    name, title = "copilot", "Copilot CLI"
    stages = {
        "sessionStart": "start",
        "subagentStart": "start",
        "userPromptSubmitted": "prompt",
        "preToolUse": "before",
        "postToolUse": "after",
        "postToolUseFailure": "after",
        "preCompact": "compacting",
        "sessionEnd": "end",
    }
    reads = (("AGENTS.md",), ("CLAUDE.md",), ("GEMINI.md",))
    reads_at_root = (".github/copilot-instructions.md",)
    rule_folders = (".claude/rules", ".github/instructions")
    follows_includes = True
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
