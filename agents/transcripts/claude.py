"""Reads Claude Code's transcripts."""

from collections.abc import Iterator
from glob import escape, iglob
from typing import Any

from memtui.agents.transcripts.reader import Reader, blocks_of, text_of
from memtui.store.formats import claude_folders
from memtui.store.storage.sessions import Moment

_IGNORED = (
    *("api-request", "attachment", "system", "summary", "queue-operation", "last-prompt", "mode"),
    *("cost-state", "call-started", "tools-used", "atis-latch", "file-history", "progress"),
)


class ClaudeReader(Reader):
    host = "claude"

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return (
            "type" in record
            and ("sessionId" in record or "message" in record)
            and "data" not in record
        )

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        for root in roots:
            yield from iglob(f"{escape(claude_folders.prefix(root))}*/*.jsonl")

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        kind, at = str(record.get("type")), record.get("timestamp", "")
        if kind not in ("user", "assistant"):
            self.skip(is_known=kind.startswith(_IGNORED))
            return
        if "session" not in self.state:
            self.state["session"] = record.get("sessionId", "") + record.get("agentId", "")
        if "cwd" in record:
            self.state.setdefault("cwd", record["cwd"])
        # A forked session begins with a copy of the rows of the one that it came from.
        if record.get("isMeta") or record.get("isCompactSummary") or record.get("forkedFrom"):
            return
        content = record["message"]["content"]
        yield from self.said(kind == "user" and not record.get("isSidechain"), text_of(content), at)
        for block in blocks_of(content):
            if block.get("type") == "tool_use":
                self.began(block["id"], block["name"], block.get("input"))
            elif block.get("type") == "tool_result":
                output = text_of(block.get("content"))
                yield from self.ended(block["tool_use_id"], bool(block.get("is_error")), output, at)
