"""Packs sessions that no agent has read into the requests that `distill --agent` sends."""

from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from memtui.agents.distilling import session_text
from memtui.agents.distilling.already_said import AlreadySaid
from memtui.agents.distilling.session_text import SentLine
from memtui.agents.transcripts.folders import Folders
from memtui.store.storage import sessions
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.sessions import MomentKind, Note
from memtui.store.storage.store import Store
from memtui.store.text.plain import count, tokens

AGENT = "agent"
"""The name under which a note records how far an agent has read."""
MOST_BYTES = 200_000
_MOST_BYTES_A_CALL = 200_000
_LEAST_BYTES = 50_000
_MOST_CALLS = 20
ALL_BYTES = _MOST_CALLS * _MOST_BYTES_A_CALL
_SHARE_ALREADY_SAID = 0.3
_CLOSING = "\n# End of the records\n\nAnswer now, with the JSON alone.\n"


class Part(NamedTuple):
    """The lines of one session that a request holds."""

    note: Note
    lines: list[SentLine]
    end: int
    """How many of the session's moments have been read once it is answered."""


class Request(NamedTuple):
    text: str
    parts: list[Part]


class Requests(NamedTuple):
    calls: list[Request]
    left: int
    """How many sessions must wait for another run."""

    @property
    def sessions(self) -> int:
        return len({part.note.id for call in self.calls for part in call.parts})

    def describe(self, host: str) -> str:
        size = sum(len(call.text.encode()) for call in self.calls)
        return (
            f"To send to {host}: {count(self.sessions, 'session')}, redacted, with what the "
            f"repository already says: {size:,} bytes (about {tokens(size):,} tokens) in "
            f"{count(len(self.calls), 'call')}."
        ) + f" {self.left:,} more can go in later runs." * bool(self.left)

    @property
    def text(self) -> str:
        return "\n\n".join(call.text for call in self.calls)


def to_send(store: Store, most_bytes: int = MOST_BYTES) -> Requests:
    """Return the requests for the newest unread sessions, as far as `most_bytes` allows."""
    notes = [n for n in sessions.notes(store.repository) if n.distilled.get(AGENT, 0) < n.moments]
    unread = _unread(store, notes)
    waiting = next(unread, None)
    if waiting is None:
        return Requests([], 0)
    task = files("memtui.agents.distilling").joinpath("task.md").read_text(encoding="utf-8")
    said, calls = AlreadySaid(Catalog.read(store, with_sections=True)), list[Request]()
    # A last small call would spend most of its bytes on what each call repeats.
    while waiting and len(calls) < _MOST_CALLS and (not calls or most_bytes > _LEAST_BYTES):
        size = min(most_bytes, _MOST_BYTES_A_CALL) - len(task.encode()) - 200
        room_said = int(size * _SHARE_ALREADY_SAID)
        room, parts = size - len(said.text("", room_said).encode()), list[Part]()
        while waiting and (needed := _size(waiting)) <= room:
            parts.append(waiting)
            room, waiting = room - needed, next(unread, None)
        if waiting and not parts:  # Only a session that no request can hold is divided.
            first, waiting = _divided(waiting, room)
            parts = [first] if first.lines else []
        if not parts:
            break
        records = "".join(map(_written, reversed(parts)))
        known = said.text(records, min(room_said, size - len(records.encode())))
        text = f"{task}\n# What the repository already says\n\n{known}{records}{_CLOSING}"
        calls.append(Request(text, parts))
        most_bytes -= len(text.encode())
    return Requests(calls, len(notes) - notes.index(waiting.note) if waiting else 0)


def _unread(store: Store, notes: list[Note]) -> Iterator[Part]:
    for note in notes:
        moments = list(sessions.moments(store.repository, note))
        if any(moment.kind == MomentKind.PERSON for moment in moments):
            folders = Folders.of(store.repository, note)
            lines = list(session_text.lines(folders, moments, note.distilled.get(AGENT, 0)))
            if lines:
                yield Part(note, lines, len(moments))


def _divided(part: Part, room: int) -> tuple[Part, Part]:
    """Return as much of a session as fits in `room` bytes, and the rest."""
    room -= _size(part._replace(lines=[]))
    for number, line in enumerate(part.lines):
        if (room := room - len(line.text.encode()) - 1) < 0:
            first = Part(part.note, part.lines[:number], line.moment)
            return first, part._replace(lines=part.lines[number:])
    raise AssertionError("it fits whole")


def _written(part: Part) -> str:
    lines = "".join(f"{line.text}\n" for line in part.lines)
    return f"\n# A session of {part.note.started[:10]}\n\n{lines}"


def _size(part: Part) -> int:
    return len(_written(part).encode())
