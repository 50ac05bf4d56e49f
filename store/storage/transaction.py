"""Writes a set of files atomically: take the lock, save the plan, rename the files into place.

The plan is on disk before any file is touched. After a crash, the next command to open the store
finishes it; after an error, it is taken back at once. Either way it happens whole or not at all.

Every repository writes to the user's own folder, so that has a lock and a plan of its own. Its part
is saved first, and put in force just after the clone's, so that any repository can finish it.
"""

import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from filelock import FileLock, Timeout

from memtui.store.debug import tolerating
from memtui.store.errors import Refusal, explain
from memtui.store.repo import layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage import disk
from memtui.store.storage.edits import Edits, from_json, to_json
from memtui.store.text.plain import write_file

LOCK_SECONDS = 60
_POLL_SECONDS = 0.01


class Plan(NamedTuple):
    """The files to write or remove, and the lines to append to others."""

    edits: Edits
    appends: Mapping[str, str]


class Busy(Refusal):
    """Raised when another running process holds the lock."""


@contextmanager
def locked(repository: Repository) -> Iterator[None]:
    """Hold the clone's lock, with any interrupted write finished first."""
    with holding(repository, "lock", LOCK_SECONDS):
        _recover(repository)
        yield


@contextmanager
def holding(repository: Repository, name: str, seconds: float) -> Iterator[None]:
    """Hold the named lock file. Raise `Busy` if it cannot be had within `seconds`."""
    try:
        os.makedirs(repository.locate(layout.PRIVATE), exist_ok=True)
        lock = FileLock(repository.locate(f"{layout.PRIVATE}/{name}"))
        lock.acquire(timeout=max(seconds, 0), poll_interval=_POLL_SECONDS)
    except Timeout:
        raise _busy(seconds) from None
    except OSError as error:
        raise Refusal(f"{explain(error)}; nothing was changed") from None
    try:
        yield
    finally:
        lock.release()


def finish_pending(repository: Repository, seconds: float = LOCK_SECONDS) -> None:
    """Wait for the write under way, or finish it if its writer has died. Readers call this.

    Waiting for the lock itself would queue a hook, which has little time, behind later writers.
    """
    deadline = time.monotonic() + seconds
    while os.path.exists(repository.locate(layout.PENDING)):
        with suppress(Busy), holding(repository, "lock", 0):
            _recover(repository)
            return
        if time.monotonic() >= deadline:
            raise _busy(seconds)
        time.sleep(_POLL_SECONDS)


def _busy(seconds: float) -> Busy:
    return Busy(f"another memtui has been writing for {seconds:.0f} seconds")


def current(repository: Repository, name: str) -> bytes | None:
    """Return a file's bytes, or None if it is absent. Refuse a link on its work-tree path."""
    path = repository.locate(name)
    if not layout.is_private(name):
        for step in pathname.ancestors(name)[1:]:
            if os.path.islink(repository.locate(step)):
                raise Refusal(f"{step} is a symbolic link, which memtui does not follow")
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def require_unchanged(repository: Repository, edits: Edits) -> None:
    """Refuse unless each file is still as the edits found it."""
    for name, (before, _) in edits.items():
        if current(repository, name) != before:
            raise Refusal(f"{name} has changed since it was read; nothing was changed")


def apply(repository: Repository, plan: Plan) -> None:
    """Carry out a plan. The caller holds the lock."""
    # An editor, an agent or git takes no lock, and may have written since the plan was begun.
    require_unchanged(repository, {n: e for n, e in plan.edits.items() if not layout.is_private(n)})
    outside = (name for name in plan.edits if os.path.isabs(name))
    if users := {name: plan.edits[name] for name in outside if layout.is_in_user_folder(name)}:
        with locked(Repository.of_user()):
            require_unchanged(repository, users)
            if not os.path.exists(path := f"{layout.user_folder()}/.gitignore"):
                write_file(path, "*\n")  # A home folder can be a repository too.
            _apply(repository, plan, users)
    else:
        _apply(repository, plan, {})


def _apply(repository: Repository, plan: Plan, users: Edits) -> None:
    """Save a plan and carry it out. `users` is those of its edits that are in the user's folder."""
    pending, home = repository.locate(layout.PENDING), Repository.of_user()
    own = {name: pair for name, pair in plan.edits.items() if name not in users}
    part = f"{home.locate(layout.PENDING)}.{os.urandom(4).hex()}" if users else ""
    sizes = {name: len(current(repository, name) or b"") for name in plan.appends}
    try:
        if part:
            _save(part, home, Plan(users, {}))
        _save(_staged(pending), repository, Plan(own, plan.appends), part)
        disk.replace(_staged(pending), pending)
        if part:
            _put_in_force(part)
        _carry_out(repository, plan)
    except OSError as error:
        try:
            _take_back(repository, plan, sizes)
            for path in (part, home.locate(layout.PENDING)) if part else ():
                with suppress(FileNotFoundError):
                    os.remove(path)
        except OSError:
            raise _unfinished(error) from None
        raise Refusal(f"{explain(error)}; nothing was changed") from None
    if part:
        os.remove(home.locate(layout.PENDING))
    os.remove(pending)


def _save(path: str, repository: Repository, plan: Plan, users_part: str = "") -> None:
    record = {
        "root": repository.root,
        "worktree": repository.worktree,
        "edits": to_json(plan.edits),
        "appends": plan.appends,
        "users_part": users_part,
    }
    with open(path, "w", encoding="ascii") as file:
        file.write(json.dumps(record))
        file.flush()
        os.fsync(file.fileno())


def _put_in_force(part: str) -> None:
    """Make a saved part the pending plan of the user's folder. The caller holds that lock."""
    disk.replace(part, part.rpartition(".")[0])
    disk.flush([os.path.dirname(part)])


def _staged(path: str) -> str:
    """Return the temporary path for a file: beside it, so the rename stays on one file system."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name[-200:]}.tmp")


def _carry_out(repository: Repository, plan: Plan) -> None:
    """Write a plan's files, and return only once they are on the disk."""
    paths = {repository.locate(name): after for name, (_, after) in plan.edits.items()}
    appends = {repository.locate(name): lines.encode() for name, lines in plan.appends.items()}
    written = {path: after for path, after in paths.items() if after is not None}
    folders = {os.path.dirname(path) for path in (*paths, *appends)}
    # All that needs disk space comes first, while giving up is still free.
    for folder in {os.path.dirname(path) for path in (*written, *appends)}:
        folders.update(_make_folder(folder))
    for path, after in written.items():
        with suppress(FileNotFoundError):
            os.remove(_staged(path))
        with open(_staged(path), "xb") as file:
            file.write(after)
        with suppress(FileNotFoundError):
            shutil.copymode(path, _staged(path))
    # Or a power cut could leave an empty file under an entry's name, and no plan to mend it by.
    disk.flush([*map(_staged, written), repository.locate(layout.PRIVATE)])
    for path, lines in appends.items():
        _append(path, lines)
    # New files before removals, so that a reader in between misses no entry that is moving.
    for path in written:
        disk.replace(_staged(path), path)
    for path in (path for path in paths if path not in written):
        os.remove(path)
    disk.flush([*appends, *folders])


def _make_folder(folder: str) -> list[str]:
    """Make a folder, and return the folders whose listings that changed."""
    changed, missing = [], folder
    while not os.path.isdir(missing):
        changed.append(missing := os.path.dirname(missing))
    os.makedirs(folder, exist_ok=True)
    return changed


def _append(path: str, lines: bytes) -> None:
    with open(path, "a+b") as file:
        if size := file.seek(0, os.SEEK_END):
            file.seek(size - 1)
            if file.read(1) != b"\n":
                lines = b"\n" + lines
        file.write(lines)


def _remaining(repository: Repository, edits: Edits) -> Edits:
    """Return the edits whose files are still as before. Others are done, or someone's own work."""
    return {name: pair for name, pair in edits.items() if current(repository, name) == pair[0]}


def _unwritten(repository: Repository, name: str, lines: bytes) -> str:
    """Return the lines still to append, after truncating a line that a crash cut short."""
    data = current(repository, name) or b""
    wanted = lines.splitlines(keepends=True)
    whole = data[: data.rfind(b"\n") + 1]
    if whole != data and any(line.startswith(data[len(whole) :]) for line in wanted):
        os.truncate(repository.locate(name), len(whole))
    written = set(whole.splitlines(keepends=True))
    return b"".join(line for line in wanted if line not in written).decode()


def _unfinished(error: OSError) -> Refusal:
    return Refusal(f"{explain(error)}; an interrupted write will be finished once that is mended")


def _unstage(repository: Repository, names: Iterable[str]) -> None:
    for name in names:
        with tolerating(OSError):
            os.remove(_staged(repository.locate(name)))


def _take_back(repository: Repository, plan: Plan, sizes: Mapping[str, int]) -> None:
    _unstage(repository, (*plan.edits, layout.PENDING))
    for name, size in sizes.items():
        with tolerating(OSError):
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
        edits = from_json(record["edits"])
        appends = {name: lines.encode() for name, lines in record["appends"].items()}
        if record["worktree"] != repository.worktree:
            repository = repository._replace(root=record["root"])
    except (ValueError, KeyError, TypeError, AttributeError):
        os.replace(pending, pending + ".damaged")
        raise Refusal(
            f"an interrupted write left a damaged plan, now at {pending}.damaged; "
            "look over `git status`, then try again"
        ) from None
    if os.path.isdir(repository.root):
        try:
            _unstage(repository, edits)
            unwritten = {name: _unwritten(repository, name, new) for name, new in appends.items()}
            _carry_out(repository, Plan(_remaining(repository, edits), unwritten))
            if os.path.exists(part := record.get("users_part", "")):
                with locked(home := Repository.of_user(os.path.dirname(part))):
                    _put_in_force(part)
                    _recover(home)
        except OSError as error:
            raise _unfinished(error) from None
    os.remove(pending)
