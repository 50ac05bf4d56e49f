"""Drafts a case from a moment of a captured session."""

from collections.abc import Sequence
from contextlib import suppress

from memtui.agents import hosts
from memtui.agents.evals.rehearsal import DEFAULT_HOST, Rehearsal
from memtui.store.api import Memory
from memtui.store.entries.cases import Case
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.storage.sessions import Moment, MomentKind, Note
from memtui.store.text.secrets import Redactor

_NEAREST = 8


def case_at(memory: Memory, note: Note, moments: Sequence[Moment], number: int) -> Case:
    """Return the person's last words by that moment, with the next file that the agent touched."""
    said = [at for at, moment in enumerate(moments) if moment.kind == MomentKind.PERSON]
    spoke = max((at for at in said if at <= number), default=next(iter(said), None))
    prompt = "" if spoke is None else Redactor(personal=True).text(moments[spoke].text)
    case = Case(host=note.host if note.host in hosts.NAMES else DEFAULT_HOST, prompt=prompt.strip())
    for moment in moments[number:]:
        if moment.kind in (MomentKind.READ, MomentKind.EDIT):
            with suppress(Refusal):  # It is outside the repository.
                return case._replace(path=memory.resolve(moment.text).path)
    return case


def choices(rehearsal: Rehearsal, case: Case) -> list[tuple[Entry, bool]]:
    """Return search's nearest entries and those that arrive now, each with whether it does."""
    arrived = {id: a.entry for id, a in rehearsal.play(case).items() if not a.is_named}
    nearest = rehearsal.nearest(case.prompt, _NEAREST)
    narrowest = sorted(arrived.values(), key=lambda entry: -len(entry.scope))
    return [(e, id in arrived) for id, e in {e.id: e for e in (*nearest, *narrowest)}.items()]
