"""One line of the usage record: what a hook did with some entries."""

from enum import StrEnum

from memtui.store.light import NamedTuple


class DeliveryOutcome(StrEnum):
    """What became of the entries that were due."""

    GIVEN = "given"
    HELD_BACK = "held back"
    LEFT_OUT = "left out"
    DENIED = "denied"
    WARNED = "warned"


class Delivery(NamedTuple):
    """One record of what a hook did with some entries, and why."""

    at: float
    host: str
    session: str
    agent: str
    stage: str
    outcome: DeliveryOutcome
    why: str
    ids: str
    """The entries' ids, separated by spaces."""

    @property
    def is_use(self) -> bool:
        return self.outcome in (DeliveryOutcome.GIVEN, DeliveryOutcome.DENIED)
