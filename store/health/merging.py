"""Builds the one entry that takes the place of several which say the same."""

from collections.abc import Sequence

from memtui.store.curation.merging import pooled
from memtui.store.entries.entry import Entry


def merged(entries: Sequence[Entry]) -> tuple[str, dict[str, object]]:
    """Return the first entry's body and fields, with the labels and evidence of them all."""
    kept = entries[0]
    fields: dict[str, object] = {
        "type": kept.type,
        "title": kept.title,
        "when": kept.when,
        "why": kept.why,
        "agents": kept.agents,
        **pooled(entries),
    }
    if kept.forbid:
        fields |= {"forbid": kept.forbid, "enforce": kept.enforce}
    return kept.body, fields
