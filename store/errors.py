"""The failures that are meant for a person to read."""

from memtui.store import debug


class Refusal(Exception):
    """Something memtui will not or cannot do. The message names the cause."""


def explain(error: Refusal | OSError) -> str:
    """One line for a person, without an errno. The traceback goes to the debug log."""
    debug.note("Reported this", error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)


class TargetChanged(Refusal):
    """What a proposal would retire or move is not what its proposer saw."""


class Blocked(Refusal):
    """The step cannot be replayed as things are now. It can be skipped."""


class GitError(Refusal):
    """Git failed. The message is what it said."""
