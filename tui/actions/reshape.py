"""The actions that cut an entry or defer its parts, merge several, and set keys on marked rows."""

from collections.abc import Sequence
from typing import Any

from memtui.agents.setup import no_hooks
from memtui.store.entries.entry import Entry
from memtui.store.health.finding import Fix
from memtui.store.slices.waiting import Deferrable
from memtui.tui.actions.curate import Then
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.cut import CutDialog
from memtui.tui.dialogs.deferring import DeferDialog
from memtui.tui.dialogs.set_keys import SetKeys


def cut(performer: Performer, chosen: Sequence[Entry], then: Then) -> None:
    entry = chosen[0]

    def make(at: list[int]) -> None:
        performer.show_outcome(done := performer.workspace.memory.cut(entry, at=at))
        then(done.entries[0])

    performer.open(CutDialog(entry, make))


def defer(performer: Performer, fix: Fix) -> None:
    memory = performer.workspace.memory

    def apply(ticked: list[Deferrable]) -> None:
        parts = [part._replace(doubt="") for part in ticked]
        performer.show_outcome(memory.health.fix(fix._replace(parts=parts)))

    performer.open(DeferDialog(fix.parts, no_hooks.warning(memory.repository), apply))


def merge(performer: Performer, chosen: Sequence[Entry], then: Then) -> None:
    performer.perform(
        lambda: performer.workspace.memory.merge(*chosen),
        lambda done: then(done.entries[0]),
        size=len(chosen),
    )


def set_keys(performer: Performer, chosen: Sequence[Entry]) -> None:
    def save(keys: dict[str, Any]) -> None:
        memory = performer.workspace.memory
        performer.show_outcome(memory.set_keys(*chosen, keep_own_tags=True, **keys))

    performer.open(SetKeys(chosen, save))
