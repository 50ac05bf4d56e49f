"""The adapter for OpenCode.

It has no command hooks, so the plugin `opencode.js` calls memtui with each handler's arguments.
"""

from memtui.agents.calls.call import Call, Reply, Stage, text_in
from memtui.agents.hosts import shells
from memtui.agents.hosts.host import TOKEN_VARIABLE, Host, bearer
from memtui.store.formats import host_homes
from memtui.store.light import Any


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


class OpenCode(Host):
    name, title = "opencode", "OpenCode"
    stages = {
        "experimental.chat.system.transform": Stage.START,
        "chat.message": Stage.PROMPT,
        "tool.execute.before": Stage.BEFORE,
        "tool.execute.after": Stage.AFTER,
        "experimental.session.compacting": Stage.COMPACTING,
        "session.compacted": Stage.COMPACTED,
        "session.idle": Stage.END,
    }
    speaks_at = (Stage.START, Stage.COMPACTED, Stage.PROMPT, Stage.AFTER)
    hooks_file, mcp_file = ".opencode/plugins/memtui.js", "opencode.json"
    plugin = "opencode.js"
    signs = (".opencode", "opencode.json", "opencode.jsonc")

    def call(self, event: str, payload: dict[str, Any]) -> Call:
        given, made = (_object(payload.get(key)) for key in ("input", "output"))
        parts = (p for p in map(_object, made.get("parts") or ()) if not p.get("synthetic"))
        common = {
            "cwd": text_in(payload, "cwd", "directory"),
            "session_id": text_in(given, "sessionID"),
            "prompt": "\n".join(text_in(part, "text") for part in parts),
            "tool_name": text_in(given, "tool"),
            "tool_input": made.get("args") or given.get("args"),
            "exit": made.get("exit"),
        }
        return super().call(event, common)

    def exit_status(self, event: str, payload: dict[str, Any]) -> int | None:
        return payload["exit"] if isinstance(payload["exit"], int) else None

    def answer(self, event: str, reply: Reply) -> dict[str, Any] | None:
        return {key: text for key, text in reply._asdict().items() if text} or None

    def user_hooks_file(self) -> str:
        return host_homes.opencode_settings("plugins", "memtui.js")

    def command(self, event: str) -> str:
        return self.bare_command(event)

    def launch(self, event: str, payload: str, *, on_windows: bool) -> shells.Launch:
        return self.command(event).split(), payload

    def sample(self, event: str, root: str, path: str) -> dict[str, Any]:
        given: dict[str, Any] = {"sessionID": event}
        made: dict[str, Any] = {}
        stage, arguments = self.stages[event], {"filePath": path, "content": "é"}
        if stage == Stage.PROMPT:
            made["parts"] = [{"type": "text", "text": "Hello"}]
        elif stage in (Stage.BEFORE, Stage.AFTER):
            given["tool"] = "write"
            (made if stage == Stage.BEFORE else given)["args"] = arguments
        return {"cwd": root, "input": given, "output": made}

    def mcp_settings(self) -> dict[str, Any]:
        return {"mcp": {"memtui": {"type": "local", "command": ["memtui", "mcp"]}}}

    def http_entry(self, url: str) -> dict[str, Any]:
        headers = bearer(f"{{env:{TOKEN_VARIABLE}}}")
        return {"type": "remote", "url": url, "headers": headers, "oauth": False}


HOST = OpenCode()
