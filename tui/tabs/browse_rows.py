"""Builds the rows that Browse lists for a path: its own entries, then inherited, nearest first."""

from collections.abc import Container
from typing import NamedTuple

from rich.text import Text

from memtui.store.entries.entry import Entry, in_reading_order
from memtui.store.entries.kinds import Status
from memtui.store.formats.discovery import Original
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices import slice_text
from memtui.store.slices.select import SILENT, Slice, slice_in
from memtui.store.text.plain import count
from memtui.tui.state.workspace import Workspace
from memtui.tui.views import rows
from memtui.tui.views.rows import Divider, about, line

BrowseRow = Entry | Divider | Original


class Listing(NamedTuple):
    rows: list[BrowseRow]
    title: Text
    footnote: Text
    not_copied: str
    """Why there is no slice to copy, if there is none."""


def key(row: BrowseRow) -> str:
    if isinstance(row, Entry):
        return f"{row.scope}/{row.id}"
    return row.path if isinstance(row, Original) else ""


def draw(row: BrowseRow, width: int, said_again: Container[str]) -> Text:
    if isinstance(row, Entry):
        return rows.entry_row(row, width, rows.remarks(row, is_said_again=row.id in said_again))
    if isinstance(row, Original):
        return rows.original_row(row, width)
    return rows.divider_row(row, width)


def listing(
    workspace: Workspace, repo_path: RepoPath, *, with_archive: bool, is_narrow: bool
) -> Listing:
    catalog = workspace.catalog
    found = slice_in(catalog, repo_path)
    silent = [entry for entry, why in found.aside if why == SILENT]
    entries = [*found.withheld, *found.entries, *silent, *_pending(workspace, repo_path)]
    if with_archive:
        entries += [entry for entry in found.archived if not entry.is_in_force]
    # A document's own sections come first when it is selected, wherever they apply.
    held = [] if repo_path.is_folder else catalog.sections_of.get(repo_path.path, [])
    own: list[Entry] = []
    on_request = [e for e, _ in found.aside if e.is_on_request and e not in held]
    inherited: dict[str, list[Entry]] = {
        scope: [] for scope in reversed(pathname.ancestors(repo_path.folder))
    }
    for entry in entries:
        if entry.in_file and entry in held:
            continue
        if entry.in_file and entry.is_on_request:
            on_request.append(entry)
        elif entry.scope == repo_path.path or (entry.match and repo_path in entry.place.anchors()):
            own.append(entry)
        else:
            inherited[entry.scope].append(entry)
    groups = {f"from {scope or 'the root'}": entries for scope, entries in inherited.items()}
    groups["read on request"] = on_request
    groups["changed for my agents until a branch is merged"] = [
        *(entry for entry in found.archived if entry.is_in_force),
        *(entry for entry, _ in found.aside if entry.is_shadowed and entry not in held),
    ]
    groups["imported, and not delivered twice"] = [
        e for e, why in found.aside if not (e.in_file or e.is_shadowed or why == SILENT)
    ]
    listed: list[BrowseRow] = [*held, *own]
    for label, entries in groups.items():
        if entries:
            listed += [Divider(label), *entries]
    unread = [
        original
        for original in workspace.originals
        if original.scope in inherited and not workspace.memory.files.is_read_in_place(original)
    ]
    if unread:
        unread.sort(key=lambda original: (rows.precedence(original.kind), -len(original.scope)))
        listed += [Divider("files to import"), *unread]
    path = pathname.name_of(repo_path.path) if is_narrow else repo_path.path
    name = line(path or workspace.repository.name)
    title = Text.assemble(name, (f" · {_amounts(found, [*held, *own])}", "muted"))
    return Listing(listed, title, _footnote(found, with_archive), _not_copied(found))


def _not_copied(found: Slice) -> str:
    if any(not e.is_mine for e in found.entries) or any(e.is_shadowed for e, _ in found.aside):
        return ""
    if found.entries:
        return "only my own entries apply here; Y can copy those"
    return "nothing to copy: no approved entry applies here"


def _pending(workspace: Workspace, repo_path: RepoPath) -> list[Entry]:
    return [
        proposal
        for scope in pathname.ancestors(repo_path.folder)
        for proposal in in_reading_order(workspace.catalog.proposed_in.get(scope, ()))
        if not proposal.match or proposal.place.reaches(repo_path)
    ]


def _amounts(found: Slice, own: list[Entry]) -> str:
    here = sum(entry.status == Status.LIVE for entry in own)
    size = about(slice_text.estimate(found))
    if found.repo_path.path:
        files = {entry.file for entry in own}
        inherited = sum(entry.file not in files for entry in found.entries)
        return f"{here} here · {inherited} inherited · {size}"
    return f"{here} here · {size}"


def _footnote(found: Slice, with_archive: bool) -> Text:
    notes = []
    if found.below:
        notes.append(f"{count(found.below, 'entry')} in subfolders")
    if found.archived:
        notes.append(f"{len(found.archived)} {'archived shown' if with_archive else 'archived'}")
    return line(" · ".join(notes), "muted")
