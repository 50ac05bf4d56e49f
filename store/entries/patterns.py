"""Refuses a rule's regular expression if it would be too slow to enforce."""

import sys

from memtui.store.errors import Refusal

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
