import pytest

from support.documents import committed, id_of

PRICING = "services/billing/pricing.py"


@pytest.fixture
def given(repo, agent):
    id = repo.add("Prices are cents.", "--scope", "services/billing")
    assert "cents" in agent.read(PRICING)
    return id


def next_reply(agent):
    return agent.tool("Bash", "PostToolUse", command="true")


@pytest.mark.parametrize(
    ("command", "told", "new"),
    [
        (["archive", "ID"], "no longer applies: it was archived", ""),
        (["add", "Prices are mills.", "--supersedes", "ID"], "it was replaced", "mills"),
        (["edit", "ID", "--text", "Prices are mills."], "The earlier wording of", "mills"),
        (["rescope", "ID", "--to", "web"], "now applies only to web/.", ""),
    ],
)
def test_the_next_reply_says_so_once_wherever_the_agent_is(repo, agent, given, command, told, new):
    repo.run(*(given if word == "ID" else word for word in command))
    said = next_reply(agent)
    assert told in said and "“Prices are cents”" in said and new in said
    assert next_reply(agent) + agent.read(PRICING) == ""


@pytest.mark.parametrize("command", [["edit", "--tag", "money"], ["rescope", "--to", "services"]])
def test_what_still_applies_is_not_withdrawn(repo, agent, given, command):
    repo.run(command[0], given, *command[1:])
    assert "no longer" not in next_reply(agent) + agent.read(PRICING)


def test_a_restored_entry_is_sent_again(repo, agent, given):
    repo.run("archive", given)
    next_reply(agent)
    repo.run("undo")
    assert "- Prices are cents." in agent.read(PRICING)


def test_a_file_that_cannot_be_read_withdraws_nothing(repo, agent, given):
    repo.write(repo.entry(given)["file"], "<<<<<<< ours\n")
    assert agent.read(PRICING) == ""


def decisions(*numbers):
    return {f"docs/adr/{n:04}-d.md": f"# Decision {n}\n\nUse design {n}.\n" for n in numbers}


def test_documents_that_become_too_many_to_name_are_counted_and_not_withdrawn(repo, session):
    committed(repo, decisions(*range(8)))
    codex = session("codex")
    assert codex.start().count("Decision") == 8
    committed(repo, decisions(8, 9))
    count = "[memtui] 10 more documents (decisions, notes, skills) to read on request"
    assert codex.prompt("go on") == f"{count}: `memtui search`.\n"
    assert codex.prompt("go on") == ""
    repo.git("rm", "-q", *decisions(3))
    said = codex.prompt("go on")
    assert said.count("no longer applies") == 1 and "Decision 3" in said
    codex.id = "another"
    assert "9 more documents" in codex.start()


STYLE = "## Style\n\nUse tabs.\n"
LONG = "word " * 900


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_moved_section_is_said_to_apply_where_it_went(repo, session, by_hand):
    committed(repo, {"AGENTS.md": f"# Shop\n\n{STYLE}", "tests/a.py": ""})
    codex = session("codex")
    codex.start()
    if by_hand:
        committed(repo, {"AGENTS.md": "", "tests/AGENTS.md": f"# Tests\n\n{STYLE}"})
    else:
        repo.run("rescope", id_of(repo, "Style"), "--to", "tests")
    said = codex.prompt("go on")
    assert "now applies only to tests/." in said and "no longer" not in said
    repo.run("archive", id_of(repo, "Style"))
    assert "no longer applies: it was archived" in codex.prompt("go on")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"web/AGENTS.md": f"# Web\n\n{STYLE}"}, {"AGENTS.md": f"# Shop\n\n{STYLE}"}),
        (
            {"web/AGENTS.md": f"# Web\n\n## Code\n\n#{STYLE}\n### Long\n\n{LONG}\n"},
            {"web/AGENTS.md": f"# Web\n\n## Code\n\n#{STYLE}\n### Long\n\nShort.\n"},
        ),
    ],
    ids=["moved up", "joined as its file shrank"],
)
def test_a_section_whose_words_still_reach_the_path_is_not_withdrawn(repo, session, before, after):
    committed(repo, before)
    codex = session("codex")
    assert "Use tabs." in codex.prompt("see web/a.ts")
    committed(repo, {"web/AGENTS.md": ""} | after)
    assert "“Style”" not in codex.prompt("go on")


@pytest.mark.parametrize(
    "after",
    ["## Look\n\nUse tabs.\n", f"## Style\n\n### A\n\nUse tabs.\n\n### B\n\n{LONG}\n"],
    ids=["renamed", "cut as it grew"],
)
def test_a_section_that_takes_another_shape_comes_again_in_it(repo, session, after):
    committed(repo, {"web/AGENTS.md": f"# Web\n\n{STYLE}"})
    codex = session("codex")
    codex.prompt("see web/a.ts")
    committed(repo, {"web/AGENTS.md": f"# Web\n\n{after}"})
    said = codex.prompt("go on")
    assert "The earlier wording of “Style”" in said and "Use tabs." in said


def test_a_failure_of_git_withdraws_no_section(repo, session):
    committed(repo, {"web/AGENTS.md": STYLE})
    codex = session("codex")
    assert "Use tabs." in codex.prompt("see web/a.ts")
    (repo.root / ".git/index").write_text("damaged")
    assert codex.prompt("go on") == ""


def test_an_import_that_gives_way_to_its_file_is_not_withdrawn(repo, session):
    committed(repo, {"web/AGENTS.md": "Other words.\n"})
    source = "sources:\n- {resource: 'web/AGENTS.md#L1-L1', digest: abcdef012345}"
    repo.write(".memory/scopes/web/tabs.md", f"---\n{source}\n---\nUse tabs.\n")
    codex = session("codex")
    assert "- Use tabs." in codex.prompt("see web/a.ts")
    committed(repo, {"web/AGENTS.md": "Other words.\n\n## Style\n\nUse tabs. Be brief.\n"})
    assert "still says it" in repo.run("slice", "web", "--why").stdout
    assert "no longer" not in codex.prompt("go on")
