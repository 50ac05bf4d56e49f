"""Runs a rule's regular expression under a time limit, and refuses one that is too slow."""

import re
import sys
from _thread import allocate_lock
from collections.abc import Sequence

from memtui.store.errors import Refusal
from memtui.store.light import Any, suppress

_PROBE = """
import re, sys
pattern = re.compile(sys.argv[1], re.MULTILINE)
plain = re.sub(r"\\\\([^A-Za-z])|\\\\.", r"\\1", sys.argv[1])
runs = re.findall(r"[^\\\\()\\[\\]{}|*+?^$]+", plain)[:12]
units = {*runs, *"".join(runs)[:40], "".join(runs), *"a0A _/.-", "a ", "a/", "a.", "ab", "a,"}
for prefix in {"", *runs, *("".join(runs[:n]) for n in range(len(runs)))}:
    for unit in filter(None, units):
        pattern.search(prefix + unit * (300 // len(unit)) + "\\0")
"""
# Its watchdog needs no signal and no interpreter lock, and ends it even if its parent is gone.
_WORKER = """
import faulthandler, json, re, sys
for line in sys.stdin:
    pattern, texts, seconds = json.loads(line)
    faulthandler.dump_traceback_later(seconds, exit=True)
    found = [[m.span() for m in re.finditer(pattern, text, re.MULTILINE)] for text in texts]
    faulthandler.cancel_dump_traceback_later()
    print(json.dumps(found), flush=True)
"""
_workers: list[Any] = []
_worker_lock = allocate_lock()


class TooSlow(BaseException):
    """Raised when a pattern runs out of time. Not an Exception, so that nothing swallows it."""


def compiled(pattern: str) -> re.Pattern[str]:
    """Compile someone's pattern, without Python's warning that `[[` may change its meaning."""
    import warnings

    # `catch_warnings` is not safe in threads.
    warnings.filterwarnings("ignore", category=FutureWarning, module=__name__)
    return re.compile(pattern, re.MULTILINE)


def spans(pattern: str, texts: Sequence[str], seconds: float) -> list[list[tuple[int, int]]]:
    """Return where the pattern matches in each text, or raise `TooSlow` after `seconds`.

    Only an alarm can interrupt a match. On Windows and off the main thread there is none, so a
    child process does the matching.
    """
    import signal  # Only a call that has a pattern to match pays for it.

    def interrupt(_signal: int, _frame: object) -> None:
        raise TooSlow

    regex = compiled(pattern)
    try:
        handler = signal.signal(signal.SIGALRM, interrupt)
    except (AttributeError, ValueError):
        return _spans_by_worker(pattern, texts, seconds)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        return [[found.span() for found in regex.finditer(text)] for text in texts]
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)


def _spans_by_worker(
    pattern: str, texts: Sequence[str], seconds: float
) -> list[list[tuple[int, int]]]:
    import atexit
    import json
    from subprocess import DEVNULL, PIPE, Popen

    with _worker_lock:
        if not _workers:
            command = [sys.executable, "-IS", "-c", _WORKER]
            _workers.append(Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL))
            atexit.register(_end_worker)
        with suppress(OSError):
            _workers[0].stdin.write(json.dumps([pattern, texts, seconds]).encode() + b"\n")
            _workers[0].stdin.flush()
            if answer := _workers[0].stdout.readline():
                return [[(start, end) for start, end in found] for found in json.loads(answer)]
        _end_worker()
        raise TooSlow


def _end_worker() -> None:
    if _workers:
        _workers.pop().communicate()


def refuse_if_slow(pattern: str) -> None:
    """Refuse a pattern that takes over two seconds on repetitive text, tried in a subprocess."""
    import subprocess

    try:
        command = [sys.executable, "-IS", "-c", _PROBE, pattern.replace("\0", "")]
        subprocess.run(command, timeout=2, capture_output=True)
    except subprocess.TimeoutExpired:
        raise Refusal(
            f"the regular expression {pattern} is too slow on repetitive text; "
            "avoid one repeat inside another, as in (a+)+"
        ) from None
