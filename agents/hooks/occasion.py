"""What kind of moment a hook is called at: whether a reply is heard, and what has just happened."""

from zlib import crc32

from memtui.agents.calls.call import Call
from memtui.agents.hosts.host import transcript_end
from memtui.store.light import Any

_MOST_FAILURES, _MOST_WORDS = 5, 40
_MOST_READ = 1 << 20
_MOST_READ_AGAIN = 1 << 18
"""To read this much once more costs less than to record that it was read."""


class Occasion:
    def __init__(self, event: str, payload: dict[str, Any], began: float) -> None:
        self.began = began
        """When the host started the hook."""
        self.resumes = payload.get("source") in ("resume", "fork")
        self.has_parent = bool(payload.get("parentID"))
        """It is a sub-agent's, on a host that gives each a session of its own."""
        result = payload.get("tool_response")
        # Gemini has no event for a failure, and drops the context of a tool that had one.
        self.is_heard = not (isinstance(result, dict) and result.get("error"))
        self.has_failed = event.endswith("Failure") or not self.is_heard


def is_proposing(call: Call) -> bool:
    words = call.command.split() if "memtui" in call.command else ()
    return call.tool.endswith("propose") or "propose" in words


def overcome(call: Call, known: dict[str, Any]) -> str:
    """Keep track of failed commands, and return a name for the one that this call has made pass.

    That is the same command, perhaps with more words. A pipe or a further command would hide its
    status. One failure that an edit has mended is everyday work, and does not count. Only checksums
    are kept, since a command may hold a secret.
    """
    if known.get("failed") and any(touch.writes and not touch.by_shell for touch in call.touches):
        known["has_edited"] = True
    if call.status is None or not (call.status or known.get("failed")):
        return ""
    joints = sum(map(call.command.strip().count, "|;\n"))
    words = {crc32(word.encode(errors="replace")) for word in call.command.split()}
    failed = known.get("failed", [])
    if call.status:
        if len(words) <= _MOST_WORDS:
            known["failed"] = [*failed, [joints, *sorted(words)]][-_MOST_FAILURES:]
            known["has_edited"] = False
        return ""
    passed = [row for row in failed if row[0] == joints and words.issuperset(row[1:])]
    known["failed"] = [row for row in failed if row not in passed]
    needed = 2 if known["has_edited"] else 1
    return f"command {sum(passed[0])}" if len(passed) >= needed else ""


def is_newly_marked(call: Call, marks: tuple[bytes, ...], known: dict[str, Any]) -> bool:
    """Whether the end of the transcript has one of the marks, past what has been dealt with."""
    if not marks:
        return False
    start, news = transcript_end(call.transcript, _MOST_READ, known.get("read", 0))
    is_marked = any(mark in news for mark in marks)
    if is_marked:
        known["read"] = start + len(news)
    elif len(news) > _MOST_READ_AGAIN:
        known["read"] = start + news.rfind(b"\n") + 1
    return is_marked
