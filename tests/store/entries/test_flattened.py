"""Front matter that a formatter has made prose of is an error, never a rule switched off."""

import pytest

RULE = "_" * 70
FLATTENED = [
    f"{RULE}\n\n## id: abcd1234 type: rule forbid: edit: true enforce: block\n\nFrozen.\n",
    f"{RULE}\n\nid: abcd1234\ntype: rule\nforbid:\nedit: true\n\n{RULE}\n\nFrozen.\n",
    "***\n\ntype: rule\nstale\\_after: 2030-01-01\n\n***\n\nFrozen.\n",
    "---\nid: abcd1234\ntype: rule\nforbid:\nedit: true\n---\nFrozen.\n",
    f"{RULE}\n\n## owner: bob type: rule\n\nFrozen.\n",
    f"{RULE}\n\n## status: draft\n\nFrozen.\n",
    f"{RULE}\n\n# Ask Bob first\n\nowner: bob\n\n## type: rule\n\nFrozen.\n",
    f"{RULE}\n\nowners:\n\n- bob\n- eve\n  type: rule\n\n{RULE}\n\nFrozen.\n",
]


@pytest.mark.parametrize("text", FLATTENED)
def test_it_fails_the_check_and_is_not_delivered(repo, text):
    repo.write(".memory/scopes/frozen.md", text)
    assert "frozen.md" in repo.run("check", status=1).stdout
    assert repo.slice() == []


@pytest.mark.parametrize("text", ["Type: prefer narrow ones.\n", "***\n\nBe brief.\n"])
def test_prose_that_only_looks_like_it_is_an_entry(repo, text):
    repo.write(".memory/scopes/note.md", text)
    assert len(repo.slice()) == 1


def test_a_key_in_the_real_text_is_no_front_matter(repo):
    repo.write(".memory/scopes/note.md", "***\n\n# Style\n\nBe brief.\n\nWhy: it is read often.\n")
    assert len(repo.slice()) == 1
