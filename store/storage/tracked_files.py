"""Finds tracked files by name, for hooks. Git is asked again only once its index has changed."""

import _sqlite3 as sqlite3
import os
from contextlib import closing
from zlib import crc32

from memtui.store.debug import tolerating
from memtui.store.repo import pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache, database

_SCHEMA = "CREATE TABLE IF NOT EXISTS paths (bucket INTEGER PRIMARY KEY, packed)"
# A row for each file would make the rebuild, which follows every `git add`, several times dearer.
_BUCKETS = 256


def named(repository: Repository, name: str) -> list[str]:
    """Return the paths of the tracked files that have this name."""
    if not (index := index_state(repository)):
        return []
    paths = _in_bucket(repository, _bucket(name), index)
    return [path for path in paths if pathname.name_of(path) == name]


def index_state(repository: Repository) -> tuple[int, ...]:
    """Return numbers that change whenever git writes its index. Empty if there is no index."""
    try:
        stat = os.stat(os.path.join(repository.git_dir, "index"))
    except FileNotFoundError:
        return ()
    return stat.st_mtime_ns, stat.st_size, stat.st_ino


def _in_bucket(repository: Repository, bucket: int, index: tuple[int, ...]) -> list[str]:
    file = cache.path(repository, "files", ".sqlite")
    with tolerating(sqlite3.Error, OSError, TypeError):
        cache.make_room(file)
        with closing(database.connect(file, _SCHEMA, patience=0.1)) as db:
            row = db.execute("SELECT packed FROM paths WHERE bucket = ?", (bucket,)).fetchone()
        if row and (kept := cache.unpack(row[0])) and kept[0] == index:
            return list(kept[1])
    buckets = _from_git(repository)
    with (
        tolerating(sqlite3.Error, OSError),
        closing(database.connect(file, _SCHEMA, patience=0.1)) as db,
    ):
        db.execute("BEGIN IMMEDIATE")
        rows = (cache.pack((index, paths)) for paths in buckets)
        db.executemany("REPLACE INTO paths VALUES (?, ?)", enumerate(rows))
        db.execute("COMMIT")
    return buckets[bucket]


def _from_git(repository: Repository) -> list[list[str]]:
    from memtui.store.repo import git

    buckets: list[list[str]] = [[] for _ in range(_BUCKETS)]
    for path in git.run(repository, "ls-files", "-z", "--deduplicate").split("\0")[:-1]:
        buckets[_bucket(pathname.name_of(path))].append(path)
    return buckets


def _bucket(name: str) -> int:
    return crc32(name.encode(errors="replace")) % _BUCKETS
