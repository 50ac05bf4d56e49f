"""Reads GitHub Copilot CLI's transcripts."""

from collections.abc import Iterator
from glob import escape, iglob
from typing import Any

from memtui.agents.calls.call import text_in
from memtui.agents.transcripts.reader import Reader, by_last_lines
from memtui.store.formats import host_homes
from memtui.store.storage.sessions import Moment, Result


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
        self.identity = f"{record['id']} {at}" if "id" in record else ""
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
            result = by_last_lines(own, Result.UNKNOWN if data.get("success") else Result.FAILED)
            if text_in(data.get("error"), "code") in ("denied", "rejected"):
                result = Result.REFUSED
            # Its `create` refuses a file that exists.
            is_new = self._calls.get(data["toolCallId"], ("",))[0] == "create"
            yield from self.ended(data["toolCallId"], result, own, at, "" if is_new else None)
