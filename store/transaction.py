"""The one write path: take the lock, journal, rename into place.

The plan is on disk before any file is touched. After a crash, the next command to open the store
finishes it; after an error, it is taken back at once. Either way it happens whole or not at all.
"""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import unified_diff
from typing import NamedTuple

from filelock import FileLock, Timeout

from memtui.store import layout
from memtui.store.errors import Refusal, explain
from memtui.store.repository import Repository

LOCK_SECONDS = 60
Edits = Mapping[str, tuple[bytes | None, bytes | None]]
"""Each file's bytes before and after. None is no file."""


class Plan(NamedTuple):
    edits: Edits
    appends: Mapping[str, str]


@contextmanager
def locked(repository: Repository) -> Iterator[None]:
    """Hold the clone's lock, with any interrupted write finished first."""
    with holding(repository, "lock", LOCK_SECONDS):
        _recover(repository)
        yield


@contextmanager
def holding(repository: Repository, name: str, seconds: float) -> Iterator[None]:
    os.makedirs(repository.locate(layout.PRIVATE), exist_ok=True)
    lock = FileLock(repository.locate(f"{layout.PRIVATE}/{name}"))
    try:
        lock.acquire(timeout=max(seconds, 0), poll_interval=0.01)
    except Timeout:
        raise Refusal(f"another memtui has been writing for {seconds:.0f} seconds") from None
    try:
        yield
    finally:
        lock.release()


def current(repository: Repository, name: str) -> bytes | None:
    """A file's bytes now. A link anywhere on the way is refused: it could lead anywhere."""
    path = repository.locate(name)
    if not (name.startswith(".git/") or os.path.isabs(name)):
        for step in layout.ancestors(name)[1:]:
            if os.path.islink(repository.locate(step)):
                raise Refusal(f"{step} is a symbolic link, which memtui does not follow")
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def apply(repository: Repository, plan: Plan) -> None:
    """Carry out a plan. The caller holds the lock."""
    pending = repository.locate(layout.PENDING)
    record = {
        "root": repository.root,
        "worktree": repository.worktree,
        "edits": to_json(plan.edits),
        "appends": plan.appends,
    }
    sizes = {name: len(current(repository, name) or b"") for name in plan.appends}
    try:
        with open(_staged(pending), "w", encoding="ascii") as file:
            file.write(json.dumps(record))
            file.flush()
            os.fsync(file.fileno())
        os.replace(_staged(pending), pending)
        _carry_out(repository, plan)
    except OSError as error:
        _take_back(repository, plan, sizes)
        raise Refusal(f"{explain(error)}; nothing was changed") from None
    os.remove(pending)


def diff(edits: Edits) -> Iterator[str]:
    """The lines of a unified diff."""
    for name, pair in sorted(edits.items()):
        before, after = ((data or b"").decode(errors="replace").splitlines() for data in pair)
        old, new = ("/dev/null" if data is None else name for data in pair)
        yield from unified_diff(before, after, old, new, lineterm="")


def to_json(edits: Edits) -> dict[str, list[str | None]]:
    return {
        name: [None if data is None else data.decode(errors="surrogateescape") for data in pair]
        for name, pair in edits.items()
    }


def from_json(edits: Mapping[str, list[str | None]]) -> Edits:
    def data(text: str | None) -> bytes | None:
        return None if text is None else text.encode(errors="surrogateescape")

    return {name: (data(before), data(after)) for name, (before, after) in edits.items()}


def _staged(path: str) -> str:
    """Beside the file, so that the rename stays on one file system."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name[-200:]}.tmp")


def _carry_out(repository: Repository, plan: Plan) -> None:
    paths = {repository.locate(name): after for name, (_, after) in plan.edits.items()}
    # All that needs disk space comes first, while giving up is still free.
    for path, after in paths.items():
        if after is not None:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with suppress(FileNotFoundError):
                os.remove(_staged(path))
            with open(_staged(path), "xb") as file:
                file.write(after)
            with suppress(FileNotFoundError):
                shutil.copymode(path, _staged(path))
    for name, lines in plan.appends.items():
        _append(repository.locate(name), lines.encode())
    # New files before removals, so that a reader in between misses no entry that is moving.
    for path, after in paths.items():
        if after is not None:
            os.replace(_staged(path), path)
    for path, after in paths.items():
        if after is None:
            os.remove(path)


def _append(path: str, lines: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b") as file:
        if size := file.seek(0, os.SEEK_END):
            file.seek(size - 1)
            if file.read(1) != b"\n":
                lines = b"\n" + lines
        file.write(lines)


def _remaining(repository: Repository, edits: Edits) -> Edits:
    """The edits still to make. A file that is neither before nor after is someone's work."""
    return {name: pair for name, pair in edits.items() if current(repository, name) == pair[0]}


def _take_back(repository: Repository, plan: Plan, sizes: Mapping[str, int]) -> None:
    for name in (*plan.edits, layout.PENDING):
        with suppress(OSError):
            os.remove(_staged(repository.locate(name)))
    for name, size in sizes.items():
        with suppress(OSError):
            if size:
                os.truncate(repository.locate(name), size)
            else:
                os.remove(repository.locate(name))
    backwards = {name: (after, before) for name, (before, after) in plan.edits.items()}
    _carry_out(repository, Plan(_remaining(repository, backwards), {}))
    with suppress(FileNotFoundError):
        os.remove(repository.locate(layout.PENDING))


def _recover(repository: Repository) -> None:
    data = current(repository, layout.PENDING)
    if data is None:
        return
    pending = repository.locate(layout.PENDING)
    try:
        record = json.loads(data)
        edits, appends = from_json(record["edits"]), dict(record["appends"])
        if record["worktree"] != repository.worktree:
            repository = repository._replace(root=record["root"])
    except (ValueError, KeyError, TypeError, AttributeError):
        os.replace(pending, pending + ".damaged")
        raise Refusal(
            f"an interrupted write left a damaged journal, now at {pending}.damaged; "
            "look over `git status`, then try again"
        ) from None
    if os.path.isdir(repository.root):
        unwritten = {
            name: lines
            for name, lines in appends.items()
            if lines.encode() not in (current(repository, name) or b"")
        }
        _carry_out(repository, Plan(_remaining(repository, edits), unwritten))
    os.remove(pending)
