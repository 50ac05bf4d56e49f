"""Reads Cursor's transcripts, which hold no tool results."""

import re
from collections.abc import Iterator
from glob import escape, iglob
from typing import Any

from memtui.agents.transcripts.reader import Reader, blocks_of, text_of
from memtui.store.formats import host_homes
from memtui.store.storage.sessions import Moment, Result


class CursorReader(Reader):
    host = "cursor"

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "role" in record and "message" in record

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        for root in roots:
            slug = re.sub(r"[^A-Za-z0-9]+", "-", root).strip("-")
            folder = host_homes.cursor_data("projects", slug, "agent-transcripts")
            yield from iglob(f"{escape(folder)}/*/*.jsonl")

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        if "role" not in record:
            return
        content = record["message"]["content"]
        text = re.sub(r"</?user_query>", "", text_of(content))
        yield from self.said(record["role"] == "user", text, "")
        for block in blocks_of(content):
            if block.get("type") == "tool_use":
                yield from self.used(block["name"], block.get("input"), Result.UNKNOWN, "", "")
