"""Reads from the log those decisions on findings that no entry's file holds."""

from pathlib import Path
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.repo import layout
from memtui.store.storage import cache
from memtui.store.storage.store import Store
from memtui.store.text.plain import digest


class Decided(NamedTuple):
    kept: list[str]
    """The ids of the entries that are for every session."""
    drift: list[str]
    """The `drift_key` of each sign of drift despite which a section was confirmed, and the digest
    of each value in one that was confirmed to be no secret."""


def drift_key(section: Entry, reason: str) -> str:
    """Name one sign of drift in a section as it now reads, without quoting either."""
    return digest(f"{section.digest} {reason}".encode(errors="replace"))


def read(store: Store) -> Decided:
    """Return what stands decided. That is cached, since the log's parser loads slowly."""
    locate = store.repository.locate
    logs = [*sorted(Path(locate(layout.LOG)).glob("*")), Path(locate(layout.MY_LOG))]
    state = [(log.name, log.stat().st_size, log.stat().st_mtime_ns) for log in logs if log.exists()]
    if not state:
        return Decided([], [])
    if known := cache.read(store.repository, "decided", state):
        return Decided(*known)
    from memtui.store.storage import event_log

    events = event_log.read(store, (Verb.KEPT, "drift"), raw=True).events
    by_id = {event.id: event.did for event in events if event.did in (Verb.KEPT, Verb.UNKEPT)}
    by_sign = {key: event.did for event in events for key in event.drift.split()}
    decided = Decided(
        [id for id, did in by_id.items() if did == Verb.KEPT],
        [key for key, did in by_sign.items() if did == Verb.CONFIRMED],
    )
    cache.write(store.repository, "decided", tuple(decided), state)
    return decided
