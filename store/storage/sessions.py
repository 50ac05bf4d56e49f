"""Stores captured sessions, privately to the clone: a note, a redacted copy and the edits."""

import json
import os
import re
import shutil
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


class EditedText(NamedTuple):
    """A file's text, or the same parts of it, before and after an edit."""

    before: str
    after: str


class Edit(NamedTuple):
    """The lines that one call changed in a file. They are kept apart from the session's copy."""

    moment: int
    """The moment that names the file. Edits of one file in a row share it."""
    at: str
    before: str = ""
    after: str = ""
    is_whole: bool = True
    """False if the transcript does not tell all that was added, or it was too long to keep."""


class Moment(NamedTuple):
    """One thing said or done in a captured session."""

    kind: MomentKind
    text: str
    at: str = ""
    failure: str = ""
    """The lines of a command's output that name an error."""
    result: Result = Result.UNKNOWN
    via: Via = Via.PROMPT
    change: EditedText | None = None
    """What an edit did, while it is being captured. The copy never holds it."""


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
    edits_size: int = 0
    """The size in bytes of its stored edits."""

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


def edits(repository: Repository, note: Note) -> Iterator[Edit]:
    """Yield a session's edits. An earlier memtui kept none, and pruning takes them first."""
    if not note.edits_size:
        return
    with tolerating(OSError, ValueError), open(_path(repository, note.id, "edits"), "rb") as file:
        yield from (Edit(*json.loads(line)) for line in file.read(note.edits_size).splitlines())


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
    repository: Repository,
    note: Note,
    new: Sequence[Moment] = (),
    marks: Sequence[int] = (),
    edits: Sequence[Edit] = (),
) -> Note:
    """Save a session's note, append the `new` moments, their `marks` and `edits`, and return it.

    The note is replaced last, so that it never counts a moment that is not there. The caller holds
    the capture lock.
    """
    os.makedirs(repository.locate(layout.SESSIONS), mode=0o700, exist_ok=True)
    if new:
        size = _append(_path(repository, note.id, "jsonl"), note.size, (m[:-1] for m in new))
        note = note._replace(size=size, moments=note.moments + len(new))
    if edits:
        size = _append(_path(repository, note.id, "edits"), note.edits_size, edits)
        note = note._replace(edits_size=size)
    if marks:
        with open(_path(repository, note.id, "marks"), "ab") as file:
            file.truncate(note.marks * 8)
            array("Q", marks).tofile(file)
        note = note._replace(marks=note.marks + len(marks))
    staged = _path(repository, note.id, "tmp")
    with open(staged, "w", encoding="ascii") as text:
        text.write(json.dumps(note._asdict()))
    disk.replace(staged, _path(repository, note.id, "json"))
    return note


def _append(path: str, size: int, rows: Iterable[object]) -> int:
    """Write rows after a file's first `size` bytes, and return its new size."""
    with open(path, "ab") as file:
        file.truncate(size)
        return size + file.write("".join(json.dumps(row) + "\n" for row in rows).encode())


def oldest_kept() -> float:
    """Return the time, in seconds since 1970, before which sessions are too old to keep."""
    return time.time() - float(user_config.read()["session_days"]) * 86400


def prune(repository: Repository) -> None:
    """Delete the sessions that are too old, then the oldest edits and copies until all fit."""
    room, oldest = user_config.read()["session_megabytes"] * 1024 * 1024, oldest_kept()
    every = every_note(repository)
    spare = room - sum(kept.size for kept in every)  # Edits get only what the copies leave.
    folder, counted = map(repository.locate, (layout.SESSIONS, layout.COUNTED))
    wanted: set[str] = set()
    for kept in every:
        room, spare = room - kept.size, spare - kept.edits_size
        if kept.cursor.get("modified", oldest) < oldest:
            shutil.rmtree(counted, ignore_errors=True)  # It quotes them.
            os.remove(_path(repository, kept.id, "json"))
            continue
        if spare < 0 and kept.edits_size:
            kept = keep(repository, kept._replace(edits_size=0))
        if room < 0 and kept.size:  # The note stays, or the next capture would bring it all back.
            kept = keep(repository, kept._replace(size=0, moments=0, distilled={}))
        sizes = {"jsonl": kept.size, "edits": kept.edits_size, "marks": kept.marks}
        wanted.update(f"{kept.id}.{suffix}" for suffix, size in sizes.items() if size)
    # The notes have changed first, so that what a kill leaves is only more for the next time.
    names = os.listdir(folder) if os.path.isdir(folder) else []
    unread = {n.removesuffix(".json") for n in names if n.endswith(".json")} - {n.id for n in every}
    for name in set(names) - wanted:
        is_part = name.endswith((".jsonl", ".edits", ".marks", ".tmp"))
        if is_part and name.partition(".")[0] not in unread:  # A later memtui may read its note.
            shutil.rmtree(counted, ignore_errors=True)
            os.remove(os.path.join(folder, name))


def _path(repository: Repository, id: str, suffix: str) -> str:
    return repository.locate(f"{layout.SESSIONS}/{id}.{suffix}")
