"""Reads Gemini CLI's chats: logs, in which a message can come several times, or one JSON object."""

import json
import os
import re
import zlib
from collections.abc import Iterator
from glob import escape, iglob
from hashlib import sha256
from typing import Any

from memtui.agents.calls.call import text_in
from memtui.agents.transcripts.reader import Reader, by_last_lines, same_repository, text_of
from memtui.store.debug import tolerating
from memtui.store.formats import host_homes
from memtui.store.storage.sessions import Moment, Result

_REMEMBERED = 2000
_RESULTS = {"success": Result.PASSED, "error": Result.REFUSED, "cancelled": Result.REFUSED}
"""A command that ran is a success, and its output gives any exit status other than 0."""


class GeminiReader(Reader):
    host = "gemini"

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "projectHash" in record or "$set" in record or record.get("type") == "gemini"

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        folder = host_homes.gemini()
        for root in roots:  # Older versions name a project's folder by its path's digest.
            name = sha256(os.fsencode(root)).hexdigest()
            yield from iglob(f"{escape(folder)}/tmp/{name}/chats/session-*.json")
        with (
            tolerating(OSError, ValueError, AttributeError),
            open(f"{folder}/projects.json", "rb") as file,
        ):
            listed = json.load(file)
            for path, slug in listed.get("projects", listed).items():
                if same_repository(path, roots):
                    yield from iglob(f"{escape(f'{folder}/tmp/{slug}')}/chats/session-*.json*")

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        at = record.get("timestamp", "")
        if "projectHash" in record:
            self.state |= {
                "session": record.get("sessionId", ""),
                "is_helper": record.get("kind", "main") != "main",
                "is_log": "messages" not in record,
            }
        elif record.get("type") in ("user", "gemini"):
            text = text_of(record.get("content"))
            name = f"{record['id']} {at}" if "id" in record else ""
            if self._is_new(text):
                self.identity = name
                yield from self.said(record["type"] == "user", text, at)
            for call in record.get("toolCalls", ()):
                if call.get("status") in _RESULTS and self._is_new(call.get("id", "")):
                    self.identity = name and f"{name} {call.get('id')}"
                    output = _output(call)
                    result = by_last_lines(output, _RESULTS[call["status"]])
                    yield from self.used(
                        call["name"], call.get("args"), result, output, at, _earlier(call)
                    )

    def _is_new(self, text: str) -> bool:
        # After a compaction, a log has the messages that it keeps again, under new ids.
        if not self.state.get("is_log", True):
            return True
        seen = self.state.setdefault("seen", {})
        mark = f"{zlib.crc32(text.encode(errors='replace')):x}"
        if mark in seen:
            return False
        seen[mark] = 1
        if len(seen) > _REMEMBERED:
            del seen[next(iter(seen))]
        return True


def _earlier(call: dict[str, Any]) -> str | None:
    """Return what an edited file held. That of a new file is null or empty."""
    shown = call.get("resultDisplay")
    is_told = isinstance(shown, dict) and "originalContent" in shown
    return text_in(shown, "originalContent") if is_told else None


def _output(call: dict[str, Any]) -> str:
    answers = (part.get("functionResponse", {}) for part in call.get("result") or ())
    text = "\n".join(text_in(answer.get("response"), "output", "error") for answer in answers)
    return re.sub(r"(?m)^</?untrusted_context>$|^Output: ", "", text)
