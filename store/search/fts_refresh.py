"""Keeps the search index up to date with the entries' files."""

import marshal
import os
import time
from collections.abc import Iterable
from operator import attrgetter

from memtui.store.search.fts import KeywordIndex
from memtui.store.storage.parse_cache import TRUSTED_AFTER_NS
from memtui.store.storage.store import Store

# Up to this many folders, even a hook can afford to look at every file.
_FEW_FOLDERS = 400
_TIMES_AND_SIZE = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size")
_UNKNOWN = [(0, 0, 0)]


def changed_folders(store: Store, index: KeywordIndex, *, thorough: bool) -> list[str]:
    """Return the folders that have changed since they were indexed.

    A folder's time shows a pull, a switch, a new file, and a save by most editors. Only a write in
    place needs each file's own time, which is checked if `thorough` or if folders are few.
    """
    rows = index.db.execute("SELECT name, stamp FROM folders").fetchall()
    if not rows:
        return list(store.roots)
    root = os.fsencode(store.repository.root + "/")
    changed = {name for name, stamp in rows if _stamp(root + name) != stamp}
    if thorough or len(rows) <= _FEW_FOLDERS:
        query = "SELECT name, files, stamps FROM folders WHERE files IS NOT NULL"
        for name, files, stamps in index.db.execute(query):
            paths = map((root + name + b"/").__add__, files.split(b"\0"))
            if _stamps(paths) != marshal.loads(stamps):
                changed.add(name)
    return [os.fsdecode(name) for name in changed]


def update(store: Store, index: KeywordIndex, folders: Iterable[str], seconds: float = 1e9) -> bool:
    """Index these folders and new ones beneath them. Return whether there was time for all."""
    waiting = list(folders)
    if not waiting:
        return True
    db, deadline = index.db, time.monotonic() + seconds
    trusted_before, done = time.time_ns() - TRUSTED_AFTER_NS, 0
    db.execute("BEGIN IMMEDIATE")
    with db:
        while waiting and time.monotonic() < deadline:
            folder = waiting.pop()
            name, path = os.fsencode(folder), os.fsencode(store.repository.locate(folder))
            stamp = _stamp(path, trusted_before)
            files, below = store.listing(folder)
            stamps = _stamps(os.fsencode(file.path) for file in files)
            if any(max(ctime, mtime) >= trusted_before for ctime, mtime, _ in stamps):
                stamps = _UNKNOWN
            index.replace(folder, store.entries_of(folder, files))
            names = b"\0".join(os.fsencode(file.name) for file in files) or None
            if stamp == -1 and folder not in store.roots:
                db.execute("DELETE FROM folders WHERE name = ?", (name,))
            else:
                db.execute(
                    "REPLACE INTO folders VALUES (?, ?, ?, ?)",
                    (name, stamp, names, marshal.dumps(stamps)),
                )
            for new in below:  # Listed as changed at once, so that a later run can take it up.
                noted = "INSERT OR IGNORE INTO folders VALUES (?, 0, NULL, NULL)"
                if db.execute(noted, (os.fsencode(new),)).rowcount:
                    waiting.append(new)
            done += 1
            store.progress(done, done + len(waiting))
        index.flush()
    store.parse_cache.save()
    return not waiting


def _stamps(paths: Iterable[bytes]) -> list[tuple[int, int, int]]:
    """Return each file's ctime, mtime and size, or [] if any cannot be read.

    No Python runs for each file: this is most of what a search of a large store costs.
    """
    try:
        return list(map(_TIMES_AND_SIZE, map(os.lstat, paths)))
    except OSError:
        return []


def _stamp(path: bytes, trusted_before: int = 1 << 63) -> int:
    """Return a number made from a path's times and size: -1 if absent, 0 if too new to trust."""
    try:
        stat = os.lstat(path)
    except OSError:
        return -1
    # On Windows, ctime is when the file was made.
    if stat.st_ctime_ns >= trusted_before or stat.st_mtime_ns >= trusted_before:
        return 0
    return (stat.st_ctime_ns ^ stat.st_mtime_ns // 3) + stat.st_size
