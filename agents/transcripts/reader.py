"""The base class of transcript readers, which turn records into moments and count unknown ones."""

import os
import re
from collections.abc import Iterator
from typing import Any, ClassVar

from memtui.agents.calls import tools
from memtui.agents.calls.call import text_in
from memtui.store.errors import Refusal
from memtui.store.repo.repository import Repository
from memtui.store.storage.sessions import Moment, MomentKind

_EXIT = re.compile(r"(?i)exit code:? (-?\d+)")
_MOST_OPEN_CALLS = 200


class Reader:
    host: ClassVar[str]

    def __init__(self, state: dict[str, Any]) -> None:
        """Start from `state`, which lasts between captures and must hold no one's words."""
        self.state = state
        self.skipped = 0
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

    def skip(self, *, is_known: bool) -> None:
        if not is_known:
            self.skipped += 1

    def said(self, by_person: bool, text: str, at: str) -> Iterator[Moment]:
        """Yield the moment for a message, unless it is blank."""
        # What a sub-agent is told comes from its parent, not from the person.
        if text.strip():
            yield Moment(
                MomentKind.PERSON
                if by_person and not self.state.get("is_helper")
                else MomentKind.AGENT,
                text,
                at,
            )

    def began(self, id: str, tool: str, arguments: Any) -> None:
        """Remember a tool call until `ended` is given its result."""
        if len(self._calls) > _MOST_OPEN_CALLS:
            del self._calls[next(iter(self._calls))]
        self._calls[id] = (tool, arguments)

    def ended(self, id: str, failed: bool, output: str, at: str) -> Iterator[Moment]:
        if id in self._calls:
            yield from self.used(*self._calls.pop(id), failed, output, at)

    def used(
        self, tool: str, arguments: Any, failed: bool, output: str, at: str
    ) -> Iterator[Moment]:
        """Yield the moments of a finished tool call: a command, or the files read or edited."""
        command = tools.command_in(arguments)
        if command and "*** Begin Patch" not in command:
            tail = output[-300:]
            if "code" in tail.lower() and (status := _EXIT.search(tail)):
                failed = status[1] != "0"
            failure = output or "failed"
            yield Moment(MomentKind.COMMAND, command, at, failure if failed else "")
        elif not failed:
            for touch in tools.touches(tool, arguments, self.state.get("cwd", ""))[0]:
                yield Moment(MomentKind.EDIT if touch.writes else MomentKind.READ, touch.path, at)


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
