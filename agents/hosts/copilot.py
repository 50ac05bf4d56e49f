"""The adapter for GitHub Copilot CLI."""

import json

from memtui.agents.calls.call import Reply, Stage, text_in
from memtui.agents.hosts import shells
from memtui.agents.hosts.host import TIMEOUT_SECONDS, Host, number_after
from memtui.store.formats import host_homes
from memtui.store.light import Any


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
    forgets_start, shows_notices = True, False
    hooks_file = ".github/hooks/memtui.json"
    signs = (".github/copilot-instructions.md", ".github/instructions", ".github/hooks")
    trust = "Copilot CLI skips hooks and MCP servers, silently, until you trust the folder."

    def really(self, payload: dict[str, Any]) -> str:
        # To the events of its own file, Copilot CLI sends no name.
        return "vscode" if "hook_event_name" in payload else self.name

    def exit_status(self, event: str, payload: dict[str, Any]) -> int | None:
        result = payload.get("toolResult", payload.get("tool_result"))
        said = text_in(result, "textResultForLlm", "text_result_for_llm")
        return number_after(" with exit code ", said.rpartition("\n")[2])

    def answer(self, event: str, reply: Reply) -> dict[str, Any] | None:
        nested = super().answer(event, reply)
        # Of Claude Code's events, this is the one at which it reads Claude Code's shape.
        if not nested or event == "PreToolUse":
            return nested
        return {k: v for k, v in nested["hookSpecificOutput"].items() if k != "hookEventName"}

    def user_hooks_file(self) -> str:
        return host_homes.copilot("hooks", "memtui.json")

    def is_trusted(self, root: str) -> bool:
        from pathlib import Path

        with open(host_homes.copilot("config.json"), "rb") as file:
            return any(map(Path(root).is_relative_to, json.load(file)["trustedFolders"]))

    def command(self, event: str) -> str:
        return shells.for_sh(self.bare_command(event))

    def launch(self, event: str, payload: str, *, on_windows: bool) -> shells.Launch:
        if on_windows:
            return shells.in_powershell(self.handler(event)["powershell"], payload)
        return ["bash", "-c", self.command(event)], payload

    def sample(self, event: str, root: str, path: str) -> dict[str, Any]:
        tool_call = {"toolName": "create", "toolArgs": {"path": path, "file_text": "é"}}
        return {"sessionId": event, "timestamp": 0, "cwd": root} | self._by_stage(event, tool_call)

    def handler(self, event: str) -> dict[str, Any]:
        return {
            "type": "command",
            "bash": self.command(event),
            "powershell": shells.for_powershell(self.bare_command(event)),
            "timeoutSec": TIMEOUT_SECONDS,
        }

    def hook_settings(self) -> dict[str, Any]:
        return {"version": 1, **super().hook_settings()}


HOST = Copilot()
