"""Builds the one entry that takes the place of several which say the same."""

from collections.abc import Iterable, Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import PRIORITIES


def merged(entries: Sequence[Entry]) -> tuple[str, dict[str, object]]:
    """Return the first entry's body and fields, with the labels and evidence of them all."""
    kept = entries[0]
    fields: dict[str, object] = {
        "type": kept.type,
        "title": kept.title,
        "when": kept.when,
        "why": kept.why,
        "priority": min((entry.priority for entry in entries), key=PRIORITIES.index),
        "tags": _once(tag for entry in entries for tag in entry.tags),
        "related": _once(id for entry in entries for id in entry.related),
        "ruled_out": _once(option for entry in entries for option in entry.ruled_out),
        "sources": [source for entry in entries for source in entry.sources],
    }
    if kept.stale_after:
        fields["stale_after"] = kept.stale_after
    if kept.forbid:
        fields |= {"forbid": kept.forbid, "enforce": kept.enforce}
    return kept.body, fields


def _once(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
