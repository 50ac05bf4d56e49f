"""Whatever happens to a hook, a denial holds and an entry arrives, at worst twice."""

import json
import os
import re
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.repo import PROGRAM, Repo

PRICING = "services/billing/pricing.py"
USAGE = ".git/memtui/usage.sqlite"


def started(repo, event, tool, stdout=subprocess.PIPE, **arguments):
    """A hook that is running, and the payload that it waits for."""
    payload = {"session_id": "one", "cwd": str(repo.root), "tool_name": tool}
    process = subprocess.Popen(
        [PROGRAM, "hook", "claude", event], cwd=repo.root, stdin=subprocess.PIPE, stdout=stdout
    )
    return process, json.dumps(payload | {"tool_input": arguments}).encode()


def drained(agent):
    text = ""
    while more := agent.tool("Bash", "PostToolUse", command="true"):
        text += more
    return text


def test_twenty_hooks_on_a_cold_index(repo, agent):
    repo.write(".memory/scopes/web/no.md", "---\ntype: rule\nforbid: {edit: true}\n---\nFrozen.\n")
    for n in range(300):
        repo.write(f".memory/scopes/{n}.md", f"<{n}> " + "word " * 20)
    for n in range(10):
        repo.write(f".memory/scopes/part{n}/a.md", f"<part{n}>")
    hooks = [started(repo, "PreToolUse", "Read", file_path=f"part{n}/a.py") for n in range(10)]
    hooks += [started(repo, "PreToolUse", "Write", file_path=f"web/{n}.ts") for n in range(10)]
    with ThreadPoolExecutor(20) as pool:
        replies = [*pool.map(lambda hook: hook[0].communicate(hook[1])[0].decode(), hooks)]
    assert all("Frozen" in reply and '"deny"' in reply for reply in replies[10:])
    assert len(set(re.findall(r"<\w+>", "".join(replies) + drained(agent)))) == 310


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_reply_that_was_never_written_is_not_counted(repo, agent):
    repo.add("Prices are cents.")
    with open("/dev/full", "wb") as full:
        process, payload = started(repo, "PreToolUse", "Read", full, file_path=PRICING)
        process.communicate(payload)
    assert "cents" in agent.read(PRICING)


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_locked_record_delays_nothing_and_a_compaction_is_not_missed(repo, agent, lock):
    repo.add("At the root.")
    repo.add("Prices are cents.", "--scope", "services/billing")
    agent.start()
    with closing(sqlite3.connect(repo.root / USAGE)) as db:
        db.execute(f"BEGIN {lock}")
        assert agent.read(PRICING).count("cents") == 1
        agent.raw("PreCompact")
    assert "At the root" in agent.read(PRICING)


def test_with_no_record_anywhere_entries_repeat_and_no_write_is_stopped(repo, agent):
    repo.add("Prices are cents.", "--type", "rule", "--priority", "high")
    (repo.root / USAGE).mkdir()
    assert agent.read(PRICING).count("cents") == 1
    for spare in (repo.root / os.environ["TMPDIR"]).glob("memtui-*/*.sqlite"):
        spare.unlink()
        spare.mkdir()
    assert agent.read(PRICING).count("cents") == 2
    assert agent.denial("Write", file_path=PRICING, content="x") == ""


def test_any_number_of_paths_can_wait(repo, agent):
    for n in range(60):
        repo.write(f".memory/scopes/part{n}/a.md", f"<{n}> " + "word " * 100)
    patch = "".join(f"*** Add File: part{n}/a.py\n+x\n" for n in range(60))
    text = agent.tool("apply_patch", command=f"*** Begin Patch\n{patch}*** End Patch\n")
    assert len(re.findall(r"<\d+>", text + drained(agent))) == 60


def test_every_warning_arrives(repo, agent):
    for n in range(5):
        rule = "type: rule\nenforce: warn\nforbid: {edit: true}"
        repo.write(f".memory/scopes/{n}.md", f"---\n{rule}\n---\nRule {n}\n")
    assert (agent.tool("Write", file_path="a.py") + drained(agent)).count("Warning:") == 5


def test_a_denial_by_one_store_loses_nothing_of_anothers(repo, agent):
    repo.add("Prices are cents.")
    Repo.init(repo.root / "inner").add("Read me.", "--type", "rule", "--priority", "high")
    assert "Read me" in agent.denial("Write", file_path="inner/a.py", content="x")
    assert "cents" in drained(agent)


def test_a_write_that_began_before_a_rule_was_told_is_stopped_too(repo, agent):
    repo.add("Keep off production.", "--type", "rule", "--priority", "high")
    hooks = [started(repo, "PreToolUse", "Write", file_path=f"{n}.py") for n in range(3)]
    agent.raw("SessionEnd")  # Gives them time to start.
    assert all(b'"deny"' in process.communicate(payload)[0] for process, payload in hooks)
    assert agent.denial("Write", file_path="a.py", content="x") == ""


def test_a_high_rule_too_long_for_a_reply_is_named_once(repo, agent):
    id = repo.add("word\n" * 3000, "--title", "Long", "--type", "rule", "--priority", "high")
    assert f"memtui show {id}" in agent.denial("Write", file_path="a.py", content="x")
    assert agent.denial("Write", file_path="a.py", content="x") == ""
    assert "word" in drained(agent)


def test_what_gemini_drops_with_a_failed_tool_goes_with_the_next(repo, session):
    repo.add("Prices are cents.")
    read = {"tool_name": "read_file", "tool_input": {"file_path": PRICING}}
    gemini = session("gemini")
    assert gemini.raw("AfterTool", **read, tool_response={"error": {"message": "no"}}) is None
    assert "cents" in gemini.context("AfterTool", tool_name="glob")
