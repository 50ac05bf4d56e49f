"""From what was typed to the store, its paths and its entries."""

from collections.abc import Sequence

from memtui.cli import printing
from memtui.store.api import open_store
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store


def store_at(path: str | None) -> tuple[Store, RepoPath]:
    """The store of the nearest repository that holds the path. No path is this one's root."""
    if path is None:
        store = open_store()
        store.progress = printing.Progress()
        return store, ROOT
    try:
        repository = Repository.holding(path)
    except Refusal:  # Perhaps a link that leads out of this one.
        repository = Repository.holding(".")
    return open_store(repository.root), repository.resolve(path)


def entries_named(ids: Sequence[str], *statuses: str) -> tuple[Store, Catalog, list[Entry]]:
    """The catalog may hold only these entries and those that they are linked to."""
    from memtui.store.search.searcher import Searcher, is_indexed

    store, _ = store_at(None)
    if ids and statuses != ("proposed",) and is_indexed(store):
        searcher = Searcher(store)
        searcher.refresh()
        catalog = searcher.catalog_around(ids)
    else:
        catalog = Catalog.read(store)
    entries = (catalog.find(id, *statuses) for id in ids)
    return store, catalog, list({entry.file: entry for entry in entries}.values())
