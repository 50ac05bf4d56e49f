import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.agents.distilling import instructions
from support.transcripts import learn

RULE = "we never log request bodies in this service, they hold patient data"


def found(text):
    return [statement.text for statement in instructions.in_message(text, "s", 0)]


@pytest.mark.parametrize(
    ("said", "filed"),
    [
        ("From now on, use httpx for all requests.", "Use httpx for all requests."),
        ("Fix the build, and from now on use httpx", "Use httpx."),
        ("Fix the build. Never log card numbers. Then push.", "Never log card numbers."),
        (
            "No, always use American spelling in the docs.",
            "Always use American spelling in the docs.",
        ),
        ("remember that `make gen` needs Docker", "`make gen` needs Docker."),
        ("Pin every action by hash going forward.", "Pin every action by hash."),
        (
            'Always use "pnpm" to install, never "npm".',
            'Always use "pnpm" to install, never "npm".',
        ),
        ("You should always use UTC.", "Always use UTC."),
        ("In the future, put migrations in db", "Put migrations in db."),
        ("- never commit .env files", "Never commit .env files."),
        ("In this repo we squash every merge", "In this repo we squash every merge."),
        (
            "Never do these:\n\n- Push to main\n- Skip CI",
            "Never do these:\n\n- Push to main\n- Skip CI",
        ),
        ("it broke\r\n\r\nNEVER edit gen/ by hand\r\n", "NEVER edit gen/ by hand."),
    ],
)
def test_the_sentence_is_filed_without_the_task_around_it(said, filed):
    assert found(said) == [filed]


@pytest.mark.parametrize(
    "text",
    [
        "fix the failing test and show me the diff",
        "No, use map here, not forEach",
        "never mind, we will look later",
        "we never tested the upgrade",
        "it always returns zero",
        "Going forward with option B.",
        "Remember that I have a meeting at 3",
        "From now on until the demo, skip the linter.",
        "Always getting a 500 on checkout.",
        "Always the same error.",
        "Never works on Safari.",
        "In this repo we have a bug, fix it.",
        "Always use tabs. Actually no, scratch that.",
        "Always use ten workers for this run",
        "from now on do that first",
        "should we always use a transaction here?",
        "summarise this from a blog:\n\nWe never log request bodies. Always mask them.",
        'The guide says "Be brief. Always write tests. Be kind." and I disagree',
        f"what is this\n```\n{RULE}\n```",
        f"> {RULE}\n\nis that so",
        "# Plan\n\nAlways run the migration first.",
        "Put this in the bot's prompt\n\n- Ask\n\nThen\n\n- Cook\n\nNever assume meat.",
        "Steps\n\n1. Never push\n2. Report",
    ],
)
def test_anything_less_plain_is_not(text):
    assert found(text) == []


@given(st.lists(st.sampled_from([*'\n\r`"“:>#-?. ', "always ", "from now on ", "use uv", "é"])))
def test_what_is_filed_was_said(parts):
    text = "".join(parts)
    for statement in instructions.in_message(text, "s", 0):
        assert "".join(statement.text.lower().split()).rstrip(".") in "".join(text.split())


def test_it_is_for_the_folder_that_it_names_or_else_for_everywhere(repo):
    said = "Always use Decimal in services/billing. Never copy from services/billing to the web."
    assert [p["scope"] for p in learn(repo, said)] == ["services/billing", ""]


@pytest.mark.parametrize("fate", ["approve", "reject"])
def test_what_is_settled_does_not_come_back(repo, fate):
    repo.run(fate, learn(repo, RULE)[0]["id"])
    assert learn(repo, RULE, session="two") == []


def test_another_session_adds_its_evidence(repo):
    learn(repo, RULE)
    learn(repo, RULE, session="two")
    assert [len(proposal["sources"]) for proposal in repo.inbox()] == [2]


def test_opposites_are_both_filed_and_replace_nothing(repo):
    repo.add("Always turn the cache on in tests.")
    repo.add("Use npm, not pnpm.")
    made = learn(repo, "Always turn the cache off in tests. From now on use pnpm, not npm.")
    assert [proposal["supersedes"] for proposal in made] == [[], []]


def test_an_instruction_about_me_is_mine(repo):
    assert learn(repo, "Always answer me in French.")[0]["origin"] == "mine"
