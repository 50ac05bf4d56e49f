"""Searching the log, whose lines nobody has reviewed."""

from typing import cast

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.search.fts import KeywordIndex
from memtui.store.search.ranking import Hit, Question
from memtui.store.storage.store import Store
from memtui.store.text.plain import shorten


def search_log(store: Store, query: str, scope: RepoPath | None, limit: int) -> list[Hit]:
    """Search the log. Each event found is returned as an entry whose status is `unreviewed`."""
    from memtui.store.storage import event_log

    events = [
        Entry(
            f"log-{n}",
            f"{layout.LOG}/{n}",
            "",
            event.scope,
            status=Status.UNREVIEWED,
            type=cast(EntryType, event.type),  # Only ever shown.
            body=event.summary,
            headline=shorten(event.summary, 100),
            generated={"at": event.date, "by": event.by},
        )
        for n, event in enumerate(event_log.read(store).events, 1)
        if not scope
        or pathname.within(event.scope, scope.folder)
        or pathname.within(scope.folder, event.scope)
    ]
    question = Question(KeywordIndex.of(events), query)
    hits = [
        question.hit(events[found.doc.n - 1], found) for found in question.candidates(4 * limit)
    ]
    return [hit for hit in hits if hit.is_plausible][:limit]
