"""Writes a session as a model reads it: what was said, what failed and what came after."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.agents.transcripts.folders import Folders
from memtui.store.storage.sessions import Moment, MomentKind, Via
from memtui.store.text.plain import count
from memtui.store.text.secrets import Redactor

_PERSON, _REPLY, _ASIDE, _COMMAND = 2400, 2400, 500, 240
"""The most characters of a person's message, a closing reply, a remark on the way, a command."""
_SAYS_NOTHING = 200
"""A remark shorter than this mostly announces the next tool call."""
_AFTER_A_FAILURE = 3
_MOST_FILES = 6
_VIA = {
    Via.PROMPT: "",
    Via.REFUSAL: " (refusing a tool call)",
    Via.ANSWER: " (answering)",
    Via.INTERRUPTION: " (interrupting)",
}


class SentLine(NamedTuple):
    """One moment as it is sent."""

    moment: int
    kind: MomentKind
    text: str


def lines(folders: Folders, moments: Sequence[Moment], start: int) -> Iterator[SentLine]:
    """Yield the lines for the moments from `start`. Commands that simply worked are left out."""
    redactor, since_failure = Redactor(personal=True), _AFTER_A_FAILURE
    edited: dict[str, None] = {}

    def cleaned(text: str, longest: int) -> str:
        # Redacted again: the release that captured it may have found less.
        text = redactor.text(folders.shortened(text))
        return _within(re.sub(r"[\r\n]\s*", "\n  ", text), longest)

    for number in range(start, len(moments)):
        moment, said = moments[number], ""
        following = moments[number + 1].kind if number + 1 < len(moments) else MomentKind.PERSON
        if moment.kind == MomentKind.EDIT:
            edited[moment.text], since_failure = None, _AFTER_A_FAILURE
        elif moment.kind == MomentKind.PERSON:
            said = f"PERSON{_VIA[moment.via]}: {cleaned(moment.text, _PERSON)}"
        elif moment.kind == MomentKind.AGENT and following == MomentKind.PERSON:
            said = f"AGENT: {cleaned(moment.text, _REPLY)}"
        elif moment.kind == MomentKind.AGENT:
            if len(moment.text) > _SAYS_NOTHING or since_failure < _AFTER_A_FAILURE:
                said = f"AGENT: {cleaned(moment.text, _ASIDE)}"
        elif moment.kind == MomentKind.COMMAND:
            since_failure += 1
            if moment.failure:
                since_failure = _AFTER_A_FAILURE if _ends_in_an_edit(moments, number) else 0
            if since_failure < _AFTER_A_FAILURE:
                ending = f"failed: {cleaned(moment.failure, _COMMAND)}" if moment.failure else ""
                said = f"RAN: {cleaned(moment.text, _COMMAND)}\n  => {ending or _ended(moment)}"
        if said and edited and following == MomentKind.PERSON:
            yield SentLine(number, MomentKind.EDIT, f"EDITED: {_listed(list(edited))}")
            edited.clear()
        if said:
            yield SentLine(number, moment.kind, said)


def _ends_in_an_edit(moments: Sequence[Moment], number: int) -> bool:
    """Whether the agent's next act was an edit: an ordinary red test, with nothing to learn."""
    acts = (MomentKind.EDIT, MomentKind.COMMAND, MomentKind.PERSON)
    later = (moment.kind for moment in moments[number + 1 : number + 20] if moment.kind in acts)
    return next(later, None) == MomentKind.EDIT


def _ended(command: Moment) -> str:
    return str(command.result) or "no error seen"


def _listed(files: list[str]) -> str:
    more = f" and {count(len(files) - _MOST_FILES, 'more file')}" * (len(files) > _MOST_FILES)
    return ", ".join(files[:_MOST_FILES]) + more


def _within(text: str, longest: int) -> str:
    """Cut out the middle of a long text: people write before and after what they paste."""
    if len(text) <= longest:
        return text
    head, tail = text[: longest * 2 // 3], text[-longest // 3 :]
    return f"{head.rpartition(' ')[0] or head} […] {tail.partition(' ')[2] or tail}"
