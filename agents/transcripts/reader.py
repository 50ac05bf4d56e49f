"""What every host's reader does: turn records into moments, and count those it does not know."""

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
        """`state` lasts from one capture of a transcript to the next, and holds no one's words."""
        self.state = state
        self.skipped = 0
        self._calls: dict[str, tuple[str, Any]] = {}

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        raise NotImplementedError

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        """Files that may be of sessions in these work trees. Their own records decide."""
        raise NotImplementedError

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        raise NotImplementedError

    def skip(self, *, is_known: bool) -> None:
        if not is_known:
            self.skipped += 1

    def said(self, by_person: bool, text: str, at: str) -> Iterator[Moment]:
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
        if len(self._calls) > _MOST_OPEN_CALLS:
            del self._calls[next(iter(self._calls))]
        self._calls[id] = (tool, arguments)

    def ended(self, id: str, failed: bool, output: str, at: str) -> Iterator[Moment]:
        if id in self._calls:
            yield from self.used(*self._calls.pop(id), failed, output, at)

    def used(
        self, tool: str, arguments: Any, failed: bool, output: str, at: str
    ) -> Iterator[Moment]:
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
    """A string, or the text of a list of parts."""
    if isinstance(content, list):
        return "\n".join(
            filter(None, (text_in(part, "text") for part in content if not part.get("thought")))
        )
    return content if isinstance(content, str) else ""


def blocks_of(content: Any) -> list[Any]:
    return content if isinstance(content, list) else []


def home(variable: str, default: str) -> str:
    return os.environ.get(variable) or os.path.expanduser(default)


def same_repository(folder: str, roots: list[str]) -> bool:
    """A repository nested in one of ours is another project."""
    try:
        return Repository.holding(folder).root in roots and os.path.isabs(folder)
    except (Refusal, ValueError, OSError):
        return False
