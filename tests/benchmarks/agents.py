"""Times what agents call: hooks and the MCP tools, by keywords and with meaning."""

import json
import os
import time
from itertools import cycle

from benchmarks import stores
from benchmarks.commands import ENTRY, command, run, searches
from benchmarks.timing import PROGRAM, Server, median, once, repeated
from memtui.store.search.semantic import models

# Its vectors take a quarter of an hour at 100,000.
_MOST_FOR_MEANING = 10_000


def hook(root, event, session=None, **payload):
    """Each run is a new session, which is sent everything, unless one is named."""
    prompts = cycle(stores.QUERIES)

    def timed(weigh):
        sent = {"session_id": session or str(time.time()), "prompt": next(prompts), **payload}
        return once(
            [PROGRAM, "hook", "claude", event], root, json.dumps(sent).encode(), weigh=weigh
        )

    return repeated(timed)


def hooks(root):
    run(root, "search", "indexed")
    read = {"tool_name": "Read", "tool_input": {"file_path": stores.DEEP}}
    shell = {"tool_name": "Bash", "tool_input": {"command": f"cat {stores.DEEP} | head"}}
    denied = {"tool_name": "Bash", "tool_input": {"command": "memtui approve --all"}}
    yield "hook: start", hook(root, "SessionStart")
    yield "hook: prompt", hook(root, "UserPromptSubmit")
    yield "hook: tool, new session", hook(root, "PreToolUse", **read)
    yield "hook: tool, same session", hook(root, "PostToolUse", "same", **read)
    yield "hook: shell command", hook(root, "PreToolUse", **shell)
    run(root, "add", "Use pnpm.", "--type", "rule", "--forbid-command", "^npm ")
    time.sleep(2)  # Files this young are not trusted by their timestamps.
    judged = {"tool_name": "Bash", "tool_input": {"command": "cd apps && pnpm test | tail"}}
    yield "hook: shell command, with a rule to judge", hook(root, "PreToolUse", **judged)
    judged["tool_input"]["command"] = "cd apps && npm test | tail"
    yield "hook: shell command that breaks it", hook(root, "PreToolUse", **judged)
    run(root, "undo")
    yield "hook: denial", hook(root, "PreToolUse", **denied)
    yield "hook: compaction", hook(root, "PreCompact")
    yield "hook: end", hook(root, "SessionEnd")


def searching(server):
    return median(server.call("search", query=query) for query in stores.QUERIES * 5)


def mcp(root):
    server = Server([PROGRAM, "mcp"], root)
    yield "MCP: first result", server.first("search", query=stores.QUERIES[0])
    yield "MCP: search", searching(server)
    yield "MCP: context", median(server.call("context", path=stores.DEEP) for _ in range(9))
    yield "MCP: get", median(server.call("get", id=ENTRY) for _ in range(5))
    yield "MCP: propose", median(server.call("propose", text="A new point") for _ in range(5))
    yield "MCP: log", median(server.call("log", summary="Done") for _ in range(5))
    yield "MCP: peak memory", server.close()


def meaning(root):
    del os.environ["MEMTUI_SEMANTIC"]
    entries = len(list(root.glob(".memory/scopes/**/*.md")))
    if not models.turned_off() and entries <= _MOST_FOR_MEANING:
        yield "meaning: all vectors", run(root, "search", stores.QUERIES[0])
        yield "meaning: `search`", searches(root)
        for_task = ("--budget=2000", "--prompt", stores.QUERIES[0])
        yield "meaning: `slice --prompt --budget`", command(root, "slice", stores.DEEP, *for_task)
        yield "meaning: prompt hook", hook(root, "UserPromptSubmit")
        server = Server([PROGRAM, "mcp"], root)
        server.first("search", query="warm")
        time.sleep(1.5)
        yield "meaning: MCP search", searching(server)
        server.close()
    os.environ["MEMTUI_SEMANTIC"] = "0"
