"""Imports are most of what a hook costs, so each new one has to be a choice."""

import json
import subprocess
import sys
import time

from memtui.store.storage.parse_cache import TRUSTED_AFTER_NS
from support.documents import GUIDE, committed
from support.sources import organisation
from support.team import Team

STANDARD = {"collections.abc", "fnmatch", "gc", "json", "zlib", "_json", "_sqlite3"}
MOST_OF_OURS = 63
# The script that pip writes has imported `re` by then.
PROGRAM = """
import os, re, sys
before, end = set(sys.modules), os._exit
os._exit = lambda status: (print(*sys.modules.keys() - before, file=sys.stderr), end(status))
from memtui.cli.main import main
main()
"""


def test_a_warm_tool_hook_loads_little_with_every_origin_in_use(repo):
    organisation(repo)
    repo.run("source", "add", "org", "../conventions")
    id = repo.add("Retry once.")
    repo.add("Answer briefly.", "--mine")
    committed(repo, {"AGENTS.md": GUIDE})
    team = Team(repo)
    team.push("retries", lambda mate: mate.run("edit", id, "--text", "Retry twice."))
    team.offers()
    repo.run("use", id)
    time.sleep(TRUSTED_AFTER_NS / 1e9)
    call = {"tool_name": "Read", "tool_input": {"file_path": "services/billing/pricing.py"}}
    for session in ("cold", "warm"):
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM, "hook", "claude", "PreToolUse"],
            input=json.dumps({"session_id": session, **call}),
            cwd=repo.root,
            capture_output=True,
            text=True,
        )
    for said in ("integer cents", "Retry twice.", "Answer briefly.", "Never do any of these."):
        assert said in done.stdout
    loaded = done.stderr.split()
    ours = [name for name in loaded if name.startswith("memtui")]
    assert {name for name in loaded if not name.startswith(("memtui", "json."))} <= STANDARD
    assert len(ours) <= MOST_OF_OURS
