"""Times memtui through each interface, as multiples of `python -c pass` in the same run."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import stores
from benchmarks.timing import PROGRAM, Terminal, Timing, bare_python, median, once, repeated


def commands(root):
    def command(*arguments):
        return repeated(lambda weigh: once([PROGRAM, *arguments], root, weigh=weigh))

    def and_undone(*arguments):
        def run(weigh):
            timing = once([PROGRAM, *arguments], root, weigh=weigh)
            once([PROGRAM, "undo"], root)
            return timing

        return repeated(run, budget=1)

    yield "`slice FILE`, no index", once([PROGRAM, "slice", stores.DEEP], root)
    yield "`list`, no index", once([PROGRAM, "list"], root)
    yield "`slice FILE`", command("slice", stores.DEEP)
    yield "`slice .`", command("slice", ".")
    yield "`list`", command("list")
    yield "`show`", command("show", "e0000005")
    yield "`history`", command("history", "e0000005")
    yield "`add`", and_undone("add", "A new fact", "--scope", "apps")
    yield "`archive`", and_undone("archive", "e0000005")
    yield "`approve --all` (300)", and_undone("approve", "--all")


def app(root):
    def first_frame():
        terminal = Terminal([PROGRAM], root)
        timing = terminal.until(stores.FIRST)
        terminal.close()
        return timing

    yield "app: first frame", median(first_frame() for _ in range(5))
    terminal = Terminal([PROGRAM], root)
    yield "app: whole store read", terminal.until("Inbox 300")
    terminal.settle(1.5)
    yield "app: move in Paths", median(terminal.press("j", "▌") for _ in range(15))
    terminal.press("g2", "▌")
    yield "app: move in entries", median(terminal.press(key, "▌") for key in "j" * 8 + "k" * 8)
    terminal.press("/", "Find")
    terminal.settle(1)
    yield "app: key in `/`", median(terminal.press(key, "▌|Nothing") for key in "functoin value")
    terminal.press("\x1b", "Paths")
    terminal.press("]", "waiting")
    terminal.settle(1)
    yield "app: move in Inbox", median(terminal.press("j", "▌") for _ in range(8))
    terminal.press("gj", "▌")
    yield "app: approve", median(terminal.press("a", "Approved") for _ in range(9))
    yield "app: undo", median(terminal.press("z", "Undid") for _ in range(9))
    yield "app: peak memory", Timing(0, terminal.close())


PARTS = {"commands": commands, "app": app}


def cell(timing, unit):
    ratio = timing.seconds / unit
    parts = [f"{ratio:.1f}x" if ratio < 20 else f"{ratio:,.0f}x"] * bool(timing.seconds)
    return ", ".join(parts + [f"{timing.megabytes:.0f} MB"] * bool(timing.megabytes))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument(
        "--tree", help="a git repository whose paths to use, for 40,000 made-up ones"
    )
    parser.add_argument("--one-scope", action="store_true", help="put every entry in one scope")
    parser.add_argument("--keep", help="a folder that keeps the built repositories between runs")
    options = parser.parse_args()
    listing = ("ls-tree", "-rz", "--name-only", "HEAD")
    paths = stores.git(options.tree, *listing).split("\0")[:-1] if options.tree else None
    rows, units = {}, []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, MEMTUI_CONFIG=f"{scratch}/config.toml")
        for entries in options.entries:
            root = Path(options.keep or scratch) / str(entries)
            if not root.exists():
                stores.build(root, entries, paths, in_one_scope=options.one_scope)
                os.sync()
                time.sleep(2)  # Files this young are not trusted by their timestamps.
            for index in root.glob(".git/memtui/*.sqlite*"):
                index.unlink()
            for part in options.only:
                units.append(bare_python().seconds)
                for name, timing in PARTS[part](root):
                    rows.setdefault(name, {})[entries] = cell(timing, units[-1])
                    print(entries, name, rows[name][entries], file=sys.stderr)
    print(f"`python -c pass`: {min(units) * 1000:.1f} to {max(units) * 1000:.1f} ms\n")
    print("| Entries |", " | ".join(f"{entries:,}" for entries in options.entries), "|")
    print("|---|" + "---|" * len(options.entries))
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells.get(n, "") for n in options.entries), "|")


if __name__ == "__main__":
    main()
