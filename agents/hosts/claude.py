"""The adapter for Claude Code."""

from typing import Any

from memtui.agents.calls.call import Stage
from memtui.agents.hosts.host import Host


class Claude(Host):
    name, title = "claude", "Claude Code"
    stages = {**Host.stages, "PostToolUseFailure": Stage.AFTER}
    hooks_file = ".claude/settings.json"
    signs = (".claude", "CLAUDE.md")
    trust = "Claude Code asks once whether to trust the folder and the memtui MCP server; say yes."

    def really(self, payload: dict[str, Any]) -> str:
        if "cursor_version" in payload:
            return "cursor"
        # Its variables tell nothing, as each host passes them on to whatever it starts.
        return (
            "copilot" if "timestamp" in payload and "transcript_path" not in payload else self.name
        )


HOST = Claude()
