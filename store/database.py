"""Private SQLite files. None holds anything that the store's own files do not outrank."""

import os
import sqlite3
from contextlib import suppress


def connect(path: str, schema: str, *, patience: float = 1) -> sqlite3.Connection:
    """Opened with its tables in place, and started afresh if it is damaged."""
    try:
        return _connect(path, schema, patience)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    discard(path)
    return _connect(path, schema, patience)


def is_damage(error: sqlite3.Error) -> bool:
    """As against being busy, absent or read-only."""
    return type(error) is sqlite3.DatabaseError


def discard(path: str) -> None:
    for name in (path, f"{path}-journal"):
        with suppress(OSError):
            os.remove(name)


def _connect(path: str, schema: str, patience: float) -> sqlite3.Connection:
    if path != ":memory:":
        os.makedirs(os.path.dirname(path), exist_ok=True)
    db = sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = OFF")
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = 1; COMMIT")
    except sqlite3.Error:
        db.close()
        raise
    return db
