"""Undo and redo: a step's bytes are put back only if nothing has touched them since."""

import os
import re

from memtui.store.debug import tolerating
from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import EventType, Verb
from memtui.store.entries.naming import called
from memtui.store.entries.origin import STORE
from memtui.store.errors import Blocked, Refusal
from memtui.store.repo import git, layout, pathname
from memtui.store.storage import event_log, undo_stack
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store

# A larger step is logged only for the entries that the log already follows one by one.
_MOST_LOGGED = 20


def undo(store: Store, *, skip: bool = False) -> Outcome:
    return _replay(store, "undo", skip)


def redo(store: Store, *, skip: bool = False) -> Outcome:
    return _replay(store, "redo", skip)


def _replay(store: Store, verb: str, skip: bool) -> Outcome:
    backwards = verb == "undo"
    old, new = (
        (undo_stack.DONE, undo_stack.UNDONE) if backwards else (undo_stack.UNDONE, undo_stack.DONE)
    )
    with changing(store) as change:
        steps = undo_stack.stack(store.repository, old)
        if not steps:
            raise Refusal(f"nothing to {verb}")
        name = steps[-1 if backwards else 0]
        record = change.content(name) or b""
        change.put(name, None)
        if skip:
            return change.finish("Skipped that step; no entry was changed", undoable=False)
        what = "the last step"
        try:
            step = undo_stack.read(record)
            what = f"“{step.summary}”"
            _put_back(change, step, backwards)
        except Refusal as refusal:
            raise Blocked(f"cannot {verb} {what}: {refusal}") from None
        change.put(name.removesuffix(old) + new, record)
        summary = f"{'Undid' if backwards else 'Redid'}: {step.summary}"
        if not all(file.startswith(layout.PRIVATE) for file in step.edits):
            _record(change, step, Verb.UNDID if backwards else Verb.REDID, summary)
        emptied = change.emptied()
        # A folder that was never committed cannot look renamed, so it can go without a trace.
        if emptied:
            change.keep(git.committed(store.repository, emptied))
        outcome = change.finish(summary, undoable=False)
        for folder in emptied:
            with tolerating(OSError):
                os.removedirs(store.repository.locate(folder))
        return outcome


def _put_back(change: Change, step: undo_stack.Step, backwards: bool) -> None:
    if step.branch != change.branch:
        raise Refusal(f"it was done on the branch {step.branch}, and this is {change.branch}")
    for file, (before, after) in step.edits.items():
        expected, wanted = (after, before) if backwards else (before, after)
        if pathname.name_of(file) != layout.KEEP and change.content(file) != expected:
            raise Refusal(f"{change.repository.shown(file)} has changed since")
        change.put(file, wanted)


def _record(change: Change, step: undo_stack.Step, verb: Verb, summary: str) -> None:
    """Log an undo or redo, with a line for each entry so that it shows in the entry's history."""
    entries = _entries_changed(change, step)
    if not entries:
        change.log(EventType.CURATION, summary, did=verb)
    for entry in entries:
        name = called([entry])
        is_clear = len(entries) == 1 or name in summary
        said = summary if is_clear else f"{summary}, among them {name}"
        change.log(EventType.CURATION, said, scope=entry.scope, id=entry.id, did=verb)


def _entries_changed(change: Change, step: undo_stack.Step) -> list[Entry]:
    files = [f for f in step.edits if STORE.holds(f) and layout.is_entry_name(f)]
    is_large = len({pathname.name_of(file) for file in files}) > _MOST_LOGGED
    followed = {event.id for event in event_log.read(change.store).events} if is_large else set()
    by_id: dict[str, Entry] = {}
    for file in files:
        was, now = change.edits[file]
        data = now or was or b""
        # Parsing each of thousands of files would be most of what the undo costs.
        if is_large and followed.isdisjoint(re.findall(r"\w+", data[:200].decode("latin-1"))):
            continue
        entry = entry_file.read(file, data)
        is_wanted = entry.id in followed or not is_large
        if is_wanted and not entry.problem and (now or entry.id not in by_id):
            by_id[entry.id] = entry
    return list(by_id.values())
