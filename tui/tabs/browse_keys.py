"""The keys that Browse suggests for each kind of row, most useful first."""

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.tui import keys
from memtui.tui.keys import BROWSE, EVERYWHERE, Key
from memtui.tui.state.workspace import Workspace
from memtui.tui.tabs.browse_rows import BrowseRow
from memtui.tui.views.rows import steps

FIRST_STEPS = steps(
    ("n", "writes an entry: a rule, a decision, a fact"),
    ("I", "imports a file or folder, as proposals"),
    ("D", "finds what was said in agents' sessions"),
)


def on_path(has_rows: bool, *, is_over: bool) -> list[Key]:
    own = keys.pick(BROWSE, *["rotate"] * is_over, "new", "copy", "toggle_paths")
    if has_rows:
        return [keys.entering("entries"), *own, *keys.pick(EVERYWHERE, "commit")]
    return [*own, *keys.pick(EVERYWHERE, "import")]


def on_marks() -> list[Key]:
    actions = ("approve", "archive", "restore", "rescope", "merge", "set_keys", "back")
    return keys.pick(BROWSE, *actions, back="unmark")


def on_row(workspace: Workspace, row: BrowseRow | None, next_view: str) -> list[Key]:
    if not isinstance(row, Entry):
        return [*keys.pick(EVERYWHERE, "import"), *keys.pick(BROWSE, "new", "copy")]
    if row.problem:
        actions = ["edit_file"] * (not row.in_file)
    elif row.is_proposal:
        actions = ["approve", "reject", "edit", "rescope", "share"]
    elif row.status == Status.ARCHIVED:
        actions = ["restore", "next_view", "toggle_archive"]
        actions += ["share"] * (row.file in workspace.uncommitted)
    else:
        actions = ["approve", "block", "for_team", "edit"]
        # What is committed has most often been pushed too.
        is_new = row.is_mine or row.is_uncommitted or row.file in workspace.uncommitted
        actions += [*["share"] * is_new, "rescope", "archive", "next_view", "supersede"]
    return keys.pick(
        BROWSE,
        *actions,
        "new",
        "copy",
        approve="accept" if row.is_uncommitted else "approve",
        supersede="override" if row.is_from_source else "supersede",
        next_view=next_view.lower(),
    )
