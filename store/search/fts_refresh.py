"""Keeps the search index up to date with the entries' files."""

import marshal
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress
from operator import attrgetter, ne
from zlib import crc32

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.entries.origin import folders_of
from memtui.store.repo import layout, pathname
from memtui.store.search.fts import Checked, KeywordIndex
from memtui.store.search.fts_reader import FtsReader
from memtui.store.storage.parse_cache import TRUSTED_AFTER_NS
from memtui.store.storage.store import Store

# Up to this many folders, even a hook can afford to look at every file.
_FEW = 400
# Parsing so many entries and then indexing them is a tenth faster than taking turns.
_BATCH = 200
_BENEATH = "name >= ? AND name < ?"
_TIMES_AND_SIZE = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size")
_ABSENT, _UNKNOWN = -1, 0


def changed_folders(store: Store, index: KeywordIndex, *, thorough: bool) -> list[str]:
    """Return the folders that have changed since they were indexed.

    A folder's time shows a pull, a switch, a new file, and a save by most editors. Only a write in
    place needs each file's own time, which is checked if `thorough` or if folders are few.
    """
    db, changed, seen = index.db, set[bytes](), 0
    query = f"SELECT name, stamp FROM folders INDEXED BY folder_stamps WHERE {_BENEATH}"
    for top, way, skipped in _ways(store):
        rows = db.execute(query, (top, top + b"0")).fetchall()
        names, stamps = zip(*rows, strict=True) if rows else ((), ())
        changed.update(() if top in names else [top])
        changed.update(compress(names, map(ne, _stamps(way, names, skipped), stamps)))
        seen += len(rows)
    found = {*map(os.fsdecode, changed)}
    return list(found | written_in_place(store, index) if thorough or seen <= _FEW else found)


def written_in_place(
    store: Store, index: KeywordIndex, among: Iterable[str] | None = None
) -> set[str]:
    """Return the folders in which a file has changed since it was indexed. It looks at each.

    Folders too new to be trusted are left out, since every refresh reads those anyway.
    """
    query = "SELECT files, stamps FROM folders WHERE files IS NOT NULL"
    query += f" AND stamp != {_UNKNOWN} AND {_BENEATH}"
    names = None if among is None else [*map(os.fsencode, among)]
    changed: set[bytes] = set()
    for top, way, skipped in _ways(store):
        if names is None:
            rows = index.db.execute(query, (top, top + b"0")).fetchall()
        else:
            own = (name for name in names if name.startswith(top))
            rows = [row for name in own for row in index.db.execute(query, (name, name + b"\0"))]
        if rows:
            listed, packed = zip(*rows, strict=True)
            files = b"\0".join(listed).split(b"\0")
            differ = map(ne, _stamps(way, files, skipped), chain(*map(marshal.loads, packed)))
            changed.update(file.rpartition(b"/")[0] for file in compress(files, differ))
    return {*map(os.fsdecode, changed)}


def staging_stamp(store: Store) -> int:
    """Return a number that changes with git's index, as when a file is staged or checked out."""
    return _stamps(b"", [os.fsencode(os.path.join(store.repository.git_dir, "index"))], 0)[0]


def update(store: Store, index: KeywordIndex, folders: Iterable[str], seconds: float = 1e9) -> bool:
    """Index these folders and new ones beneath them. Return whether there was time for all."""
    waiting = list(folders)
    if not waiting:
        return True
    db, deadline = index.db, time.monotonic() + seconds
    trusted_before, done = time.time_ns() - TRUSTED_AFTER_NS, 0
    db.execute("PRAGMA cache_size = -16000")  # Or a first index spills to disk again and again.
    read: dict[str, list[Entry]] = {}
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
            read[folder] = store.as_written(folder, files)
            if sum(map(len, read.values())) >= _BATCH or len(read) >= _BATCH:
                _index_and_clear(index, read)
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
        _index_and_clear(index, read)
        index.flush()
    store.parse_cache.save()
    return not waiting


def _index_and_clear(index: KeywordIndex, read: dict[str, list[Entry]]) -> None:
    for folder, entries in read.items():
        index.replace(folder, entries)
    read.clear()


def update_for_ids(
    store: Store, index: KeywordIndex, reader: FtsReader, names: Sequence[str]
) -> bool:
    """Update what these ids depend on. Return False if every file has to be looked at after all.

    Each folder's time is checked, which shows every file that came, went or was replaced. Files'
    own times are checked in and above the scopes of these entries and of those linked to them.
    That will not do if it finds a change, for a prefix, or once git's index has moved.
    """
    if not index.was(Checked.FILES, staging_stamp(store)):
        return False
    update(store, index, changed_folders(store, index, thorough=False))
    docs = reader.around(names, whole_ids=True)
    if docs is None or any(doc.folder == layout.DOCUMENTS for doc in docs):
        docs = reader.around(names, whole_ids=True) if update_sections(store, index) else docs
    if docs is None:
        return False
    scopes = sorted({above for doc in docs for above in pathname.ancestors(doc.scope)})
    stored = {doc.id for doc in docs} - {doc.id for doc in docs if doc.folder == layout.DOCUMENTS}
    if any(section.id in stored for section in store.documents.of(scopes)[0]):
        return False
    return not written_in_place(store, index, folders_of(store.origins, scopes))


def update_sections(store: Store, index: KeywordIndex) -> bool:
    """Index the sections that are read in place, and return whether any had changed."""
    trusted_before = time.time_ns() - TRUSTED_AFTER_NS
    listed, stamps = store.documents.stamps()
    is_trusted = all(max(stamp[:2]) < trusted_before for stamp in stamps if stamp)
    stamp = crc32(ascii((listed, stamps)).encode()) + 1 if is_trusted else _UNKNOWN
    if is_trusted and index.was(Checked.DOCUMENTS, stamp):
        return False
    has_changed = _index_sections(store, index)
    index.note(Checked.DOCUMENTS, stamp)
    return has_changed


def _index_sections(store: Store, index: KeywordIndex) -> bool:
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


def _ways(store: Store) -> Iterator[tuple[bytes, bytes, int]]:
    """Yield each origin's top folder, the way to it, and how many bytes of a name that replaces.

    They lie in different places, and the index may hold other origins too.
    """
    for name in store.roots:
        top = os.fsencode(name)
        if layout.is_private(name):
            yield top, os.fsencode(store.repository.locate(name)), len(top)
        else:
            yield top, _shortest_way_to(store.repository.root), 0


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
