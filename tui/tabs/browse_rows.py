"""Builds the rows that Browse lists for a path: its own entries, then inherited, nearest first."""

from typing import NamedTuple

from rich.text import Text

from memtui.store.entries.entry import Entry, in_reading_order
from memtui.store.entries.kinds import Status
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices import slice_text
from memtui.store.slices.select import Slice, slice_in
from memtui.store.text.plain import count
from memtui.tui.state.workspace import Workspace
from memtui.tui.views import rows
from memtui.tui.views.rows import Divider, about, line

BrowseRow = Entry | Divider | Original


class Listing(NamedTuple):
    rows: list[BrowseRow]
    title: Text
    footnote: Text


def key(row: BrowseRow) -> str:
    if isinstance(row, Entry):
        return f"{row.scope}/{row.id}"
    return row.path if isinstance(row, Original) else ""


def draw(row: BrowseRow, width: int) -> Text:
    if isinstance(row, Entry):
        return rows.entry_row(row, width)
    if isinstance(row, Original):
        return rows.original_row(row, width)
    return rows.divider_row(row, width)


def listing(workspace: Workspace, repo_path: RepoPath, *, with_archive: bool) -> Listing:
    found = slice_in(workspace.catalog, repo_path)
    entries = [*found.withheld, *found.entries, *_pending(workspace, repo_path)]
    if with_archive:
        entries += found.archived
    own: list[Entry] = []
    inherited: dict[str, list[Entry]] = {
        scope: [] for scope in reversed(pathname.ancestors(repo_path.folder))
    }
    for entry in entries:
        if entry.scope == repo_path.path or (entry.match and repo_path in entry.place.anchors()):
            own.append(entry)
        else:
            inherited[entry.scope].append(entry)
    listed: list[BrowseRow] = [*own]
    for scope, entries in inherited.items():
        if entries:
            listed += [Divider(f"from {scope or 'the root'}"), *entries]

    originals = [original for original in workspace.originals if original.scope in inherited]
    loaded = _loaded(originals)
    files = _file_rows(originals, repo_path, loaded)
    if any(original.path == repo_path.path for original in originals):
        listed = files + listed
    else:
        listed += files

    name = line(repo_path.path or workspace.repository.name)
    title = Text.assemble(name, (f" · {_amounts(found, own, loaded)}", "muted"))
    return Listing(listed, title, _footnote(found, with_archive))


def _file_rows(originals: list[Original], repo_path: RepoPath, loaded: int) -> list[BrowseRow]:
    """Return the rows for originals: the selected file, what agents load, and last the skills."""
    others = [o for o in originals if o.path != repo_path.path]
    others.sort(key=lambda o: (rows.precedence(o.kind), -len(o.scope)))
    files = [o for o in originals if o.path == repo_path.path]
    files += [o for o in others if o.kind != FileKind.SKILL]
    skills = [o for o in others if o.kind == FileKind.SKILL]
    listed: list[BrowseRow] = []
    if files:
        listed += [Divider("agents' own files", about(loaded) if loaded else ""), *files]
    if skills:
        listed += [Divider(count(len(skills), "skill")), *skills]
    return listed


def _pending(workspace: Workspace, repo_path: RepoPath) -> list[Entry]:
    return [
        proposal
        for scope in pathname.ancestors(repo_path.folder)
        for proposal in in_reading_order(workspace.catalog.proposed_in.get(scope, ()))
        if not proposal.match or proposal.place.reaches(repo_path)
    ]


def _amounts(found: Slice, own: list[Entry], loaded: int) -> str:
    if loaded and not found.entries:
        return f"loads {about(loaded)} today"
    here, size = (
        sum(entry.status == Status.LIVE for entry in own),
        about(slice_text.estimate(found)),
    )
    if found.repo_path.path:
        return f"{here} here · {len(found.entries) - here} inherited · {size}"
    return f"{here} here · {size}"


def _footnote(found: Slice, with_archive: bool) -> Text:
    notes = []
    if found.below:
        notes.append(f"{count(found.below, 'entry')} in subfolders")
    if found.archived:
        notes.append(f"{len(found.archived)} {'archived shown' if with_archive else 'archived'}")
    return line(" · ".join(notes), "muted")


def _loaded(originals: list[Original]) -> int:
    """Return the bytes of instruction files that an agent loads.

    An agent reads one of a folder's files, so each folder counts with its largest.
    """
    largest: dict[str, int] = {}
    paths = {original.path for original in originals}
    for original in originals:
        # A link counts too, if what it leads to is not counted here.
        if original.kind == FileKind.INSTRUCTIONS and original.same_as not in paths:
            largest[original.scope] = max(largest.get(original.scope, 0), original.size)
    return sum(largest.values())
