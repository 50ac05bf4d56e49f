"""Whole or not at all: under crashes, errors, rivals and any order of operations."""

import errno
import os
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
        if not target.endswith(".cache") and next(calls) == failing:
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
