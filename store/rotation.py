"""Moving the facts that a scope has no room for to its archive."""

from collections.abc import Sequence

from memtui.store import layout
from memtui.store.change import Outcome, changing
from memtui.store.curation import named, require
from memtui.store.entry import Entry
from memtui.store.store import Store
from memtui.store.text import fold


def rotate(store: Store, entries: Sequence[Entry]) -> Outcome:
    """Archive facts, each with a `fact-archive` line that keeps its words searchable."""
    require(entries, "live")
    with changing(store) as change:
        for entry in entries:
            change.entries.append(change.move(entry, layout.archive_folder(entry.scope)))
            words = entry.body if entry.body_leads else f"{entry.headline}: {entry.body}"
            change.log(
                "fact-archive", fold(words).removesuffix(":"), scope=entry.scope, id=entry.id
            )
        return change.finish(f"Rotated {named(entries)} to the archive")
