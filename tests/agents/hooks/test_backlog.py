"""What does not fit in a reply never crowds out the path at hand, and is never dropped unsaid."""

import pytest

from support.documents import committed

PRICING, ROUTE = "services/billing/pricing.py", "web/routes/i.tsx"
MANY = "".join(f"## Part {n}\n\n{'word ' * 600}\n\n" for n in range(40))


@pytest.fixture
def touch(repo, session):
    committed(repo, {"services/billing/AGENTS.md": MANY})
    repo.add("Routes are lazy.", "--scope", "web")
    codex = session("codex")
    codex.start()
    return lambda path: codex.tool("Bash", command=f"cat {path}")


def test_the_rest_of_a_path_that_was_left_is_named_once_and_comes_on_return(touch):
    assert touch(PRICING).count("### Part") == 3
    said = touch(ROUTE)
    assert "Routes are lazy." in said and "### Part" not in said
    assert f"37 entries for {PRICING} did not fit" in said and f"memtui slice {PRICING}" in said
    assert touch(ROUTE) == ""
    assert "### Part 3 " in touch(PRICING)
    assert touch(ROUTE) == ""


def test_past_the_limit_the_rest_is_only_named(repo, touch):
    said = "".join(touch(PRICING) for _ in range(8))
    assert said.count("### Part") == 21 and said.count("19 entries for") == 1
    assert touch(PRICING) == ""
    repo.add("Never round.", "--scope", "services/billing", "--priority", "high")
    assert "Never round." in touch(PRICING)


@pytest.mark.parametrize(
    ("head", "tool", "is_sent"),
    [
        ("globs: routes/**/*.tsx", "Read", False),
        ("alwaysApply: true", "Read", False),
        ("globs: routes/**/*.tsx", "Write", True),
    ],
)
def test_cursor_loads_a_subfolders_rules_itself(repo, session, head, tool, is_sent):
    committed(repo, {"web/.cursor/rules/a.mdc": f"---\n{head}\n---\nRoutes are lazy.\n"})
    cursor = session("cursor")
    cursor.raw("sessionStart")
    said = cursor.raw("postToolUse", tool_name=tool, tool_input={"file_path": ROUTE})
    assert ("lazy" in str(said)) == is_sent


def test_parts_are_named_in_one_line_and_the_host_is_not_told_its_own_name(repo, agent):
    for n, title in enumerate(("Pulls", "Pulls › Drafts", "Pulls › Base")):
        head = f"id: pull{n}\ntype: guide\ntitle: {title}\npart: pulls.00{n}\nwhen: [pr]"
        repo.write(f".memory/scopes/p{n}.md", f"---\n{head}\nagents: [claude]\n---\nText {n}.\n")
    assert agent.start().endswith(
        "## Everywhere\n- Entry for pr, in parts: Pulls (`memtui show` each of pull0 pull1 pull2)\n"
    )
    held = agent.denial("Bash", command="gh pr create")
    assert held.count("Text ") == held.count("### Pulls") == 3 and "only for" not in held


def test_an_entry_that_was_begun_is_finished_past_the_limit(repo, agent):
    lines = "".join(f"Line <{n}> of it\n" for n in range(5000))
    repo.write(".memory/scopes/services/billing/long.md", lines)
    text = agent.tool("Read", file_path=PRICING)
    while more := agent.tool("Bash", "PostToolUse", command="true"):
        text += more
    assert text.count("> of it") == 5000


@pytest.fixture
def run(repo, session):
    parts = "".join(f"## Part {n}\n\nIn mN, {'word ' * 250}\n\n" for n in range(4))
    committed(repo, {f"m{n}/AGENTS.md": parts.replace("mN", f"m{n}") for n in range(6)})
    codex = session("codex")
    codex.start()
    return lambda command: codex.tool("Bash", command=command)


@pytest.mark.parametrize("sweep", ["ls -d */", "du -sh *", "grep -n x */AGENTS.md"])
def test_a_sweep_names_what_it_passes_and_that_comes_where_the_agent_goes(repo, run, sweep):
    repo.add("For all of them.")
    said = run(sweep)
    assert "For all of them." in said and "### Part" not in said
    assert said.count("did not fit") == 1 and "24 entries for m0" in said
    assert run("git status") + run(sweep) == ""
    assert run("ls m3").count("In m3,") == 4
    assert run("git status") == ""


def test_a_sweep_still_brings_what_it_writes_to(run):
    said = run("grep -n x */AGENTS.md > m2/found.txt") + run("git status")
    assert said.count("### Part") == said.count("In m2,") == 4


def test_what_all_of_a_calls_paths_share_goes_on_in_later_replies(repo, run):
    committed(repo, {"m1/a/AGENTS.md": "Only in a.", "m1/b/x": "", "m1/AGENTS.md": MANY[:15_000]})
    said = run("ls m1/a m1/b")
    assert "1 entry for m1/a did not fit" in said
    assert (said + run("git status")).count("### Part") == 5
