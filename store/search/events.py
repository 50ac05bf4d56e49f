"""Searching the log, whose lines nobody has reviewed."""

from memtui.store import layout
from memtui.store.entry import Entry
from memtui.store.repository import Target
from memtui.store.search.ranking import Hit
from memtui.store.search.searcher import Searcher
from memtui.store.text import shorten


def search_log(searcher: Searcher, query: str, scope: Target | None, limit: int) -> list[Hit]:
    """Each event stands in as an entry whose status is `unreviewed`."""
    from memtui.store import log

    events = [
        Entry(
            f"log-{n}",
            "unreviewed",
            f"{layout.LOG}/{n}",
            "",
            event.scope,
            type=event.type,
            body=event.summary,
            headline=shorten(event.summary, 100),
            generated={"at": event.date, "by": event.by},
        )
        for n, event in enumerate(log.read(searcher.store).events, 1)
        if not scope
        or layout.within(event.scope, scope.folder)
        or layout.within(scope.folder, event.scope)
    ]
    hits = searcher.rank(query, events, by_meaning=False)
    return [hit for hit in hits if hit.is_plausible][:limit]
