import pytest

from memtui.store.curation.triage_score import LOW_BELOW

TEXT = "Turn the cache on in tests."


@pytest.mark.parametrize("fate", ["approve", "reject", None])
def test_only_the_very_same_proposal_is_a_repeat(repo, fate):
    first = repo.propose(TEXT)
    if fate:
        repo.run(fate, first)
    assert repo.propose("turn the\ncache on in tests") == first
    others = [
        ["Turn the cache off in tests."],
        [TEXT, "--why", "It is slow"],
        [TEXT, "--title", "Never"],
        [TEXT, "--type", "lesson"],
        [TEXT, "--when", "debug"],
        [TEXT, "--forbid-content", "no_cache"],
        [TEXT, "--scope", "web"],
        [TEXT, "--priority", "high"],
        [TEXT, "--tag", "speed"],
    ]
    assert len({first, *(repo.propose(*other) for other in others)}) == len(others) + 1


def test_a_line_of_an_agents_file_drops_nothing(repo):
    repo.write("AGENTS.md", f"## Never\n\n{TEXT}\n")
    repo.propose(TEXT)
    assert len(repo.inbox()) == 1


def test_what_is_most_like_an_entry_is_no_low_scorer(repo):
    repo.add(TEXT)
    repo.propose("Turn the cache off in tests.")
    assert repo.inbox()[0]["score"] > LOW_BELOW


def test_proposing_a_repeat_makes_no_second_proposal(repo):
    first = repo.propose("Use uv, not pip.")
    assert repo.propose("use uv, not pip") == first != repo.propose("Use pip, not uv.")
    repo.run("reject", first, "--why", "untrue")
    assert "is rejected (untrue)" in repo.run("propose", "Use uv, not pip.").stderr
    assert len(repo.inbox()) == 1
