"""The adapter for Cursor, written from its documents and SDK: it cannot run against a mock."""

import os

from memtui.agents.calls.call import Call, Reply, Stage, Touch, text_in
from memtui.agents.hosts import shells
from memtui.agents.hosts.host import ROOT_VARIABLE, TIMEOUT_SECONDS, TOKEN_VARIABLE, Host, bearer
from memtui.store.formats import host_homes
from memtui.store.light import Any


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
    shows_notices = False
    silence = "{}"  # It takes output that is not JSON for a denial.
    hooks_file, mcp_file = ".cursor/hooks.json", ".cursor/mcp.json"
    signs = (".cursor", ".cursorrules")
    trust = "Cursor runs a project's hooks only in a workspace that you trust."

    def call(self, event: str, payload: dict[str, Any]) -> Call:
        roots = _roots(payload)
        cwd = text_in(payload, "cwd") or next(iter(roots), "")
        call = super().call(event, {**payload, "cwd": cwd})
        if call.stage in (Stage.BEFORE, Stage.AFTER):
            return call
        # The agent works in every folder of the workspace, and each may be another repository.
        return call._replace(touches=[Touch(root) for root in roots if root != cwd])

    def answer(self, event: str, reply: Reply) -> dict[str, Any] | None:
        if reply.denial:
            return {
                "permission": "deny",
                "user_message": reply.denial,
                "agent_message": reply.denial,
            }
        return {"additional_context": reply.context} if reply.context else None

    def user_hooks_file(self) -> str:
        return host_homes.cursor_settings("hooks.json")

    def launch(self, event: str, payload: str, *, on_windows: bool) -> shells.Launch:
        command = self.command(event)
        if on_windows:
            return shells.in_powershell(f"@'\n{payload}\n'@ | & {command}", "")
        return ["sh", "-c", f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"], ""

    def sample(self, event: str, root: str, path: str) -> dict[str, Any]:
        tool_call = {"tool_name": "Write", "tool_input": {"file_path": path, "content": "é"}}
        return {
            "conversation_id": event,
            "hook_event_name": event,
            "cursor_version": "1",
            "workspace_roots": [root],
            "transcript_path": None,
        } | self._by_stage(event, tool_call)

    def handler(self, event: str) -> dict[str, Any]:
        return {"command": self.command(event), "timeout": TIMEOUT_SECONDS}

    def hook_settings(self) -> dict[str, Any]:
        return {"version": 1, **super().hook_settings()}

    def mcp_settings(self) -> dict[str, Any]:
        settings = super().mcp_settings()
        # It may start the server in the home folder.
        settings["mcpServers"]["memtui"]["env"] = {ROOT_VARIABLE: "${workspaceFolder}"}
        return settings

    def http_entry(self, url: str) -> dict[str, Any]:
        return {"url": url, "headers": bearer(f"${{env:{TOKEN_VARIABLE}}}")}


def _roots(payload: dict[str, Any]) -> list[str]:
    listed = payload.get("workspace_roots")
    roots = [root for root in listed if isinstance(root, str)] if isinstance(listed, list) else []
    # On Windows it writes them as a URL's path: `/c:/work`.
    return [
        root[1:] if os.path.splitdrive(root[1:])[0][1:] == ":" else root for root in roots if root
    ]


HOST = Cursor()
