"""What the last check found, left where a slice can read it without running a check."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress

from memtui.store.entry import Entry
from memtui.store.repository import Repository

Marks = Mapping[str, str]
"""A reason for each file's digest. Editing or confirming an entry is what clears its mark."""


def read(repository: Repository) -> Marks:
    with (
        suppress(OSError, ValueError, LookupError, TypeError),
        open(_path(repository), "rb") as file,
    ):
        branch, marks = json.loads(file.read())
        return dict(marks) if branch == repository.branch() else {}
    return {}


def write(repository: Repository, marks: Marks) -> None:
    if marks != read(repository):
        staged = f"{_path(repository)}.{os.getpid()}"
        with suppress(OSError):
            with open(staged, "w", encoding="ascii") as file:
                json.dump([repository.branch(), marks], file)
            os.replace(staged, _path(repository))


def applied(marks: Marks, entries: Sequence[Entry]) -> list[Entry]:
    if not marks:
        return list(entries)
    return [e._replace(drift=marks[e.digest]) if e.digest in marks else e for e in entries]


def _path(repository: Repository) -> str:
    return repository.cache("marks.json")
