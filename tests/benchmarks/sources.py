"""Times a source of 1,000 entries, and hooks with the same entries in the store or a source."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import stores
from benchmarks.timing import PROGRAM, bare_python, median, once

ENTRIES = 1000


def in_turns(roots, event, **payload):
    """Alternate between the repositories, so that the load weighs on both alike."""
    timings = {root: [] for root in roots}
    for _ in range(40):
        for root in roots:
            sent = json.dumps({"session_id": str(time.time()), **payload}).encode()
            timings[root].append(once([PROGRAM, "hook", "claude", event], root, sent))
    return [median(own[3:]) for own in timings.values()]


def rows(scratch):
    org, user = stores.build(scratch / "org", ENTRIES), stores.build(scratch / "user", 1)
    stores.git(user, "rm", "-rq", ".memory/scopes")

    def timed(*arguments):
        return once([PROGRAM, *arguments], user)

    yield "source add", timed("source", "add", "org", org)
    yield "source update, nothing new", timed("source", "update")
    for path in (org / ".memory/scopes").rglob("*.md"):
        path.write_text(path.read_text() + "Edited.\n")
    stores.git(org, "commit", "-qam", "Edit every entry")
    yield "source update --dry-run, all edited", timed("source", "update", "--dry-run")
    yield "source update, all edited", timed("source", "update")
    stores.git(user, "add", "-A")
    stores.git(user, "commit", "-qm", "Add org")
    time.sleep(2)  # Files this young are not trusted by their timestamps.
    timed("check")
    yield "check, repeated", timed("check")
    read = {"tool_name": "Read", "tool_input": {"file_path": stores.DEEP}}
    for event, payload in (("SessionStart", {}), ("PreToolUse", read)):
        in_store, in_source = in_turns([org, user], event, **payload)
        yield f"hook {event}, entries in the store", in_store
        yield f"hook {event}, entries in a source", in_source
    yield "source remove", timed("source", "remove", "org")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        stores.use_scratch_home(scratch)
        os.environ["MEMTUI_SEMANTIC"] = "0"
        print(f"| {ENTRIES:,} entries | ms | times `python -c pass` |\n|---|---|---|")
        for name, timing in rows(Path(scratch)):
            ratio = timing.seconds / bare_python().seconds
            print(f"| {name} | {timing.seconds * 1000:,.0f} | {ratio:,.1f}x |")
            sys.stdout.flush()


if __name__ == "__main__":
    main()
