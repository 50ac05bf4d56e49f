"""Finds this repository's transcripts, and reads on from where the last capture stopped."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from sqlite3 import Error as DatabaseError
from typing import Any, NamedTuple

from memtui.agents.transcripts import claude, codex, copilot, cursor, gemini, opencode
from memtui.agents.transcripts.reader import Reader, same_repository
from memtui.store.debug import tolerating
from memtui.store.errors import Refusal
from memtui.store.repo.repository import Repository
from memtui.store.text.plain import decode, digest, read_bytes

MAX_LINE_BYTES = 32 * 1024 * 1024
_READERS = (
    codex.CodexReader,
    copilot.CopilotReader,
    gemini.GeminiReader,
    cursor.CursorReader,
    claude.ClaudeReader,
    opencode.OpenCodeReader,
)
_PEEKED = 60
MALFORMED = (LookupError, TypeError, AttributeError, ValueError)
"""What a reader raises on a record of an unexpected shape."""
Records = Iterator[tuple[dict[str, Any] | None, int]]
"""Each record, or None for one that cannot be read, with the position after it."""


class Transcript(NamedTuple):
    reader: type[Reader]
    id: str
    cwd: str
    modified: float
    records: Callable[[int], Records]


def discover(
    repository: Repository, since: float, hosts: tuple[str, ...] = ()
) -> Iterator[Transcript]:
    """Yield the transcripts of this repository's work trees that have changed since `since`."""
    roots = repository.work_trees()
    for reader in _READERS:
        if hosts and reader.host not in hosts:
            continue
        for path in sorted(set(reader.transcripts(roots))):
            with tolerating(Refusal, OSError):
                if reader is opencode.OpenCodeReader or os.path.getmtime(path) >= since:
                    for found in opened(path):
                        if found.modified >= since and _is_ours(found, reader, roots):
                            yield found


def _is_ours(transcript: Transcript, found_by: type[Reader], roots: list[str]) -> bool:
    if transcript.cwd:
        return same_repository(transcript.cwd, roots)
    # These record no folder, but keep each project's transcripts apart.
    return found_by in (gemini.GeminiReader, cursor.CursorReader)


def opened(path: str) -> list[Transcript]:
    """Return the sessions in a transcript file of any host, refusing a file of another kind."""
    with open(path, "rb") as file:
        start = file.read(4096)
    if start.startswith(b"SQLite format 3"):
        return _in_database(path)
    is_export = start.lstrip(b"\xef\xbb\xbf \r\n{").startswith(b'"info"')
    records = partial(_exported if is_export else _lines, path)
    first = _opening(records(0))
    for record in first:
        for reader in _READERS:
            if reader.recognises(record):
                return [_described(reader, first, path, os.path.getmtime(path), records)]
    problem = "it is no transcript of a host that memtui knows"
    if not start.strip() and not first:
        problem += ": it is empty"
    elif not first:
        problem += f": no line of it is a JSON object in UTF-8 of at most {MAX_LINE_BYTES >> 20} MB"
    raise Refusal(problem)


def _in_database(path: str) -> list[Transcript]:
    try:
        return [
            _described(
                opencode.OpenCodeReader, [{"info": info}], path, at, partial(_rows, path, info)
            )
            for info, at in opencode.sessions_in(path)
        ]
    except DatabaseError as error:
        raise Refusal(f"it is no OpenCode database ({error})") from None


def _opening(records: Records) -> list[dict[str, Any]]:
    """The records up to the one that says which session this is."""
    first = []
    for record, _ in islice(records, _PEEKED):
        if not record:
            continue
        first.append(record)
        kind = record.get("type")
        is_header = {"cwd", "payload", "projectHash"} & record.keys() or kind == "session.start"
        if is_header and kind not in ("attachment", "system"):
            break
    return first


def _described(
    kind: type[Reader],
    first: list[dict[str, Any]],
    path: str,
    modified: float,
    records: Callable[[int], Records],
) -> Transcript:
    reader = kind({})
    for record in first:
        with suppress(*MALFORMED):
            list(reader.read(record))
    name = str(reader.state.get("session") or os.path.realpath(path))
    if kind is not opencode.OpenCodeReader:  # A position in one file means nothing in another.
        name += f" {os.path.basename(path)} {json.dumps(first[0])[:2000]}"
    return Transcript(
        kind,
        digest(f"{kind.host} {name}".encode(errors="surrogatepass")),
        str(reader.state.get("cwd", "")),
        modified,
        records,
    )


def _lines(path: str, position: int) -> Records:
    with open(path, "rb") as file:
        file.seek(position)
        while line := file.readline(MAX_LINE_BYTES):
            size, is_whole = len(line), line.endswith(b"\n")
            while (
                size % MAX_LINE_BYTES == 0
                and not is_whole
                and (rest := file.readline(MAX_LINE_BYTES))
            ):
                size, is_whole, line = size + len(rest), rest.endswith(b"\n"), b"too long"
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            # A last line that is half written is read again next time.
            if is_whole or record:
                position += size
            if record is not None or line.strip():
                yield record if isinstance(record, dict) else None, position


def _exported(path: str, position: int) -> Records:
    try:
        export = json.loads(decode(read_bytes(path, 4 * MAX_LINE_BYTES)))
        messages = list(export["messages"])
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise Refusal(f"it is no OpenCode export ({error})") from None
    yield {"info": export["info"]}, position
    for number, message in enumerate(messages[position:], position + 1):
        yield message if isinstance(message, dict) else None, number


def _rows(path: str, info: dict[str, Any], position: int) -> Records:
    yield {"info": info}, position
    with tolerating(DatabaseError, ValueError, TypeError, AttributeError, RecursionError):
        messages = opencode.messages_in(path, info["id"], position)
        yield from ((message, number) for number, message in enumerate(messages, position + 1))
