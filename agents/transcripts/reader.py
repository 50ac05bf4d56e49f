"""The base class of transcript readers, which turn records into moments."""

import os
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, ClassVar

from memtui.agents.calls import tools
from memtui.agents.calls.call import text_in
from memtui.agents.transcripts import changes, own_words
from memtui.store.errors import Refusal
from memtui.store.repo.repository import Repository
from memtui.store.storage.sessions import Moment, MomentKind, Result, Via

_EXIT = re.compile(r"(?im)(?:^exit code: |with exit code )(-?\d+)")
_MOST_OPEN_CALLS = 200


class Reader:
    """Turns one transcript's records into raw moments.

    A command's `result` is what the host reported, and its `failure` is its whole output. A
    person's moment with no text marks a turn that someone else began.
    """

    host: ClassVar[str]

    def __init__(self, state: dict[str, Any]) -> None:
        """Start from `state`, which lasts between captures and must hold no one's words."""
        self.state = state
        self.identity = ""
        """Names what is being read, alike in every copy of it. Empty if nothing does."""
        self._calls: dict[str, tuple[str, Any]] = {}

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        raise NotImplementedError

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        """Yield the files that may hold sessions in these work trees; the caller checks each."""
        raise NotImplementedError

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        raise NotImplementedError

    def is_waiting(self) -> bool:
        """Whether it holds something that only a later record makes a moment of."""
        return bool(self._calls)

    def prompted(self, text: str, at: str, via: Via = Via.PROMPT) -> Iterator[Moment]:
        """Yield the moment for a message in the person's role."""
        if own_words.is_stop(text):
            self.state["is_stopped"] = True
        # What a sub-agent is told comes from its parent, not from the person.
        text = "" if self.state.get("is_helper") else own_words.without_injections(text)
        if text and self.state.pop("is_stopped", False):
            via = via or Via.INTERRUPTION
        yield Moment(MomentKind.PERSON, text, at, via=via)

    def said(self, by_person: bool, text: str, at: str) -> Iterator[Moment]:
        """Yield the moment for a message, unless it is blank."""
        if by_person and text.strip():
            yield from self.prompted(text, at)
        elif text.strip():
            self.state.pop("is_stopped", None)
            yield Moment(MomentKind.AGENT, text, at)

    def answered(self, question: str, answer: str, at: str) -> Iterator[Moment]:
        if answer.strip() and not self.state.get("is_helper"):
            yield Moment(MomentKind.AGENT, question, at)
            yield Moment(MomentKind.PERSON, answer, at, via=Via.ANSWER)

    def began(self, id: str, tool: str, arguments: Any) -> None:
        """Remember a tool call until `ended` is given its result."""
        if len(self._calls) > _MOST_OPEN_CALLS:
            del self._calls[next(iter(self._calls))]
        self._calls[id] = (tool, arguments)

    def ended(
        self, id: str, result: Result, output: str, at: str, earlier: str | None = None
    ) -> Iterator[Moment]:
        if id in self._calls:
            yield from self.used(*self._calls.pop(id), result, output, at, earlier)

    def used(
        self,
        tool: str,
        arguments: Any,
        result: Result,
        output: str,
        at: str,
        earlier: str | None = None,
    ) -> Iterator[Moment]:
        """Yield the moments of a finished tool call: a command, or the files read or edited.

        `earlier` is what an edited file held, where the transcript tells.
        """
        command = tools.command_in(arguments)
        if command and "*** Begin Patch" not in command:
            yield Moment(MomentKind.COMMAND, command, at, output, result)
        elif result not in (Result.FAILED, Result.REFUSED):
            touches = tools.touches(tool, arguments, self.state.get("cwd", ""))[0]
            for (path, writes), own in groupby(touches, lambda touch: (touch.path, touch.writes)):
                change = changes.by_touches(list(own), earlier) if writes else None
                # Only on Windows is a path with a drive known to be absolute when it is joined.
                path = re.sub(r"^.*/(?=[A-Za-z]:[\\/])", "", path)
                yield Moment(
                    MomentKind.EDIT if writes else MomentKind.READ, path, at, change=change
                )


def by_status(status: object) -> Result:
    """Return what an exit status says. None says nothing."""
    if status is None:
        return Result.UNKNOWN
    return Result.PASSED if str(status) == "0" else Result.FAILED


def by_last_lines(output: str, otherwise: Result) -> Result:
    """Return the result for a host that ends a command's output with its exit status."""
    statuses = _EXIT.findall(output[-300:])
    return by_status(statuses[-1]) if statuses else otherwise


def text_of(content: Any) -> str:
    """Return a message's text, whether its content is a string or a list of parts."""
    if isinstance(content, list):
        return "\n".join(
            filter(None, (text_in(part, "text") for part in content if not part.get("thought")))
        )
    return content if isinstance(content, str) else ""


def blocks_of(content: Any) -> list[Any]:
    return content if isinstance(content, list) else []


def same_repository(folder: str, roots: list[str]) -> bool:
    """Whether the folder is in one of these work trees, and not in a repository nested there."""
    try:
        root = os.path.normcase(Repository.holding(folder).root)
        return root in map(os.path.normcase, roots) and os.path.isabs(folder)
    except (Refusal, ValueError, OSError):
        return False
