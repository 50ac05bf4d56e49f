"""The adapter for Gemini CLI."""

from memtui.agents.calls.call import Call, Reply, Stage, text_in
from memtui.agents.hosts import shells
from memtui.agents.hosts.host import TIMEOUT_SECONDS, Host, number_after
from memtui.store.formats import host_homes
from memtui.store.light import Any
from memtui.store.repo.repository import Repository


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
    speaks_at = (Stage.COMPACTED, Stage.PROMPT, Stage.AFTER)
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

    def exit_status(self, event: str, payload: dict[str, Any]) -> int | None:
        # The output comes first. A status of 0 is left out.
        said = text_in(payload.get("tool_response"), "llmContent")
        before, has_ended, _ = said.rpartition("\nProcess Group PGID: ")
        last = before.rpartition("\n")[2]
        if not has_ended or last.startswith("Signal: "):
            return None
        return number_after("Exit Code: ", last) if last.startswith("Exit Code: ") else 0

    def has_server(self, repository: Repository, launched_in: str) -> bool:
        return not launched_in and super().has_server(repository, launched_in)

    def answer(self, event: str, reply: Reply) -> dict[str, Any] | None:
        if reply.denial:
            return {"decision": "deny", "reason": reply.denial}
        return super().answer(event, reply)

    def user_hooks_file(self) -> str:
        return host_homes.gemini("settings.json")

    def launch(self, event: str, payload: str, *, on_windows: bool) -> shells.Launch:
        if on_windows:
            status = "if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
            return shells.in_powershell(f"{self.command(event)}; {status}", payload)
        return ["bash", "-c", self.command(event)], payload

    def sample(self, event: str, root: str, path: str) -> dict[str, Any]:
        tool = self._by_stage(event, {"tool_name": "write_file"})
        return super().sample(event, root, path) | {"timestamp": "2027-01-01T00:00:00Z"} | tool

    def handler(self, event: str) -> dict[str, Any]:
        handler = super().handler(event)
        # Without a name, it shows the whole command while the hook runs.
        handler["hooks"][0] |= {"timeout": TIMEOUT_SECONDS * 1000, "name": "memtui"}
        return handler


HOST = Gemini()
