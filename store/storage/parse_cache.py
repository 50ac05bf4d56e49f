"""A disposable cache of parsed files, checked against the disk on every read.

One row holds one folder, so a slice costs a few look-ups however large the store is. Any trouble
with the database only makes reading slower: the files are the truth.
"""

import _sqlite3 as sqlite3
import os
import time
from _thread import RLock
from collections.abc import Callable, Sequence

from memtui.store import debug
from memtui.store.debug import tolerating
from memtui.store.errors import Refusal, explain
from memtui.store.light import TYPE_CHECKING, Any
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache, database
from memtui.store.text.plain import digest, read_bytes

if TYPE_CHECKING:
    from typing import Protocol

    class ListedFile(Protocol):
        """The part of `os.DirEntry` that the cache needs."""

        @property
        def name(self) -> str: ...
        @property
        def path(self) -> str: ...
        def stat(self, *, follow_symlinks: bool = True) -> os.stat_result: ...
        def inode(self) -> int: ...
        def is_file(self, *, follow_symlinks: bool = True) -> bool: ...


MAX_FILE_BYTES = 1024 * 1024
# A file this young could be written again without its timestamps moving, so its bytes are checked.
TRUSTED_AFTER_NS = 2_000_000_000
_WORTH_A_TURN = 40
"""So many unparsed files in a folder cost more than waiting for another process to parse them."""
_MOST_ROWS = 200
"""Past so many rows in memory, one that the database has is read from there each time."""

Signature = tuple[int, int, int, int]
_Row = dict[str, tuple[Signature | None, str, Any]]
Parse = Callable[[str, bytes | str], Any]
"""Takes a file's name and its bytes, or the reason they cannot be had."""


def changed_ns(stat: os.stat_result) -> int:
    """When a file last changed. On Windows, `st_ctime` is when it was created."""
    return max(stat.st_mtime_ns, stat.st_ctime_ns)


class NamedFile:
    """A file that was not found by listing its folder, as the cache wants to be shown it."""

    def __init__(self, name: str, path: str) -> None:
        self.name, self.path = name, path

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        self._stat = os.lstat(self.path)
        return self._stat

    def inode(self) -> int:
        return self._stat.st_ino

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and not os.path.islink(self.path)


class ParseCache:
    def __init__(self, repository: Repository) -> None:
        self._path = cache.path(repository, "index", ".sqlite")
        self._lock = RLock()
        self._db: sqlite3.Connection | None = None
        self._rows: dict[str, _Row] = {}
        self._unsaved: set[str] = set()
        self._fetched: dict[bytes, bytes] | None = None
        self.patience = 0.0
        """The seconds left to wait for other processes to parse, for callers that come in herds."""

    def parsed(self, key: str, files: Sequence["ListedFile"], parse: Parse) -> list[Any]:
        """Return what `parse` gives for each file, calling it only for those that have changed."""
        known = (self._rows.get(key) or self._load(key)) if files else {}
        if not (self.patience > 0 and len(files) - len(known) >= _WORTH_A_TURN):
            results = self._checked(key, known, files, parse)
            if len(self._unsaved) > _MOST_ROWS:  # Or a first read would hold every entry twice.
                self.save()
            return results
        self._take_turn()
        results = self._checked(key, self._load(key), files, parse)
        self.save()
        with tolerating(sqlite3.Error):
            self._connection().rollback()  # Ends the turn, if there was nothing to save.
        return results

    def expect(self, key: str, name: str, content: str, value: Any) -> None:
        """Note what `parse` would give for a file, should its bytes have this digest."""
        with self._lock:
            known = self._rows.get(key) or self._load(key)
            self._rows[key] = {**known, name: (None, content, value)}
            self._unsaved.add(key)

    def expect_every_folder(self) -> None:
        """Fetch the small rows at once, since each query takes a file lock. Only one call does."""
        with self._lock, tolerating(sqlite3.Error, ValueError):
            if self._fetched is None:
                query = "SELECT name, files FROM folders WHERE length(files) < 8000"
                self._fetched = dict(self._connection().execute(query))

    def _take_turn(self) -> None:
        """Wait until no other process is parsing a large folder, and make the others wait."""
        began = time.monotonic()
        with tolerating(OSError, sqlite3.Error, UnicodeDecodeError):
            cache.make_room(self._path)
            self._connection().execute(f"PRAGMA busy_timeout = {self.patience * 1000:.0f}")
            self._connection().execute("PRAGMA synchronous = OFF")
            self._connection().execute("BEGIN IMMEDIATE")
        self.patience -= time.monotonic() - began
        with tolerating(sqlite3.Error):  # Saving must outwait readers, or the turn was for nothing.
            self._connection().execute("PRAGMA busy_timeout = 500")

    def _checked(
        self, key: str, known: _Row, files: Sequence["ListedFile"], parse: Parse
    ) -> list[Any]:
        row: _Row = {}
        trusted_before = time.time_ns() - TRUSTED_AFTER_NS
        changed = False
        results = []
        for file in files:
            record = old = known.get(file.name)
            try:
                stat = file.stat(follow_symlinks=False)
                # Not `st_ino`, which a listing on Windows leaves at 0.
                signature = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, file.inode())
                data = None if record and record[0] == signature else _bytes_of(file)
            except FileNotFoundError:
                continue
            except (OSError, Refusal) as error:
                results.append(parse(file.name, explain(error)))
                continue
            if data is not None:
                content = digest(data)
                value = old[2] if old and old[1] == content else parse(file.name, data)
                record = (signature if changed_ns(stat) < trusted_before else None, content, value)
                changed = changed or record != old
            assert record
            row[file.name] = record
            results.append(record[2])
        with self._lock:
            if changed or len(row) != len(known):
                self._unsaved.add(key)
            if key in self._unsaved or key in self._rows or len(self._rows) < _MOST_ROWS:
                self._rows[key] = row
        return results

    def save(self) -> None:
        """Write new results to disk, unless `.git` is read-only or another process is saving."""
        with self._lock:
            keys, self._unsaved = self._unsaved, set()
            self._fetched = self._fetched and {}
            if not keys:
                return
            try:
                cache.make_room(self._path)
                with self._connection() as db:
                    if not db.in_transaction:
                        db.execute("PRAGMA synchronous = OFF")
                    db.execute("CREATE TABLE IF NOT EXISTS folders (name PRIMARY KEY, files)")
                    rows = ((os.fsencode(key), cache.pack(self._rows[key])) for key in keys)
                    db.executemany("REPLACE INTO folders VALUES (?, ?)", rows)
                while keys and len(self._rows) > _MOST_ROWS:
                    del self._rows[keys.pop()]
            except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
                debug.note("The parse cache was not saved", error)
                if database.is_damage(error):
                    self._discard()

    def _load(self, key: str) -> _Row:
        """Load one folder's row. A damaged row comes back empty, and the next save mends it."""
        with self._lock, tolerating(sqlite3.Error, ValueError, TypeError):
            if self._fetched and (packed := self._fetched.pop(os.fsencode(key), None)):
                return dict(cache.unpack(packed) or {})
            query = "SELECT files FROM folders WHERE name = ?"
            found = self._connection().execute(query, (os.fsencode(key),)).fetchone()
            if found:
                return dict(cache.unpack(found[0]) or {})
        return {}

    def _connection(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = sqlite3.connect(self._path, timeout=0.05, check_same_thread=False)
        return self._db

    def _discard(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None
        database.discard(self._path)


def _bytes_of(file: "ListedFile") -> bytes:
    if not file.is_file(follow_symlinks=False):
        raise Refusal("it is a link or a special file, which is never read")
    return read_bytes(file.path, MAX_FILE_BYTES)
