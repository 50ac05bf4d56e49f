"""Distils what is new in the session notes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memtui.agents.distilling import built_in
from memtui.agents.distilling.filing import Filing
from memtui.agents.distilling.statements import Statement
from memtui.store.errors import Refusal
from memtui.store.storage import sessions, transaction
from memtui.store.storage.change import changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.sessions import Moment, MomentKind, Note
from memtui.store.storage.store import Store
from memtui.store.text.plain import count

BUILT_IN = "built-in"
MOST_BYTES = 200_000
_MOST_BYTES_A_CALL = 60_000
_MOST_CALLS = 20


class Batch(NamedTuple):
    note: Note
    end: int
    statements: Sequence[Statement] = ()
    prompt: str = ""


def by_wording(store: Store) -> Outcome:
    """Distil the new moments of each session with the built-in distiller, and file proposals."""
    batches = []
    for note in reversed(sessions.notes(store.repository)):
        if (start := note.distilled.get(BUILT_IN, 0)) < note.moments:
            statements = list(built_in.distil(_moments(store, note), start))
            batches.append(Batch(note, note.moments, statements))
    return _file(store, batches, BUILT_IN, "distilled")


def to_send(store: Store, most_bytes: int = MOST_BYTES) -> list[Batch]:
    """What `by_agent` would send: the newest sessions, as far as the cap allows."""
    from memtui.agents.distilling import by_agent

    batches = []
    for note in sessions.notes(store.repository):
        start = note.distilled.get("agent", 0)
        moments = _moments(store, note) if start < note.moments else []
        if any(moment.kind == MomentKind.PERSON for moment in moments[start:]):
            text, end = by_agent.prompt(moments, start, min(most_bytes, _MOST_BYTES_A_CALL))
            if end > start:
                batches.append(Batch(note, end, prompt=text))
                most_bytes -= len(text.encode())
    return batches[:_MOST_CALLS][::-1]


def by_agent(
    store: Store,
    host: str,
    batches: Sequence[Batch],
    seconds: float,
    failed: Callable[[str], object],
) -> Outcome:
    """Have the host's agent distil each batch, and file the proposals.

    It stops at the first failure: the next call would most likely fail too, and cost as much.
    """
    from memtui.agents.distilling.by_agent import distil

    answered = []
    for batch in batches:
        try:
            statements = distil(host, batch.prompt, _moments(store, batch.note), seconds)
        except Refusal as refusal:
            failed(str(refusal))
            break
        answered.append(batch._replace(statements=statements))
        store.progress(len(answered), len(batches))
    return _file(store, answered, "agent", f"distilled by {host}")


def _moments(store: Store, note: Note) -> list[Moment]:
    return list(sessions.moments(store.repository, note))


def _file(store: Store, batches: Sequence[Batch], distiller: str, by: str) -> Outcome:
    notes = []
    with changing(store) as change:
        filing = Filing(change, by)
        for batch in change.each(batches):
            moments = _moments(store, batch.note) if batch.statements else []
            for statement in batch.statements:
                try:
                    filing.file(statement, batch.note, moments)
                except Refusal as refusal:
                    notes.append(f"One statement could not be filed: {refusal}.")
        change.notes += [*notes, *filing.notes()]
        made = count(len(change.entries), "proposal")
        outcome = change.finish(
            f"Distilled {made} from {count(len(batches), 'session')}", undoable=False
        )
    with transaction.holding(store.repository, "capture-lock", 60):
        for batch in batches:
            if note := sessions.note(store.repository, batch.note.id):
                seen = {**note.distilled, distiller: batch.end}
                sessions.keep(store.repository, note._replace(distilled=seen))
    return outcome
