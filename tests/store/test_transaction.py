"""Whole or not at all: under crashes, errors, rivals and any order of operations."""

import errno
import os
import random
import subprocess
import sys

import pytest

from support.repo import PROGRAM

DIES_AT = """
import os, sys
left = int(sys.argv.pop(1))
def fatal(real):
    def call(*arguments):
        global left
        if (left := left - 1) < 0:
            os._exit(9)
        return real(*arguments)
    return call
os.replace, os.remove = fatal(os.replace), fatal(os.remove)
from memtui.cli.main import main
main()
"""


def test_a_crash_anywhere_leaves_all_or_nothing(repo):
    repo.add("base")
    for body in "ab":
        repo.propose(body, "--scope", body)
    seen = set()
    for step in range(100):
        command = [sys.executable, "-c", DIES_AT, str(step), "approve", "--all"]
        if subprocess.run(command, cwd=repo.root, capture_output=True).returncode == 0:
            break
        state = (len(repo.json("list")), len(repo.inbox()))
        seen.add(state)
        assert not list(repo.root.glob(".memory/**/*.tmp"))
        if state == (3, 0):
            repo.run("undo")
    assert seen == {(1, 2), (3, 0)}


@pytest.mark.parametrize("failing", range(6))
def test_a_full_disk_changes_nothing(repo, monkeypatch, failing):
    ids = [repo.add(body) for body in "abc"]
    before, log = repo.entry_files(), repo.json("log")
    calls, replace = iter(range(99)), os.replace

    def full(source, target):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device", target)
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", full)
        done = repo.run("archive", *ids, status=0 if failing == 5 else 1)
    if failing < 5:
        assert "No space left on device" in done.stderr
        assert (repo.entry_files(), repo.json("log")) == (before, log)
    else:
        assert repo.slice() == []


def test_parallel_writers_lose_nothing(repo):
    writers = [
        subprocess.Popen(
            [PROGRAM, "add", f"entry {n}"], cwd=repo.root, stdout=subprocess.PIPE, text=True
        )
        for n in range(8)
    ]
    ids = {writer.communicate()[0].strip() for writer in writers}
    assert {entry["id"] for entry in repo.json("list")} == ids
    assert len(ids) == len(repo.json("log")) == 8


@pytest.mark.parametrize("seed", range(4))
def test_any_operations_match_a_model_and_undo_byte_for_byte(repo, seed):
    rng = random.Random(seed)
    scopes = ["", "services", "services/billing", "services/billing-export"]
    pending = {repo.propose(f"p{n}"): f"p{n}" for n in range(4)}
    live, archived, states = {}, {}, [repo.entry_files()]
    for step in range(30):
        body, scope = f"b{step}", rng.choice(scopes)
        id = rng.choice(list(live) or [None])
        match rng.choice(["add", "supersede", "archive", "restore", "rescope", "edit", "approve"]):
            case "supersede" if id:
                live[repo.add(body, "--supersedes", id)] = (body, live.pop(id)[1])
            case "archive" if id:
                repo.run("archive", id)
                archived[id] = live.pop(id)
            case "restore" if archived:
                id, live[id] = archived.popitem()
                repo.run("restore", id)
            case "rescope" if id and live[id][1] != scope:
                repo.run("rescope", id, "--to", scope or ".")
                live[id] = (live[id][0], scope)
            case "edit" if id:
                repo.run("edit", id, "--text", body)
                live[id] = (body, live[id][1])
            case "approve" if pending:
                id, body = pending.popitem()
                repo.run("approve", id)
                live[id] = (body, "")
            case _:
                live[repo.add(body, "--scope", scope or ".")] = (body, scope)
        states.append(repo.entry_files())
        path = f"{rng.choice(scopes[1:])}/x.py"
        assert repo.slice(path) == sorted(
            body for body, at in live.values() if not at or path.startswith(at + "/")
        )
    for command, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in expected:
            repo.run(command)
            assert repo.entry_files() == state
