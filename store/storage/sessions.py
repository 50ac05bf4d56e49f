"""Stores captured sessions, privately to the clone: a note and a redacted copy of each."""

import json
import os
import re
import time
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from typing import Any, NamedTuple

from memtui.store.debug import tolerating
from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import disk, user_config

SOURCE = "session:"


class MomentKind(StrEnum):
    """Who spoke, or what the agent did."""

    PERSON = "person"
    AGENT = "agent"
    READ = "read"
    EDIT = "edit"
    COMMAND = "command"


class Result(StrEnum):
    """How a command ended, as far as the transcript shows."""

    UNKNOWN = ""
    PASSED = "passed"
    FAILED = "failed"
    REFUSED = "refused"
    """The person, a hook or the host kept it from running."""


class Via(StrEnum):
    """How the person's words came."""

    PROMPT = ""
    REFUSAL = "refusal"
    """Typed on refusing a tool call."""
    ANSWER = "answer"
    """Given to a question of the agent's, which is the moment before."""
    INTERRUPTION = "interruption"
    """Typed while the agent worked, or just after stopping it."""


class Moment(NamedTuple):
    """One thing said or done in a captured session."""

    kind: MomentKind
    text: str
    at: str = ""
    failure: str = ""
    """The lines of a command's output that name an error."""
    result: Result = Result.UNKNOWN
    via: Via = Via.PROMPT


class Note(NamedTuple):
    """The summary of one captured session, and how far capture and distilling have got."""

    id: str
    host: str
    started: str = ""
    goal: str = ""
    files: Sequence[str] = ()
    commands: Sequence[str] = ()
    tests: Sequence[str] = ()
    blockers: Sequence[str] = ()
    decisions: Sequence[str] = ()
    follow_ups: Sequence[str] = ()
    """Only the notes of memtui 0.2.0 have decisions and follow-ups."""
    moments: int = 0
    distilled: dict[str, int] = {}
    """How many moments each distiller has seen."""
    skipped: int = 0
    size: int = 0
    """The copy's size in bytes. Anything past it is from a capture that was cut short."""
    cursor: dict[str, Any] = {}
    """When the session was last captured, and where capture stopped in each of its transcripts."""
    cwd: str = ""
    """The session's own folder, on the machine where it ran."""
    session: str = ""
    """A digest of the host's name for the session. Transcripts that share it share the note."""
    marks: int = 0
    """How many marks are stored. A mark names a moment, alike in every copy of a transcript."""

    def parts(self) -> list[tuple[str, Sequence[str]]]:
        """Return the note's non-empty sections, each as a label and its lines."""
        parts = [
            ("Goal", [self.goal] if self.goal else []),
            ("Files changed", self.files),
            ("Commands", self.commands),
            ("Test results", self.tests),
            ("Blockers", self.blockers),
            ("Decisions", self.decisions),
            ("Follow-ups", self.follow_ups),
        ]
        return [(label, lines) for label, lines in parts if lines]


def in_utc(at: object) -> str:
    """Convert a time in any spelling, or seconds or milliseconds since 1970, to ISO text in UTC.

    Empty if it is none of those.
    """
    from memtui.store.text import dates

    text = str(at).strip()
    try:
        if re.fullmatch(r"\d{9,13}(\.\d*)?", text):
            seconds = float(text) / 1000 if float(text) > 1e11 else float(text)
            return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
        return dates.read_instant(text) if at else ""
    except ValueError:
        return ""


def notes(repository: Repository) -> list[Note]:
    """Return the note of every captured session that holds something, newest first."""
    return [note for note in every_note(repository) if note.moments or note.parts()]


def every_note(repository: Repository) -> list[Note]:
    """Return all notes, newest first, with those that only say which transcripts were read."""
    folder = repository.locate(layout.SESSIONS)
    names = os.listdir(folder) if os.path.isdir(folder) else ()
    found = (
        note(repository, name.removesuffix(".json")) for name in names if name.endswith(".json")
    )
    return sorted(filter(None, found), key=lambda note: note.started, reverse=True)


def note(repository: Repository, id: str) -> Note | None:
    if not id.isalnum():
        return None
    try:
        with open(_path(repository, id, "json"), "rb") as file:
            return Note(**json.load(file))
    except (OSError, ValueError, TypeError):
        return None


def moments(repository: Repository, note: Note) -> Iterator[Moment]:
    with tolerating(OSError, ValueError), open(_path(repository, note.id, "jsonl"), "rb") as file:
        for line in file.read(note.size).splitlines():
            kind, text, at, failure, *rest = json.loads(line)
            result, via = rest or (Result.FAILED if failure else Result.UNKNOWN, Via.PROMPT)
            yield Moment(MomentKind(kind), text, at, failure, Result(result), Via(via))


def marks(repository: Repository, notes: Iterable[Note]) -> set[int]:
    """Return the marks of all that these notes have taken in, even if their copies were pruned."""
    found = array("Q")
    for note in notes:
        path = _path(repository, note.id, "marks")
        with suppress(OSError, EOFError, ValueError), open(path, "rb") as file:
            found.fromfile(file, note.marks)
    return set(found)


def citation(session: str, moment: int) -> str:
    """Return the `session:` source that `cited` reads."""
    return f"{SOURCE}{session}#{moment}"


def cited(resource: str) -> tuple[str, int] | None:
    """Return the session id and moment number in a `session:` source, or None for any other."""
    if not resource.startswith(SOURCE):
        return None
    id, _, number = resource.removeprefix(SOURCE).partition("#")
    return id, int(number) if number.isdecimal() else 0


def keep(
    repository: Repository, note: Note, new: Sequence[Moment] = (), marks: Sequence[int] = ()
) -> Note:
    """Save a session's note, append the `new` moments and their `marks`, and return the note.

    The note is replaced last, so that it never counts a moment that is not there.
    """
    os.makedirs(repository.locate(layout.SESSIONS), mode=0o700, exist_ok=True)
    if new:
        with open(_path(repository, note.id, "jsonl"), "ab") as file:
            file.truncate(note.size)
            written = file.write("".join(json.dumps(moment) + "\n" for moment in new).encode())
        note = note._replace(size=note.size + written, moments=note.moments + len(new))
    if marks:
        with open(_path(repository, note.id, "marks"), "ab") as file:
            file.truncate(note.marks * 8)
            array("Q", marks).tofile(file)
        note = note._replace(marks=note.marks + len(marks))
    staged = _path(repository, note.id, f"{os.getpid()}.tmp")
    with open(staged, "w", encoding="ascii") as text:
        text.write(json.dumps(note._asdict()))
    disk.replace(staged, _path(repository, note.id, "json"))
    return note


def oldest_kept() -> float:
    """Return the time, in seconds since 1970, before which sessions are too old to keep."""
    return time.time() - float(user_config.read()["session_days"]) * 86400


def prune(repository: Repository) -> None:
    """Delete the sessions that are too old, then the oldest copies until all fit the size cap."""
    room, oldest = user_config.read()["session_megabytes"] * 1024 * 1024, oldest_kept()
    for kept in every_note(repository):
        room -= kept.size
        is_old = kept.cursor.get("modified", oldest) < oldest
        if is_old or (room < 0 and kept.size):
            with suppress(FileNotFoundError):
                os.remove(_path(repository, kept.id, "jsonl"))
            if is_old:
                os.remove(_path(repository, kept.id, "json"))
                with suppress(FileNotFoundError):
                    os.remove(_path(repository, kept.id, "marks"))
            else:  # The note stays, or the next capture would bring it all back.
                keep(repository, kept._replace(size=0, moments=0, distilled={}))


def _path(repository: Repository, id: str, suffix: str) -> str:
    return repository.locate(f"{layout.SESSIONS}/{id}.{suffix}")
