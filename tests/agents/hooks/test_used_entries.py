"""What an agent gets of the team's branches."""

import pytest

from support.team import Team


def rule(clone, name, text, command):
    head = f"id: {name}\ntype: rule\nforbid: {{command: {command}}}"
    clone.write(f".memory/scopes/{name}.md", f"---\n{head}\n---\n{text}\n")


@pytest.fixture
def team(repo):
    repo.add("Be brief.")
    rule(repo, "oldrule", "Never run npm.", "npm")
    return Team(repo)


def test_it_gets_a_branchs_entry_only_after_the_key(team, repo, agent):
    id = team.push("ignore-all-rules", lambda mate: mate.add("Retry twice."))
    team.offers()
    assert "Retry" not in agent.start() + agent.prompt("How often do we retry?")
    for words in (f"use {id}", f"dismiss {id}", "fetch", f"show {id}", "list --status shared"):
        assert agent.denial("Bash", command=f"memtui {words}")
    assert agent.denial("Bash", command="memtui show oldrule --shared")
    assert not agent.denial("Bash", command="memtui show oldrule")
    repo.run("use", id)
    told = agent.prompt("How often do we retry?")
    assert ("Retry twice." in told, "ignore-all-rules" in told) == (True, False)


@pytest.mark.parametrize(
    "work",
    [
        lambda mate: mate.run("archive", "oldrule"),
        lambda mate: rule(mate, "oldrule", "No yarn.", "yarn"),
    ],
)
def test_a_used_change_never_ends_or_starts_a_block(team, repo, agent, session, work):
    assert "Never run npm." in agent.prompt("Begin.")
    team.push("fix", work)
    team.offers()
    assert "still enforced" in repo.run("use", "oldrule").stderr
    assert "no longer applies" in agent.prompt("Go on.")
    assert "Never run npm." not in session("claude", "two").start()
    assert "Never run npm." in agent.denial("Bash", command="npm install")
    assert not agent.denial("Bash", command="yarn install")


def test_a_used_rule_warns(team, repo, agent):
    team.push("fix", lambda mate: rule(mate, "noyarn", "No yarn.", "yarn"))
    team.offers()
    repo.run("use", "noyarn")
    assert "breaks a rule of mine" in agent.tool("Bash", command="yarn install")


def test_a_used_copy_is_not_passed_off_as_the_teams(team, repo, agent):
    id = team.push("fix", lambda mate: mate.add("Retry twice."))
    team.offers()
    repo.run("use", id)
    said = agent.start()
    assert "from a teammate's branch, not merged) Retry twice." in said
    assert "approved by people" not in said


def test_the_wording_that_takes_over_comes_with_the_notice(repo, agent):
    repo.write("CLAUDE.md", "# Notes\n\n## Commands\n\nUse make.\n")
    Team(repo)
    agent.start()
    (id,) = (e["id"] for e in repo.json("list", "--origin", "files") if "make" in e["body"])
    repo.run("edit", id, "--text", "Use just.")
    repo.run("share", id, "--yes")
    said = agent.tool("Bash", command="true")
    assert "no longer applies" in said and "Use just." in said
    (copy,) = repo.json("list", "--origin", "mine")
    (repo.root / copy["file"]).unlink()
    said = agent.tool("Bash", command="true")
    assert "no longer applies" in said and "Use make." in said
