"""Other tools, on the same entries, each with a throwaway home and no network but loopback."""

import json
import shutil
import tempfile
from itertools import cycle
from pathlib import Path

from benchmarks import stores
from benchmarks.timing import Server, median, once, repeated
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store

installed = None
# Its first index takes a quarter of an hour at 10,000.
_MOST_FOR_BASIC_MEMORY = 1000


def peers(root):
    if not installed:
        return
    entries = Catalog.read(Store.open(str(root))).live
    for peer in (_mulch, _reference_server, _basic_memory):
        with tempfile.TemporaryDirectory() as home:
            env = {"HOME": home, "PATH": "/usr/bin:/bin"}
            yield from peer(Path(installed).resolve(), Path(home), env, entries)


def _mulch(folder, home, env, entries):
    program = [
        *folder.glob("node_modules/bun/bin/bun.exe"),
        *folder.glob("node_modules/@oven/*/bin/bun"),
        folder / "node_modules/@os-eco/mulch-cli/src/cli.ts",
    ][-2:]
    if len(program) < 2:
        return
    stores.git(home, "init", "-q")
    once([*program, "init"], home, env=env)
    for domain in range(10):
        once([*program, "add", f"d{domain}"], home, env=env)
        records = (
            {
                "id": f"mx-{n:06x}",
                "type": "convention",
                "content": f"{e.title} {e.body}",
                "dir_anchors": [e.scope] * bool(e.scope),
            }
            | {"classification": "foundational", "recorded_at": "2026-10-01T10:00:00Z"}
            for n, e in enumerate(entries)
            if n % 10 == domain
        )
        (home / f".mulch/expertise/d{domain}.jsonl").write_text(
            "".join(json.dumps(r) + "\n" for r in records)
        )
    queries = cycle(stores.QUERIES)
    yield (
        "mulch: context",
        repeated(
            lambda weigh: once(
                [*program, "prime", "--files", stores.DEEP], home, env=env, weigh=weigh
            )
        ),
    )
    yield (
        "mulch: search",
        repeated(
            lambda weigh: once([*program, "search", next(queries)], home, env=env, weigh=weigh)
        ),
    )


def _reference_server(folder, home, env, entries):
    if not (
        script := folder / "node_modules/@modelcontextprotocol/server-memory/dist/index.js"
    ).exists():
        return
    records = (
        {"type": "entity", "name": e.id, "entityType": e.type, "observations": [e.title, e.body]}
        for e in entries
    )
    (home / "memory.jsonl").write_text("\n".join(map(json.dumps, records)))
    server = Server(
        [shutil.which("node"), script], home, env | {"MEMORY_FILE_PATH": str(home / "memory.jsonl")}
    )
    yield from _served("server-memory", server, "search_nodes")


def _basic_memory(folder, home, env, entries):
    if (
        not (program := folder / "venv/bin/basic-memory").exists()
        or len(entries) > _MOST_FOR_BASIC_MEMORY
    ):
        return
    (notes := home / "basic-memory").mkdir()
    for entry in entries:
        (notes / f"{entry.id}.md").write_text(f"# {entry.title}\n\n{entry.body}\n")
    env = env | {
        "BASIC_MEMORY_SEMANTIC_SEARCH_ENABLED": "false",
        "BASIC_MEMORY_AUTO_UPDATE": "false",
    }
    yield "basic-memory: first index", once([program, "reindex", "--search"], home, env=env)
    yield (
        "basic-memory: search",
        once([program, "tool", "search-notes", stores.QUERIES[1]], home, env=env),
    )
    yield from _served("basic-memory", Server([program, "mcp"], home, env), "search_notes")


def _served(name, server, tool):
    yield f"{name}: MCP first result", server.first(tool, query=stores.QUERIES[0])
    yield (
        f"{name}: MCP search",
        median(server.call(tool, query=query) for query in stores.QUERIES * 3),
    )
    server.close()
