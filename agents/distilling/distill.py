"""Turns what is new in the session notes into proposals, with the person's agent or without."""

from collections.abc import Callable, Mapping, Sequence
from threading import Event

from memtui.agents.distilling import instructions, recurring, repetitions
from memtui.agents.distilling.filing import Filing
from memtui.agents.distilling.requests import AGENT, Request, Requests
from memtui.agents.distilling.statements import Repetition, Statement
from memtui.store.entries.naming import called
from memtui.store.storage import said_again, sessions, transaction
from memtui.store.storage.change import changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.said_again import SaidAgain
from memtui.store.storage.sessions import MomentKind, Note
from memtui.store.storage.store import Store
from memtui.store.text.cues import sounds_like_correction
from memtui.store.text.plain import count

BUILT_IN = "built-in"
"""The name under which a note records how far it has been read without a model."""
_INSTRUCTIONS, _FAILURES = "standing instructions", "recurring failures"


def without_a_model(store: Store) -> Outcome:
    """File the standing instructions in the new moments, and the failures that recur."""
    repository, known = store.repository, repetitions.WhereSaid(store)
    notes = sessions.notes(repository)[::-1]
    new = [note for note in notes if note.distilled.get(BUILT_IN, 0) < note.moments]
    stated: list[Statement] = []
    repeated: list[Repetition] = []
    for done, note in enumerate(new, 1):
        start = max(note.distilled.values(), default=0)  # An agent has found these, and more.
        for number, moment in enumerate(sessions.moments(repository, note)):
            if number < start or moment.kind != MomentKind.PERSON:
                continue
            found = list(instructions.in_message(moment.text, note.id, number))
            stated += (_unless_known(statement, known) for statement in found)
            if found or sounds_like_correction(moment.text):
                repeated += known.repeated_in(moment.text, note.id, number)
        store.progress(done, len(new))
    found_by = {_INSTRUCTIONS: stated, _FAILURES: recurring.failures(repository) if new else []}
    return _file(store, found_by, repeated, BUILT_IN, {note.id: note.moments for note in new})


def by_agent(
    store: Store,
    host: str,
    requests: Requests,
    seconds: float,
    failed: Callable[[str], object],
    stop: Event | None = None,
) -> Outcome:
    """Have the host's agent answer each request, and file what it proposes."""
    from memtui.agents.distilling import agent_cli, answers

    def answer_to(request: Request) -> answers.AgentAnswer:
        output = agent_cli.ask(host, request.text, answers.schema(), seconds, stop or Event())
        return answers.read(output, request, host)

    statements, repeated, read = [], [], dict[str, int]()
    for request, answer in agent_cli.in_turn(requests.calls, answer_to, store.progress, failed):
        statements += answer.statements
        repeated += answer.repetitions
        read |= {part.note.id: part.end for part in request.parts}
    outcome = _file(store, {f"distilled by {host}": statements}, repeated, AGENT, read)
    if requests.left:
        outcome.notes.append(f"{count(requests.left, 'session')} still unread.")
    return outcome


def _unless_known(statement: Statement, known: repetitions.WhereSaid) -> Statement:
    line = known.nearest(statement.text)
    if line and repetitions.only_insists(statement.text, line.text):
        return statement._replace(problem=f"{line.entry.id} says it already")
    return statement


def _file(
    store: Store,
    found_by: Mapping[str, Sequence[Statement]],
    repeated: Sequence[Repetition],
    distiller: str,
    read: Mapping[str, int],
) -> Outcome:
    """File the statements, then record the repetitions and how far each session has been read."""
    repository = store.repository
    with changing(store) as change:
        filing = Filing(change)
        for by, statements in found_by.items():
            for statement in statements:
                filing.file(statement, by)
        change.notes += (f"{number} {what}." for what, number in filing.tally.items())
        made = count(len(change.entries), "proposal")
        summary = f"Distilled {made} from {count(len(read), 'session')}"
        if distiller == AGENT:  # A model can make an id up.
            repeated = [said for said in repeated if said.entry in filing.catalog.by_id]
        outcome = change.finish(summary, undoable=False)
    with transaction.holding(repository, "capture-lock", 60):
        notes = {id: note for id in read if (note := sessions.note(repository, id))}
        again = _said_again([*repeated, *filing.repetitions], notes)
        said_again.record(repository, again)
        for note in notes.values():
            seen = {**note.distilled, distiller: read[note.id]}
            sessions.keep(repository, note._replace(distilled=seen))
    if ids := sorted({said.entry for said in again}):
        named = (f"{called([e])} ({id})" for id in ids[:3] if (e := filing.catalog.by_id.get(id)))
        outcome.notes.append(
            f"{count(len(ids), 'entry')} had to be said again: {', '.join(named)}."
        )
    return outcome


def _said_again(repeated: Sequence[Repetition], notes: Mapping[str, Note]) -> set[SaidAgain]:
    return {
        SaidAgain(entry, quote.session, quote.moment, notes[quote.session].started)
        for entry, quote in repeated
        if quote.session in notes
    }
