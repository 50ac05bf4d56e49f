import pytest

from memtui.agents.mcp.connection import InClone
from memtui.agents.mcp.mcp_tools import ProposeTool
from memtui.store.api import Memory
from memtui.store.errors import Refusal
from support.documents import committed, id_of

NEW = "Invoices are rounded half up"


@pytest.fixture(params=["tool", "command"])
def propose(request, repo):
    def by_tool(text, supersedes=""):
        connection = InClone(Memory.open, str(repo.root))
        return ProposeTool(text=text, supersedes=supersedes).run(connection)

    def by_command(text, supersedes=""):
        done = repo.run("propose", text, *["--supersedes", supersedes] * bool(supersedes))
        assert done.stdout.strip() in [proposal["id"] for proposal in repo.inbox()]
        return done.stderr

    return by_tool if request.param == "tool" else by_command


def test_the_answer_has_only_what_an_agent_may_read(repo, propose):
    section = "## Rounding\n\nInvoices are rounded half down.\n"
    committed(repo, {"AGENTS.md": section})
    id = id_of(repo, "Rounding")
    live = repo.add("Invoices are rounded to cents", "--scope", "services/billing")
    repo.run("archive", repo.add("Invoices are rounded by Ibex"))
    repo.propose("Invoices are rounded by Quagga")
    repo.write("AGENTS.md", section + "\n## Okapi\n\nInvoices are rounded half up by Okapi.\n")
    answer = propose(NEW)
    assert f"{id} (a section of AGENTS.md): Rounding" in answer and "supersedes" in answer
    assert f"{live} (services/billing" in answer and "rounded to cents" in answer
    assert not any(word in answer for word in ("Ibex", "Quagga", "Okapi"))
    assert "nearest" not in propose("Zebras graze")
    assert "nearest" not in propose("Zebras eat invoices")
    assert "Rounding: Invoices are rounded half down." in answer


def test_a_second_try_as_a_replacement_leaves_one_proposal_which_edits_the_file(repo, propose):
    committed(repo, {"AGENTS.md": "## Rounding\n\nInvoices are rounded half down.\n"})
    propose(NEW)
    assert "takes the place" in propose(NEW, id_of(repo, "Rounding"))
    (proposal,) = repo.inbox()
    repo.run("approve", proposal["id"])
    assert repo.read("AGENTS.md") == f"## Rounding\n\n{NEW}\n"


def test_anothers_proposal_and_other_words_stay(repo, propose):
    old = repo.add("Invoices are rounded half down")
    repo.memory().propose(NEW, by="another")
    propose(NEW + " in Spain")
    propose(NEW, old)
    assert len(repo.inbox()) == 3


def test_supersedes_does_not_go_with_another_action(repo):
    tool = ProposeTool(text=NEW, supersedes=repo.add("x"), action="archive")
    with pytest.raises(Refusal, match="no other"):
        tool.run(InClone(Memory.open, str(repo.root)))
