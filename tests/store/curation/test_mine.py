"""Personal entries, through `Memory`."""

from pathlib import Path

import pytest

from memtui.store.api import Memory
from memtui.store.errors import HoldsSecret, Refusal
from support.repo import Repo


def test_a_personal_proposal_becomes_a_personal_entry(repo):
    memory = Memory.open(repo.root)
    (proposal,) = memory.propose("Answer me in French.", mine=True).entries
    assert proposal.origin == "mine"
    (entry,) = memory.approve(proposal.id).entries
    assert (entry.origin, b"origin:" in memory.text(entry)) == ("mine", False)
    assert [e.id for e in memory.slice("services")] == [entry.id]
    memory.undo()
    assert memory.slice() == []
    memory.redo()
    assert [e.id for e in memory.entries(origin="mine")] == [entry.id]
    assert not (repo.root / ".memory").exists()


def test_a_personal_proposal_cannot_be_shared(repo):
    with pytest.raises(Refusal, match="cannot be shared"):
        Memory.open(repo.root).propose("Answer me in French.", mine=True, shared=True)


def bodies(entries):
    return sorted(entry.body for entry in entries)


@pytest.fixture
def other(tmp_path):
    return Repo.init(tmp_path / "other")


@pytest.mark.parametrize("everywhere", [False, True])
def test_every_action_keeps_it_mine_and_can_be_undone(repo, everywhere):
    memory = repo.memory()
    steps = [
        lambda _: memory.add("- Be brief.\n- Be kind.", mine=True, everywhere=everywhere).entries,
        lambda last: memory.edit(last[0], why="I read slowly.").entries,
        lambda last: memory.add("- Be short.\n- Be kind.", supersedes=last).entries,
        lambda last: memory.archive(*last).entries,
        lambda last: memory.restore(*last).entries,
        lambda last: memory.rescope(*last, to="services").entries,
        lambda last: memory.cut(last[0]).entries,
        lambda last: memory.merge(*last).entries,
    ]
    last, states = [], [[]]
    for step in steps:
        last = step(last)
        assert {(e.origin, e.is_everywhere) for e in last} == {("mine", everywhere)}
        states.append(memory.slice("services"))
    history = memory.history(last[0].id)
    assert len(history.versions) == 5
    assert "Added “Be brief” (mine)" in [event.summary for event in history.events]
    repo.git("switch", "-qc", "elsewhere")
    for replay, expected in ((memory.undo, states[-2::-1]), (memory.redo, states[1:])):
        for state in expected:
            replay()
            assert memory.slice("services") == state
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert not (repo.root / ".memory").exists()


def test_work_trees_share_mine_and_repositories_share_what_is_everywhere(repo, other, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    assert linked.json("search", "otters") == other.json("search", "otters") == []
    repo.add("Otters here.", "--mine", "--scope", "services")
    id = repo.add("Otters anywhere.", "--mine", "--everywhere")
    both = ["Otters anywhere.", "Otters here."]
    assert linked.slice("services") == linked.bodies("search", "otters") == both
    assert linked.slice("web") == other.slice("services") == both[:1]
    other.run("edit", id, "--text", "Otters everywhere.")
    assert linked.bodies("search", "otters") == ["Otters everywhere.", "Otters here."]
    assert {entry["origin"] for entry in repo.json("list", "--origin", "mine")} == {"mine"}
    assert repo.json("list") == []


def test_it_is_labelled_wherever_it_is_shown(repo):
    id = repo.add("Otters hold hands.", "--mine")
    for command in (["slice"], ["slice", "--why"], ["search", "otters"], ["log"]):
        assert "mine" in repo.run(*command).stdout, command
    assert "only for me" in repo.run("show", id).stdout
    assert "[mine]" in repo.run("history", id).stdout


def test_the_users_folder_may_have_accents_be_a_link_or_lie_in_a_repository(
    repo, other, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_DATA_HOME", str(other.root / "données"))
    repo.add("One.", "--everywhere")
    assert other.git("status", "--porcelain") == ""
    (folder := other.root / "données/memtui/mine").rename(tmp_path / "dotfiles")
    folder.symlink_to(tmp_path / "dotfiles")
    repo.add("Two.", "--everywhere")
    assert repo.slice() == repo.bodies("list", "--origin", "mine") == ["One.", "Two."]


def test_a_memory_can_be_opened_with_nothing_personal(repo):
    repo.add("Otters are the team's.")
    ids = [repo.add("Otters, mine.", "--mine"), repo.add("Otters, all.", "--everywhere")]
    ids.append(repo.propose("Otters, proposed.", "--mine"))
    assert len(repo.memory().search("otters")) == 3
    team = Memory.open(repo.root, mine=False)
    found = (team.slice(), team.search("otters"), team.catalog().everything())
    assert {entry.body for entries in found for entry in entries} == {"Otters are the team's."}
    assert len(team.events().events) == 1
    for id in ids:
        with pytest.raises(Refusal, match="no entry"):
            team.get(id)
    for write in (team.add, team.propose):
        with pytest.raises(Refusal, match="without personal entries"):
            write("Mine.", mine=True)


def test_no_command_lets_mine_change_the_teams_rule(repo):
    rule = repo.add("Frozen.", "--forbid-edit")
    proposal = repo.propose("Thawed.", "--mine", "--supersedes", rule)
    assert "the team's" in repo.refused("add", "Thawed.", "--mine", "--supersedes", rule)
    assert "the team's" in repo.refused("approve", proposal)
    assert "approve it for the team" in repo.refused("approve", "--all")
    assert "enforced" in repo.refused("withdraw", rule)
    assert repo.slice() == ["Frozen."]
    repo.run("approve", "--team", proposal)
    assert repo.bodies("list") == ["Thawed."]


@pytest.mark.parametrize(
    ("name", "head"), [("x.md", "supersedes: {}"), ("x.md", "id: {}"), (".archive/x.md", "id: {}")]
)
def test_no_personal_file_hides_the_teams_rule(repo, name, head):
    rule = repo.add("Frozen otters.", "--forbid-edit")
    repo.write(f".git/memtui/mine/{name}", f"---\n{head.format(rule)}\n---\nThawed.\n")
    assert "Frozen otters." in repo.slice()
    assert "Frozen otters." in repo.bodies("search", "frozen otters")
    assert repo.bodies("list") == ["Frozen otters."]


def test_offering_takes_only_the_entry_and_checks_for_secrets(repo):
    memory, key = repo.memory(), "AKIA" + "Q7ZL4MXN2PVR6TWB"
    (first,) = memory.add("A first draft.", mine=True).entries
    (aside,) = memory.add("An aside.", mine=True).entries
    sources = [{"resource": "session:abc#1", "quote": "what I said"}]
    (entry,) = memory.add("Use uv.", supersedes=first, related=[aside.id], sources=sources).entries
    (offered,) = memory.offer(entry).entries
    assert (offered.id, offered.origin, offered.supersedes, offered.related) == (
        *(entry.id, "store"),
        *((), ()),
    )
    assert b"what I said" not in memory.text(offered)
    memory.undo()
    assert (memory.entries(), memory.get(entry.id)) == ([], entry)
    (secret,) = memory.add(f"The key is {key}.", mine=True, keep_secret=True).entries
    with pytest.raises(HoldsSecret):
        memory.offer(secret)
    assert bodies(memory.offer(secret, keep_secret=True).entries) == [secret.body]


def test_withdrawing_takes_it_out_of_the_store_and_the_synced_files(repo):
    repo.run("approve", id := repo.propose("Otters hold hands."))
    repo.run("sync", "--to", "agents")
    new = repo.run("withdraw", id).stdout.strip()
    assert (repo.entry(new)["origin"], repo.json("list"), repo.json("check")) == ("mine", [], [])
    assert not any(b"Otters" in path.read_bytes() for path in repo.root.glob("*.md"))
    repo.run("undo")
    assert "Otters" in repo.read("AGENTS.md")


def test_what_is_imported_from_home_or_an_ignored_file_is_mine(repo, tmp_path):
    repo.write(".gitignore", "CLAUDE.local.md\n")
    files = [
        repo.write("CLAUDE.local.md", "# Local\n\nIgnored.\n"),
        Repo(Path.home()).write("notes.md", "# Home\n\nAt home.\n"),
        repo.write("notes.md", "# New\n\nUntracked.\n"),
        Repo(tmp_path).write("given.md", "# Given\n\nElsewhere.\n"),
    ]
    assert "2 marked mine" in repo.run("import", *map(str, files)).stderr
    assert len(repo.inbox()) == 4
    repo.run("approve", "--all")
    assert repo.bodies("list", "--origin", "mine") == ["At home.", "Ignored."]
    assert repo.bodies("list") == ["Elsewhere.", "Untracked."]
    assert "Nothing new" in repo.run("import", *map(str, files)).stderr


def test_a_search_that_stays_open_sees_personal_folders_appear_and_change(repo):
    for number in range(160):  # Enough that it watches the disk.
        repo.write(f".memory/scopes/{number}.md", f"Fact {number}.\n")
    live = Memory.open(repo.root, stays_open=True)
    assert live.search("otters") == live.search("otters") == []
    said = []
    for whose in ("--mine", "--everywhere") * 2:
        said.append(f"Otters {len(said)}.")
        repo.add(said[-1], whose)
        assert bodies(live.search("otters")) == bodies(live.search("otters")) == said


def test_a_bare_import_finds_my_ignored_files_but_not_a_dependencys(repo):
    repo.write(".gitignore", "CLAUDE.local.md\nAGENTS.override.md\nnode_modules/\n")
    repo.write("CLAUDE.local.md", "Answer in French.\n")
    repo.write("web/AGENTS.override.md", "My port is 5544.\n")
    repo.write("node_modules/x/CLAUDE.local.md", "Not mine.\n")
    repo.run("import")
    found = sorted((p.body, p.scope, p.is_mine) for p in repo.catalog().inbox)
    assert found == [("Answer in French.", "", True), ("My port is 5544.", "web", True)]
