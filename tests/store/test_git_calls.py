"""The number of git processes does not grow with the store, and sharing one changes no answer."""

import os
import shutil
from contextlib import closing

import pytest

from memtui.store.errors import GitError
from memtui.store.repo import git
from memtui.store.repo.repository import Repository


@pytest.fixture
def git_calls(tmp_path, monkeypatch):
    """Returns how many times git was started since it was last asked."""
    log, program = tmp_path / "calls", tmp_path / "counting" / "git"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\necho >> '{log}'\nexec '{shutil.which('git')}' \"$@\"\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")

    def taken():
        calls = len(log.read_text())
        log.write_text("")
        return calls

    return taken


def test_sync_starts_git_as_often_for_many_folders_as_for_few(repo, git_calls):
    repo.write(".gitignore", "out/\n")
    counts = []
    for numbers in (range(2), range(2, 14)):
        for folder in (f"p{number}/{name}" for number in numbers for name in ("src", "out")):
            repo.write(f"{folder}/a.py", "")
            repo.write(f".memory/scopes/{folder}/a.md", f"A fact about {folder}.\n")
        repo.commit()
        git_calls()
        repo.run("sync", "--to", "agents,cursor", "--check", status=1)
        counts.append(git_calls())
    assert 0 < counts[1] <= counts[0]
    repo.run("sync", "--to", "agents")
    assert "about p9/src" in repo.read("p9/src/AGENTS.md")
    assert "about p9/out" in repo.read("p9/AGENTS.md")


def test_what_is_ignored_is_what_git_says_of_each_path(repo):
    repo.write(".gitignore", "*.log\n!keep.log\nout/\nbuilt/\n")
    for path in ("tracked.log", "built/tracked.md", "out/a.md"):
        repo.write(path, "")
    repo.git("add", "-f", "tracked.log", "built/tracked.md")
    paths = ["a.log", "keep.log", "tracked.log", "out/", "out/b.md", "built/", "built/b.md"]
    paths += ["a.md", ":(odd) é\n.log", "-n.log"]
    with closing(git.Ignored(Repository.holding(str(repo.root)))) as ignored:
        found = [path for path in paths if path in ignored]
    assert found == [path for path in paths if repo.git("check-ignore", f"./{path}", check=False)]
    assert found == ["a.log", "out/", "out/b.md", "built/b.md", ":(odd) é\n.log", "-n.log"]


def test_a_path_that_git_refuses_is_an_error_and_the_next_is_answered(repo):
    repo.write(".gitignore", "*.log\n")
    with closing(git.Ignored(Repository.holding(str(repo.root)))) as ignored:
        with pytest.raises(GitError, match="outside repository"):
            assert "../a.log" in ignored
        assert "a.log" in ignored


def test_many_objects_come_back_in_their_order(repo):
    texts = [f"{number}\n" * 1000 for number in range(150)]
    files = [repo.write(f"{number}.txt", text) for number, text in enumerate(texts)]
    hashes = repo.git("hash-object", "-w", *files).split()
    with closing(git.Objects(Repository.holding(str(repo.root)))) as objects:
        found = list(objects.each(["1" * 40, *hashes]))
    assert found == [None, *map(str.encode, texts)]


def test_an_entry_that_once_equalled_the_commit_is_compared_again(repo):
    repo.write(".memory/scopes/a.md", "---\nid: aaaaaaaa\n---\nUse tabs.\n")
    repo.commit()
    repo.run("check", "--diff", "HEAD")
    assert "aaaaaaaa" not in repo.run("check", "--diff", "HEAD").output
    repo.write(".memory/scopes/a.md", "---\nid: aaaaaaaa\n---\nUse spaces.\n")
    assert "changes fact aaaaaaaa" in repo.run("check", "--diff", "HEAD").output


@pytest.mark.parametrize("folder", ["web", "café"])
def test_a_past_slice_has_the_documents_on_its_path_and_what_they_include(repo, folder):
    repo.write("CLAUDE.md", "# Root\n\nSee @docs/style.md and @../away.md and @gone.md\n")
    repo.write("docs/style.md", "# Style\n\nIncluded words.\n")
    repo.write(".claude/rules/deep/a.md", "# Rule\n\nRule words.\n")
    repo.write(f"{folder}/AGENTS.md", "# Near\n\nNear words.\n")
    repo.write("other/AGENTS.md", "# Far\n\nFar words.\n")
    repo.commit()
    then = repo.run("slice", f"{folder}/a.py", "--at", "HEAD").stdout
    said = [word for word in ("Included", "Rule", "Near", "Far") if f"{word} words." in then]
    assert said == ["Included", "Rule", "Near"]
