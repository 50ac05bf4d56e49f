import pytest

from memtui.store.storage import usage

TREE = ".claude/worktrees/w"


@pytest.fixture
def ids(repo):
    found = {text: repo.add(text) for text in ("Equal", "Old wording", "Dropped")}
    repo.add("Routes", "--scope", "web/routes", "--forbid-edit")
    repo.commit()
    repo.git("worktree", "add", TREE)
    repo.run("edit", found["Old wording"], "--text", "New wording")
    repo.run("archive", found["Dropped"])
    repo.add("Main only")
    return found


def test_another_work_tree_adds_only_what_differs_and_only_once(ids, agent):
    assert "Equal" in agent.start(source="startup")
    said = agent.read(f"{TREE}/web/routes/i.tsx")
    assert [said.count(text) for text in ("Old wording", "Dropped", "Routes")] == [1, 1, 1]
    assert "Equal" not in said and "no longer" not in said
    assert agent.read(f"{TREE}/web/routes/i.tsx") + agent.read("web/routes/i.tsx") == ""


def test_one_reply_for_two_work_trees_repeats_nothing(repo, ids, agent):
    assert agent.read(f"{TREE}/README.md").count("Equal") == 1
    assert agent.read(f"{TREE}/README.md") == ""
    given = " ".join(d.ids for d in usage.deliveries(repo.store().repository, "one"))
    assert ids["Dropped"] in given and ids["Equal"] in given


def test_a_work_tree_watches_what_another_sent(repo, ids, agent):
    agent.start(source="startup")
    agent.read(f"{TREE}/README.md")
    repo.run("archive", ids["Equal"], cwd=TREE)
    assert "“Equal”" in agent.read(f"{TREE}/README.md")


def test_a_compaction_holds_for_every_work_tree(ids, agent):
    agent.read(f"{TREE}/web/routes/i.tsx")
    agent.raw("PreCompact")
    assert "Routes" in agent.read("web/routes/i.tsx")
    assert "Dropped" in agent.read(f"{TREE}/README.md")


def test_removing_another_repository_is_no_edit_under_its_rules(repo, ids, agent):
    repo.git("clone", ".", "../clone")
    for command in (f"rm -rf {TREE}", "rm -rf ../clone/", "mv ../clone ../old"):
        assert agent.denial("Bash", command=command) == "", command
    for command in (f"rm -rf {TREE}/web", "rm -rf ../clone/web", f"rm -rf {repo.root}"):
        assert "Routes" in agent.denial("Bash", command=command), command
