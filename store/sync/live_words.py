"""Tells whether an archived entry's words live on, as a fragment's do in its whole section."""

from collections.abc import Callable
from functools import cache

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import Status
from memtui.store.formats.stated import points_of
from memtui.store.storage.catalog import Catalog


class LiveWords:
    def __init__(self, catalog: Callable[[], Catalog]) -> None:
        self._catalog = catalog
        self._imported = cache(self._points_from)

    def __contains__(self, old: Entry) -> bool:
        """Whether each of its points is in a live entry that replaces it, or came from its file."""
        catalog = self._catalog()
        newer = map(catalog.by_id.get, catalog.lineage.successors(old.id))
        kept = (points_of(entry) for entry in newer if entry and entry.status == Status.LIVE)
        return not (points_of(old) - self._imported(imported_from(old))).difference(*kept)

    def _points_from(self, path: str) -> set[str]:
        own = (entry for entry in self._catalog().live if imported_from(entry) == path)
        return {point for entry in own for point in points_of(entry)}
