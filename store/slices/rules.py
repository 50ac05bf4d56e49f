"""Checks whether added text or a command breaks a rule."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from memtui.store.entries.entry import Entry

PATTERN_SECONDS = 0.25


class TooSlow(BaseException):
    """Raised when a `time_limit` runs out. Not an Exception, so that nothing swallows it."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `TooSlow` in the block after `seconds`, even inside a regular expression.

    Limits nest. Off the main thread, or without POSIX signals, there is no limit.
    """

    import signal  # Only a call that has a pattern to match pays for it.

    def interrupt(_signal: int, _frame: object) -> None:
        raise TooSlow

    try:
        handler = signal.signal(signal.SIGALRM, interrupt)
    except (AttributeError, ValueError):
        yield
        return
    began = time.monotonic()
    outer = signal.getitimer(signal.ITIMER_REAL)[0]
    signal.setitimer(signal.ITIMER_REAL, min(seconds, outer or seconds))
    try:
        yield
    finally:
        signal.setitimer(
            signal.ITIMER_REAL, outer and max(outer - (time.monotonic() - began), 0.01)
        )
        signal.signal(signal.SIGALRM, handler)


def broken_by_command(rule: Entry, command: str, messages: Sequence[range] = ()) -> str:
    """Return the part of a command that breaks the rule, or "" if none does.

    `messages` are the spans that are only text, such as a commit message. A command mentioned there
    is not run, so it does not count. Other words there do, since a rule may be about them.
    """
    pattern = (rule.forbid or {}).get("command")
    if not pattern:
        return ""
    with time_limit(PATTERN_SECONDS):
        for found in re.finditer(pattern, command, re.MULTILINE):
            is_quoted = any(found.start() in span and found.end() - 1 in span for span in messages)
            if not (is_quoted and _is_a_command(found[0])):
                return found[0] or command
    return ""


def _is_a_command(words: str) -> bool:
    from shutil import which

    program, _, arguments = words.strip().partition(" ")
    return bool(arguments and which(program))


def broken_by_text(rule: Entry, before: str, after: str) -> str:
    """Return the added text that breaks the rule, or "". Text already in `before` never does."""
    pattern = (rule.forbid or {}).get("content")
    if not pattern:
        return ""
    with time_limit(PATTERN_SECONDS + len(after) / 2e6):
        new, old = (
            Counter(found[0] for found in re.finditer(pattern, text, re.MULTILINE) if found[0])
            for text in (after, before)
        )
    return next(iter(new - old), "")
