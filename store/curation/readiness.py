"""Checks whether proposals can be approved as they are, and finds their private quotes."""

from collections.abc import Iterable, Sequence

from memtui.store.entries import overrides
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import called
from memtui.store.storage.catalog import Catalog


def obstacle(catalog: Catalog, proposal: Entry) -> str:
    """Return how the proposal's targets have changed since it was filed, or "" if they have not."""
    for id in proposal.affects:
        target = catalog.by_id.get(id)
        if id in catalog.retired:  # History that was imported along with it.
            continue
        if target is None:
            for now in (s for s in catalog.sections if s.in_file and id in s.in_file.other_ids):
                return f"its target {id} is now in {called([now])} ({now.id})"
            return f"its target {id} is gone"
        if target.status != Status.LIVE:
            return f"its target {called([target])} is no longer live"
        if (proposal.based_on or {}).get(id, target.meaning) != target.meaning:
            return f"its target {called([target])} has changed since it was proposed"
    return ""


def ready(
    catalog: Catalog, proposals: Sequence[Entry], *, anyway: bool = False, mine: bool | None = None
) -> tuple[list[Entry], dict[str, str]]:
    """Return the proposals that can be approved together, and by id why the others must wait."""
    chosen, held = [], {}
    taken: set[str] = set()
    for proposal in proposals:
        if proposal.problem:
            held[proposal.id] = f"{proposal.file} cannot be read: {proposal.problem}"
        elif not anyway and (reason := obstacle(catalog, proposal)):
            held[proposal.id] = reason
        elif (proposal.is_mine if mine is None else mine) and _affects_the_team(catalog, proposal):
            held[proposal.id] = "it changes an entry of the team's, so approve it for the team"
        elif reason := against_a_source(
            proposal, filter(None, map(catalog.by_id.get, proposal.affects))
        ):
            held[proposal.id] = reason
        elif taken.intersection(proposal.affects) - catalog.retired:
            held[proposal.id] = "another proposal changes the same entry"
        else:
            taken.update(proposal.affects)
            chosen.append(proposal)
    return chosen, held


def _affects_the_team(catalog: Catalog, proposal: Entry) -> bool:
    targets = filter(None, map(catalog.by_id.get, proposal.affects))
    return any(target.status == Status.LIVE and not target.is_mine for target in targets)


def against_a_source(proposal: Entry, targets: Iterable[Entry]) -> str:
    """Return why the proposal cannot change a source's entry among these, or "" if it can."""
    reasons = (overrides.obstacle(proposal, old) for old in targets if old.is_from_source)
    return next(filter(None, reasons), "")


def has_private_quotes(entry: Entry) -> bool:
    return list(entry.sources) != without_session_quotes(entry.sources)


def without_session_quotes(sources: Sequence[dict[str, str]]) -> list[dict[str, str]]:
    """Return the sources without their quotes from sessions, which must stay on this machine."""
    return [
        {"resource": source["resource"]}
        if source.get("resource", "").lower().startswith("session:")
        else source
        for source in sources
    ]
