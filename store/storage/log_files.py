"""Decides which file of the log takes new lines, and takes uncommitted lines out again.

A file grows only until git tracks it. So each commit adds whole files of its own, and no revert,
cherry-pick, stash or merge finds two versions of one.
"""

import os
from datetime import datetime

from memtui.store.debug import tolerating
from memtui.store.errors import GitError
from memtui.store.repo import git, layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache
from memtui.store.storage.tracked_files import index_state


def open_file(repository: Repository, now: datetime) -> str:
    """Return the file to append to: the last one used while it is untracked, or else a new one."""
    name, seen = cache.read(repository, "log") or ("", None)
    index = index_state(repository)
    is_open = bool(name) and os.path.isfile(repository.locate(name))
    if is_open and seen != index:
        is_open = False
        with tolerating(GitError):  # A new file is always safe.
            is_open = not git.run(repository, "ls-files", "--", name)
    if not is_open:
        name = f"{layout.LOG}/{now:%Y-%m-%d}-{os.urandom(4).hex()}.jsonl"
    if not is_open or seen != index:
        cache.write(repository, "log", (name, index))
    return name


def close(repository: Repository) -> None:
    """Make later lines start a new file, since the open one may be committed as it stands."""
    cache.write(repository, "log", None)


def without(data: bytes, lines: str) -> bytes | None:
    """Return a file's bytes less these lines, or None if nothing is left."""
    going = set(lines.encode().split(b"\n"))
    kept = (line for line in data.splitlines(keepends=True) if line.rstrip(b"\r\n") not in going)
    return b"".join(kept) or None
