"""Finds the part of the store that a few scopes' synced files draw on, so the rest stays unread."""

from collections.abc import Collection

from memtui.store.entries.origin import STORE
from memtui.store.repo import layout, pathname
from memtui.store.search.searcher import Searcher, is_indexed
from memtui.store.storage.change import Change
from memtui.store.sync import sync_targets
from memtui.store.sync.homes import Homes


def folders(change: Change, homes: Homes, scopes: Collection[str]) -> set[str] | None:
    """Return the folders of the scopes that share a file with these, and of every supersession.

    None means the whole store: a target draws on every scope, there are sources, or no index.
    """
    store, changed = change.store, change.folders()
    has_sources = store.sources or any(folder.startswith(layout.SOURCES) for folder in changed)
    if has_sources or sync_targets.draw_on_all(store.sync_targets or ()) or not is_indexed(store):
        return None
    replaced = [
        id
        for folder in filter(STORE.holds, changed)
        for entry in change.entries_in(folder)
        for id in entry.supersedes
    ]
    filled, linked = Searcher(store).folders(replaced)
    written = {homes.of(scope) for scope in scopes}
    above = tuple(f"{home}/" if home else "" for home in written)

    def is_near(folder: str) -> bool:
        scope = pathname.composed(STORE.scope_of(folder))
        return f"{scope}/".startswith(above) and homes.among(written, scope) is not None

    return {folder for folder in filter(STORE.holds, filled) if folder in linked or is_near(folder)}
