import pytest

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
        (["rescope", "ID", "--to", "web"], "moved to other paths", ""),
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
