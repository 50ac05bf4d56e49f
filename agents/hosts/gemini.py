"""The adapter for Gemini CLI."""

from typing import Any

from memtui.agents.calls.call import Call, Reply, Stage
from memtui.agents.hosts.host import TIMEOUT_SECONDS, Host


class Gemini(Host):
    name, title = "gemini", "Gemini CLI"
    stages = {
        "SessionStart": Stage.START,
        "BeforeAgent": Stage.PROMPT,
        "BeforeTool": Stage.BEFORE,
        "AfterTool": Stage.AFTER,
        "SessionEnd": Stage.END,
    }
    # Context given at the start makes a resumed session lose its first prompt. The same entries
    # go out with that prompt instead.
    not_installed = ("SessionStart",)
    speaks_at = (Stage.START, Stage.COMPACTED, Stage.PROMPT, Stage.AFTER)
    delegates_with, compaction_mark = "invoke_agent", b"<state_snapshot>"
    hooks_file = mcp_file = ".gemini/settings.json"
    signs = (".gemini", "GEMINI.md")
    trust = (
        "Gemini CLI loads hooks only in a folder that you trust, and only when started at the "
        "repository's root; `memtui install gemini --user` covers subfolders too."
    )

    def call(self, event: str, payload: dict[str, Any]) -> Call:
        call = super().call(event, payload)
        return call._replace(prompt=call.prompt.rpartition("</hook_context>")[2])

    def answer(self, event: str, reply: Reply) -> dict[str, Any] | None:
        if reply.denial:
            return {"decision": "deny", "reason": reply.denial}
        return super().answer(event, reply)

    def handler(self, event: str) -> dict[str, Any]:
        handler = super().handler(event)
        handler["hooks"][0]["timeout"] = TIMEOUT_SECONDS * 1000
        return handler


HOST = Gemini()
