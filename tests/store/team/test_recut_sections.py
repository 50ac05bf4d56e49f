"""Sharing a change that takes a section past the size at which it is cut, in either direction."""

import pytest

from support.documents import id_of
from support.team import Team

PARTS = ("Core", "Design", "Testing")
MORE = "Every builtin needs a test. " * 10


def guide(filler):
    parts = "".join(f"### {part}\n\n{part} matters. {'Word. ' * filler}End.\n\n" for part in PARTS)
    return f"# Shop\n\n## Architecture\n\nIt has layers.\n\n{parts}## Style\n\nBe brief.\n"


def team_with(repo, filler, sections):
    repo.write("AGENTS.md", guide(filler))
    team = Team(repo)
    assert len(repo.catalog().sections) == sections
    return team


def times_said(clone, path="."):
    said = "".join(clone.slice(path))
    return [said.count(words) for words in (*(f"{p} matters" for p in PARTS), "needs a test")]


def use_the_one_offer(clone):
    clone.run("fetch")
    (offer,) = clone.json("list", "--status", "shared")
    clone.run("use", offer["id"])


@pytest.mark.parametrize("heading", ["Architecture", "Design"])
def test_a_section_that_grows_is_one_change_until_it_is_pulled(repo, heading):
    team = team_with(repo, 210, sections=2)
    old = "It has layers." if heading == "Architecture" else "Design matters."
    repo.write("AGENTS.md", guide(210).replace(old, f"{old} {MORE}"))
    branch = repo.memory().share(id_of(repo, heading)).branch
    assert not repo.git("status", "--porcelain")
    use_the_one_offer(team.mate)
    assert times_said(repo) == times_said(team.mate) == [1, 1, 1, 10]
    (copy,) = repo.json("list", "--origin", "mine")
    repo.run("edit", copy["id"], "--text", copy["body"].replace("Core matters.", "Core matters!"))
    assert repo.memory().share(copy["id"]).branch == branch
    team.land(branch)
    assert times_said(team.forge) == [1, 1, 1, 10]
    repo.run("fetch")
    assert times_said(repo) == [1, 1, 1, 10]
    team.pull()
    assert times_said(repo) == [1, 1, 1, 10] and not repo.json("list", "--origin", "mine")


def test_what_is_left_of_a_section_after_a_move_is_not_retired(repo):
    team = team_with(repo, 250, sections=5)
    id = id_of(repo, "Design")
    repo.run("rescope", id, "--to", "web")
    repo.run("share", id)
    team.mate.run("fetch")
    offers = team.mate.json("list", "--status", "shared")
    assert [offer["id"] for offer in offers if not offer["scope"]] == [id]
    team.mate.run("use", *(offer["id"] for offer in offers))
    for clone in (repo, team.mate):
        assert (times_said(clone), times_said(clone, "web")) == ([1, 0, 1, 0], [1, 1, 1, 0])


def test_a_rule_that_moved_with_its_words_is_shared_with_them(repo):
    repo.write("AGENTS.md", "# Shop\n\n## Code\n\nNever use `console.log`.\n\n## B\n\nBe brief.\n")
    repo.write("web/a.ts", "")
    repo.commit()
    health = repo.memory().health
    (draft,) = health.drafted_rules()
    rule = health.accept_rule(draft).entries[0].id
    team, id = Team(repo), id_of(repo, "Code")
    repo.run("rescope", id, "--to", "web")
    team.land(repo.memory().share(id).branch)
    assert team.forge.entry(rule)["scope"] == "web" and not repo.git("status", "--porcelain")
    assert "".join(repo.slice("web")).count("console.log") == 1
    assert "console.log" not in "".join(repo.slice("."))


@pytest.mark.parametrize("action", [("edit", "--text", "It is flat."), ("archive",)])
def test_the_old_words_of_a_shared_change_lead_in_to_nothing(repo, action):
    team = team_with(repo, 250, sections=5)
    id = id_of(repo, "Architecture")
    repo.run(action[0], id, *action[1:])
    repo.run("share", id)
    use_the_one_offer(team.mate)
    for clone in (repo, team.mate):
        said = clone.run("slice", ".", "--for", "codex").stdout
        assert "It has layers" not in said and times_said(clone) == [1, 1, 1, 0]
        assert ("It is flat" in said) == (action[0] == "edit")


def test_a_section_that_shrinks_leaves_no_copy_of_what_is_under_it(repo):
    repo.write("AGENTS.md", guide(210).replace("It has layers.", MORE))
    Team(repo)
    repo.run("edit", id := id_of(repo, "Architecture"), "--text", "It is flat.")
    repo.run("share", id)
    assert [copy["body"] for copy in repo.json("list", "--origin", "mine")] == ["It is flat."]
    assert times_said(repo) == [1, 1, 1, 0] and repo.json("check") == []
