"""Proposals that are in git, which any clone may settle."""

import pytest

from support.team import Team


@pytest.fixture
def team(repo):
    repo.old = repo.add("Retry once.")
    repo.id = repo.propose("Retry twice.", "--shared", "--supersedes", repo.old)
    repo.run("sync", "--to", "agents")
    return Team(repo)


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_two_approvals_of_one_proposal_merge(team, repo, how):
    team.push("one", lambda mate: mate.run("approve", repo.id))
    team.push("two", lambda other: other.run("approve", repo.id), by=team.clone("other"))
    assert team.offered() == [("change", "Retry twice.")]
    team.land("one", how)
    team.land("two", how)
    team.pull()
    assert (repo.slice(), repo.inbox(), repo.json("check")) == (["Retry twice."], [], [])
    history = repo.run("history", repo.id).stdout
    assert "Mate Example" in history
    assert "Other Example" in history


def test_a_rejection_keeps_its_reason_and_no_clone_files_it_again(team, repo):
    text = "Sleep between tries."
    id = team.push("cloud", lambda mate: mate.propose(text, "--shared"))
    team.land("cloud")
    team.push("main", lambda mate: mate.run("reject", id, "--why", "It hides races."))
    team.pull()
    (rejected,) = repo.json("list", "--status", "rejected")
    assert rejected["rejected"]["why"] == "It hides races."
    assert "It hides races." in repo.run("propose", text).stderr
    team.push(
        "again", lambda mate: mate.write(".memory/proposals/p.md", f"---\nscope: .\n---\n{text}")
    )
    assert ([p["id"] for p in repo.inbox()], team.offers()) == ([repo.id], [])
    assert text not in repo.slice() + repo.bodies("search", "sleep")


def test_a_rejection_can_be_undone_and_one_of_an_uncommitted_proposal_is_private(team, repo):
    repo.run("reject", repo.id)
    repo.run("undo")
    repo.run("reject", repo.propose("Sleep between tries.", "--shared"), "--why", "Private.")
    assert [p["id"] for p in repo.inbox()] == [repo.id]
    assert not list((repo.root / ".memory").glob("rejected/*.md"))


def test_the_diff_describes_proposals(team, repo):
    repo.run("reject", repo.id, "--why", "Ask @everyone.")
    new = repo.propose("Log in UTC.", "--shared", "--scope", "web")
    repo.propose("A private thought.")
    repo.commit()
    for span in ("HEAD~..HEAD", "HEAD~"):
        told = repo.run("check", "--diff", span).stdout
        assert f"- rejects fact {repo.id} (`Ask @everyone.`): `Retry twice.`" in told
        assert f"- proposes fact {new}: `Log in UTC.`" in told
        assert "private" not in told


@pytest.mark.parametrize("theirs", [["approve"], ["reject", "--why", "Theirs."]])
def test_settling_one_two_ways_is_named_a_merge_conflict(team, repo, theirs):
    team.push("main", lambda mate: mate.run(*theirs, repo.id))
    repo.run("reject", repo.id, "--why", "Ours.")
    repo.commit()
    assert "CONFLICT" in repo.git("pull", "--no-rebase", "--no-edit", check=False)
    (rejected,) = repo.root.glob(".memory/rejected/*.md")
    said = repo.run("check", status=1).stdout
    assert said.count("merge conflict: ") == 1 and "unreadable" not in said
    assert f".memory/rejected/{rejected.name}" in said and "`git add .memory`" in said
    assert ("Delete one file" in said) == (theirs == ["approve"])
    repo.commit("Markers and all")
    said = repo.run("check", status=1).stdout
    assert f"rejected/{rejected.name}: line" in said and "YAML" not in said
