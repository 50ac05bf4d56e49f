"""A merge conflict in one of the team's files is an error, and none of its text gets out."""

import pytest

from memtui.store.text import merge_conflicts
from support.documents import GUIDE, committed, id_of, sections

CONFLICT = "<<<<<<< HEAD\nOurs.\n=======\nTheirs.\n>>>>>>> topic\n"


@pytest.fixture
def merging(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    theirs = GUIDE.replace("tabs", "spaces") + "\n## Logs\n\nUse JSON.\n\n## Time\n\nUse UTC.\n"
    repo.diverge(
        lambda: repo.write("AGENTS.md", GUIDE.replace("tabs", "both")),
        lambda: repo.write("AGENTS.md", theirs),
    )
    repo.git("merge", "theirs", check=False)
    return repo


@pytest.mark.parametrize("is_committed", [False, True])
def test_it_is_an_error_and_only_its_section_is_withheld(merging, is_committed):
    if is_committed:
        merging.commit()
    assert "AGENTS.md, line 7: a merge conflict" in merging.run("check", status=1).stdout
    said = merging.run("slice", "--for", "codex").stdout
    assert "Shop › Never" in said and "Withheld, unreadable: AGENTS.md" in said
    assert not any(word in said for word in ("<<<", "===", ">>>", "spaces", "both"))


def test_what_merged_cleanly_is_one_finding_and_can_be_accepted(merging):
    assert merging.run("check", status=1).stdout.count("has changed") == 1
    merging.run("confirm", id_of(merging, "Logs"))
    assert "Use JSON." in merging.run("slice", "--for", "codex").stdout


def test_nothing_is_changed_in_the_file_until_it_is_resolved(merging):
    text, never = merging.read("AGENTS.md"), id_of(merging, "Never")
    merging.write("AGENTS.md", GUIDE)
    style = id_of(merging, "Style")
    merging.write("AGENTS.md", text)
    merging.refused("confirm", style)
    merging.refused("edit", style, "--text", "Any.")
    assert "merge conflict" in merging.refused("edit", never, "--text", "Any.")
    assert "merge conflict" in merging.refused("archive", never)
    assert merging.read("AGENTS.md") == text


def test_an_import_passes_over_it(merging):
    merging.run("import", "AGENTS.md")
    bodies = str([proposal["body"] for proposal in merging.inbox()])
    assert "Force-push" in bodies and "spaces" not in bodies


def test_markers_in_a_code_block_are_text(repo):
    committed(repo, {"AGENTS.md": f"## Merging\n\n```\n{CONFLICT}```\n"})
    repo.run("check")
    assert CONFLICT in sections(repo)[0]["body"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (CONFLICT.replace("\n", "\r\n"), [[1, 3, 5]]),
        (CONFLICT.replace("=======", "||||||| base\nOld.\n======="), [[1, 3, 5, 7]]),
        ("```\n" + CONFLICT.replace(".\n", ".\n```\n"), [[2, 5, 8]]),
        ("Kept.\n>>>>>>> topic\n", [[2]]),
        ("Title\n=======\n\nLook for `<<<<<<< HEAD`.\n", []),
    ],
)
def test_which_lines_are_markers(text, found):
    assert merge_conflicts.find(text) == found
