"""Times memtui through each interface, as multiples of `python -c pass` in the same run."""

import argparse
import json
import os
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from benchmarks import peers, stores
from benchmarks.timing import PROGRAM, Server, Terminal, Timing, bare_python, median, once, repeated
from memtui.store.search import models


def command(root, *arguments):
    return repeated(lambda weigh: once([PROGRAM, *arguments], root, weigh=weigh))


def undone(root, *arguments):
    def run(weigh):
        timing = once([PROGRAM, *arguments], root, weigh=weigh)
        once([PROGRAM, "undo"], root)
        return timing

    return repeated(run, budget=0.3)


def searches(root):
    queries = cycle(stores.QUERIES)
    return repeated(lambda weigh: once([PROGRAM, "search", next(queries)], root, weigh=weigh))


def hook(root, event, session=None, **payload):
    """Each run is a new session, which is sent everything, unless one is named."""
    prompts = cycle(stores.QUERIES)

    def run(weigh):
        sent = {"session_id": session or str(time.time()), "prompt": next(prompts), **payload}
        return once(
            [PROGRAM, "hook", "claude", event], root, json.dumps(sent).encode(), weigh=weigh
        )

    return repeated(run)


def reading(root):
    for file in root.glob(".memory/**/*.md"):  # Into the page cache: the disk is not being timed.
        file.read_bytes()
    yield "`slice FILE`, no index", once([PROGRAM, "slice", stores.DEEP], root)
    yield "`search`, no index", once([PROGRAM, "search", stores.QUERIES[0]], root)
    yield "`slice FILE`", command(root, "slice", stores.DEEP)
    yield "`slice .`", command(root, "slice", ".")
    yield (
        "`slice --prompt --budget`",
        command(root, "slice", stores.DEEP, "--budget=2000", "--prompt", stores.QUERIES[0]),
    )
    yield "`search`", searches(root)
    yield "`show`", command(root, "show", "e0000005")
    yield "`history`", command(root, "history", "e0000005")
    yield "`list`", command(root, "list")
    yield "`log`", command(root, "log")


def hooks(root):
    once([PROGRAM, "search", "indexed"], root)
    read = {"tool_name": "Read", "tool_input": {"file_path": stores.DEEP}}
    yield "hook: start", hook(root, "SessionStart")
    yield "hook: tool, sending", hook(root, "PreToolUse", **read)
    yield "hook: tool, all sent", hook(root, "PreToolUse", "same", **read)
    yield (
        "hook: shell command",
        hook(
            root,
            "PreToolUse",
            tool_name="Bash",
            tool_input={"command": f"cat {stores.DEEP} | head"},
        ),
    )
    yield "hook: prompt", hook(root, "UserPromptSubmit")


def mcp(root):
    server = Server([PROGRAM, "mcp"], root)
    yield "MCP: first result", server.first("search", query=stores.QUERIES[0])
    yield "MCP: search", median(server.call("search", query=query) for query in stores.QUERIES * 3)
    yield "MCP: context", median(server.call("context", path=stores.DEEP) for _ in range(9))
    yield "MCP: get", median(server.call("get", id="e0000005") for _ in range(5))
    yield "MCP: propose", median(server.call("propose", text="A new point") for _ in range(5))
    yield "MCP: log", median(server.call("log", summary="Done") for _ in range(5))
    yield "MCP: peak memory", server.close()


def writing(root):
    yield "`add`", undone(root, "add", "A new fact", "--scope", "apps")
    yield "`propose`", command(root, "propose", "A new point")
    yield "`edit`", undone(root, "edit", "e0000005", "--why", "A reason")
    yield "`archive`", undone(root, "archive", "e0000005")
    yield "`rescope`", undone(root, "rescope", "e0000005", "--to", "apps/shop")
    yield "`approve --all` (300)", undone(root, "approve", "--all")


def whole_store(root):
    yield "`check`, first", once([PROGRAM, "check"], root)
    yield "`check`, again", once([PROGRAM, "check"], root)
    yield "`slice --at`", command(root, "slice", stores.DEEP, "--at", "HEAD")
    yield "`rotate`", once([PROGRAM, "rotate"], root)
    yield "`export`", once([PROGRAM, "export"], root)
    yield "`sync --dry-run`", once([PROGRAM, "sync", "--to", "agents", "--dry-run"], root)
    yield "`import`, nothing new", once([PROGRAM, "import"], root)


def meaning(root):
    del os.environ["MEMTUI_SEMANTIC"]
    if not models.turned_off() and len(list(root.glob(".memory/scopes/**/*.md"))) <= 10_000:
        yield "meaning: all vectors", once([PROGRAM, "search", stores.QUERIES[0]], root)
        yield "meaning: `search`", searches(root)
        yield "meaning: prompt hook", hook(root, "UserPromptSubmit")
        server = Server([PROGRAM, "mcp"], root)
        server.first("search", query="warm")
        time.sleep(1.5)
        yield (
            "meaning: MCP search",
            median(server.call("search", query=q) for q in stores.QUERIES * 3),
        )
        server.close()
    os.environ["MEMTUI_SEMANTIC"] = "0"


def app(root):
    def first_frame():
        terminal = Terminal([PROGRAM], root)
        timing = terminal.until(stores.FIRST)
        terminal.close()
        return timing

    yield "app: first frame", median(first_frame() for _ in range(5))
    terminal = Terminal([PROGRAM], root)
    yield "app: whole store read", terminal.until("Inbox 30")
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
    terminal.press("[", "Paths")
    archived = []
    for _ in range(3):
        archived.append(terminal.press("x", "Archived"))
        terminal.press("z", "Undid")
    yield "app: archive", median(archived)
    terminal.settle(3)
    yield "app: peak memory", Timing(0, terminal.close())


PARTS = {
    part.__name__: part
    for part in (reading, hooks, mcp, meaning, writing, whole_store, app, peers.peers)
}


def cell(timing, unit):
    ratio = timing.seconds / unit
    parts = [f"{ratio:.{1 + (ratio < 1)}f}x" if ratio < 20 else f"{ratio:,.0f}x"] * bool(
        timing.seconds
    )
    return ", ".join(parts + [f"{timing.megabytes:.0f} MB"] * bool(timing.megabytes))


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
        for entries in options.entries:
            root = Path(options.keep or scratch) / str(entries)
            if not root.exists():
                stores.build(root, entries, paths, in_one_scope=options.one_scope)
                os.sync()
                time.sleep(2)  # Files this young are not trusted by their timestamps.
            for index in root.glob(".git/memtui/*.*") if "reading" in options.only else ():
                index.unlink()
            for part in options.only:
                for name, timing in PARTS[part](root):
                    units.append(
                        bare_python().seconds
                    )  # Beside each row: the machine's load varies.
                    rows.setdefault(name, {})[entries] = cell(timing, units[-1])
                    print(entries, name, rows[name][entries], file=sys.stderr)
    print(f"`python -c pass`: {min(units) * 1000:.1f} to {max(units) * 1000:.1f} ms\n")
    print("| Entries |", " | ".join(f"{entries:,}" for entries in options.entries), "|")
    print("|---|" + "---|" * len(options.entries))
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells.get(n, "") for n in options.entries), "|")


if __name__ == "__main__":
    main()
