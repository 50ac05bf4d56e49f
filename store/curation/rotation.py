"""Which scopes hold too many facts and lessons, and which of those should go first."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.entries.entry import Entry, day
from memtui.store.entries.kinds import EntryType, Priority, Status
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.text.plain import today


class Overflow(NamedTuple):
    """A scope that holds more facts and lessons than its fact budget."""

    scope: str
    budget: int
    held: int
    candidates: list[Entry]
    """The entries that may be archived, with the first to go first."""

    @property
    def picked(self) -> list[Entry]:
        """The entries to archive to bring the scope within its fact budget."""
        return self.candidates[: self.held - self.budget]

    @property
    def short_by(self) -> int:
        """How far over budget it stays, because the rest are of high priority."""
        return self.held - self.budget - len(self.picked)


def overflows(store: Store, catalog: Catalog) -> dict[str, Overflow]:
    """Return the scopes that are over their fact budget, by scope."""
    crowded: dict[str, list[Entry]] = {
        scope: [] for scope, held in catalog.live_in.items() if held > store.fact_budget(scope)
    }
    if not crowded:
        return {}
    for own in catalog.each_folder(_counted):
        if own and own[0].scope in crowded:
            crowded[own[0].scope] += own
    now = today()

    def order(entry: Entry) -> tuple[bool, bool, str, str]:
        # Only what is in the files counts, so that teammates get the same answer.
        verified = (entry.verified or {}).get("at", "")
        return not entry.is_stale(now), entry.priority != Priority.LOW, verified, entry.id

    return {
        scope: Overflow(
            scope,
            store.fact_budget(scope),
            len(entries),
            sorted((entry for entry in entries if entry.priority != Priority.HIGH), key=order),
        )
        for scope, entries in sorted(crowded.items())
        if len(entries) > store.fact_budget(scope)
    }


def _counted(entries: Sequence[Entry]) -> list[Entry]:
    facts = (entry for entry in entries if entry.type in (EntryType.FACT, EntryType.LESSON))
    return [entry for entry in facts if entry.status == Status.LIVE and not entry.origin_label]


def reason(entry: Entry) -> str:
    """Return why the entry ranks where it does among those to rotate out."""
    if entry.is_stale(today()):
        return f"stale since {entry.stale_after}"
    if entry.priority == Priority.LOW:
        return "low priority"
    return f"verified {day(entry.verified)}" if day(entry.verified) else "never verified"
