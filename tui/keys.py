"""Defines every key, once. Bindings, the footer, help, the palette and the docs come from this."""

from collections.abc import Iterable
from typing import NamedTuple

from textual.binding import Binding, BindingType

_SHOWN_AS = {
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "slash": "/",
    "question_mark": "?",
    "full_stop": ".",
    "escape": "esc",
    "pageup": "pgup",
    "pagedown": "pgdn",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
}


class Key(NamedTuple):
    keys: str
    action: str
    label: str
    help: str

    @property
    def shown(self) -> list[str]:
        return [_SHOWN_AS.get(key, key) for key in self.keys.split(",")]


def bindings(keys: Iterable[Key]) -> list[BindingType]:
    """Return priority bindings for the keys, which keeps them in order: see `Memtui.on_event`."""
    return [Binding(key.keys, key.action, key.label, priority=True) for key in keys]


def unlisted(**actions: str) -> list[BindingType]:
    """Bindings, by key, that a dialog does not show."""
    return bindings(Key(key, action, "", "") for key, action in actions.items())


def pick(keys: Iterable[Key], *actions: str, **labels: str) -> list[Key]:
    """Return the keys of these actions, with other `labels` for some of them."""
    by_action = {key.action: key for key in keys}
    picked = (by_action[action] for action in actions)
    return [key._replace(label=labels.get(key.action, key.label)) for key in picked]


def entering(label: str) -> Key:
    """Return the enter key for the footer, under a label that says where it leads."""
    return Key("enter", "go_in", label, "")


EVERYWHERE = (
    Key("right_square_bracket", "turn(1)", "next tab", "Go to the next tab"),
    Key("left_square_bracket", "turn(-1)", "previous tab", "Go to the previous tab"),
    Key(
        "slash",
        "find",
        "find",
        "Find entries and paths, or in Log events; takes type:, tag:, status:",
    ),
    Key("z", "undo", "undo", "Undo the last action"),
    Key("Z", "redo", "redo", "Redo what was undone"),
    Key("i", "import", "import", "Import the instruction files found, as proposals"),
    Key("I", "import_named", "import file", "Import a file or folder that you name"),
    Key("S", "split", "split", "See narrower scopes for what applies too widely"),
    Key("W", "sync", "sync", "Sync the store into the agents' own files, after a preview"),
    Key("D", "distill", "distil", "Capture agents' sessions, and distil them into proposals"),
    Key(
        "T", "travel", "time travel", "See what agents knew at a revision or date; again to return"
    ),
    Key("c", "commit", "commit", "Review and commit memtui's changes, and nothing else"),
    Key("ctrl+p", "app.command_palette", "commands", "Open the command palette"),
    Key("question_mark", "help", "help", "Show the keys for this pane"),
    Key("q,ctrl+c", "app.quit", "quit", "Quit"),
)
PANES = (
    Key("tab", "app.focus_next", "pane", "Go to the next pane"),
    *(Key(str(n), f"pane({n})", f"pane {n}", f"Go to pane {n}") for n in (1, 2, 3)),
)
MOVING = (
    Key("j,down", "move(1)", "down", "Move down"),
    Key("k,up", "move(-1)", "up", "Move up"),
    Key("ctrl+d,pagedown", "page(1)", "page down", "Move down a page"),
    Key("ctrl+u,pageup", "page(-1)", "page up", "Move up a page"),
    Key("g,home", "edge(-1)", "top", "Go to the top"),
    Key("G,end", "edge(1)", "bottom", "Go to the bottom"),
)
CHOOSING = Key("enter", "choose", "open", "Go in, to the next pane")
MARKING = (
    Key("space", "mark", "mark", "Mark or unmark the row; actions apply to all marked rows"),
    Key("v", "range", "range", "Start or end marking a range"),
    Key("ctrl+a", "mark_all", "mark all", "Mark every row"),
)
PATHS = (
    Key("l,right", "unfold", "open", "Open the folder"),
    Key("h,left", "fold", "close", "Close the folder, or go to its parent"),
    Key("space", "toggle_folder", "toggle", "Open or close the folder"),
)
_BACK = Key("escape", "back", "back", "Clear the marks, or go back a pane")
_RESHAPING = (
    Key("C", "cut", "cut", "Cut it into parts, at subheadings or list items"),
    Key("M", "merge", "merge", "Merge the marked rows into one"),
    Key("p", "set_keys", "set keys", "Set type, priority, tags, tasks or hosts on all marked rows"),
)
_SHARE = Key("U", "share", "share", "Push it to a branch for a pull request, after a preview")
BLOCK = Key("b", "block", "block", "Make the rule block, and not only warn")
BROWSE = (
    Key("a", "approve", "approve", "Approve the proposal"),
    Key("r", "reject", "reject", "Reject the proposal"),
    Key("n", "new", "new", "Write a new entry for the selected path"),
    Key("e", "edit", "edit", "Edit the entry in a form"),
    Key("E", "edit_file", "editor", "Edit the entry's file in $EDITOR"),
    Key("s", "supersede", "supersede", "Replace the entry with a new version, keeping its history"),
    Key("x", "archive", "archive", "Archive the entry"),
    Key("u", "restore", "restore", "Restore the archived entry"),
    Key("m", "rescope", "rescope", "Move the entry to other paths"),
    BLOCK,
    *_RESHAPING,
    Key("O", "for_team", "offer", "Offer my own entry to the team, by moving it into the store"),
    Key("P", "for_me", "make mine", "Take the entry out of the team's store, and keep it as mine"),
    _SHARE,
    Key("o", "rotate", "rotate", "Bring a scope back under its budget"),
    Key("y", "copy", "copy slice", "Copy what applies to the selected path, less my own entries"),
    Key("Y", "export", "export", "Preview the slice with types and a budget, or export to a file"),
    Key("A", "toggle_archive", "archived", "Show or hide archived entries"),
    Key("full_stop", "toggle_paths", "paths", "Show all paths, or only those with memory"),
    Key("t", "next_view", "history", "Turn the detail pane to Entry, History, Evidence or Links"),
    Key("L", "follow_link", "links", "Jump to a linked entry"),
    _BACK,
)
INBOX = (
    Key("a", "approve", "approve", "Approve the proposal or the heading's group; in Team, use it"),
    Key("A", "approve_group", "group", "Approve the whole group that the cursor is in"),
    Key("P", "for_me", "as mine", "Approve as a personal entry, which is never committed"),
    Key("O", "for_team", "for team", "Approve for the team, even if it is marked mine"),
    _SHARE,
    Key("r,x", "reject", "reject", "Reject the proposal or the heading's group; in Team, dismiss"),
    Key("F", "fetch", "fetch", "Fetch the team's branches, and list what they offer"),
    Key("R", "reject_with_reason", "reject why", "Reject, with a reason"),
    Key("e", "edit", "edit", "Edit in a form, then approve"),
    Key("E", "edit_file", "editor", "Edit in $EDITOR, then approve"),
    Key("m", "rescope", "rescope", "Choose other paths, then approve"),
    Key("s", "supersede", "supersede", "Approve as replacing an existing entry"),
    Key("u", "approve_under", "into a file", "Approve, under a heading of one of your own files"),
    *_RESHAPING,
    Key("Q", "approve_quoted", "with quotes", "Approve, and commit its quotes from sessions too"),
    Key("n", "skip", "skip", "Skip to the next proposal, or from a heading to the next group"),
    Key("L", "evidence", "moment", "Go to the moment in the session at which it was said"),
    Key("J", "group(1)", "next group", "Go to the next group"),
    Key("K", "group(-1)", "previous group", "Go to the previous group"),
    _BACK,
)
HEALTH = (
    Key("f", "fix(0)", "fix", "Apply the finding's fix"),
    Key("F", "fix(1)", "other fix", "Apply its other fix"),
    Key("a", "confirm", "still true", "Say that the entry is still true"),
    BLOCK,
    Key("R", "draft_rules", "draft rules", "Have your own agent draft the harder rules"),
    *pick(BROWSE, "edit", "supersede", "archive", "rescope"),
    _BACK,
)
LOG = (
    Key("m", "marked(1)", "next moment", "Go to the next marked moment, in any session"),
    Key("M", "marked(-1)", "previous moment", "Go to the previous marked moment"),
    Key("e", "from_moment", "make entry", "Start an entry from the moment that is shown"),
    Key("t", "case_from_moment", "make test", "Make a case for `memtui eval` from that moment"),
    Key("n", "new", "note", "Add a note to the log"),
    _BACK._replace(help="Clear the filter, or go back a pane"),
)
IMPACT = (
    Key("a", "accept_rule", "accept", "Accept the drafted rule; it starts by warning"),
    BLOCK,
    *pick(HEALTH, "draft_rules"),
    Key("r", "to_rule", "its rule", "Go to the rule that would enforce the entry"),
    *pick(BROWSE, "rescope", "edit"),
    Key("x", "archive", "archive", "Archive the entry, or dismiss the drafted rule"),
    Key("L", "moment", "moment", "Go to the moment in the session at which it was broken"),
    Key("J", "breach(1)", "older", "Point at the next older breach"),
    Key("K", "breach(-1)", "newer", "Point at the next newer breach"),
    Key("p", "period", "period", "Count over all time, or the last 7, 30 or 90 days"),
    Key("s", "sort", "sort", "Sort by another count; by broken, every rule is listed"),
    Key("y", "copy", "copy report", "Copy the Markdown report for the team"),
    Key("Y", "write_report", "write report", "Write that report to a file"),
    *pick(BROWSE, "toggle_paths"),
    _BACK._replace(help="Go back a pane"),
)
SECTIONS = {
    "Everywhere": (*EVERYWHERE, *PANES),
    "Moving": (*MOVING, CHOOSING),
    "Marking": MARKING,
    "Browse": BROWSE,
    "Browse: the Paths pane": PATHS,
    "Inbox": INBOX,
    "Health": HEALTH,
    "Log": LOG,
    "Impact": IMPACT,
}
CHANGING = {
    *("undo", "redo", "import", "import_named", "split", "sync", "distill", "commit", "approve"),
    *("reject", "new", "edit", "edit_file", "supersede", "archive", "restore", "rescope", "rotate"),
    *("confirm", "fix(0)", "fix(1)", "follow_link", "cut", "merge", "set_keys", "accept_rule"),
    *("for_team", "for_me", "block", "draft_rules", "case_from_moment"),
    *("approve_group", "approve_quoted", "approve_under", "reject_with_reason", "share"),
    *("from_moment", "fetch", "source('add')", "source('update')", "source('remove')"),
}
"""The actions that are refused while time travel shows the past."""
