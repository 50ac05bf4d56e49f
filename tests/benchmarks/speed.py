"""Times memtui through each interface, as multiples of `python -c pass` in the same run."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import peers, stores
from benchmarks.agents import hooks, mcp, meaning
from benchmarks.app import app, team_keys
from benchmarks.commands import connecting, reading, reshaping, whole_store, writing
from benchmarks.python import python
from benchmarks.server import http
from benchmarks.team_group import team_group
from benchmarks.timing import PROGRAM, bare_python

PARTS = {
    part.__name__: part
    for part in (
        *(reading, hooks, mcp, meaning, python, writing, reshaping, whole_store, connecting),
        *(app, team_keys, peers.peers, http, team_group),
    )
}


def cell(timing, unit):
    ratio = timing.seconds / unit
    parts = []
    if timing.seconds:
        parts.append(f"{ratio:,.{2 if ratio < 1 else 1 if ratio < 20 else 0}f}x")
    if timing.megabytes:
        parts.append(f"{timing.megabytes:,.0f} MB")
    return ", ".join(parts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, nargs="+", default=[100, 1000, 10_000, 100_000])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument(
        "--tree", help="a git repository whose paths to use, for 40,000 made-up ones"
    )
    parser.add_argument("--one-scope", action="store_true", help="put every entry in one scope")
    parser.add_argument("--keep", help="a folder that keeps the built repositories between runs")
    parser.add_argument("--peers", help="the folder that the peers are installed in")
    options = parser.parse_args()
    peers.installed = options.peers
    listing = ("ls-tree", "-rz", "--name-only", "HEAD")
    paths = stores.git(options.tree, *listing).split("\0")[:-1] if options.tree else None
    rows, units = {}, []
    with tempfile.TemporaryDirectory() as scratch:
        stores.use_scratch_home(scratch)
        os.environ["MEMTUI_SEMANTIC"] = "0"
        os.environ["PATH"] = os.path.dirname(PROGRAM) + os.pathsep + os.environ["PATH"]
        for entries in options.entries:
            root = Path(options.keep or scratch) / str(entries)
            if not root.exists():
                stores.build(root, entries, paths, in_one_scope=options.one_scope)
                os.sync()
                time.sleep(2)  # Files this young are not trusted by their timestamps.
            for part in options.only:
                for name, timing in PARTS[part](root):
                    units.append(bare_python().seconds)  # Beside each row, as the load varies.
                    rows.setdefault(name, {})[entries] = cell(timing, units[-1])
                    print(entries, name, rows[name][entries], file=sys.stderr)
    print(f"`python -c pass`: {min(units) * 1000:.1f} to {max(units) * 1000:.1f} ms\n")
    print("| Entries |", " | ".join(f"{entries:,}" for entries in options.entries), "|")
    print("|---|" + "---|" * len(options.entries))
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells.get(n, "") for n in options.entries), "|")


if __name__ == "__main__":
    main()
