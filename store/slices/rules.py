"""Whether an edit, some added text or a command breaks a rule."""

import re
import signal
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from memtui.store.entries.entry import Entry

PATTERN_SECONDS = 0.25


class TooSlow(BaseException):
    """Time ran out. Not an Exception, so that nothing on the way swallows it."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Interrupts even a regular expression. Limits nest. Needs the main thread and POSIX."""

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
    """The words that break it, or nothing.

    A command that one of its `messages` speaks of is not run. Other words there still count,
    since a rule may be about what a commit message says.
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
    """Only what is new counts: text that was already there never breaks a rule."""
    pattern = (rule.forbid or {}).get("content")
    if not pattern:
        return ""
    with time_limit(PATTERN_SECONDS + len(after) / 2e6):
        new, old = (
            Counter(found[0] for found in re.finditer(pattern, text, re.MULTILINE) if found[0])
            for text in (after, before)
        )
    return next(iter(new - old), "")
