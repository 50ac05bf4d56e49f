"""Finds this repository's transcripts, and reads on from where the last capture stopped."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from sqlite3 import Error as DatabaseError
from typing import Any, NamedTuple

from memtui.agents.transcripts import (
    claude,
    codex,
    copilot,
    cursor,
    gemini,
    opencode,
    records,
    specstory,
)
from memtui.agents.transcripts.reader import Reader, same_repository
from memtui.agents.transcripts.records import Records
from memtui.store.debug import tolerating
from memtui.store.errors import Refusal
from memtui.store.repo.repository import Repository
from memtui.store.text.plain import digest

_READERS = (
    specstory.SpecStoryReader,
    codex.CodexReader,
    copilot.CopilotReader,
    gemini.GeminiReader,
    cursor.CursorReader,
    claude.ClaudeReader,
    opencode.OpenCodeReader,
)
_PEEKED = 1000
MALFORMED = (LookupError, TypeError, AttributeError, ValueError)
"""What a reader raises on a record of an unexpected shape."""


class Transcript(NamedTuple):
    """One file's worth of a session. A session can have several: its checkpoints and resumes."""

    reader: type[Reader]
    id: str
    """The id of the note that it begins, if its session has none."""
    session: str
    file: str
    cwd: str
    began: str
    modified: float
    records: Callable[[int], Records]
    host: str
    """The reader's own, unless that reads copies of other hosts' sessions."""
    copy_of: str
    """For such a copy, the `session` that the host's own transcript has."""


def name_of(host: str, session: str) -> str:
    """Return the digest by which a note knows a host's session."""
    return digest(f"{host} {session}".encode(errors="surrogatepass"))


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


def named(path: str, left_out: Callable[[str, Refusal | OSError], None]) -> list[Transcript]:
    """Return the sessions in a file, or at any depth in a folder, which may hold other files."""
    if not os.path.isdir(path):
        return opened(path)
    found = []
    for folder, _, names in os.walk(path):
        for file in (os.path.join(folder, name) for name in sorted(names)):
            try:
                if file.endswith((".jsonl", ".json", ".md", ".db")) and os.path.isfile(file):
                    found += opened(file)
            except (Refusal, OSError) as error:
                if file.endswith(".jsonl") or isinstance(error, OSError):
                    left_out(file, error)
    if not found:
        raise Refusal("it holds no transcript of a host that memtui knows")
    return found


def opened(path: str) -> list[Transcript]:
    """Return the sessions in a transcript file of any host, refusing a file of another kind."""
    with open(path, "rb") as file:
        if file.read(15) == b"SQLite format 3":
            return _in_database(path)
    return [
        in_file(lambda: open(path, "rb", 1 << 18), os.path.realpath(path), os.path.getmtime(path))
    ]


def in_file(opening: records.Opening, path: str, modified: float) -> Transcript:
    """Describe the transcript in the file that `opening` opens, or refuse it."""
    read = records.of(opening, path)
    first = _first(read(0))
    for record in first:
        for reader in _READERS:
            if reader.recognises(record):
                return _described(reader, first, path, modified, read)
    problem = "it is no transcript of a host that memtui knows"
    if not first:
        with opening() as file:
            is_empty = not file.read(4096).strip()
        most = records.MAX_LINE_BYTES >> 20
        problem += (
            ": it is empty"
            if is_empty
            else f": no line of it is a JSON object in UTF-8 of at most {most} MB"
        )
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


def _first(found: Records) -> list[dict[str, Any]]:
    """The records up to the one that says which session this is."""
    first = []
    for record, _ in islice(found, _PEEKED):
        if not record:
            continue
        first.append(record)
        kind = record.get("type")
        is_header = {"cwd", "payload", "projectHash", "specstory", "info", "role"} & record.keys()
        if (is_header or kind == "session.start") and kind not in ("attachment", "system"):
            break
    return first


def _described(
    kind: type[Reader],
    first: list[dict[str, Any]],
    path: str,
    modified: float,
    read: Callable[[int], Records],
) -> Transcript:
    def short(name: str) -> str:
        return name_of(kind.host, name)

    reader = kind({})
    for record in first:
        with suppress(*MALFORMED):
            list(reader.read(record))
    name = session = str(reader.state.get("session") or path)
    if kind is not opencode.OpenCodeReader:
        name += f" {os.path.basename(path)} {json.dumps(first[0])[:2000]}"
    began = next((str(record["timestamp"]) for record in first if "timestamp" in record), "")
    cwd = str(reader.state.get("cwd", ""))
    # A position in one file means nothing in another.
    file = short(f"{name} {path}")
    host = reader.state.get("host", kind.host)
    copy_of = name_of(host, session) if host != kind.host else ""
    names = (short(name), short(session), file)
    return Transcript(kind, *names, cwd, began, modified, read, host, copy_of)


def _rows(path: str, info: dict[str, Any], position: int) -> Records:
    yield {"info": info}, position
    with tolerating(DatabaseError, ValueError, TypeError, AttributeError, RecursionError):
        messages = opencode.messages_in(path, info["id"], position)
        yield from ((message, number) for number, message in enumerate(messages, position + 1))
