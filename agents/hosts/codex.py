"""The adapter for Codex, which drops a whole reply for one key that it does not know."""

import os

from memtui.agents.calls.call import text_in
from memtui.agents.hosts import shells
from memtui.agents.hosts.host import TOKEN_VARIABLE, Host, number_after, transcript_end
from memtui.store.formats import host_homes
from memtui.store.light import Any


class Codex(Host):
    name, title = "codex", "Codex"
    hooks_file, mcp_file = ".codex/hooks.json", ".codex/config.toml"
    interruption_marks = (b'"type":"turn_aborted"',)
    guards_git = True
    signs = (".codex",)
    trust = (
        "Codex skips hooks, silently, until you trust the project and then review each hook "
        "with /hooks."
    )

    def exit_status(self, event: str, payload: dict[str, Any]) -> int | None:
        # The payload has only the command's output.
        mark = f'"type":"CommandExecution","id":"{text_in(payload, "tool_use_id")}"'.encode()
        _, written = transcript_end(text_in(payload, "transcript_path"), 128 * 1024)
        row = written.partition(mark)[2].partition(b"\n")[0]
        return number_after('"exit_code":', row.decode(errors="replace"))

    def user_hooks_file(self) -> str:
        return host_homes.codex("hooks.json")

    def is_trusted(self, root: str) -> bool:
        import tomllib

        with open(host_homes.codex("config.toml"), "rb") as file:
            settings = tomllib.load(file)
        files = (os.path.join(root, ".codex", "hooks.json"), self.user_hooks_file())
        is_reviewed = any(key.startswith(files) for key in settings["hooks"]["state"])
        return is_reviewed and settings["projects"][root]["trust_level"] == "trusted"

    def command(self, event: str) -> str:
        return shells.for_sh(self.bare_command(event))

    def launch(self, event: str, payload: str, *, on_windows: bool) -> shells.Launch:
        if on_windows:
            return ["cmd.exe", "/C", self.bare_command(event)], payload
        return [os.environ.get("SHELL") or "sh", "-c", self.command(event)], payload

    def sample(self, event: str, root: str, path: str) -> dict[str, Any]:
        patch = f"*** Begin Patch\n*** Add File: {os.path.relpath(path, root)}\n+é\n*** End Patch\n"
        tool_call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        return super().sample(event, root, path) | self._by_stage(event, tool_call)

    def handler(self, event: str) -> dict[str, Any]:
        handler = super().handler(event)
        # That runs in cmd or in PowerShell, which share no way to hide a failure. None is needed:
        # Codex lets the tool run when a hook fails.
        handler["hooks"][0]["commandWindows"] = self.bare_command(event)
        if event == "SessionEnd":  # It allows no longer than this there.
            handler["hooks"][0]["timeout"] = 3
        return handler

    def mcp_settings(self) -> dict[str, Any]:
        return {"mcp_servers": super().mcp_settings()["mcpServers"]}

    def http_entry(self, url: str) -> dict[str, Any]:
        return {"url": url, "bearer_token_env_var": TOKEN_VARIABLE}


HOST = Codex()
