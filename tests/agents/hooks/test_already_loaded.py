"""An entry is left out only if the host surely has this version of it."""

from pathlib import Path

import pytest

from support.repo import Repo

BILLING = "services/billing"
PRICING = f"{BILLING}/pricing.py"
HIGH = ("--type", "rule", "--priority", "high")


def adopt(repo):
    repo.run("import")
    repo.run("approve", "--all")


@pytest.mark.parametrize("target", ["agents", "claude", "agents,claude", "claude-rules"])
def test_synced_entries_are_left_out_and_changes_during_the_session_arrive(repo, agent, target):
    port = repo.add("The port is 8080.")
    repo.add("Tabs are four wide.", *HIGH)
    repo.add("Prices are cents.", "--scope", BILLING, "--match", "*.py")
    repo.run("sync", "--to", target)
    assert agent.start() + agent.read(PRICING) == ""
    assert agent.denial("Write", file_path="a.py", content="x") == ""
    repo.run("edit", port, "--text", "The port is 9090.")
    repo.add("Keep off production.", *HIGH)
    assert "Keep off production" in agent.denial("Write", file_path="a.py", content="x")
    said = agent.read(PRICING)
    assert said.index(f"“The port is 8080” ({port}) no longer applies") < said.index("9090")
    assert "Tabs" not in said and "cents" not in said and "production" not in said
    repo.run("undo")
    repo.run("undo")
    assert "- The port is 8080." in agent.read(PRICING)


def test_without_the_start_nothing_is_counted_on(repo, session):
    repo.add("At the root.")
    repo.add("In billing.", "--scope", BILLING)
    repo.run("sync", "--to", "agents")
    said = session().read(PRICING)
    assert "At the root" in said and "In billing" in said
    assert "At the root" in session("codex", "resumed").start(source="resume")


@pytest.mark.parametrize("file", [".memory/scopes/port.md", "CLAUDE.md"])
def test_a_hand_edit_on_either_side_is_sent(repo, agent, file):
    repo.write(".memory/scopes/port.md", "The port is 8080.\n")
    repo.run("sync", "--to", "claude")
    repo.write(file, repo.read(file).replace("8080", "9090"))
    assert f"- {repo.slice()[0]}" in agent.start()


@pytest.mark.parametrize(
    "text",
    [
        "## Never\n\n- Use default exports.\n",
        "Things we regret\n\n- Use default exports.\n",
        "<never>\n\n- Use default exports.\n\n</never>\n",
        "```\nUse default exports.\n```\n",
        "<!--\nUse default exports.\n-->\n",
    ],
)
def test_the_same_words_in_another_setting_count_for_nothing(repo, agent, text):
    repo.write("CLAUDE.md", text)
    id = repo.add("Use default exports.")
    assert "default exports" in agent.start()
    repo.run("sync", "--to", "claude")
    assert id in repo.read("CLAUDE.md")


def test_an_imported_passage_counts_while_it_stands_under_its_heading(repo, session):
    repo.write("CLAUDE.md", "## Always\n\nThese matter.\n\n- Use default exports.\n")
    adopt(repo)
    assert session("claude", "a").start() == ""
    repo.write("CLAUDE.md", repo.read("CLAUDE.md").replace("Always", "Never"))
    assert "default exports" in session("claude", "b").start()


def test_an_archived_entry_that_the_file_still_holds_is_withdrawn_once(repo, agent):
    repo.write("CLAUDE.md", "- Deploy on Fridays.\n")
    adopt(repo)
    repo.run("archive", repo.json("list")[0]["id"])
    assert "no longer applies: it was archived" in agent.start()
    assert agent.read(PRICING) == ""


def test_a_nested_file_counts_only_after_a_tool_that_loads_it(repo, session):
    repo.add("In billing.", "--scope", BILLING)
    repo.run("sync", "--to", "claude")
    read = {"file_path": PRICING}
    for name, event in (("Grep", "PreToolUse"), ("Read", "PostToolUseFailure")):
        (agent := session("claude", name)).start()
        assert "In billing" in agent.tool(name, event, **read)
    (agent := session("claude", "refused")).start()
    assert agent.tool("Read", **read) == ""
    assert "In billing" in agent.tool("Bash", command=f"cat {PRICING}")


def test_a_nested_file_that_changed_after_the_start_does_not_count(repo, agent):
    repo.add("In billing.", "--scope", BILLING)
    repo.run("sync", "--to", "claude")
    agent.start()
    agent.read(PRICING)
    repo.add("Added later.", "--scope", BILLING)
    assert "Added later" in agent.read(PRICING)


def test_from_a_subfolder_the_host_loads_nothing_beside_it(repo, agent):
    repo.add("At the root.")
    repo.add("In billing.", "--scope", BILLING)
    repo.run("sync", "--to", "agents,claude")
    web = str(repo.root / "web")
    assert "At the root" in agent.start(cwd=web)
    assert "In billing" in agent.read(PRICING, cwd=web)


@pytest.mark.parametrize(
    ("glob", "is_loaded"),
    [
        *((glob, True) for glob in ("services/**/*.py", "services/**", "services/**/*", "**/*")),
        *((glob, False) for glob in ("**/*.sql", "web/**", "web/**/*", "services/*")),
    ],
)
def test_a_rule_file_counts_only_for_the_paths_that_load_it(repo, agent, glob, is_loaded):
    repo.write(".claude/rules/a.md", f'---\npaths:\n  - "{glob}"\n---\n- Prices are cents.\n')
    adopt(repo)
    id = repo.json("list")[0]["id"]
    repo.run("rescope", id, "--to", PRICING)
    assert agent.start() == ""
    assert ("cents" not in agent.read(PRICING)) == is_loaded


def test_what_lies_past_the_size_limit_is_sent(repo, session):
    repo.add("Comes first.")
    repo.add("Comes later.", "--scope", "web")
    repo.run("sync", "--to", "agents")
    text = repo.read("AGENTS.md")
    repo.write("AGENTS.md", text + "x" * (32 * 1024 - len(text) - 20))
    said = session("codex").start(cwd=str(repo.root / "web"))
    assert "later" in said and "first" not in said


def test_a_sub_agent_has_its_parents_version_and_explore_has_none(repo, agent):
    id = repo.add("The port is 8080.")
    repo.run("sync", "--to", "agents")
    agent.start()

    def sub_agent(name, type):
        return agent.context("SubagentStart", agent_id=name, agent_type=type)

    assert sub_agent("a", "general-purpose") == ""
    assert "8080" in sub_agent("b", "Explore") and "8080" in sub_agent("c", "Plan")
    repo.run("edit", id, "--text", "The port is 9090.")
    said = sub_agent("d", "general-purpose")
    assert "- The port is 9090." in said and "8080” " in said


@pytest.mark.parametrize(("host", "rereads"), [("claude", True), ("codex", False)])
def test_after_a_compaction_a_changed_file_counts_only_if_it_is_read_again(
    repo, session, host, rereads
):
    repo.add("First.")
    repo.run("sync", "--to", "agents")
    (agent := session(host)).start()
    assert agent.start(source="compact") == ""
    repo.add("Second.")
    assert ("Second" not in agent.start(source="compact")) == rereads


def test_only_a_projects_claude_file_displaces_agents(tmp_path, session):
    repo = Repo.init(Path.home() / "project")
    repo.add("Builds are cached.")
    repo.run("sync", "--to", "agents")
    for name, is_sent in ((".claude/CLAUDE.md", False), ("CLAUDE.md", True)):
        repo.write(f"../{name}", "Be kind.\n")
        agent = session("claude", name)
        agent.repo = repo
        assert ("cached" in agent.start()) == is_sent


@pytest.mark.parametrize(("name", "is_loaded"), [("a.mdc", True), ("a.md", False)])
def test_cursor_loads_only_mdc_rules(repo, session, name, is_loaded):
    repo.write(f".cursor/rules/{name}", "---\nalwaysApply: true\n---\n- Prices are cents.\n")
    repo.run("import", f".cursor/rules/{name}")
    repo.run("approve", "--all")
    assert ("cents" not in str(session("cursor").raw("sessionStart"))) == is_loaded
