"""Writes the usage database: what hooks remember of each agent, and what they delivered.

It is private to the clone. `usage` reads it for people; a hook needs only this half.
"""

import os
import time
from collections.abc import Sequence
from zlib import crc32

from memtui.store.light import Any
from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import database

FILE = f"{layout.PRIVATE}/usage.sqlite"
KEPT_DAYS = 30
PATIENCE_SECONDS = 2
_SCHEMA = """
CREATE TABLE IF NOT EXISTS agents (session, agent, host, at, state, PRIMARY KEY (session, agent));
CREATE TABLE IF NOT EXISTS deliveries (at, host, session, agent, moment, outcome, why, ids);
CREATE INDEX IF NOT EXISTS by_session ON deliveries (session);
CREATE TABLE IF NOT EXISTS uses (id PRIMARY KEY, times, last) WITHOUT ROWID;
INSERT OR IGNORE INTO uses VALUES ('', 0, strftime('%s') + 0)
"""


class Ledger:
    """An open usage database. Writes go between `begin` and `commit`; `close` drops the rest."""

    def __init__(self, path: str) -> None:
        self._db = database.connect(path, _SCHEMA, patience=PATIENCE_SECONDS)

    def begin(self) -> None:
        """Wait for other writers to finish, and make later ones wait."""
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()

    def state(self, session: str, agent: str) -> str:
        """Return the JSON saved for this agent of this session, or "" for a new agent."""
        query = "SELECT state FROM agents WHERE session = ? AND agent = ?"
        return "".join(state for (state,) in self._db.execute(query, (session, agent)))

    def states(self, session: str) -> list[str]:
        """Return what is saved for each agent of this session."""
        query = "SELECT state FROM agents WHERE session = ?"
        return [state for (state,) in self._db.execute(query, (session,))]

    def keep(self, session: str, agent: str, host: str, state: str) -> None:
        """Save an agent's state for its next hook call."""
        row = (session, agent, host, time.time(), state)
        self._db.execute("REPLACE INTO agents VALUES (?, ?, ?, ?, ?)", row)

    def forget_old(self) -> None:
        for table in ("agents", "deliveries"):
            self._db.execute(f"DELETE FROM {table} WHERE at < ?", (oldest_kept(),))

    def record(self, deliveries: Sequence[Any]) -> None:
        """Add each `Delivery` to the record, and count the uses among them."""
        self._db.executemany("INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", deliveries)
        self._db.executemany(
            "INSERT INTO uses VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE "
            "SET times = times + 1, last = ?2",
            [(id, d.at) for d in deliveries if d.is_use for id in d.ids.split()],
        )


def oldest_kept() -> float:
    return time.time() - KEPT_DAYS * 86400


def spare_file(repository: Repository) -> str:
    """Return a path for the database in the temp folder, for when `.git` cannot take it."""
    import getpass
    import tempfile

    folder = os.path.join(tempfile.gettempdir(), f"memtui-{getpass.getuser()}")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.name == "posix" and os.lstat(folder).st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to someone else")
    return os.path.join(folder, f"{crc32(os.fsencode(repository.common_dir)):x}.sqlite")
