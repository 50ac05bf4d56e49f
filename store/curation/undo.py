"""Undo and redo: a step's bytes are put back only if nothing has touched them since."""

import json
import os
import re
from collections.abc import Mapping

from memtui.store.curation.steps import record
from memtui.store.debug import tolerating
from memtui.store.entries import entry_file, events
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.entries.origin import STORE
from memtui.store.errors import Blocked, Refusal
from memtui.store.repo import git, layout, pathname
from memtui.store.storage import event_log, log_files, scaffold, undo_stack
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store

_UNDOING = {Verb.KEPT: Verb.UNKEPT, Verb.CONFIRMED: Verb.UNDID}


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
        data = change.content(name) or b""
        change.put(name, None)
        if skip:
            return change.finish("Skipped that step; no entry was changed", undoable=False)
        what = "the last step"
        try:
            step = undo_stack.read(data)
            what = f"“{step.summary}”"
            _put_back(change, step, backwards)
        except Refusal as refusal:
            raise Blocked(f"cannot {verb} {what}: {refusal}") from None
        step = _unlog(change, step) if backwards else _log_again(change, step)
        change.put(name.removesuffix(old) + new, undo_stack.write(step))
        summary = f"{'Undid' if backwards else 'Redid'}: {step.summary}"
        if backwards and step.is_first:
            _take_set_up_back(change)
        emptied = change.emptied()
        # A folder that was never committed cannot look renamed, so it can go without a trace.
        if emptied:
            change.keep(git.committed(store.repository, emptied))
        outcome = change.finish(summary, undoable=False)
        for folder in (layout.LOG, *emptied):
            with tolerating(OSError):
                os.removedirs(store.repository.locate(folder))
        return outcome


def _take_set_up_back(change: Change) -> None:
    """Remove the set-up files, if they are untouched, unknown to git and all that is left."""
    repository = change.repository
    names = {
        repository.shown(os.path.join(at, name))
        for at, _, own in os.walk(repository.locate(layout.MEMORY))
        for name in own
    }
    left = {name: data for name in names if (data := change.content(name)) is not None}
    is_bare = all(n in scaffold.FILES and d == scaffold.FILES[n].encode() for n, d in left.items())
    if is_bare and not git.run(repository, "ls-files", "--", layout.MEMORY):
        for name in left:
            change.put(name, None)


def _put_back(change: Change, step: undo_stack.Step, backwards: bool) -> None:
    is_mine = all(map(layout.is_private, step.edits)) and any(
        origin.holds(file) for origin in change.store.my_origins for file in step.edits
    )
    if step.branch != change.branch and not is_mine:
        raise Refusal(f"it was done on the branch {step.branch}, and this is {change.branch}")
    for file, (before, after) in step.edits.items():
        expected, wanted = (after, before) if backwards else (before, after)
        if pathname.name_of(file) != layout.KEEP and change.content(file) != expected:
            raise Refusal(f"{change.repository.shown(file)} has changed since")
        change.put(file, wanted)


def _unlog(change: Change, step: undo_stack.Step) -> undo_stack.Step:
    """Take a step's lines out of the log. Once they are committed, log the undo instead.

    Return the step with the lines that were taken out, for a redo to put back.
    """
    shared = [file for file in step.logged if file != layout.MY_LOG]
    if not step.logged or (shared and git.committed(change.repository, shared)):
        _answer(change, step, _UNDOING)
        answers = change.logged()
        _record(change, step, Verb.UNDID)
        return step._replace(logged=answers)
    for file, lines in step.logged.items():
        change.put(file, log_files.without(change.content(file) or b"", lines))
    return step


def _log_again(change: Change, step: undo_stack.Step) -> undo_stack.Step:
    """Put back the lines that an undo took out, or else log the redo."""
    if not step.logged:
        _record(change, step, Verb.REDID)
        return step
    if _answer(change, step, {undone: did for did, undone in _UNDOING.items()}):
        _record(change, step, Verb.REDID)
        return step._replace(logged=change.logged())
    shared = [file for file in step.logged if file != layout.MY_LOG]
    if shared and not git.committed(change.repository, shared):
        for file, lines in step.logged.items():  # Where the next step to redo expects them.
            kept = (change.content(file) or b"").splitlines()
            change.put(file, b"\n".join([*kept, lines.encode()]))
        return step
    for file, lines in step.logged.items():
        for line in lines.split("\n")[:-1]:
            change.log_as_it_was(json.loads(line), mine=file == layout.MY_LOG)
    return step._replace(logged=change.logged())


def _answer(change: Change, step: undo_stack.Step, opposites: Mapping[Verb, Verb]) -> bool:
    """Log the opposite of each of a step's decisions that no file holds. Return whether any is."""
    lines = [
        (event, file == layout.MY_LOG)
        for file, logged in step.logged.items()
        for event in map(json.loads, logged.split("\n")[:-1])
        if event.get("did") in opposites
        and ("drift" in event or event["did"] in (Verb.KEPT, Verb.UNKEPT))
    ]
    for event, is_mine in lines:
        did = opposites[event["did"]]
        about = {key: event.get(key, "") for key in ("scope", "id", "drift")}
        change.log(event["type"], events.summary(did, event["id"]), is_mine, did=did, **about)
    return bool(lines)


def _record(change: Change, step: undo_stack.Step, verb: Verb) -> None:
    """Log an undo or redo for each entry that the log already follows, so it is in its history."""
    files = [f for f in step.edits if STORE.holds(f) and layout.is_entry_name(f)]
    # A share moves the entry's own lines, and must leave none behind.
    if not files or any(pathname.parent(file) == layout.LOG for file in step.edits):
        return
    followed = {event.id for event in event_log.read(change.store, raw=True).events}
    by_id: dict[str, Entry] = {}
    for file in files:
        was, now = change.edits[file]
        data = now or was or b""
        # Parsing each of thousands of files would be most of what the undo costs.
        if not followed.isdisjoint(re.findall(r"\w+", data[:200].decode("latin-1"))):
            entry = entry_file.read(file, data)
            if entry.id in followed and (now or entry.id not in by_id):
                by_id[entry.id] = entry
    for entry in by_id.values():
        record(change, verb, entry)
