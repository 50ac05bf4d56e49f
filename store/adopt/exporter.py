"""Exports the store, or the part of it that bears on a path, as one document or a bundle."""

import os
from collections.abc import Sequence
from typing import Any

from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.json_record import record
from memtui.store.entries.kinds import Status
from memtui.store.entries.origin import ALL, MINE
from memtui.store.entries.schema import Event
from memtui.store.errors import Refusal
from memtui.store.formats import mcp_memory, memtui_export
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.select import at_or_below, is_from, slice_in
from memtui.store.storage import event_log, transaction
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.text.plain import decode, write_file


def of_origin(catalog: Catalog, origin: str) -> Catalog:
    """Return a catalog of just one origin, or of all. Uncommitted sections are left out.

    So are personal entries, unless their origin is asked for by name.
    """
    catalog = catalog if origin == MINE.name else catalog.without_mine()

    def is_kept(entry: Entry) -> bool:
        if entry.borrowed:  # Only beside the team's entries does it show whether it gives way.
            return entry.file in catalog.by_file and not entry.borrowed["retires"]
        return is_from(entry, origin) and not entry.is_uncommitted

    folders = {folder: [*filter(is_kept, entries)] for folder, entries in catalog.folders.items()}
    return Catalog(folders, catalog.origins)


def chosen(catalog: Catalog, repo_path: RepoPath, status: Status) -> list[Entry]:
    """Return the entries of this status that the path inherits, then those at or below it."""
    found = slice_in(catalog, repo_path)
    inherited = (
        [*found.entries, *(entry for entry, _ in found.aside)]
        if status == Status.LIVE
        else found.archived
    )
    entries = (*inherited, *at_or_below(catalog, repo_path, status, ALL))
    by_id = {entry.id: entry for entry in entries if catalog.by_id[entry.id].status == status}
    return list(by_id.values())


def document(store: Store, catalog: Catalog, repo_path: RepoPath, format: str) -> str:
    live = chosen(catalog, repo_path, Status.LIVE)
    if format == "markdown":
        return memtui_export.write_markdown(live)
    if format == "mcp":
        return mcp_memory.write(live)
    return memtui_export.write_jsonl(
        _records(store, [*live, *chosen(catalog, repo_path, Status.ARCHIVED)], repo_path)
    )


def _records(store: Store, entries: Sequence[Entry], repo_path: RepoPath) -> list[dict[str, Any]]:
    """Return a JSONL record for each entry with its events, then one for each other event."""
    events: dict[str, list[dict[str, str]]] = {entry.id: [] for entry in entries}
    loose: list[dict[str, str]] = []
    for event in _events(store, entries, repo_path, raw=True):
        events.get(event.id, loose).append(event.model_dump(exclude_defaults=True))
    records = [
        record(store.repository, entry) | {"text": _text(store, entry), "events": events[entry.id]}
        for entry in entries
    ]
    return [*records, *({"event": event} for event in loose)]


def _events(
    store: Store, entries: Sequence[Entry], repo_path: RepoPath, *, raw: bool = False
) -> list[Event]:
    ids = {entry.id for entry in entries}
    return [
        event
        for event in event_log.read(store, raw=raw, mine=any(e.is_mine for e in entries)).events
        if event.id in ids or not repo_path.path
    ]


def write_bundle(store: Store, catalog: Catalog, repo_path: RepoPath, folder: str) -> None:
    if os.path.exists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise Refusal(f"{folder} is in the way; a bundle goes in a new or empty folder")
    entries = [
        *chosen(catalog, repo_path, Status.LIVE),
        *chosen(catalog, repo_path, Status.ARCHIVED),
    ]
    events = _events(store, entries, repo_path)
    for name, text in memtui_export.write_bundle(
        [(e, _text(store, e)) for e in entries], events
    ).items():
        write_file(os.path.join(folder, name), text)


def _text(store: Store, entry: Entry) -> str:
    if entry.in_file:
        fields = {
            key: getattr(entry, key) for key in ("id", "type", "title", "match", "agents", "why")
        }
        return entry_file.rewrite("", fields, entry.body)
    return decode(transaction.current(store.repository, entry.file) or b"")
