"""The failures that are meant for a person to read."""

from memtui.store import debug


class Refusal(Exception):
    """Something memtui will not or cannot do. The message names the cause."""


def explain(error: Refusal | OSError) -> str:
    """Return an error as a message for a person, with no errno, and note it in the debug log."""
    debug.note("Reported this", error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)


class TargetChanged(Refusal):
    """Raised when the entry that a proposal would retire or move has changed since it was filed."""


class Blocked(Refusal):
    """Raised when a step cannot be undone or redone as things are now. It can be skipped."""


class GitError(Refusal):
    """Git failed. The message is what it said."""


class Unreachable(Refusal):
    """Raised when a remote cannot be read."""


class BranchTaken(Refusal):
    """Raised when a remote's branch is not as a push expected: someone else got there first."""


class HoldsSecret(Refusal):
    """Raised when typed text holds a sure secret. The person can choose to keep it."""


class NeedsStore(Refusal):
    """Raised when a section's own file cannot say what was asked. The store can."""


class HostLoses(Refusal):
    """Raised when moving a section would keep it from a host that has it now."""
