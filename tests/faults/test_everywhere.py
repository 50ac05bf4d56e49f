"""The folder for every repository stays whole when two write to it, or one is killed."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from memtui.store.errors import Refusal
from support.repo import Repo

KILLED_LATER = """
import os, signal, sys
from memtui.cli.main import main

left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
main()
"""


def test_of_two_repositories_that_supersede_one_entry_just_one_does(repo, tmp_path):
    memories = [repo.memory(), Repo.init(tmp_path / "other").memory()]
    (old,) = repo.memory().add("First.", everywhere=True).entries

    def supersede(memory):
        try:
            return memory.add(f"From {memory.repository.name}.", supersedes=old).entries
        except Refusal:
            return []

    with ThreadPoolExecutor(2) as pool:
        for _ in range(15):
            (old,) = (entry for made in [*pool.map(supersede, memories)] for entry in made)
            assert [memory.slice() for memory in memories] == [[old], [old]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("command", [["rescope", "--to", "web"], ["offer"]], ids=lambda c: c[0])
def test_a_killed_write_is_whole_for_whichever_repository_looks_next(repo, tmp_path, command):
    other = Repo.init(tmp_path / "other")
    repo.add("The team's.")
    for left in count():
        id = repo.add(f"Note {left}.", "--everywhere")
        killed = [sys.executable, "-c", KILLED_LATER, str(left), *command, id]
        status = subprocess.run(killed, cwd=repo.root, capture_output=True).returncode
        seen = [entry for entry in other.memory().entries(origin="mine") if entry.id == id]
        assert len(seen) == 1 or (command == ["offer"] and not seen)
        if seen and seen[0].scope == "web":  # What is finished here must not be done again there.
            other.run("rescope", id, "--to", "docs")
        assert [entry.id for entry in repo.catalog().entries].count(id) == 1
        if status != -signal.SIGKILL:
            break
    assert (status, left > 4) == (0, True)
