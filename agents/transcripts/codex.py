"""Reads Codex's transcripts."""

from collections.abc import Iterator
from glob import escape, iglob
from typing import Any

from memtui.agents.transcripts.reader import Reader, text_of
from memtui.store.formats import host_homes
from memtui.store.storage.sessions import Moment, MomentKind

_IGNORED = ("response_item", "turn_context", "token_usage_record", "world_state", "compacted")


class CodexReader(Reader):
    host = "codex"

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "payload" in record and "type" in record

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        return iglob(f"{escape(host_homes.codex())}/sessions/*/*/*/rollout-*.jsonl")

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        payload, at = record["payload"], record.get("timestamp", "")
        if record["type"] == "session_meta":
            about = {"session": payload.get("id", ""), "cwd": payload.get("cwd", "")}
            self.state |= about | {"is_helper": bool(payload.get("parent_thread_id"))}
        elif record["type"] != "event_msg":
            # `response_item` repeats the events, with the host's own text in the person's role.
            self.skip(is_known=record["type"] in _IGNORED)
        elif payload.get("type") in ("user_message", "agent_message"):
            yield from self.said(payload["type"] == "user_message", payload["message"], at)
        elif payload.get("type") == "item_completed":
            yield from self._item(payload["item"], at)

    def _item(self, item: dict[str, Any], at: str) -> Iterator[Moment]:
        if item["type"] in ("UserMessage", "AgentMessage"):
            yield from self.said(item["type"] == "UserMessage", text_of(item["content"]), at)
        elif item["type"] == "FileChange" and item.get("status", "completed") == "completed":
            yield from (Moment(MomentKind.EDIT, path, at) for path in item["changes"])
        elif item["type"] == "CommandExecution":
            words = item["command"]
            if isinstance(words, list):
                is_script = words[1:2] in (["-lc"], ["-c"]) or words[-2:-1] == ["-Command"]
                words = words[-1] if is_script else " ".join(words)
            failure = (item.get("aggregated_output") or "failed") if item.get("exit_code") else ""
            yield Moment(MomentKind.COMMAND, words, at, failure)
