"""Times the Team group with 1,000 fetched branches, and hooks with entries from them in use."""

import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks import stores
from benchmarks.agents import hook
from benchmarks.commands import command
from benchmarks.timing import PROGRAM, once, repeated

BRANCHES = 1000
_USED = 10


def _branches(root, offering):
    """Give a clone its branches. Each changes code, and the first few an entry too."""
    rng, head = random.Random(0), stores.git(root, "rev-parse", "HEAD").strip()
    stream = []
    for number in range(BRANCHES):
        files = {f"work/{number}.py": "pass\n"}
        if number < _USED:  # These are on the way to the path that the hook reads.
            own = 4 * number + 1
            files[f".memory/scopes/apps/entry-e{own:07}.md"] = stores.entry_text(own, rng)
        elif number < offering:
            files[f".memory/scopes/apps/new-{number}.md"] = stores.entry_text(900_000 + number, rng)
        stream += [
            f"commit refs/remotes/origin/work-{number}",
            "committer Sample User <sample@example.com> now",
            f"data 4\nWork\nfrom {head}",
            *(f"M 644 inline {p}\ndata {len(text.encode())}\n{text}" for p, text in files.items()),
        ]
    importing = ["git", "fast-import", "--quiet", "--force", "--date-format=now"]
    subprocess.run(importing, cwd=root, input="\n".join(stream).encode(), check=True)
    stores.git(root, "pack-refs", "--all")


def team_group(root):
    listing = [PROGRAM, "list", "--status", "shared"]
    read = {"tool_name": "Read", "tool_input": {"file_path": stores.DEEP}}
    with tempfile.TemporaryDirectory() as scratch:
        stores.git(scratch, "clone", "-q", "--shared", str(root), "clone")
        clone = Path(scratch) / "clone"

        def cold(weigh):
            for cached in (clone / ".git/memtui").glob("branches-*"):
                cached.unlink()
            return once(listing, clone, weigh=weigh)

        for offering in (50, BRANCHES):
            _branches(clone, offering)
            name = f"Team group, {BRANCHES:,} branches, {offering:,} offers"
            yield f"{name}: cold", repeated(cold)
            yield f"{name}: warm", repeated(lambda weigh: once(listing, clone, weigh=weigh))
        yield "hook: tool, nothing used", hook(clone, "PreToolUse", **read)
        offers = json.loads(subprocess.check_output([*listing, "--json"], cwd=clone))
        assert len(offers) == BRANCHES
        changes = [offer["id"] for offer in offers if offer["kind"] == "change"]
        unwanted = next(offer["id"] for offer in offers if offer["id"] not in changes)
        yield "`dismiss`", once([PROGRAM, "dismiss", unwanted], clone)
        yield f"use {_USED}", once([PROGRAM, "use", *changes], clone)
        time.sleep(2)  # Files this young are not trusted by their timestamps.
        yield f"hook: tool, {_USED} used", hook(clone, "PreToolUse", **read)
        stores.git(clone, "fetch", "-q", "--prune")  # The made-up branches are not on the remote.
        yield "`fetch`, nothing new", command(clone, "fetch")
