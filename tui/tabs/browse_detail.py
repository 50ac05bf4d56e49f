"""Fills Browse's detail pane with one view of a row. The slow parts follow in the background."""

from rich.console import RenderableType

from memtui.store.curation import entry_history
from memtui.store.entries.entry import Entry
from memtui.store.formats.discovery import Original
from memtui.tui.tabs.browse_rows import BrowseRow
from memtui.tui.tabs.tab import Tab
from memtui.tui.views import details
from memtui.tui.views.rows import line
from memtui.tui.widgets.pager import Pager


def show(tab: Tab, pane: Pager, row: BrowseRow | None, view: str, *, keep_place: bool) -> None:
    memory, catalog = tab.workspace.memory, tab.workspace.catalog
    blocks: list[RenderableType] = []
    if isinstance(row, Original):
        blocks = details.original_view(memory.repository, row, row.path in catalog.cited_files)
    elif isinstance(row, Entry) and view == "Evidence":
        blocks = details.evidence_view(memory.repository, row)
    elif isinstance(row, Entry) and view == "Links":
        blocks = [line("Looking for links…", "muted")]
        tab.later(lambda: memory.linked(row), lambda linked: pane.show(details.links_view(linked)))
    elif isinstance(row, Entry) and view == "History":
        marked = tab.app.no_color
        chain = entry_history.History(entry_history.versions(catalog, row))
        blocks = details.history_view(chain, marked=marked)
        tab.later(
            lambda: details.history_view(memory.history(row), marked=marked),
            lambda whole: pane.show(whole, keep_place=True),
        )
    elif isinstance(row, Entry):
        blocks = details.entry_view(memory.repository, catalog, row)
    pane.show(blocks, keep_place=keep_place)
