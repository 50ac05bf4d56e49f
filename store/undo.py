"""Undo and redo: a step's bytes are put back only if nothing has touched them since."""

import os
from contextlib import suppress

from memtui.store import git, journal, layout
from memtui.store.change import Change, Outcome, changing
from memtui.store.errors import Refusal
from memtui.store.store import Store


class Blocked(Refusal):
    """The step cannot be replayed as things are now. It can be skipped."""


def undo(store: Store, *, skip: bool = False) -> Outcome:
    return _replay(store, "undo", skip)


def redo(store: Store, *, skip: bool = False) -> Outcome:
    return _replay(store, "redo", skip)


def _replay(store: Store, verb: str, skip: bool) -> Outcome:
    backwards = verb == "undo"
    old, new = (journal.DONE, journal.UNDONE) if backwards else (journal.UNDONE, journal.DONE)
    with changing(store) as change:
        steps = journal.stack(store.repository, old)
        if not steps:
            raise Refusal(f"nothing to {verb}")
        name = steps[-1 if backwards else 0]
        record = change.content(name) or b""
        change.put(name, None)
        if skip:
            return change.finish("Skipped that step; no entry was changed", undoable=False)
        what = "the last step"
        try:
            step = journal.read(record)
            what = f"“{step.summary}”"
            _put_back(change, step, backwards)
        except Refusal as refusal:
            raise Blocked(f"cannot {verb} {what}: {refusal}") from None
        change.put(name.removesuffix(old) + new, record)
        summary = f"{'Undid' if backwards else 'Redid'}: {step.summary}"
        if not all(file.startswith(layout.PRIVATE) for file in step.edits):
            change.log("curation", summary)
        emptied = change.emptied()
        # A folder that was never committed cannot look renamed, so it can go without a trace.
        if emptied:
            change.keep(git.committed(store.repository, emptied))
        outcome = change.finish(summary, undoable=False)
        for folder in emptied:
            with suppress(OSError):
                os.removedirs(store.repository.locate(folder))
        return outcome


def _put_back(change: Change, step: journal.Step, backwards: bool) -> None:
    if step.branch != change.branch:
        raise Refusal(f"it was done on the branch {step.branch}, and this is {change.branch}")
    for file, (before, after) in step.edits.items():
        expected, wanted = (after, before) if backwards else (before, after)
        if layout.name_of(file) != layout.KEEP and change.content(file) != expected:
            raise Refusal(f"{change.repository.shown(file)} has changed since")
        change.put(file, wanted)
