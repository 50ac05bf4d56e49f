"""The rows that Browse lists for a path: nearest first, since that is what was asked about."""

from typing import NamedTuple

from rich.text import Text

from memtui.store import layout, slice_text
from memtui.store.entry import Entry
from memtui.store.formats.discovery import Original
from memtui.store.repository import Target
from memtui.store.slices import in_reading_order
from memtui.store.text import count
from memtui.tui.views import rows
from memtui.tui.views.rows import Divider, about, line
from memtui.tui.workspace import Workspace

Row = Entry | Divider | Original


class Listing(NamedTuple):
    rows: list[Row]
    title: Text
    footnote: Text
    empty: Text


def key(row: Row) -> str:
    if isinstance(row, Entry):
        return f"{row.scope}/{row.id}"
    return row.path if isinstance(row, Original) else ""


def draw(row: Row, width: int) -> Text:
    if isinstance(row, Entry):
        return rows.entry_row(row, width)
    if isinstance(row, Original):
        return rows.original_row(row, width)
    return rows.divider_row(row, width)


def listing(workspace: Workspace, target: Target, *, with_archive: bool) -> Listing:
    catalog = workspace.catalog
    found = catalog.slice(target)
    scopes = layout.ancestors(target.folder)
    pending = [
        proposal
        for scope in scopes
        for proposal in in_reading_order(catalog.proposed_in.get(scope, ()))
        if not proposal.match or proposal.place.reaches(target)
    ]
    own: list[Entry] = []
    inherited: dict[str, list[Entry]] = {scope: [] for scope in reversed(scopes)}
    for entry in (*found.withheld, *found.entries, *pending, *found.archived * with_archive):
        is_own = entry.scope == target.path or (entry.match and target in entry.place.anchors())
        (own if is_own else inherited[entry.scope]).append(entry)
    listed: list[Row] = [*own]
    for scope, entries in inherited.items():
        if entries:
            listed += [Divider(f"from {scope or 'the root'}"), *entries]

    originals = [original for original in workspace.originals if original.scope in inherited]
    originals.sort(key=lambda original: (original.path != target.path, -len(original.scope)))
    loaded = _loaded(originals)
    if originals:
        files: list[Row] = [
            Divider("agents' own files", about(loaded) if loaded else ""),
            *originals,
        ]
        listed = files + listed if originals[0].path == target.path else listed + files

    here = sum(entry.status == "live" for entry in own)
    facts = [f"{here} here", f"{len(found.entries) - here} inherited"][: 2 if target.path else 1]
    facts.append(about(slice_text.estimate(found)))
    if loaded and not found.entries:
        facts = [f"loads {about(loaded)} today"]
    name = line(target.path or workspace.store.repository.name)
    notes = [
        f"{count(found.below, 'entry')} in subfolders" * bool(found.below),
        f"{len(found.archived)} archived{' shown' * with_archive}" * bool(found.archived),
    ]
    return Listing(
        listed,
        Text.assemble(name, (" · " + " · ".join(facts), "muted")),
        line(" · ".join(filter(None, notes)), "muted"),
        Text.assemble(
            ("Agents are told nothing here yet. Press ", "muted"),
            ("n", "key"),
            (" to write an entry for this path.", "muted"),
        ),
    )


def _loaded(originals: list[Original]) -> int:
    """An agent reads one of a folder's files, so each folder counts with its largest."""
    largest: dict[str, int] = {}
    for original in originals:
        if original.is_loaded:
            largest[original.scope] = max(largest.get(original.scope, 0), original.size)
    return sum(largest.values())
