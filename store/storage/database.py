"""Opens the private SQLite files, and replaces damaged ones. No entry is lost with one."""

import _sqlite3 as sqlite3
import os

from memtui.store.debug import tolerating

# Damage to the header, the schema or a text, which sqlite3 reports as it does a mere lock.
_DAMAGE = ("unsupported file format", "no such column", "Could not decode")


def connect(path: str, schema: str, *, patience: float = 1) -> sqlite3.Connection:
    """Open a database and create its tables, starting afresh if it is damaged."""
    try:
        return _connect(path, schema, patience)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if not is_damage(error):
            raise
    discard(path)
    return _connect(path, schema, patience)


def is_damage(error: Exception) -> bool:
    """Whether the error means that the database is corrupt, not busy, absent or read-only."""
    if isinstance(error, sqlite3.OperationalError):
        return str(error).startswith(_DAMAGE)
    # SQLite's message quotes a garbled schema, and sqlite3 then fails to decode the message.
    return type(error) in (sqlite3.DatabaseError, UnicodeDecodeError)


def discard(path: str) -> None:
    for name in (path, f"{path}-journal"):
        with tolerating(OSError):
            os.remove(name)


def _connect(path: str, schema: str, patience: float) -> sqlite3.Connection:
    if path != ":memory:":
        os.makedirs(os.path.dirname(path), exist_ok=True)
    db = sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = OFF")
        # The version only says that the tables are there.
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = 1; COMMIT")
    except (sqlite3.Error, UnicodeDecodeError):
        db.close()
        raise
    return db
