"""Works out what the header, the idle status line and the footer say."""

from collections.abc import Callable

from memtui.store.errors import Refusal
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.keys import Key
from memtui.tui.state.workspace import Workspace
from memtui.tui.tabs.tab import Tab
from memtui.tui.widgets.chrome import Header, Notice

TABS = ("Browse", "Inbox", "Health", "Log", "Impact")
_ALWAYS = keys.pick(keys.EVERYWHERE, "find", "turn(1)", "help", **{"turn(1)": "tabs"})


def header(workspace: Workspace, tab: Tab) -> Header:
    offers = sum(not (offer.is_idle or workspace.at) for offer in workspace.waiting_offers)
    waiting = {
        "Inbox": len(workspace.catalog.inbox) + offers,
        "Health": 0 if workspace.at else len(workspace.findings),
    }
    return Header(
        f"{workspace.repository.name} · {workspace.at or workspace.branch}",
        [(name, waiting.get(name, 0)) for name in TABS],
        tab.label,
        len(workspace.uncommitted),
        workspace.new_sessions,
        bool(workspace.at),
    )


def welcome(workspace: Workspace, tab: Tab) -> Notice:
    """Return the status line's notice for when nothing has happened yet."""
    if not workspace.is_complete:
        return Notice("Reading the repository…", "muted")
    if workspace.catalog.folders or tab.label != "Browse":
        return Notice()
    if workspace.originals:
        found = f"Found {count(len(workspace.originals), 'instruction file')}."
        return Notice(found, "warning", ("i", "imports them as proposals", "import"))
    return Notice("No memory here yet.", "muted", ("n", "writes the first entry", "new"))


def footer(
    workspace: Workspace, tab: Tab, require: Callable[[str], object]
) -> tuple[list[Key], list[Key]]:
    """Return the tab's keys that would work now, and those that are shown however narrow it is."""
    # These two facts may lag behind git, so they only hide a key, and never refuse it.
    idle = [] if workspace.has_remote else ["fetch", "share"]
    idle += [] if workspace.uncommitted else ["commit"]

    def works(key: Key) -> bool:
        try:
            require(key.action)
        except Refusal:
            return False
        return key.action not in idle

    way_back = keys.pick(keys.EVERYWHERE, "travel", travel="present") if workspace.at else []
    return [*way_back, *filter(works, tab.footer())], _ALWAYS
