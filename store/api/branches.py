"""`memory.team`: what the team's fetched branches offer, and taking it."""

from collections.abc import Sequence

from memtui.store.api.reading import AnyPath, ReadOnlyMemory
from memtui.store.errors import Refusal
from memtui.store.repo import branches, git
from memtui.store.slices.select import hangs_within
from memtui.store.storage.outcome import Outcome
from memtui.store.team.receiving import offers
from memtui.store.team.receiving.offer import Offer


class Team:
    def __init__(self, memory: ReadOnlyMemory) -> None:
        self._memory, self._store, self._repository = memory, memory.store, memory.repository

    def has_remote(self) -> bool:
        """Whether there is anywhere to fetch from, or to share through."""
        return bool(git.ask(self._repository, "remote"))

    def fetch(self) -> None:
        """Fetch every remote. Git is never let prompt."""
        from memtui.store.team.receiving import using

        using.fetch(self._repository)

    def offers(self, path: AnyPath = ".") -> list[Offer]:
        """What fetched branches have at or below a path that is not here, in use or dismissed."""
        within = self._memory.resolve(path)
        return [offer for offer in self.waiting(self.every()) if hangs_within(offer.entry, within)]

    def every(self) -> list[Offer]:
        """All offers. It also deletes the used copies that have ended."""
        catalog, fetched = self._memory.catalog(), branches.fetched(self._repository)
        if fetched and any(e.borrowed for own in catalog.folders.values() for e in own):
            from memtui.store.team.receiving import using

            using.tidy(self._store.for_background(), catalog)
        return offers.every(self._store, catalog, fetched)

    def waiting(self, among: Sequence[Offer]) -> list[Offer]:
        """Those of the offers that are neither in use nor dismissed. It starts no git."""
        return offers.waiting(self._store, self._memory.catalog(), among)

    def find(self, name: str, among: Sequence[Offer] | None = None) -> Offer | None:
        """The offer with this id, `Offer.name` or prefix. One that is waiting comes first."""
        among = self.every() if among is None else among
        return offers.find(self.waiting(among), name) or offers.find(among, name)

    def use(self, *refs: str | Offer) -> Outcome:
        """Copy what is offered into `mine`, until the team has settled it."""
        from memtui.store.team.receiving import using

        among = self.every() if any(isinstance(ref, str) for ref in refs) else ()
        return using.use(self._store, _each_once([self._get(ref, among) for ref in refs]))

    def dismiss(self, *refs: str | Offer) -> Outcome:
        """Hide offers until they say something else. Given a used one's id, stop using it."""
        from memtui.store.team.receiving import using

        among = self.every() if any(isinstance(ref, str) for ref in refs) else ()
        waiting = self.waiting(among)
        catalog = self._memory.catalog()
        every = (*catalog.overtaken, *catalog.set_aside, *catalog.borrowed)
        used = list({e.file: e for e in every}.values())
        named = {name: e for e in used if e.borrowed for name in (e.id, e.borrowed["id"])}
        chosen, ties = [], set()
        for ref in refs:
            if isinstance(ref, str) and ref in named and not offers.find(waiting, ref):
                ties.add(offers.copied(named[ref]))
            else:
                chosen.append(self._get(ref, among))
        chosen += [offer for offer in among if offers.tie_of(offer) in ties]
        ties.update(map(offers.tie_of, chosen))
        copies = [copy for copy in used if offers.copied(copy) in ties]
        return using.dismiss(self._store, chosen if copies else _each_once(chosen), copies)

    def into_inbox(self, *names: str) -> dict[str, str]:
        """Copy the named proposals that only a branch has into the Inbox, and return their ids."""
        catalog = self._memory.pinned(*names).catalog()
        unknown = {name for name in names if not catalog.has_own(name)}
        among = self.every() if unknown else []
        if not (found := {name: offer for name in unknown if (offer := self.find(name, among))}):
            return {}
        from memtui.store.team.receiving import using

        using.into_inbox(self._store, list(found.values()))
        return {name: offer.entry.id for name, offer in found.items()}

    def _get(self, ref: str | Offer, among: Sequence[Offer]) -> Offer:
        if found := self.find(ref, among) if isinstance(ref, str) else ref:
            return found
        raise Refusal(f"no fetched branch offers {ref}; `memtui fetch` looks again")


def _each_once(chosen: Sequence[Offer]) -> list[Offer]:
    if not chosen:
        raise Refusal("name at least one offer")
    return list({offer.name: offer for offer in chosen}.values())
