"""Reads Gemini CLI's transcripts: change logs, in which a message can come several times."""

import json
import zlib
from collections.abc import Iterator
from glob import escape, iglob
from typing import Any

from memtui.agents.calls.call import text_in
from memtui.agents.transcripts.reader import Reader, same_repository, text_of
from memtui.store.debug import tolerating
from memtui.store.formats import host_homes
from memtui.store.storage.sessions import Moment

_REMEMBERED = 2000


class GeminiReader(Reader):
    host = "gemini"

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "projectHash" in record or "$set" in record or record.get("type") == "gemini"

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        folder = host_homes.gemini()
        with (
            tolerating(OSError, ValueError, AttributeError),
            open(f"{folder}/projects.json", "rb") as file,
        ):
            listed = json.load(file)
            for path, slug in listed.get("projects", listed).items():
                if same_repository(path, roots):
                    yield from iglob(f"{escape(f'{folder}/tmp/{slug}')}/chats/session-*.jsonl")

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        at = record.get("timestamp", "")
        if "projectHash" in record:
            self.state |= {
                "session": record.get("sessionId", ""),
                "is_helper": record.get("kind", "main") != "main",
            }
        elif record.get("type") in ("user", "gemini"):
            # After a compaction, the messages that it keeps are written again under new ids.
            text = text_of(record.get("content"))
            if self._is_new(text):
                yield from self.said(record["type"] == "user", text, at)
            for call in record.get("toolCalls", ()):
                if call.get("status") in ("success", "error") and self._is_new(call.get("id", "")):
                    failed, output = call["status"] == "error", _output(call)
                    yield from self.used(call["name"], call.get("args"), failed, output, at)
        else:
            self.skip(
                is_known="$set" in record or "$patch" in record or record.get("type") == "info"
            )

    def _is_new(self, text: str) -> bool:
        seen = self.state.setdefault("seen", {})
        mark = f"{zlib.crc32(text.encode(errors='replace')):x}"
        if mark in seen:
            return False
        seen[mark] = 1
        if len(seen) > _REMEMBERED:
            del seen[next(iter(seen))]
        return True


def _output(call: dict[str, Any]) -> str:
    answers = (part.get("functionResponse", {}) for part in call.get("result") or ())
    return "\n".join(text_in(answer.get("response"), "output", "error") for answer in answers)
