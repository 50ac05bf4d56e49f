"""The action that makes a case for `memtui eval` from a session's moment."""

from collections.abc import Callable, Sequence

from memtui.agents.evals import from_session
from memtui.agents.evals.rehearsal import Rehearsal
from memtui.store.api import Memory
from memtui.store.entries.cases import Case
from memtui.store.storage.sessions import Moment, Note
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.case import CaseChoice, CaseDialog


def begin(performer: Performer, note: Note, moments: Sequence[Moment], number: int) -> None:
    memory = performer.workspace.memory
    start = from_session.case_at(memory, note, moments, number)

    def choices(case: Case) -> list[CaseChoice]:
        team = Rehearsal(Memory.open(memory.repository.root, mine=False))
        return [*map(CaseChoice._make, from_session.choices(team, case))]

    def look(case: Case, then: Callable[[Sequence[CaseChoice]], object]) -> None:
        performer.jobs.in_background(lambda: choices(case), then)

    def save(case: Case) -> None:
        performer.show_outcome(memory.add_case(case))

    performer.wait_for(
        "Finding what arrives",
        lambda: choices(start),
        lambda found: performer.open(CaseDialog(start, found, look, save)),
    )
