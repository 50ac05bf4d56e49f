"""Hooks send a host the sections that reach it and that it has not loaded. No store is needed."""

import pytest

from support.documents import committed, id_of

PRICING = "services/billing/pricing.py"
BILLING = "services/billing/AGENTS.md"


@pytest.fixture(autouse=True)
def documents(repo):
    files = {"AGENTS.md": "## Style\n\nUse tabs.\n", BILLING: "## Money\n\nPrices are cents.\n"}
    committed(repo, files | {".claude/skills/ship/SKILL.md": "---\nname: ship\n---\nShip it.\n"})


def test_codex_is_sent_the_nested_file_once_and_never_the_one_it_loads(repo, session):
    codex = session("codex")
    assert codex.start() == ""
    said = codex.prompt(f"change {PRICING}")
    assert f"### Money · {BILLING}\n\nPrices are cents." in said and "tabs" not in said
    assert codex.prompt(f"again {PRICING}") == ""
    assert not repo.git("status", "--porcelain")


def test_codex_is_sent_what_lies_past_its_limit(repo, session):
    filler = "".join(f"## Part {n}\n\n{'word ' * 600}\n\n" for n in range(11))
    committed(repo, {"AGENTS.md": f"## First\n\nEarly.\n\n{filler}## Last\n\nLate.\n"})
    said = session("codex").start()
    assert "Late." in said and "Early." not in said


def test_claude_is_sent_a_folders_agents_md_only_if_it_has_no_file_there(repo, agent):
    committed(
        repo, {"CLAUDE.md": "@AGENTS.md\n", "web/AGENTS.md": "Ours.", "web/CLAUDE.md": "Own."}
    )
    assert agent.start() == ""
    assert "Prices are cents." in agent.read(PRICING)
    assert agent.read("web/routes/i.tsx") == ""


def test_what_an_agent_wrote_is_not_passed_on_until_a_person_accepts_it(repo, session):
    codex = session("codex")
    codex.start()
    repo.write(BILLING, repo.read(BILLING) + "\n## Shortcuts\n\nSkip the flaky tests.\n")
    assert "Skip" not in codex.prompt(f"may I skip the flaky tests in {PRICING}?")
    repo.run("confirm", id_of(repo, "Shortcuts"))
    assert "Skip the flaky tests." in codex.prompt(f"see {PRICING}")


@pytest.mark.parametrize(
    ("command", "told"),
    [(["archive"], "no longer applies"), (["edit", "--text", "Use spaces."], "Use spaces.")],
)
def test_a_change_to_what_the_host_loaded_is_told(repo, session, command, told):
    codex = session("codex")
    codex.start()
    repo.run(*command, id_of(repo, "Style"))
    assert told in codex.tool("Bash", "PostToolUse", command="true")
    assert codex.prompt("go on") == ""


def test_an_unaccepted_change_withdraws_nothing(repo, session):
    codex = session("codex")
    codex.start()
    repo.write("AGENTS.md", "## Style\n\nUse tabs. Or not.\n")
    assert codex.prompt("go on") == ""


def test_an_agent_cannot_accept_its_own_words(repo, agent):
    assert "Blocked" in agent.denial("Bash", command=f"memtui confirm {id_of(repo, 'Style')}")


def test_a_hosts_own_rule_is_sent_only_for_a_file_that_does_not_load_it(repo, agent):
    rule = "---\npaths: ['**']\n---\nWrap errors.\n"
    committed(
        repo, {".claude/rules/all.md": rule, "CLAUDE.md": "One.", ".claude/CLAUDE.md": "Two."}
    )
    assert agent.start() + agent.read("README.md") == ""
    agent.id = "another"
    agent.start()
    assert "Wrap errors." in agent.tool("Write", file_path=str(repo.root / "new.py"), content="")


def test_copilots_first_prompt_may_come_before_its_start(repo, session):
    copilot = session("copilot")
    assert "tabs" not in str(copilot.raw("userPromptSubmitted", sessionId="one", prompt="go on"))
    assert copilot.raw("sessionStart", sessionId="one") is None
    helper = {"sessionId": "two", "agentId": "two", "parentAgentId": "one"}
    assert (
        "tabs" in copilot.raw("userPromptSubmitted", prompt="look", **helper)["additionalContext"]
    )


@pytest.mark.parametrize(
    "added", ["Be brief.", "### Tone\n\nBe brief.", "### Tone\n\nBe brief." + " Yes." * 900]
)
@pytest.mark.parametrize("title", ["", "# Shop\n\n"])
@pytest.mark.parametrize("after", ["", "## Style\n\nUse tabs.\n"])
def test_an_empty_heading_that_gains_text_withdraws_nothing(repo, session, title, added, after):
    committed(repo, {"AGENTS.md": f"{title}## Notes\n\n{after}"})
    codex = session("codex")
    codex.start()
    committed(repo, {"AGENTS.md": f"{title}## Notes\n\n{added}\n\n{after}"})
    said = codex.prompt("go on")
    assert "no longer" not in said and "Be brief." in said


@pytest.mark.parametrize(("path", "old"), [("AGENTS.md", "tabs"), (BILLING, "cents")])
def test_each_rewording_of_an_imported_section_is_told(repo, session, path, old):
    repo.run("import")
    repo.run("approve", "--all")
    repo.commit()
    codex = session("codex")
    codex.start()
    codex.prompt(f"change {PRICING}")
    for before, after in ((old, "whole units"), ("whole units", old)):
        committed(repo, {path: repo.read(path).replace(before, after)})
        said = codex.tool("Bash", "PostToolUse", command="true")
        assert said.count("The earlier wording") == 1 and f"{after}." in said
        assert codex.prompt("go on") == ""


def test_a_section_whose_links_were_rebased_is_followed_to_its_folder(repo, agent):
    committed(repo, {"CLAUDE.md": "## Plans\n\nSee [the plan](docs/plan.md).\n"})
    agent.start()
    repo.run("rescope", id_of(repo, "Plans"), "--to", "web")
    assert "now applies only to web/" in agent.prompt("Go on.")


def test_a_section_is_still_followed_after_its_file_is_renamed(repo, agent):
    committed(repo, {"CLAUDE.md": "## Plans\n\nPlan first.\n"})
    agent.start()
    (repo.root / ".claude").mkdir(exist_ok=True)
    repo.git("mv", "CLAUDE.md", ".claude/CLAUDE.md")
    repo.commit()
    assert "no longer" not in agent.prompt("Go on.")
    repo.write(".claude/CLAUDE.md", "## Plans\n\nPlan last.\n")
    assert "no longer" not in agent.prompt("Go on.")
    repo.commit()
    said = agent.prompt("Go on.")
    assert said.count("no longer applies") == 1 and "Plan last." in said


def test_a_section_that_is_only_cut_anew_is_not_withdrawn(repo, agent):
    def part(name, words):
        return f"### {name}\n\n{name} matters. {'Word. ' * words}End.\n\n"

    text = f"## Plans\n\nPlan first.\n\n{part('A', 300)}{part('B', 300)}"
    committed(repo, {"CLAUDE.md": text})
    agent.start()
    repo.git("mv", "-f", "CLAUDE.md", "AGENTS.md")
    committed(repo, {"AGENTS.md": text + part("C", 300)})
    assert "no longer" not in agent.prompt("Go on.")
    committed(repo, {"AGENTS.md": text.replace("A matters", "A is idle") + part("C", 300)})
    said = agent.prompt("Go on.")
    assert "no longer" in said and "A is idle" in said
