"""`Actions` holds every family of actions, each imported on first use, after the first frame."""

from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from memtui.tui.actions.performer import Performer

if TYPE_CHECKING:
    from collections.abc import Sequence

    from memtui.store.entries.entry import Entry
    from memtui.tui.actions.adopt import Adopter
    from memtui.tui.actions.commit import Committer
    from memtui.tui.actions.curate import Curator
    from memtui.tui.actions.edit import Editing
    from memtui.tui.actions.enforce import Enforcer

_FIRST_NEEDED = (
    "tui.actions.edit",
    "tui.actions.commit",
    "tui.tabs.inbox",
    "store.curation.approving",
    "store.curation.undo",
    "store.health.diff_rules",
)


class Actions:
    def __init__(self, performer: Performer) -> None:
        self.performer = performer

    @cached_property
    def curator(self) -> "Curator":
        from memtui.tui.actions.curate import Curator

        return Curator(self.performer)

    @cached_property
    def editing(self) -> "Editing":
        from memtui.tui.actions.edit import Editing

        return Editing(self.performer)

    @cached_property
    def committer(self) -> "Committer":
        from memtui.tui.actions.commit import Committer

        return Committer(self.performer)

    @cached_property
    def adopter(self) -> "Adopter":
        from memtui.tui.actions.adopt import Adopter

        return Adopter(self.performer)

    @cached_property
    def enforcer(self) -> "Enforcer":
        from memtui.tui.actions.enforce import Enforcer

        return Enforcer(self.performer)

    def share(self, chosen: "Sequence[Entry]") -> None:
        from memtui.tui.actions.share import Sharer

        Sharer(self.performer, chosen).begin()

    @staticmethod
    def preload() -> None:
        """Import what the first action would otherwise wait for."""
        for module in _FIRST_NEEDED:
            import_module(f"memtui.{module}")
