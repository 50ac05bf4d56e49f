"""What the last check found, left where a slice can read it without running a check."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress

from memtui.store.entries.entry import Entry
from memtui.store.repo.repository import Repository

DriftNotes = Mapping[str, str]
"""A reason for each file's digest. Editing or confirming an entry is what clears its mark."""


def read(repository: Repository) -> DriftNotes:
    with (
        suppress(OSError, ValueError, LookupError, TypeError),
        open(_path(repository), "rb") as file,
    ):
        branch, notes = json.loads(file.read())
        return dict(notes) if branch == repository.branch() else {}
    return {}


def write(repository: Repository, notes: DriftNotes) -> None:
    if notes != read(repository):
        staged = f"{_path(repository)}.{os.getpid()}"
        with suppress(OSError):
            with open(staged, "w", encoding="ascii") as file:
                json.dump([repository.branch(), notes], file)
            os.replace(staged, _path(repository))


def applied(notes: DriftNotes, entries: Sequence[Entry]) -> list[Entry]:
    if not notes:
        return list(entries)
    return [e._replace(drift=notes[e.digest]) if e.digest in notes else e for e in entries]


def _path(repository: Repository) -> str:
    return repository.cache("marks.json")
