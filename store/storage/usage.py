"""Records the entries that hooks gave, held back or enforced. Private to the clone."""

import _sqlite3 as sqlite3
import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from enum import StrEnum
from typing import Any, NamedTuple

from memtui.store.debug import tolerating
from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import database

FILE = f"{layout.PRIVATE}/usage.sqlite"
KEPT_DAYS = 30
_SCHEMA = """
CREATE TABLE IF NOT EXISTS agents (session, agent, host, at, state, PRIMARY KEY (session, agent));
CREATE TABLE IF NOT EXISTS deliveries (at, host, session, agent, moment, outcome, why, ids);
CREATE INDEX IF NOT EXISTS by_session ON deliveries (session);
CREATE TABLE IF NOT EXISTS uses (id PRIMARY KEY, times, last) WITHOUT ROWID;
INSERT OR IGNORE INTO uses VALUES ('', 0, strftime('%s') + 0)
"""


class DeliveryOutcome(StrEnum):
    """What became of the entries that were due."""

    GIVEN = "given"
    HELD_BACK = "held back"
    LEFT_OUT = "left out"
    DENIED = "denied"
    WARNED = "warned"


class Delivery(NamedTuple):
    """One record of what a hook did with some entries, and why."""

    at: float
    host: str
    session: str
    agent: str
    stage: str
    outcome: DeliveryOutcome
    why: str
    ids: str
    """The entries' ids, separated by spaces."""


class Use(NamedTuple):
    """How often an entry was given to an agent or denied its call, and when last."""

    times: int
    last: float


class Session(NamedTuple):
    """An agent's session, with its last activity and its counts of entries given and denials."""

    id: str
    host: str
    at: float
    given: int
    denied: int


class Ledger:
    """The usage database, open for one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def state(self, session: str, agent: str) -> dict[str, Any]:
        """Return the state saved for this agent of this session, or {} for a new agent."""
        query = "SELECT state FROM agents WHERE session = ? AND agent = ?"
        found = self._db.execute(query, (session, agent)).fetchone()
        if found is None:  # A new agent is the time to forget old ones.
            for table in ("agents", "deliveries"):
                self._db.execute(
                    f"DELETE FROM {table} WHERE at < ?", (time.time() - KEPT_DAYS * 86400,)
                )
        return dict(json.loads(found[0])) if found else {}

    def keep(self, session: str, agent: str, host: str, state: dict[str, Any]) -> None:
        """Save an agent's state for its next hook call."""
        row = (session, agent, host, time.time(), json.dumps(state))
        self._db.execute("REPLACE INTO agents VALUES (?, ?, ?, ?, ?)", row)

    def record(self, deliveries: Sequence[Delivery]) -> None:
        self._db.executemany("INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", deliveries)
        self._db.executemany(
            "INSERT INTO uses VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE "
            "SET times = times + 1, last = ?2",
            [
                (id, d.at)
                for d in deliveries
                if d.outcome in (DeliveryOutcome.GIVEN, DeliveryOutcome.DENIED)
                for id in d.ids.split()
            ],
        )


@contextmanager
def ledger(repository: Repository) -> Iterator[Ledger]:
    """Open the usage database in an exclusive write transaction.

    Hooks take turns, so that parallel ones never send an entry twice.
    """
    path = repository.locate(FILE)
    if not os.access(
        os.path.dirname(path) if os.path.exists(path) else repository.common_dir, os.W_OK
    ):
        path = _elsewhere(repository)
    with closing(database.connect(path, _SCHEMA, patience=2)) as db:
        try:
            db.execute("BEGIN IMMEDIATE")
            yield Ledger(db)
            db.execute("COMMIT")
        except sqlite3.Error as error:
            if database.is_damage(error):
                database.discard(path)
            raise


def uses(repository: Repository, ids: Iterable[str] | None = None) -> dict[str, Use]:
    """Return each entry's use, by id. The empty id's `last` is when the record began."""
    query = "SELECT * FROM uses"
    if ids is not None:
        query += " WHERE id IN (SELECT value FROM json_each(?))"
    rows = _rows(repository, query, () if ids is None else (json.dumps(list(ids)),))
    return {id: Use(times, last) for id, times, last in rows}


def sessions(repository: Repository) -> list[Session]:
    """Return the sessions that have deliveries on record, newest first."""
    number = "sum((outcome = '{}') * (1 + length(ids) - length(replace(ids, ' ', ''))))"
    query = f"SELECT session, host, max(at), {number.format('given')}, {number.format('denied')}"
    rows = _rows(repository, f"{query} FROM deliveries GROUP BY session ORDER BY 3 DESC")
    return [*map(Session._make, rows)]


def deliveries(repository: Repository, session: str) -> list[Delivery]:
    query = "SELECT * FROM deliveries WHERE session = ? ORDER BY rowid"
    return [
        Delivery._make((*row[:5], DeliveryOutcome(row[5]), *row[6:]))
        for row in _rows(repository, query, (session,))
    ]


def _rows(repository: Repository, query: str, values: Sequence[str] = ()) -> list[Any]:
    if os.path.exists(path := repository.locate(FILE)):
        with (
            tolerating(sqlite3.Error, UnicodeDecodeError),
            closing(sqlite3.connect(path, timeout=0.2)) as db,
        ):
            return db.execute(query, values).fetchall()
    return []


def _elsewhere(repository: Repository) -> str:
    """Return a path for the database in the temp folder, for when `.git` is read-only.

    In such a sandbox, a session must still remember what it sent.
    """
    import getpass
    import tempfile
    import zlib

    folder = os.path.join(tempfile.gettempdir(), f"memtui-{getpass.getuser()}")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.name == "posix" and os.lstat(folder).st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to someone else")
    return os.path.join(folder, f"{zlib.crc32(os.fsencode(repository.common_dir)):x}.sqlite")
