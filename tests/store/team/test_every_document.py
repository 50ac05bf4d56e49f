"""A change to any kind of document is shared, offered and used, for the same hosts and place."""

import pytest

from memtui.store.formats import audience, host_files
from support.documents import committed, id_of, sections
from support.team import Team

SECTION = "# T\n\n## Testing\n\nUse vitest in {}.\n"
ALWAYS = "---\nalwaysApply: true\ntrigger: always_on\napplyTo: '**'\n---\n"
RULES = {**dict.fromkeys(audience.OTHER_FOLDERS, ".md"), **host_files.RULE_SUFFIX}
NOT_FILES = (*RULES, "AGENTS.override.md")
KINDS = {
    "instructions": {
        name: SECTION
        for name in (*host_files.FILES, *audience.OTHER_FILES)
        if name not in NOT_FILES
    },
    "rules": {f"{folder}/a{end or '.md'}": ALWAYS + SECTION for folder, end in RULES.items()},
    "included": {
        "CLAUDE.md": "@docs/a.md\n",
        "AGENTS.md": "Be brief.\n",
        "docs/a.md": SECTION + "\n## More\n\n@b.txt\n",
        "docs/b.txt": SECTION,
        "web/GEMINI.md": "@../docs/web.md\n",
        "docs/web.md": SECTION,
    },
    "on request": {
        ".claude/skills/a/SKILL.md": "---\nname: a\ndescription: Tests\n---\nUse vitest in {}.\n",
        "docs/adr/0001-tests.md": "# Tests\n\nStatus: accepted\n\nUse vitest in {}.\n",
        ".serena/memories/tests.md": "Use vitest in {}.\n",
        ".cursor/rules/a.mdc": "---\ndescription: Tests\n---\nUse vitest in {}.\n",
        "DECISIONS.md": "# Decisions\n\n## 2026-01-02 Tests\n\nUse vitest in {}.\n",
        "LESSONS.md": "# Lessons\n\n- Use vitest in {}.\n",
        "docs/memory/facts.md": "# Facts\n\n- Use vitest in {}.\n",
    },
}


def files(kind):
    return {name: text.format(name) for name, text in KINDS[kind].items()}


def reach(entries, word):
    own = (entry for entry in entries if word in entry["body"])
    return sorted(
        (e["body"].replace(word, ""), e["scope"], e.get("agents"), e["type"]) for e in own
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_shared_edit_is_offered_and_keeps_its_hosts(repo, kind):
    committed(repo, files(kind))
    team = Team(repo)
    own = [section for section in sections(repo) if "vitest" in section["body"]]
    assert len(own) == sum("vitest" in text for text in KINDS[kind].values())
    for section in own:
        repo.run("edit", section["id"], "--text", section["body"].replace("vitest", "jest"))
        repo.run("share", section["id"])
    assert reach(repo.json("list", "--origin", "mine"), "jest") == reach(own, "vitest")
    assert [found for found in repo.json("check") if found["kind"] == "unmerged"] == []
    team.mate.run("fetch")
    team.mate.run("use", *(section["id"] for section in own))
    assert reach(team.mate.json("list", "--origin", "mine"), "jest") == reach(own, "vitest")


@pytest.mark.parametrize("kind", KINDS)
def test_a_branch_that_adds_documents_offers_what_its_work_tree_reads(repo, kind):
    team = Team(repo)
    pages = {"docs/page.md": "Use vitest.\n", "docs/rules.md": "A game of vitest.\n"}
    team.push("add", lambda clone: committed(clone, files(kind) | pages))
    assert reach(team.offers(), "vitest") == reach(sections(team.mate), "vitest") != []


def test_a_copy_of_an_included_section_lasts_until_it_is_pulled(repo):
    committed(repo, files("included"))
    team = Team(repo)
    (id,) = (s["id"] for s in sections(repo) if "docs/web.md" in s["body"])
    repo.run("edit", id, "--text", "Use jest.")
    repo.run("share", id)
    team.land(repo.git("branch", "-r", "--list", "*/memtui/*").strip().removeprefix("origin/"))
    repo.run("fetch")
    assert "Use jest." in repo.slice("web")


def test_equal_sections_are_shared_for_the_hosts_of_both(repo):
    committed(repo, dict.fromkeys(("GEMINI.md", ".cursorrules"), SECTION))
    Team(repo)
    repo.run("edit", id := id_of(repo, "Testing"), "--text", "Use jest.")
    repo.run("share", id)
    assert [e["agents"] for e in repo.json("list", "--origin", "mine")] == [["cursor", "gemini"]]


def test_sharing_an_archived_section_leaves_the_element_below_it(repo):
    above, element = "# T\n\n## Style\n\nTabs.\n\n", "<boost>\n\n# Boost\n\nUse it.\n\n</boost>\n"
    committed(repo, {"AGENTS.md": f"{above}## Git\n\n- Rebase.\n\n{element}"})
    Team(repo)
    repo.run("archive", id := id_of(repo, "Git"))
    repo.run("share", id)
    branch = repo.git("branch", "-r", "--list", "*/memtui/*").strip()
    assert repo.git("show", f"{branch}:AGENTS.md") + "\n" == above + element
