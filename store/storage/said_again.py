"""Records, privately to the clone, the moments at which a person repeated what an entry says."""

import os
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import sessions, transaction
from memtui.store.text import json_lines
from memtui.store.text.plain import shorten

_FILE = f"{layout.SESSIONS}/said-again.log"


class SaidAgain(NamedTuple):
    """One such moment. It holds none of the person's words, which expire with their session."""

    entry: str
    session: str
    moment: int
    at: str


def record(repository: Repository, found: Iterable[SaidAgain]) -> None:
    """Add moments to the record. The caller holds the capture lock."""
    if lines := json_lines.write(said._asdict() for said in found):
        with open(repository.locate(_FILE), "a", encoding="utf-8") as file:
            file.write(lines)


def of(repository: Repository, entry: str) -> list[SaidAgain]:
    """Return the times that an entry was said again, in sessions still kept, newest first."""
    if not os.path.exists(repository.locate(_FILE)):
        return []
    lines = (transaction.current(repository, _FILE) or b"").decode(errors="replace").split("\n")
    rows = json_lines.records("\n".join(line for line in lines if f'"{entry}"' in line))
    found = {
        SaidAgain(**row)
        for _, row in rows
        if isinstance(row, dict) and tuple(row) == SaidAgain._fields and row["entry"] == entry
    }
    kept = (said for said in found if sessions.note(repository, said.session))
    return sorted(kept, key=lambda said: (said.at, said.moment), reverse=True)


def words(repository: Repository, said: SaidAgain) -> str:
    """Return the opening of the person's message, or "" if the session's copy has gone."""
    note = sessions.note(repository, said.session)
    found = islice(sessions.moments(repository, note), said.moment, None) if note else ()
    return next((shorten(moment.text, 500) for moment in found), "")
