"""The log never stands in git's way, and holds no words that a person took back."""

import json

import pytest


def committed(repo, text):
    repo.add(text)
    repo.commit(text)
    return repo.git("rev-parse", "HEAD")


def test_an_earlier_commit_can_be_reverted(repo):
    _, middle, _ = (committed(repo, text) for text in ("One", "Two", "Three"))
    repo.git("revert", "--no-edit", middle)
    assert repo.slice() == ["One", "Three"]
    assert [event["summary"] for event in repo.json("log")] == ["Added “One”", "Added “Three”"]


def test_a_later_commit_can_be_picked_alone(repo):
    first, _, last = (committed(repo, text) for text in ("One", "Two", "Three"))
    repo.git("switch", "-qc", "release", first)
    repo.git("cherry-pick", last)
    assert repo.slice() == ["One", "Three"]


@pytest.mark.parametrize("stash", [("stash", "-u"), ("add", "-A")])
def test_a_stash_pops_after_more_work(repo, stash):
    committed(repo, "One")
    repo.add("Two")
    repo.git(*stash)
    repo.git("stash")
    committed(repo, "Three")
    repo.add("Four")
    repo.git("stash", "pop")
    assert repo.slice() == ["Four", "One", "Three", "Two"]
    assert len(repo.json("log")) == 4


def test_work_between_two_commits_shares_a_file(repo):
    repo.add("One")
    repo.write("README.md", "Other work\n")
    repo.git("commit", "-qm", "Other work", "README.md")
    repo.add("Two")
    assert len(list(repo.root.glob(".memory/log/*"))) == 1


@pytest.mark.parametrize("how", ["undo", "edit", "delete"])
def test_words_taken_back_before_a_commit_are_nowhere_in_it(repo, how):
    id = repo.add("Zebulon is leaving")
    if how == "undo":
        repo.run("undo")
    elif how == "edit":
        repo.run("edit", id, "--text", "The team is changing")
    else:
        (repo.root / repo.entry(id)["file"]).unlink()
    repo.commit()
    assert "zebulon" not in repo.git("log", "-p", "--stat").lower()


def test_a_committed_file_keeps_its_name_through_an_edit(repo):
    file = repo.entry(id := repo.add("One"))["file"]
    repo.commit()
    repo.run("edit", id, "--text", "Two")
    assert repo.entry(id)["file"] == file


def test_the_log_shows_an_entrys_present_words(repo):
    repo.run("edit", id := repo.add("One"), "--text", "Two")
    assert [event["summary"] for event in repo.json("log")] == ["Added “Two”", "Edited “Two”"]
    (log,) = repo.root.glob(".memory/log/*")
    assert json.loads(log.read_text().splitlines()[0])["summary"] == f"Added {id}"


def test_a_line_written_after_a_commit_was_shown_starts_a_new_file(repo):
    committed(repo, "First")
    repo.add("Shown")
    git = repo.memory().git
    pending = git.pending()
    repo.add("Late")
    shown = git.commit(pending, "Shown")
    repo.commit("Late")
    repo.git("revert", "--no-edit", shown)
    assert repo.slice() == ["First", "Late"]
