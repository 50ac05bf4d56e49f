"""Personal entries, through `Memory`."""

import pytest

from memtui.store.api import Memory
from memtui.store.errors import Refusal


def test_a_personal_proposal_becomes_a_personal_entry(repo):
    memory = Memory.open(repo.root)
    (proposal,) = memory.propose("Answer me in French.", mine=True).entries
    assert proposal.origin == "mine"
    (entry,) = memory.approve(proposal.id).entries
    assert (entry.origin, b"origin:" in memory.text(entry)) == ("mine", False)
    assert [e.id for e in memory.slice("services")] == [entry.id]
    memory.undo()
    assert memory.slice() == []
    memory.redo()
    assert [e.id for e in memory.entries(origin="mine")] == [entry.id]
    assert not (repo.root / ".memory").exists()


def test_a_personal_proposal_cannot_be_shared(repo):
    with pytest.raises(Refusal, match="cannot be shared"):
        Memory.open(repo.root).propose("Answer me in French.", mine=True, shared=True)
