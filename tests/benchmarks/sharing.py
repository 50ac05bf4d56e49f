"""Times `share` beyond its push, as multiples of `python -c pass`.

From `tests/`: `python -m benchmarks.sharing [--entries N] [--keep FOLDER]`.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks import stores
from benchmarks.timing import PROGRAM, bare_python, once

ROUNDS = 5


def memtui(root, *arguments):
    done = subprocess.run([PROGRAM, *arguments], cwd=root, check=True, capture_output=True)
    return done.stdout.decode().strip()


def build(root, entries, *, is_synced):
    stores.build(root, entries)
    stores.git(root, "config", "user.email", "sample@example.com")
    if is_synced:
        memtui(root, "sync", "--to", "agents")
        stores.git(root, "add", "-A")
        stores.git(root, "commit", "-qm", "Sync")
    stores.git(root, "gc", "-q")
    stores.git(root, "clone", "-q", "--bare", ".", f"{root}.git")
    stores.git(root, "remote", "add", "origin", f"{root}.git")
    time.sleep(2)  # Files this young are not trusted by their timestamps.


def beyond_the_push(root, scratch):
    """The fetch counts. Git's own trace says how long the push took."""
    id = memtui(root, "add", f"A new fact, {time.time()}", "--scope", "apps/shop")
    trace = Path(scratch, f"trace-{id}")
    trace.touch()
    took = once([PROGRAM, "share", id], root, env=os.environ | {"GIT_TRACE_PERFORMANCE": trace})
    pushed = re.search(r"performance: ([\d.]+) s: git command: \S*git push", trace.read_text())
    return (took.seconds - float(pushed[1])) / bare_python().seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=10_000)
    parser.add_argument("--keep", help="a folder that keeps the built repositories between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        stores.use_scratch_home(scratch)
        for name, is_synced in (("`share`", False), ("`share`, with sync on", True)):
            root = Path(options.keep or scratch, f"{options.entries}-{is_synced}").resolve()
            if not root.exists():
                build(root, options.entries, is_synced=is_synced)
            ratios = [beyond_the_push(root, scratch) for _ in range(ROUNDS + 1)][1:]
            print(f"| {name} | {statistics.median(ratios):.0f}x |", flush=True)


if __name__ == "__main__":
    main()
