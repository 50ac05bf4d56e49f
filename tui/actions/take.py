"""Fetches the team's branches, and uses or dismisses what they offer."""

from collections.abc import Callable, Sequence

from memtui.store.team.receiving.offer import Offer
from memtui.store.text.plain import count
from memtui.tui.actions.performer import Performer


def fetch(performer: Performer, then: Callable[[], object]) -> None:
    """Fetch in the background, since the network may be slow, and say what is new."""
    workspace = performer.workspace
    if workspace.is_fetching:
        return
    known = {offer.name for offer in workspace.offers}

    def work() -> list[Offer]:
        workspace.memory.team.fetch()
        return workspace.memory.team.every()

    def show(offers: list[Offer]) -> None:
        workspace.take_offers(offers)
        new = sum(offer.name not in known for offer in workspace.waiting_offers)
        performer.say(f"Fetched: {count(new, 'new offer') if new else 'nothing new'}.", "")
        then()

    def end() -> None:
        workspace.is_fetching = False

    workspace.is_fetching = True
    performer.say("Fetching…", "muted")
    performer.jobs.in_background(work, show, always=end)


def use(performer: Performer, offers: Sequence[Offer]) -> None:
    performer.perform(lambda: performer.workspace.memory.team.use(*offers), size=len(offers))


def dismiss(performer: Performer, offers: Sequence[Offer]) -> None:
    performer.perform(lambda: performer.workspace.memory.team.dismiss(*offers))
