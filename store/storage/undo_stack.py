"""The steps that can be undone and redone: one private file each, in a stack for each work tree."""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from memtui.store.errors import Refusal
from memtui.store.repo import layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage.edits import Edits, from_json, to_json

MOST_STEPS = 1000
DONE, UNDONE = ".done", ".undone"


class Step(NamedTuple):
    """One change as it was written, with each file's bytes before and after."""

    summary: str
    branch: str
    edits: Edits
    logged: Mapping[str, str] = {}
    """The lines that it added to the log, by file."""
    is_first: bool = False
    """It made the set-up files too, which are not among its edits."""


def stack(repository: Repository, state: str) -> list[str]:
    """The files of the steps in this state, oldest first."""
    folder = _folder(repository)
    try:
        names = os.listdir(repository.locate(folder))
    except FileNotFoundError:
        return []
    steps = (name for name in names if name.endswith(state) and name[:8].isdecimal())
    return [f"{folder}/{name}" for name in sorted(steps)]


def recording(repository: Repository, step: Step) -> dict[str, bytes | None]:
    """The files to write and remove so that this step is the newest, with nothing to redo."""
    done = stack(repository, DONE)
    number = int(pathname.name_of(done[-1])[:8]) + 1 if done else 1
    return {
        **dict.fromkeys([*done[: 1 - MOST_STEPS], *stack(repository, UNDONE)]),
        f"{_folder(repository)}/{number:08}{DONE}": write(step),
    }


def write(step: Step) -> bytes:
    return json.dumps({**step._asdict(), "edits": to_json(step.edits)}).encode()


def read(data: bytes) -> Step:
    try:
        record = json.loads(data)
        return Step(
            record["summary"],
            record["branch"],
            from_json(record["edits"]),
            dict(record.get("logged", {})),
            bool(record.get("is_first")),
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Refusal("its record is damaged") from None


def _folder(repository: Repository) -> str:
    return f"{layout.UNDO_STEPS}/{repository.worktree}"
