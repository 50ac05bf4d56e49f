"""The types for a hook's call and reply, which are the same for every host."""

from collections.abc import Sequence
from enum import StrEnum

from memtui.store.light import Any, NamedTuple


class Stage(StrEnum):
    """Where in a session a hook is called, whatever its host names the event."""

    START = "start"
    PROMPT = "prompt"
    BEFORE = "before"
    """A tool is about to run."""
    AFTER = "after"
    COMPACTING = "compacting"
    COMPACTED = "compacted"
    END = "end"
    OTHER = "other"


class Touch(NamedTuple):
    """One path that a tool call reads or writes, with the text that it adds and removes."""

    path: str
    writes: bool = False
    added: str = ""
    removed: str | None = ""
    """None if the whole file is replaced."""
    by_shell: bool = False
    goes: bool = False
    """It is removed or moved away, with all that is in it."""
    source: str = ""
    """The file or folder that is copied or moved here."""
    everywhere: bool = False
    """The removed text is replaced wherever it is."""
    drawn_from: tuple[str, ...] = ()
    """The files that the command had read, from which the text may come."""

    def applied_to(self, before: str) -> tuple[str, str]:
        """Return the text before and after this write to a file that holds `before`.

        It is the whole file where that can be worked out, since a match can begin outside the edit.
        """
        added = self.added.replace("\r\n", "\n")
        if self.removed is None:
            return before, added
        if self.removed and self.removed in before:
            return before, before.replace(self.removed, added)
        return self.removed, added


class Dialect(StrEnum):
    """The language of a shell command."""

    BASH = "bash"
    POWERSHELL = "powershell"


class CommandLine(str):
    """A shell command's text, which also knows its language and the folder that it starts in."""

    folder: str
    dialect: Dialect

    def __new__(cls, text: str, folder: str, dialect: Dialect = Dialect.BASH) -> "CommandLine":
        line = super().__new__(cls, text)
        line.folder, line.dialect = folder, dialect
        return line


class Call(NamedTuple):
    stage: Stage
    session: str
    agent: str
    cwd: str
    prompt: str = ""
    touches: Sequence[Touch] = ()
    """Exact for a tool. For a shell command they are a guess, on which nothing may be denied."""
    command: str = ""
    transcript: str = ""
    tool: str = ""
    agent_type: str = ""
    """The kind of sub-agent, where the host says."""
    status: int | None = None
    """The exit status of a shell command that has ended, where the host tells."""


class Reply(NamedTuple):
    context: str = ""
    denial: str = ""
    notice: str = ""
    """A line for the person, which the agent does not get."""


def text_in(values: Any, *keys: str) -> str:
    """Return the first non-empty string under these keys, or "". `values` may be of any type."""
    if not isinstance(values, dict):
        return ""
    return next(
        (values[key] for key in keys if isinstance(values.get(key), str) and values[key]), ""
    )
