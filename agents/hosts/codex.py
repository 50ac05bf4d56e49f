"""The adapter for Codex, which drops a whole reply for one key that it does not know."""

from typing import Any

from memtui.agents.hosts.host import Host


class Codex(Host):
    name, title = "codex", "Codex"
    hooks_file, mcp_file = ".codex/hooks.json", ".codex/config.toml"
    signs = (".codex",)
    trust = (
        "Codex skips hooks, silently, until you trust the project and then review each hook "
        "with /hooks."
    )

    def handler(self, event: str) -> dict[str, Any]:
        handler = super().handler(event)
        if event == "SessionEnd":  # It allows no longer than this there.
            handler["hooks"][0]["timeout"] = 3
        return handler

    def mcp_settings(self) -> dict[str, Any]:
        return {"mcp_servers": super().mcp_settings()["mcpServers"]}


HOST = Codex()
