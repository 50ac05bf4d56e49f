"""Hooks deliver and enforce a person's own entries, and keep agents from changing them."""

from pathlib import Path

import pytest

from memtui.store.repo import layout


@pytest.mark.parametrize("whose", ["--mine", "--everywhere"])
def test_they_are_delivered_and_enforced_with_no_store(repo, agent, whose):
    id = repo.add("Answer in French.", whose)
    repo.add("Never force.", whose, "--forbid-command", "push --force")
    assert "(mine, not the team's) Answer in French." in agent.start()
    assert "breaks a rule of mine" in agent.denial("Bash", command="git push --force")
    repo.run("archive", id)
    assert "no longer applies" in agent.prompt("Go on.")
    assert not (repo.root / ".memory").exists()


def test_a_personal_file_does_not_lift_the_teams_rule(repo, agent):
    rule = repo.add("Frozen.", "--forbid-edit")
    repo.write(".git/memtui/mine/web/a.md", f"---\nid: {rule}\n---\nThawed.\n")
    repo.write(".git/memtui/mine/b.md", f"---\nsupersedes: {rule}\n---\nThawed.\n")
    assert rule in agent.denial("Write", file_path=str(repo.root / "web/x.py"), content="")


@pytest.mark.parametrize("has_store", [False, True])
def test_an_agent_cannot_make_or_move_one(repo, agent, has_store):
    if has_store:
        repo.add("The team's.")
    for path in (repo.root / layout.MINE / "x.md", Path(layout.user_folder(), "mine/x.md")):
        assert "for a person" in agent.denial("Write", file_path=str(path), content="x")
        assert "for a person" in agent.denial("Bash", command=f"echo x > {path}")
    commands = ["add --mine x", "add --everywhere x", "approve --all --mine"]
    for command in commands + ["offer abc", "withdraw abc"] * has_store:
        assert "for a person" in agent.denial("Bash", command=f"memtui {command}")
    assert not agent.denial("Bash", command="memtui propose --mine x")


@pytest.mark.parametrize("whose", ["--mine", "--everywhere"])
def test_an_agent_can_read_them_but_not_export_or_copy_them(repo, agent, whose):
    repo.add("Answer in French.", whose)
    exports = ("export --origin mine -o x.md", "export --origin=mine > x.md")
    for command in (*exports, "slice --copy --with-mine"):
        assert "for a person" in agent.denial("Bash", command=f"memtui {command}")
    for command in ("export --origin all", "slice --copy", "list --origin mine"):
        assert not agent.denial("Bash", command=f"memtui {command}")
