"""Records, privately to the clone, the moments at which a person repeated what an entry says."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.text import json_lines
from memtui.store.text.plain import shorten

FILE = f"{layout.SESSIONS}/said-again.log"


class SaidAgain(NamedTuple):
    """One such moment. It holds none of the person's words, which expire with their session."""

    entry: str
    session: str
    moment: int
    at: str


def record(repository: Repository, found: Iterable[SaidAgain]) -> None:
    """Add moments to the record. The caller holds the capture lock."""
    if lines := json_lines.write(said._asdict() for said in found):
        with open(repository.locate(FILE), "a", encoding="utf-8") as file:
            file.write(lines)


def of(repository: Repository, entry: str) -> list[SaidAgain]:
    """Return the times that an entry was said again, in sessions still kept, newest first."""
    if not (times := every(repository, entry)):
        return []
    from memtui.store.storage import sessions

    kept = (s for s in times if sessions.note(repository, s.session))
    return sorted(kept, key=lambda said: (said.at, said.moment), reverse=True)


def entries(repository: Repository) -> set[str]:
    """Return the ids of the entries that were said again, in sessions still kept."""
    if not (times := every(repository)):
        return set()
    from memtui.store.storage import sessions

    return {said.entry for said in times if sessions.note(repository, said.session)}


def every(repository: Repository, entry: str = "") -> set[SaidAgain]:
    """Return the whole record, or one entry's part of it. Some sessions may have gone."""
    try:
        with open(repository.locate(FILE), "rb") as file:
            lines = file.read().decode(errors="replace").split("\n")
    except (FileNotFoundError, NotADirectoryError):
        return set()
    rows = json_lines.records("\n".join(line for line in lines if entry in line))
    return {
        SaidAgain(**row)
        for _, row in rows
        if isinstance(row, dict) and tuple(row) == SaidAgain._fields
        if entry in ("", row["entry"])
    }


def words(repository: Repository, said: SaidAgain) -> str:
    """Return the opening of the person's message, or "" if the session's copy has gone."""
    from memtui.store.storage import sessions

    note = sessions.note(repository, said.session)
    found = islice(sessions.moments(repository, note), said.moment, None) if note else ()
    return next((shorten(moment.text, 500) for moment in found), "")
