"""Keeps the search index up to date with the entries' files."""

import marshal
import os
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, compress
from operator import attrgetter, ne
from zlib import crc32

from memtui.store.debug import tolerating
from memtui.store.repo import layout
from memtui.store.search.fts import KeywordIndex
from memtui.store.storage.parse_cache import TRUSTED_AFTER_NS
from memtui.store.storage.store import Store

# Up to this many folders, even a hook can afford to look at every file.
_FEW_FOLDERS = 400
_TIMES_AND_SIZE = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size")
_ABSENT, _UNKNOWN = -1, 0


def changed_folders(store: Store, index: KeywordIndex, *, thorough: bool) -> list[str]:
    """Return the folders that have changed since they were indexed.

    A folder's time shows a pull, a switch, a new file, and a save by most editors. Only a write in
    place needs each file's own time, which is checked if `thorough` or if folders are few.
    """
    rows = index.db.execute("SELECT name, stamp FROM folders").fetchall()
    filled = []
    if thorough or len(rows) <= _FEW_FOLDERS:
        query = "SELECT files, stamps FROM folders WHERE files IS NOT NULL"
        filled = index.db.execute(query).fetchall()
    changed: set[bytes] = set()
    # Origin by origin, since they lie in different places, and the index may hold others' too.
    for name in store.roots:
        top, way, skipped = os.fsencode(name), _shortest_way_to(store.repository.root), 0
        if layout.is_private(name):
            way, skipped = os.fsencode(store.repository.locate(name)), len(top)
        own = [row for row in rows if row[0].startswith(top)]
        names, stamps = [row[0] for row in own], [row[1] for row in own]
        changed.update({top} - set(names))
        changed.update(compress(names, map(ne, _stamps(way, names, skipped), stamps)))
        if own := [row for row in filled if row[0].startswith(top)]:
            files = b"\0".join(row[0] for row in own).split(b"\0")
            known = chain.from_iterable(marshal.loads(row[1]) for row in own)
            differ = map(ne, _stamps(way, files, skipped), known)
            changed.update(file.rpartition(b"/")[0] for file in compress(files, differ))
    return [os.fsdecode(name) for name in changed]


def update(store: Store, index: KeywordIndex, folders: Iterable[str], seconds: float = 1e9) -> bool:
    """Index these folders and new ones beneath them. Return whether there was time for all."""
    waiting = list(folders)
    if not waiting:
        return True
    db, deadline = index.db, time.monotonic() + seconds
    trusted_before, done = time.time_ns() - TRUSTED_AFTER_NS, 0
    db.execute("PRAGMA cache_size = -16000")  # Or a first index spills to disk again and again.
    db.execute("BEGIN IMMEDIATE")
    with db:
        while waiting and time.monotonic() < deadline:
            folder = waiting.pop()
            name = os.fsencode(folder)
            stamp = _trusted_stamp(
                partial(os.lstat, store.repository.locate(folder)), trusted_before
            )
            files, below = store.listing(folder)
            paths = [os.fsencode(f"{folder}/{file.name}") for file in files]
            stamps = [
                _trusted_stamp(partial(file.stat, follow_symlinks=False), trusted_before)
                for file in files
            ]
            # A pin can change while these files do not. Each hit is held against it.
            index.replace(folder, store.as_written(folder, files))
            if stamp == _ABSENT and folder not in store.roots:
                db.execute("DELETE FROM folders WHERE name = ?", (name,))
            else:
                db.execute(
                    "REPLACE INTO folders VALUES (?, ?, ?, ?)",
                    (name, stamp, b"\0".join(paths) or None, marshal.dumps(stamps)),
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


def update_sections(store: Store, index: KeywordIndex) -> bool:
    """Index the sections that are read in place, and return whether any had changed."""
    sections = store.entries_in(layout.DOCUMENTS)
    store.parse_cache.save()
    checksum = crc32(ascii([(entry.file, entry.digest) for entry in sections]).encode()) >> 1
    if index.db.execute("PRAGMA user_version").fetchone()[0] == (checksum if sections else 0):
        return False
    index.db.execute("BEGIN IMMEDIATE")
    with index.db:
        index.replace(layout.DOCUMENTS, sections)
        index.flush()
        index.db.execute(f"PRAGMA user_version = {checksum if sections else 0}")
    return True


def _shortest_way_to(root: str) -> bytes:
    """Return what to put before a path from the root: the system walks all of it each time."""
    with tolerating(OSError):
        if os.getcwd() == root:
            return b""
    return os.fsencode(root + "/")


def _stamps(root: bytes, names: Sequence[bytes], skipped: int) -> list[int]:
    """Return a number made from each path's times and size. `root` replaces `skipped` bytes.

    No Python runs for a path that is there: this is most of what a search of a large store costs.
    """
    stamps: list[int] = []
    names = [name[skipped:] for name in names] if skipped else names
    paths = map(root.__add__, names) if root else names
    rest = map(sum, map(_TIMES_AND_SIZE, map(os.lstat, paths)))
    while len(stamps) < len(names):
        try:
            stamps.extend(rest)
        except OSError:
            stamps.append(_ABSENT)
    return stamps


def _trusted_stamp(look: Callable[[], os.stat_result], trusted_before: int) -> int:
    """Return a path's stamp, unless it is so new that another change could leave it the same."""
    try:
        stat = look()
    except OSError:
        return _ABSENT
    # On Windows, ctime is when the file was made.
    is_new = stat.st_ctime_ns >= trusted_before or stat.st_mtime_ns >= trusted_before
    return _UNKNOWN if is_new else sum(_TIMES_AND_SIZE(stat))
