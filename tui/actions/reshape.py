"""The actions that cut an entry, merge several, and set keys on all marked rows."""

from collections.abc import Sequence
from typing import Any

from memtui.store.curation import reshaping
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.tui.actions.curate import Then, only
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.cut import CutDialog
from memtui.tui.dialogs.set_keys import SetKeys


def cut(performer: Performer, chosen: Sequence[Entry], then: Then) -> None:
    entry = only(chosen)

    def make(at: list[int]) -> None:
        performer.show_outcome(done := performer.workspace.memory.cut(entry, at=at))
        then(done.entries[0])

    performer.open(CutDialog(entry, make))


def merge(performer: Performer, chosen: Sequence[Entry], then: Then) -> None:
    if len(chosen) < 2:
        raise Refusal("mark the rows to merge first, with space")
    performer.perform(
        lambda: performer.workspace.memory.merge(*chosen),
        lambda done: then(done.entries[0]),
        size=len(chosen),
    )


def set_keys(performer: Performer, chosen: Sequence[Entry]) -> None:
    reshaping.require_reshapable(chosen)

    def save(keys: dict[str, Any]) -> None:
        memory = performer.workspace.memory
        performer.show_outcome(memory.set_keys(*chosen, keep_own_tags=True, **keys))

    performer.open(SetKeys(chosen, save))
