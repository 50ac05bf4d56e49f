"""Tells two entries with the same text apart."""

from memtui.store.entries.entry import Entry
from memtui.store.text.similarity import same


def differences(one: Entry, other: Entry) -> list[str]:
    """Name the keys, beside text and place, in which two entries tell an agent different things."""
    agrees = {
        "title": same(one.title, other.title),
        "why": same(one.why, other.why),
        "type": one.type == other.type,
        "when": set(one.when) == set(other.when),
        "stale_after": one.stale_after == other.stale_after,
        "agents": set(one.agents) == set(other.agents),
        "forbid": (one.forbid or None) == (other.forbid or None),
        "enforce": not (one.forbid and other.forbid) or one.enforce == other.enforce,
    }
    return [key for key, does in agrees.items() if not does]
