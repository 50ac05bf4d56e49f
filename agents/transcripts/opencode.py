"""Reads OpenCode's database, or what `opencode export` prints. A record is one message."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from memtui.agents.calls.call import text_in
from memtui.agents.transcripts.reader import Reader, by_status
from memtui.store.formats import host_homes
from memtui.store.storage.sessions import Moment, Result, in_utc


class OpenCodeReader(Reader):
    host = "opencode"

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "info" in record

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        path = host_homes.opencode_database()
        return iter([path] if os.path.isfile(path) else [])

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        info = record["info"]
        if "parts" not in record:
            about = {"session": info.get("id", ""), "cwd": info.get("directory", "")}
            self.state |= about | {"is_helper": bool(info.get("parentID"))}
            return
        at = in_utc(info.get("time", {}).get("created"))
        self.identity = f"{info['id']} {at}" if "id" in info else ""
        if info.get("summary") is True:
            return
        for part in record["parts"]:
            state = part.get("state", {})
            if part.get("type") == "text" and not part.get("synthetic"):
                yield from self.said(
                    info["role"] == "user", part["text"].removeprefix('"').removesuffix('"'), at
                )
            elif state.get("status") in ("completed", "error"):
                result = by_status(state.get("metadata", {}).get("exit"))
                if state["status"] == "error":  # A command that ran is completed, however it ended.
                    result = Result.REFUSED
                output = text_in(state, "output", "error").partition("[memtui]")[0]
                earlier = _earlier(state.get("metadata", {}))
                yield from self.used(part["tool"], state.get("input"), result, output, at, earlier)


def _earlier(metadata: dict[str, Any]) -> str | None:
    """Return what an edited file held, if the call's record tells."""
    is_new = metadata.get("exists") is False
    return "" if is_new else text_in(metadata.get("filediff"), "before") or None


def sessions_in(path: str) -> list[tuple[dict[str, Any], float]]:
    """Each session's header, and when it last changed."""
    with _opened(path) as db:
        query = "SELECT id, directory, parent_id, (SELECT max(time_updated) FROM message"
        rows = db.execute(f"{query} WHERE session_id = session.id) FROM session").fetchall()
    return [
        ({"id": id, "directory": at, "parentID": parent}, (last or 0) / 1000)
        for id, at, parent, last in rows
    ]


def messages_in(path: str, session: str, skip: int) -> Iterator[dict[str, Any]]:
    """Yield a session's finished messages, after the first `skip`."""
    with _opened(path) as db:
        query = (
            "SELECT id, data FROM message WHERE session_id = ? ORDER BY "
            "time_created, id LIMIT -1 OFFSET ?"
        )
        rows = db.execute(query, (session, skip)).fetchall()
        for id, data in rows:
            info = json.loads(data)
            if (
                id == rows[-1][0]
                and info.get("role") == "assistant"
                and "completed" not in info.get("time", {})
            ):
                return
            parts = db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (id,))
            yield {"info": info, "parts": [json.loads(part) for (part,) in parts]}


def _opened(path: str) -> closing[sqlite3.Connection]:
    return closing(
        sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True, timeout=1)
    )
