import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import documents
from support.strategies import copy_of, examples

GUIDE = """\
# When you ship

Read *all* of it.

## The `build`

* Run make.
* Don't skip_tests.

### Flags

| Flag | Use |
|---|---|
| -j | jobs |

## Review

1. Ask first.
2. See https://example.com/a.

## Release

~~~js
tag('v1')
~~~
"""
RESTYLED = [
    ("*all*", "_all_"),
    ("* ", "- "),
    ("skip_tests", "skip\\_tests"),
    ("|---|---|", "| ---- | ---- |"),
    ("2. See", "1. See"),
    ("https://example.com/a.", "<https://example.com/a>."),
    ("Ask first", "Ask\n   first"),
    ("~~~", "```"),
    ("tag('v1')", 'tag("v1");'),
]
BLOCKS = ["# Title {}", "## Part {}", "## Part", "### Deep `{}`", "#### [Link](README.md) {}"]
BLOCKS += ["Under {}\n---", "Never do these.", "- One {}\n  - nested\n- Two", "1. Step {}"]
BLOCKS += ["```sh\n# comment {}\n```", "| a | b |\n|---|---|\n| {} |  2 |", "> Quote {}"]
BLOCKS += ["<never>\n- This {}\n</never>", "    indented {}", "<!-- note {} -->", "long {} " * 600]


def adopted(repo, text=GUIDE):
    repo.write("AGENTS.md", text)
    repo.commit()
    ids = {p["title"].rpartition(" › ")[2]: p["id"] for p in repo.json("import")}
    repo.run("approve", "--all")
    repo.run("sync", "--remove-originals")
    repo.commit()
    return ids


def words(repo):
    return re.sub(r"<!--.*-->\n\n?", "", repo.read("AGENTS.md")).rstrip() + "\n"


def test_a_document_comes_back_as_it_was(repo):
    adopted(repo)
    assert repo.read("AGENTS.md").startswith("<!-- memtui:begin") and words(repo) == GUIDE


@examples(25)
@given(blocks=st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=10))
def test_import_approve_and_sync_change_no_meaning(repo, blocks):
    repo = copy_of(repo)
    # Sections that are equal, heading and all, become one entry.
    blocks = [f"{block}\n\nText {{}}" if block == "## Part" else block for block in blocks]
    repo.write("AGENTS.md", "\n\n".join(b.replace("{}", str(n)) for n, b in enumerate(blocks)))
    repo.commit()
    assert documents.sync_keeps_meaning(repo.root)["sections"]


def test_changes_to_neighbours_merge_and_a_new_version_keeps_its_place(repo):
    ids = adopted(repo)
    repo.diverge(
        lambda: repo.add("Use ninja.", "--supersedes", ids["The build"]),
        lambda: repo.run("edit", ids["Review"], "--text", "Ask twice."),
    )
    repo.git("merge", "--no-edit", "theirs")
    assert "## The `build`\n\nUse ninja.\n\n## Review\n\nAsk twice.\n\n## Release" in words(repo)
    repo.run("sync", "--check")


def test_changes_to_neighbouring_list_items_merge(repo):
    first, second = repo.add("A one"), repo.add("B one")
    repo.run("sync")
    repo.diverge(
        lambda: repo.run("edit", first, "--text", "A two"),
        lambda: repo.run("edit", second, "--text", "B two"),
    )
    repo.git("merge", "--no-edit", "theirs")
    assert words(repo) == "- A two\n\n- B two\n"


@pytest.mark.parametrize("files", ["AGENTS.md", ".memory/scopes/*.md"])
def test_a_formatters_work_is_no_edit_and_is_left_alone(repo, files):
    adopted(repo)
    for path in repo.root.glob(files):
        text = path.read_text()
        for old, new in RESTYLED:
            text = text.replace(old, new)
        path.write_text(text)
    before = repo.read("AGENTS.md")
    repo.run("sync", "--check")
    repo.add("Another")
    assert before.partition("# When")[2] in repo.read("AGENTS.md") and repo.inbox() == []


@pytest.mark.parametrize(
    ("old", "new", "title", "said"),
    [
        ("Ask first", "Ask last", "When you ship › Review", "1. Ask last.\n2. See"),
        ("## Review", "## Reviews", "When you ship › Reviews", "1. Ask first."),
        ("-j", "--j", "When you ship › The build", "* Run make."),
        ("## Release", "## New\n\nAdded.\n\n## Release", "New", "Added."),
    ],
)
def test_two_clones_make_the_same_proposal_of_a_hand_edit(repo, old, new, title, said):
    adopted(repo)
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace(old, new))
    repo.commit()
    proposals = []
    for clone in (copy_of(repo), repo):
        clone.run("sync")
        clone.run("sync")
        assert words(clone) == GUIDE.replace(old, new)
        [proposal] = clone.inbox()
        proposals.append(proposal["id"])
        assert proposal["title"] == title and proposal["body"].startswith(said)
    assert proposals[0] == proposals[1]
    repo.run("approve", "--all")
    repo.run("sync", "--check")
    assert repo.read("AGENTS.md").count(new.partition("\n")[0]) == 1


@pytest.mark.parametrize("is_committed", [False, True])
def test_deleting_a_section_with_its_marker_proposes_to_archive_it(repo, is_committed):
    ids = adopted(repo)
    repo.write("AGENTS.md", re.sub("(?s)## Review.*(?=## Release)", "", repo.read("AGENTS.md")))
    if is_committed:
        repo.commit()
    repo.run("sync")
    assert [p["target"] for p in repo.inbox()] == [ids["Review"]] and "Ask" not in words(repo)
    repo.run("reject", repo.inbox()[0]["id"])
    assert words(repo) == GUIDE


def test_a_section_does_not_pass_one_that_stays(repo):
    repo.write("AGENTS.md", GUIDE)
    ids = [p["id"] for p in repo.json("import") if "Review" not in p["title"]]
    repo.run("approve", *ids)
    repo.run("sync", "--remove-originals")
    assert words(repo) == GUIDE and repo.read("AGENTS.md").count("memtui:end section") == 1


def test_an_open_code_block_does_not_take_in_the_next_section(repo):
    repo.add("```\nopen", "--type", "guide", "--title", "A")
    repo.add("Text", "--type", "guide", "--title", "B")
    repo.run("sync")
    assert words(repo) == "## A\n\n```\nopen\n```\n\n## B\n\nText\n"
