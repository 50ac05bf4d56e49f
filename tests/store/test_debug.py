"""Faults can be seen: in messages, and with MEMTUI_DEBUG in the debug log."""

import json
import os
from pathlib import Path

from memtui.store import debug


def lose_the_newest_tree(repo):
    tree = repo.git("rev-parse", "HEAD^{tree}")
    (repo.root / ".git/objects" / tree[:2] / tree[2:]).unlink()


def test_a_hooks_fault_is_logged_with_its_traceback_only_when_asked(repo):
    repo.add("Use uv.")
    call = ("hook", "claude", "PreToolUse")
    assert repo.spawn(*call, input="{").returncode == 0
    assert not Path(debug.path()).exists()
    env = os.environ | {debug.SWITCH: "1"}
    done = repo.spawn(*call, input="{", env=env)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    payload = {"cwd": str(repo.root), "prompt": "my own private words"}
    repo.spawn("hook", "claude", "UserPromptSubmit", input=json.dumps(payload), env=env)
    log = Path(debug.path()).read_text()
    assert "Traceback" in log and "JSONDecodeError" in log
    assert "hook claude UserPromptSubmit" in log and "private words" not in log


def test_a_refusal_and_each_git_call_are_logged(repo):
    done = repo.spawn("slice", "--at", "nowhere", env=os.environ | {debug.SWITCH: "1"})
    assert done.returncode == 1 and "Traceback" not in done.stderr
    log = Path(debug.path()).read_text()
    assert "git rev-parse" in log and "Refusal: nowhere is neither" in log


def test_a_failed_git_call_is_not_an_empty_answer(repo):
    id = repo.add("Use uv.", "--forbid-content", "pip")
    repo.commit()
    lose_the_newest_tree(repo)
    assert "Its commits cannot be read: git log:" in repo.run("history", id).stdout
    assert "cannot tell: moves and drift cannot be seen: git" in repo.run("check").stdout
    assert "memtui: git" in repo.refused("slice", "--at", "HEAD")
    assert "memtui: git" in repo.refused("check", "--diff", "HEAD~1..HEAD")
