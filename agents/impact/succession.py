"""Says which live entry carries the counts of one that was superseded."""

from collections.abc import Sequence

from memtui.store.entries.entry import Entry
from memtui.store.storage.catalog import Catalog


def heirs(catalog: Catalog, live: Sequence[Entry]) -> dict[str, Entry]:
    """Return each superseded id's live successor. Of several, as after a cut, it is the first."""
    lineage, by_id = catalog.lineage, {entry.id: entry for entry in live}
    return {
        old: min(newer, key=lambda entry: (entry.is_mine, entry.part, entry.id))
        for old in sorted(lineage.after.keys() - by_id.keys())
        if (newer := [by_id[id] for id in lineage.successors(old) if id in by_id])
    }
