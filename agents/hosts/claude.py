"""The adapter for Claude Code."""

import os

from memtui.agents import hosts
from memtui.agents.calls.call import Call, Stage, text_in
from memtui.agents.hosts.host import Host, lists_memtui, number_after
from memtui.store.formats import host_homes
from memtui.store.light import Any
from memtui.store.repo.repository import Repository


class Claude(Host):
    name, title = "claude", "Claude Code"
    stages = {**Host.stages, "PostToolUseFailure": Stage.AFTER}
    refusal_marks = (
        b'"toolUseResult":"Error: The user doesn\'t want to proceed with this tool use. '
        b"The tool use was rejected (eg. if it was a file edit, the new_string was NOT written to "
        b"the file). To tell you how to proceed, the user said:",
    )
    # The copies that it keeps of its requests repeat the words, but end their row there.
    interruption_marks = (
        b'"text":"[Request interrupted by user]"}]},"',
        b'"text":"[Request interrupted by user for tool use]"}]},"',
    )
    hooks_file = ".claude/settings.json"
    # Started in a subfolder, it reads this file of the root's but not the committed one.
    private_hooks_file = ".claude/settings.local.json"
    signs = (".claude", "CLAUDE.md")
    trust = "Claude Code asks once whether to trust the folder and the memtui MCP server; say yes."

    def call(self, event: str, payload: dict[str, Any]) -> Call:
        if (sender := self.really(payload)) != self.name:
            guest = hosts.by_name(sender)
            passed_over = guest.call("", payload)
            if guest.has_hooks(passed_over.cwd):  # Those give the one answer.
                return passed_over
        return super().call(event, payload)

    def exit_status(self, event: str, payload: dict[str, Any]) -> int | None:
        if event == "PostToolUse":
            return None if text_in(payload.get("tool_response"), "backgroundTaskId") else 0
        opening = text_in(payload, "error").partition("\n")[0]
        return None if payload.get("is_interrupt") else number_after("Exit code ", opening)

    def has_server(self, repository: Repository, launched_in: str) -> bool:
        is_declined = lists_memtui(repository, self.private_hooks_file, "disabledMcpjsonServers")
        return not is_declined and super().has_server(repository, launched_in)

    def really(self, payload: dict[str, Any]) -> str:
        if "cursor_version" in payload:
            return "cursor"
        # Its variables tell nothing, as each host passes them on to whatever it starts.
        if "timestamp" not in payload or "permission_mode" in payload:
            return self.name
        transcript = os.path.basename(text_in(payload, "transcript_path"))
        is_vscode = "tool_use_id" in payload or transcript not in ("", "events.jsonl")
        return "vscode" if is_vscode else "copilot"

    def user_hooks_file(self) -> str:
        return host_homes.claude("settings.json")


HOST = Claude()
