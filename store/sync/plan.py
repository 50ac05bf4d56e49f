"""`SyncPlan`: what a sync would change, or has changed."""

from collections.abc import Iterator
from typing import NamedTuple

from memtui.store.storage.edits import Edits, unified
from memtui.store.storage.outcome import Outcome


class SyncPlan(NamedTuple):
    targets: list[str]
    files: Edits
    """What would change in the work tree."""
    hand_edited: list[str]
    lingering: list[str]
    problems: list[str]
    outcome: Outcome

    def diff(self) -> Iterator[str]:
        return unified(self.files)
