"""Reads the record of the entries that hooks gave, held back or enforced."""

import _sqlite3 as sqlite3
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from memtui.store.debug import tolerating
from memtui.store.light import Any, NamedTuple
from memtui.store.repo.repository import Repository
from memtui.store.storage.delivered import Delivery as Delivery
from memtui.store.storage.delivered import DeliveryOutcome as DeliveryOutcome
from memtui.store.storage.ledger import FILE as FILE
from memtui.store.storage.ledger import KEPT_DAYS as KEPT_DAYS
from memtui.store.storage.ledger import Ledger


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


@contextmanager
def ledger(repository: Repository) -> Iterator[Ledger]:
    """Open the usage database for one write transaction."""
    with closing(Ledger(repository.locate(FILE))) as opened:
        opened.begin()
        yield opened
        opened.commit()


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
    return _deliveries(repository, query, session)


def every_delivery(repository: Repository) -> list[Delivery]:
    """Return the whole record, oldest first, less what was only held back."""
    query = "SELECT * FROM deliveries WHERE outcome != ? ORDER BY rowid"
    return _deliveries(repository, query, DeliveryOutcome.HELD_BACK.value)


def _deliveries(repository: Repository, query: str, value: str) -> list[Delivery]:
    return [
        Delivery._make((*row[:5], DeliveryOutcome(row[5]), *row[6:]))
        for row in _rows(repository, query, (value,))
    ]


def _rows(repository: Repository, query: str, values: Sequence[str] = ()) -> list[Any]:
    if os.path.exists(path := repository.locate(FILE)):
        with (
            tolerating(sqlite3.Error, UnicodeDecodeError),
            closing(sqlite3.connect(path, timeout=0.2)) as db,
        ):
            return db.execute(query, values).fetchall()
    return []
