import time

import pytest

from memtui.store.errors import BranchTaken, Refusal
from memtui.store.repo import unattended
from memtui.store.team import publishing
from support.remote import Remote


@pytest.fixture
def remote(repo):
    return Remote.of(repo)


def publish(repo, files, replacing=""):
    repository = repo.memory().repository
    base = publishing.base(repository)
    commit = publishing.commit(repository, base.commit, files, "Add a note")
    publishing.push(repository, base.remote, commit, "memtui/a", replacing)
    return commit


def test_a_commit_is_built_on_the_default_branch_and_touches_nothing_here(repo, remote):
    repo.git("switch", "-qc", "feature")
    repo.write("staged.py", "1\n")
    repo.git("add", "-A")
    publish(repo, {"a b/é.md": b"x\r\n", "README.md": None})
    changed = remote.git("-c", "core.quotePath=off", "diff", "--name-status", "main", "memtui/a")
    assert changed == "D\tREADME.md\nA\ta b/é.md"
    assert repo.git("status", "--porcelain") == "A  staged.py"


def test_a_branch_is_only_created_or_moved_from_where_it_was(repo, remote):
    first = publish(repo, {"a.md": b"1"})
    with pytest.raises(BranchTaken):
        publish(repo, {"a.md": b"2"})
    third = publish(repo, {"a.md": b"3"}, first)
    with pytest.raises(BranchTaken):
        publish(repo, {"a.md": b"4"}, first)
    assert remote.git("rev-parse", "memtui/a") == third


def test_a_push_that_hangs_is_ended(repo, remote, monkeypatch):
    repo.write(".git/hooks/pre-push", "#!/bin/sh\nsleep 60\n").chmod(0o755)
    monkeypatch.setattr(unattended, "SECONDS", 2)
    began = time.monotonic()
    with pytest.raises(Refusal, match="git push did not finish in 2 seconds"):
        publish(repo, {"a.md": b"1"})
    assert time.monotonic() - began < 30
