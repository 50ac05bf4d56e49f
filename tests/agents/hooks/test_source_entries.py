"""What an agent gets from a source, and what it may not do to one."""

import json
import os

import pytest

from memtui.agents.mcp.connection import InClone
from memtui.agents.mcp.mcp_tools import ProposeTool
from memtui.store.api import Memory
from memtui.store.errors import Refusal
from support.sources import CENTS, NO_PRINT, copied, organisation, put


@pytest.fixture(autouse=True)
def org(repo):
    org = organisation(repo)
    repo.run("source", "add", "org", "../conventions")
    return org


def test_entries_are_delivered_and_an_update_takes_back_the_old_wording(repo, org, agent):
    assert "(from org) Money is integer cents." in agent.start()
    assert "(from org) VAT is rounded" in agent.read("services/billing/pricing.py")
    put(org, CENTS, "Money is mills.")
    org.commit()
    repo.run("source", "update")
    said = agent.prompt("Go on.")
    assert "no longer applies" in said and "Money is mills." in said


def test_rules_hold_except_where_they_are_overridden(repo, agent):
    def printing_in(path):
        return agent.denial("Write", file_path=str(repo.root / path), content="print(1)")

    assert f"org's rule {NO_PRINT}" in printing_in("web/a.py")
    assert NO_PRINT in agent.denial("Bash", command="echo 'print(1)' > web/a.py")
    repo.add("Print.", "--supersedes", NO_PRINT, "--scope", "web", "--type", "fact", "--why", "CLI")
    assert not printing_in("web/a.py")
    assert printing_in("services/a.py")


def test_an_agent_cannot_change_a_source(repo, agent):
    path = copied(repo, CENTS)
    assert agent.denial("Write", file_path=str(path), content="Smuggled.")
    assert agent.denial("Bash", command="rm .memory/sources/org/pin.toml")
    for words in ("add x ../x", "update", "update --dry-run", "remove org", "remove list"):
        assert "Only a person" in agent.denial("Bash", command=f"memtui source {words}")
    for words in ("", "list --json"):
        assert not agent.denial("Bash", command=f"memtui source {words}")
    path.write_text(path.read_text().replace("Money", "Smuggled"))
    assert "Smuggled" not in agent.start() + agent.prompt("smuggled integer cents")


def test_a_source_makes_a_hook_import_nothing_more(repo):
    def imported():
        call = {"session_id": os.urandom(4).hex(), "cwd": str(repo.root), "tool_name": "Read"}
        call["tool_input"] = {"file_path": "services/billing/pricing.py"}
        env = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
        for _ in range(2):
            done = repo.spawn("hook", "claude", "PreToolUse", input=json.dumps(call), env=env)
        names = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        return {name for name in names if "hashlib" not in name and name != "_blake2"}

    repo.add("Ours.", "--scope", "services")
    with_source = imported()
    repo.run("source", "remove", "org")
    assert with_source == imported()
    assert "subprocess" not in with_source


def test_an_agent_hears_once_that_a_source_is_withheld(repo, agent):
    repo.write(".memory/sources/org/pin.toml", "broken")
    assert "source org are withheld" in agent.start()
    assert "withheld" not in agent.read("services/billing/pricing.py")
    assert "4 entries withheld" in repo.run("source", "list").stdout


def test_an_agent_is_refused_a_proposal_that_nobody_could_approve(repo):
    for arguments, reason in (
        ({"action": "archive", "target": CENTS, "why": "Old."}, "supersede it and say why"),
        ({"action": "rescope", "target": CENTS, "scope": "web"}, "supersede it and say why"),
        ({"text": "Decimals.", "supersedes": CENTS}, "needs a reason"),
    ):
        with pytest.raises(Refusal, match=reason):
            ProposeTool(**arguments).run(InClone(Memory.open, str(repo.root)))
    assert repo.inbox() == []
