import json
from pathlib import Path

import pytest

from support.documents import committed, id_of

WORDS = "Keep **floats** out of billing, as they drift."
FLOATS = {"quote": "Keep floats out of billing", "kind": "content", "pattern": r"\bfloat\("}
FLOATS |= {"folder": "services/billing", "breaks": "float(a)", "keeps": "int(a)"}


@pytest.fixture
def answering(repo, agent_cli):
    committed(repo, {"AGENTS.md": f"# Money\n\nDo not guess. {WORDS} Stashing is not for us.\n"})
    id = id_of(repo, "Money")

    def answer(*rules):
        said = {"structured_output": {"rules": [{"entry": id} | rule for rule in rules]}}
        agent_cli(f"cat > $HOME/sent; cat <<'END'\n{json.dumps(said)}\nEND")

    return answer


def test_the_dry_run_is_what_is_sent_and_rules_are_filed_once(repo, answering):
    stash = {"quote": "Stashing is not for us.", "kind": "command", "pattern": "^git stash"}
    stash |= {"unchecked": "for us"}
    answering(FLOATS, FLOATS, stash | {"breaks": "cd . && git stash", "keeps": "echo git stash"})
    text = repo.run("check", "--agent", "claude", "--dry-run").stdout
    assert WORDS in text and not (Path.home() / "sent").exists()
    floats, stashing = repo.json("check", "--agent", "claude")
    assert (Path.home() / "sent").read_text().strip() == text.strip()
    assert (floats["enforce"], floats["status"]) == ("warn", "proposed")
    assert floats["body"] == f"Do not guess. {WORDS} Stashing is not for us."
    assert floats["scope"] == "services/billing" and "!*.md" in floats["match"]
    assert stashing["forbid"] == {"command": "^git stash"}
    assert "cannot check “for us”" in stashing["why"] and "why" not in floats
    assert "- services/billing/ " in text
    assert "0 entries" in repo.run("check", "--agent", "claude").stderr
    assert len(repo.inbox()) == 2


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"quote": "Never use floats"}, "its quote is not in the entry"),
        ({"entry": "made-up"}, "its quote is not in the entry"),
        ({"pattern": "("}, "is not valid"),
        ({"pattern": "(a+)+$"}, "too slow"),
        ({"pattern": ""}, "example does not break it"),
        ({"folder": "../out"}, "is not valid"),
        ({"folder": "nowhere"}, "its place has no file"),
        ({"globs": ["*.rs"], "folder": "."}, "its place has no file"),
        ({"breaks": "double(a)"}, "example does not break it"),
        ({"keeps": "b = float(a)"}, "counter-example breaks it"),
        ({"unchecked": "on Sundays"}, "unchecked is not in the entry"),
        ({"kind": "wish"}, "not a whole rule"),
    ],
)
def test_a_rule_that_does_not_stand_up_is_left_out(repo, answering, fault, reason):
    answering(FLOATS | fault)
    assert reason in repo.run("check", "--agent", "claude").stderr
    assert not repo.inbox()


def test_a_rule_on_documents_spares_the_file_that_states_it(repo, answering):
    committed(repo, {"docs/guide.md": "Hello.\n"})
    answering(FLOATS | {"folder": "", "globs": ["*.md"]})
    (rule,) = repo.json("check", "--agent", "claude")
    assert rule["match"] == ["*.md", "!/AGENTS.md"]


def test_a_failed_call_is_said_and_its_entries_stay_unread(repo, answering, agent_cli):
    agent_cli("echo sorry")
    assert "did not answer with the JSON" in repo.refused("check", "--agent", "claude")
    answering(FLOATS)
    assert len(repo.json("check", "--agent", "claude")) == 1
