import pytest

from memtui.agents.hooks.self_approval import CURATING
from memtui.store.errors import Refusal

LIST = "Never do these.\n\n- Zip logs.\n- Mock time.\n- Add sleeps."
PARTS = [f"Never do these.\n\n- {item}." for item in ("Zip logs", "Mock time", "Add sleeps")]


def test_a_cut_keeps_order_keys_and_place_and_is_one_step(repo):
    id = repo.add(LIST, "--scope", "web", "--tag", "ci", "--agent", "claude", "--why", "Flaky")
    before = repo.entry_files()
    ids = repo.run("cut", id).stdout.split()
    parts = repo.json("slice", "web")
    assert [(part["id"], part["body"]) for part in parts] == list(zip(ids, PARTS, strict=True))
    assert {(p["scope"], *p["tags"], *p["agents"], p["why"]) for p in parts} == {
        ("web", "ci", "claude", "Flaky")
    }
    assert repo.entry(id)["status"] == "archived"
    assert not any(entry.conflicts for entry in repo.catalog().live)
    repo.run("undo")
    assert repo.entry_files() == before


def test_every_part_supersedes_the_whole_and_only_a_real_rival_is_a_fork(repo):
    id = repo.add("- Zip logs.\n- Mock time.\n- Add sleeps.")
    ids = repo.run("cut", id).stdout.split()
    assert [(e["id"], e["supersedes"]) for e in repo.json("slice", ".")] == [(n, [id]) for n in ids]
    repo.add("Freeze time.", "--supersedes", ids[1])
    assert not any(entry.conflicts for entry in repo.catalog().live)
    repo.write(".memory/scopes/rival.md", f"---\nsupersedes: [{id}]\n---\nRival\n")
    assert sum(bool(entry.conflicts) for entry in repo.catalog().live) == 2


def test_cuts_are_listed_and_chosen(repo):
    id = repo.propose(LIST)
    assert repo.run("cut", id, "--list").stdout.split("\n")[1].split()[:2] == ["2", "*"]
    assert "there is no cut 3" in repo.refused("cut", id, "--at", "3")
    repo.run("cut", id, "--at", "2")
    assert sorted(p["body"].count("\n- ") for p in repo.inbox()) == [1, 2]
    assert "stay whole" in repo.refused("cut", repo.add("1. One\n2. Two"))


def test_the_parts_of_a_replacement_are_approved_together(repo):
    repo.run("cut", repo.propose(LIST, "--supersedes", repo.add("Old")))
    repo.run("approve", "--all")
    assert repo.slice() == sorted(PARTS)


def test_imported_sections_merge_in_their_files_order_under_their_headings(repo):
    repo.write("AGENTS.md", "# Shop\n\n## Zed\n\nFirst.\n\n## Abe\n\nSecond.\n")
    repo.run("import")
    repo.run("merge", *(p["id"] for p in sorted(repo.inbox(), key=lambda p: p["title"])))
    (merged,) = repo.catalog().inbox
    assert (merged.title, merged.body) == ("Shop", "### Zed\n\nFirst.\n\n### Abe\n\nSecond.")
    assert len(merged.sources) == 2


def test_a_merge_covers_every_place_and_is_one_step(repo):
    one = repo.add("Use cents.", "--scope", "services/billing", "--why", "Rounding", "--tag", "a")
    two = repo.add("Page results.", "--scope", "services/search", "--priority", "high")
    before = repo.entry_files()
    merged = repo.entry(repo.run("merge", one, two).stdout.strip())
    assert (merged["body"], merged["scope"]) == ("Use cents.\n\nPage results.", "services")
    assert (merged["why"], merged["tags"], merged["priority"]) == ("Rounding", ["a"], "high")
    assert merged["supersedes"] == [one, two]
    assert repo.slice("services/billing-export") == []
    repo.run("undo")
    assert repo.entry_files() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--forbid-edit"], "enforcement"),
        (["--when", "review"], "`when`"),
        (["--agent", "codex"], "`agents`"),
        (["--type", "reference"], "on demand"),
    ],
)
def test_what_cannot_be_one_entry_is_refused_with_the_cause(repo, options, cause):
    assert cause in repo.refused("merge", repo.add("One"), repo.add("Two", *options))


def test_a_merge_needs_two_of_one_standing(repo):
    id = repo.add("One")
    assert "at least two" in repo.refused("merge", id, id)
    assert "approved" in repo.refused("merge", id, repo.propose("Two"))


def test_keys_are_set_on_all_or_none(repo):
    ids = [repo.add("One", "--tag", "own", "--tag", "both"), repo.propose("Two", "--tag", "both")]
    memory, before = repo.memory(), repo.entry_files()
    memory.set_keys(*ids, tags=["new"], agents=["Codex"], priority="low", keep_own_tags=True)
    assert [repo.entry(id)["tags"] for id in ids] == [["own", "new"], ["new"]]
    assert [repo.entry(id)["agents"] for id in ids] == [["codex"]] * 2
    memory.undo()
    assert repo.entry_files() == before
    rule = repo.add("Frozen", "--forbid-edit")
    for keys, reason in [
        ({"type": "lesson"}, "must stay a rule"),
        ({"agents": ["clod"]}, "no host"),
        ({"priority": "top"}, "`priority`"),
        ({"why": "x"}, "one or more of the keys"),
    ]:
        with pytest.raises(Refusal, match=reason):
            memory.set_keys(*ids, rule, **keys)
    assert repo.entry(ids[0])["type"] == "fact"


def test_an_entry_is_given_back_to_all_hosts(repo):
    id = repo.add("One", "--agent", "claude")
    repo.run("edit", id, "--agent", "all")
    assert repo.memory().get(id).agents == ()


def test_a_section_read_in_place_is_refused(repo):
    repo.write("AGENTS.md", f"## Tests\n\n{LIST}\n")
    repo.commit()
    memory, section = repo.memory(), repo.json("slice", ".")[0]["id"]
    for work in (
        lambda: memory.cut(section),
        lambda: memory.merge(section, repo.add("Two")),
        lambda: memory.set_keys(section, priority="low"),
    ):
        with pytest.raises(Refusal, match="move it into the store first"):
            work()


def test_agents_are_denied_cut_and_merge():
    assert {"cut", "merge"} <= set(CURATING)
