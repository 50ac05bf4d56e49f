"""Reads GitHub Copilot CLI's transcripts."""

from collections.abc import Iterator
from glob import escape, iglob
from typing import Any

from memtui.agents.calls.call import text_in
from memtui.agents.transcripts.reader import Reader
from memtui.store.formats import host_homes
from memtui.store.storage.sessions import Moment

_IGNORED = ("session.", "assistant.", "system.", "subagent.", "hook.", "tool.", "permission.")


class CopilotReader(Reader):
    host = "copilot"

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "data" in record and "." in str(record.get("type"))

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        return iglob(f"{escape(host_homes.copilot())}/session-state/*/events.jsonl")

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        kind, data, at = record["type"], record["data"], record.get("timestamp", "")
        if kind == "session.start":
            self.state |= {
                "session": data.get("sessionId", ""),
                "cwd": text_in(data.get("context"), "cwd"),
            }
        elif kind in ("user.message", "assistant.message"):
            is_typed = (
                kind == "user.message"
                and "agentId" not in record
                and data.get("source", "user") == "user"
            )
            yield from self.said(is_typed, text_in(data, "content"), at)
        elif kind == "tool.execution_start":
            self.began(data["toolCallId"], data["toolName"], data.get("arguments"))
        elif kind == "tool.execution_complete":
            output = text_in(data.get("result"), "content") or text_in(data.get("error"), "message")
            own = output.partition('\n\nTool "')[0]  # What follows is a hook's.
            yield from self.ended(data["toolCallId"], not data.get("success"), own, at)
        else:
            self.skip(is_known=kind.startswith(_IGNORED))
