import shutil

import pytest

from support.transcripts import learn


@pytest.mark.parametrize(
    "said",
    ["No, use pnpm, not npm.", "From now on use pnpm, not npm", "Always use pnpm, never npm!"],
)
def test_a_repeated_correction_is_shown_on_the_entry_and_is_no_proposal(repo, said):
    id = repo.add("Use pnpm, not npm.")
    assert learn(repo, said) == repo.inbox() == []
    assert "Said again:  1 time in sessions" in repo.run("show", id).stdout
    learn(repo, said, session="two")
    assert "Said again:  2 times" in repo.run("show", id).stdout
    shutil.rmtree(repo.root / ".git/memtui/sessions")
    assert "Said again" not in repo.run("show", id).stdout


def test_a_section_of_the_teams_file_counts_and_the_words_stay_private(repo):
    repo.write("AGENTS.md", "## Git\n\n- Write short subjects.\n- Never amend a pushed commit.\n")
    repo.commit()
    assert learn(repo, "no! don't amend a pushed commit, Zebra") == []
    (section,) = repo.json("list", "--origin", "files")
    shown = repo.run("show", section["id"]).stdout
    assert "Said again" in shown and "Zebra" not in shown
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("said", ["No, use npm, not pnpm.", "No, pnpm is broken here", "use pnpm"])
def test_other_talk_of_the_same_things_is_no_repetition(repo, said):
    id = repo.add("Use pnpm, not npm.")
    learn(repo, said)
    assert "Said again" not in repo.run("show", id).stdout
