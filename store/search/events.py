"""Searching the log, whose lines nobody has reviewed."""

from memtui.store import layout
from memtui.store.entry import Entry
from memtui.store.repository import Target
from memtui.store.search.index import KeywordIndex
from memtui.store.search.ranking import Hit, Question
from memtui.store.store import Store
from memtui.store.text import shorten


def search_log(store: Store, query: str, scope: Target | None, limit: int) -> list[Hit]:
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
        for n, event in enumerate(log.read(store).events, 1)
        if not scope
        or layout.within(event.scope, scope.folder)
        or layout.within(scope.folder, event.scope)
    ]
    question = Question(KeywordIndex.of(events), query)
    hits = [
        question.hit(events[found.doc.n - 1], found) for found in question.candidates(4 * limit)
    ]
    return [hit for hit in hits if hit.is_plausible][:limit]
