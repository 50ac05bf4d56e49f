"""Holds what fetched branches change against my work tree, and keeps what it lacks."""

import time
from collections.abc import Iterator, Mapping, Sequence

from memtui.store.entries import borrowed
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Action, Status
from memtui.store.errors import Refusal
from memtui.store.formats import audience
from memtui.store.repo import layout
from memtui.store.repo.branches import Branch
from memtui.store.storage import transaction
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.team import code_owners
from memtui.store.team.receiving import scanning
from memtui.store.team.receiving.offer import IDLE_DAYS, Offer, OfferKind
from memtui.store.team.receiving.scanning import BranchChange


def every(store: Store, catalog: Catalog, fetched: Sequence[Branch]) -> list[Offer]:
    """Return each offer once, used or dismissed or not: the merged ones, then the newest."""
    if not (found := scanning.scan(store, fetched)):
        return []
    idle_before = min(max(branch.time for branch in fetched), time.time()) - IDLE_DAYS * 86400
    mine, owners = _OwnBranch(catalog), code_owners.read(store.repository)
    offers: dict[object, Offer] = {}
    for one in found:
        if not (judged := mine.lacks(one)):
            continue
        branch, entry = one.branch, judged[1]
        offer = Offer(
            *judged,
            one.blob,
            (branch.name,),
            one.author,
            time.strftime("%Y-%m-%d", time.gmtime(min(branch.time, 2**35))),
            branch.is_default,
            branch.time < idle_before and not branch.is_default,
            owners.of(entry.place) if owners else (),
        )
        # AGENTS.md and CLAUDE.md often say the same.
        heading = entry.headline * _renames(entry, offer.over)
        key = (offer.kind, entry.body, entry.place, heading) if entry.in_file else offer.name
        if first := offers.get(key):
            offer = first._replace(branches=tuple(dict.fromkeys((*first.branches, branch.name))))
            if entry.in_file and entry.agents != first.entry.agents and entry.id != first.entry.id:
                hosts = audience.union([first.entry.agents, entry.agents])
                offer = offer._replace(entry=first.entry._replace(agents=hosts))
        offers[key] = offer
    return list(offers.values())


def waiting(store: Store, catalog: Catalog, offers: Sequence[Offer]) -> list[Offer]:
    """Leave out the offers that are in use, and those that were dismissed."""
    settled = dismissed(transaction.current(store.repository, layout.DISMISSED))
    used = {copied(entry) for entry in catalog.borrowed}
    # What I shared may stand in for sections that its branch shows as retired.
    own = (tie for entry in catalog.borrowed if (tie := entry.borrowed) and tie["is_own"])
    replaced = {(id, tie["branch"]) for tie in own for id in tie["over"] if id != tie["id"]}
    return [
        offer
        for offer in offers
        if offer.name not in settled
        and tie_of(offer) not in used
        and (offer.entry.id, *offer.branches) not in replaced
    ]


def dismissed(data: bytes | None) -> set[str]:
    return set((data or b"").decode(errors="replace").split())


def effect(offer: Offer) -> tuple[Entry, bool]:
    """Return the entry that using it would copy, and whether that is to retire it."""
    entry = offer.entry
    if entry.action == Action.ADD or not entry.is_proposal:
        return entry, offer.kind == OfferKind.RETIREMENT
    if entry.action == Action.ARCHIVE:
        return offer.over[0], True
    return offer.over[0]._replace(scope=entry.scope, match=entry.match), False


def copied(copy: Entry) -> tuple[str, str, bool] | None:
    """Return what a used copy is of, as `tie_of` does for an offer."""
    tie = copy.borrowed
    return (tie["id"], tie["version"], tie["retires"]) if tie else None


def tie_of(offer: Offer) -> tuple[str, str, bool]:
    """Return the id and version that using it would copy, and whether to retire that."""
    entry, retires = effect(offer)
    return entry.id, entry.version, retires


def find(offers: Sequence[Offer], name: str) -> Offer | None:
    """Return the offer with this id, name or prefix of one. Refuse if there are several."""
    wanted = name.strip().lower()
    found = [offer for offer in offers if wanted in (offer.entry.id, offer.name)] or [
        offer for offer in offers if wanted and offer.name.startswith(wanted)
    ]
    if len(found) > 1:
        choices = ", ".join(f"{offer.name} ({offer.branches[0]})" for offer in found[:10])
        raise Refusal(f"{name} could be any of {choices}")
    return found[0] if found else None


class _OwnBranch:
    def __init__(self, catalog: Catalog) -> None:
        self._theirs = borrowed.of_the_team((*catalog.entries, *catalog.sections))
        proposals = [e for folder in layout.PROPOSAL_FOLDERS for e in catalog.entries_in(folder)]
        self._proposed = {e.id for e in proposals if e.folder != layout.APPROVED}
        self._rejected = {(e.body, e.place) for e in proposals if e.status == Status.REJECTED}
        live = (e for e in (*catalog.live, *catalog.sections) if not e.is_mine)
        self._said = {(entry.body, entry.place) for entry in live}

    def lacks(self, found: BranchChange) -> tuple[OfferKind, Entry, tuple[Entry, ...]] | None:
        """Return what a branch's change is to me and what it is over, or None if it is nothing."""
        entry = found.entry
        own, words = self._theirs.get(entry.id), (entry.body, entry.place)
        if found.retires:
            is_there = own and own.status == Status.LIVE
            # Another file may go on saying it, and a section may be part of a larger one.
            if is_there and own and own.in_file:
                is_there = own.id == entry.id and len(own.in_file.spans) == 1
            return (OfferKind.RETIREMENT, own, (own,)) if own and is_there else None
        over = tuple(_live(self._theirs, [*entry.affects, *found.replaces]))
        if entry.is_proposal:
            is_known = own or entry.id in self._proposed or words in self._rejected
            is_idle = not over and (entry.action != Action.ADD or words in self._said)
            return None if is_known or is_idle else (OfferKind.PROPOSAL, entry, over)
        if entry.in_file and words in self._said and not _renames(entry, (own, *over)):
            return None
        if own is None or (own.id != entry.id and not found.was):
            return (OfferKind.CHANGE if over else OfferKind.NEW), entry, over
        if own.status == Status.ARCHIVED:
            return (OfferKind.NEW, entry, (own,)) if found.was == Status.ARCHIVED else None
        is_new = found.was in ("", Status.PROPOSED)
        if own.version == entry.version or (is_new and not found.branch.is_default):
            return None
        return OfferKind.CHANGE, entry, (own, *over)


def _renames(section: Entry, over: Sequence[Entry | None]) -> bool:
    """Whether it is one of these sections under another heading."""
    same = (old for old in over if old and (old.path, old.body) == (section.path, section.body))
    return any(old.headline != section.headline for old in same)


def _live(theirs: Mapping[str, Entry], ids: Sequence[str]) -> Iterator[Entry]:
    found = filter(None, map(theirs.get, dict.fromkeys(ids)))
    return (entry for entry in found if entry.status == Status.LIVE)
