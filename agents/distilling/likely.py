"""Marks the moments of a session that may be worth an entry. They are never filed."""

from collections.abc import Sequence
from enum import StrEnum

from memtui.agents.distilling import cures
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType
from memtui.store.storage.sessions import Moment, MomentKind, Note, Via, citation
from memtui.store.text.cues import sounds_like_correction


class Likely(StrEnum):
    """Why a moment is marked."""

    REFUSAL = "refused, with a reason"
    CORRECTION = "may be a correction"
    OVERCOME = "failed, and was overcome"


def marks(moments: Sequence[Moment]) -> dict[int, Likely]:
    """Return the marked moments by their numbers, in order."""
    found = {}
    for number, moment in enumerate(moments):
        if moment.kind == MomentKind.PERSON:
            if moment.via == Via.REFUSAL:
                found[number] = Likely.REFUSAL
            elif sounds_like_correction(moment.text):
                found[number] = Likely.CORRECTION
        elif moment.failure and any(not c.failed.only_looks for c in cures.after(moments, number)):
            found[number] = Likely.OVERCOME
    return found


def as_entry(note: Note, moments: Sequence[Moment], number: int) -> Entry:
    """Return an unsaved entry with a moment's words, for a person to rewrite."""
    moment = moments[number]
    body, type = (
        moment.text,
        EntryType.RULE if moment.kind == MomentKind.PERSON else EntryType.LESSON,
    )
    if moment.failure and (found := cures.after(moments, number)):
        body = found[0].advice
    source = {"resource": citation(note.id, number)}
    return Entry("", "", "", "", body=body, type=type, sources=(source,))
