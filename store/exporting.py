"""The store, or the part of it that bears on a path, as one document or a bundle."""

import os
from collections.abc import Sequence
from typing import Any

from memtui.store import log, transaction
from memtui.store.catalog import Catalog
from memtui.store.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.formats import graph, own
from memtui.store.models import Event
from memtui.store.records import record
from memtui.store.repository import Target
from memtui.store.store import Store
from memtui.store.text import decode


def chosen(catalog: Catalog, target: Target, status: str) -> list[Entry]:
    """What the path inherits, then what hangs at or below it."""
    found = catalog.slice(target)
    inherited = found.entries if status == "live" else found.archived
    entries = (*inherited, *catalog.at_or_below(target, status))
    by_id = {entry.id: entry for entry in entries if catalog.by_id[entry.id].status == status}
    return list(by_id.values())


def document(store: Store, catalog: Catalog, target: Target, format: str) -> str:
    live = chosen(catalog, target, "live")
    if format == "markdown":
        return own.write_markdown(live)
    if format == "mcp":
        return graph.write(live)
    return own.write_jsonl(_records(store, [*live, *chosen(catalog, target, "archived")], target))


def _records(store: Store, entries: Sequence[Entry], target: Target) -> list[dict[str, Any]]:
    """A record for each entry with its events, then one for each event that is left."""
    events: dict[str, list[dict[str, str]]] = {entry.id: [] for entry in entries}
    loose: list[dict[str, str]] = []
    for event in _events(store, entries, target):
        events.get(event.id, loose).append(event.model_dump(exclude_defaults=True))
    records = [
        record(store.repository, entry) | {"text": _text(store, entry), "events": events[entry.id]}
        for entry in entries
    ]
    return [*records, *({"event": event} for event in loose)]


def _events(store: Store, entries: Sequence[Entry], target: Target) -> list[Event]:
    ids = {entry.id for entry in entries}
    return [event for event in log.read(store).events if event.id in ids or not target.path]


def write_bundle(store: Store, catalog: Catalog, target: Target, folder: str) -> None:
    if os.path.exists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise Refusal(f"{folder} is in the way; a bundle goes in a new or empty folder")
    entries = [*chosen(catalog, target, "live"), *chosen(catalog, target, "archived")]
    events = _events(store, entries, target)
    for name, text in own.write_bundle([(e, _text(store, e)) for e in entries], events).items():
        write_file(os.path.join(folder, name), text)


def write_file(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="\n") as file:
        file.write(text)


def _text(store: Store, entry: Entry) -> str:
    return decode(transaction.current(store.repository, entry.file) or b"")
