"""The comments at a section's end are its file's, and every write leaves them where they are."""

import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memtui.store.entries.draft import Draft
from support.documents import committed, id_of
from support.strategies import copy_of, examples
from support.team import Team

NAMES = ("Security", "Commits", "Style")
LONG = "\n".join(f"- Point {n} says something that takes up a line." for n in range(12))


def marked(gap="", name=" {}", body="- Old."):
    blocks = (
        f"<!-- START{name.format(n)} -->\n{gap}## {n}\n{gap}{LONG if n == 'Commits' else body}\n"
        f"{gap}<!-- END{name.format(n)} -->\n"
        for n in NAMES
    )
    return "# Shop\n\n" + "\n".join(blocks)


def apart(text):
    """The comments, and the texts around them: the fourth is that of the second block."""
    return re.findall("<!--.*?-->", text), re.split("<!--.*?-->", text)


def defer(memory, section):
    for finding in memory.health.findings():
        if finding.kind == "one task" and section.headline == "Commits":
            memory.health.fix(finding.fixes[0])


def superseded_and_restored(memory, section):
    memory.add("New.", supersedes=section)
    memory.restore(*memory.entries(status="archived"))


WRITES = {
    "under": lambda m, s: m.approve(m.propose("New.").entries[0], under=s),
    "text": lambda m, s: m.edit(s, "New."),
    "typed at the end": lambda m, s: m.edit(s, s.body + "\nNew."),
    "typed between": lambda m, s: m.edit(s, s.body.replace("-->", "-->\n\nNew.", 1)),
    "editor": lambda m, s: m.edit(s, Draft(text=m.text(s).decode() + "\nNew.\n")),
    "editor, emptied": lambda m, s: m.edit(s, Draft(text=f"## {s.headline}\n\nNew.\n")),
    "supersede": lambda m, s: m.add("New.", supersedes=s),
    "supersede, restore": superseded_and_restored,
    "archive": lambda m, s: m.archive(s),
    "archive, restore": lambda m, s: m.restore(*m.archive(s).entries),
    "move": lambda m, s: m.rescope(s, to="web"),
    "into the store": lambda m, s: m.rescope(s, into_store=True),
    "when": defer,
}
FILES = st.builds(
    marked,
    st.sampled_from(["", "\n"]),
    st.sampled_from([" {}", ""]),
    st.sampled_from(["- Old.", "Old.", "| a |\n|---|\n| b |", "Old.\n\n### More\n\n- Older."]),
)


def assert_only_its_block_changed(before, after, which, write):
    (marks, old), (now, new) = apart(before), apart(after)
    assert now == marks
    was, own = old.pop(2 * which + 1), new.pop(2 * which + 1)
    assert new == old
    if write == "archive, restore":
        assert own == was
    elif write == "supersede, restore":
        assert own.split() == was.split()
    elif write in ("archive", "move", "into the store"):
        assert not own.strip()
    elif write == "when":
        assert ("Without memtui" in own) == (NAMES[which] == "Commits")
    else:
        assert "New." in own


@pytest.mark.parametrize("write", WRITES)
@examples(8)
@given(text=FILES, which=st.integers(0, 2))
def test_a_write_changes_only_what_is_between_its_marks(repo, write, text, which):
    committed(repo := copy_of(repo), {"AGENTS.md": text})
    memory = repo.memory()
    WRITES[write](memory, memory.entries(origin="files")[which])
    assert_only_its_block_changed(text, repo.read("AGENTS.md"), which, write)
    assert not any("<!--" in repo.read(entry.file) for entry in repo.catalog().entries)


@pytest.mark.parametrize("write", ["under", "text", "archive"])
@examples(4)
@given(text=FILES, which=st.integers(0, 2))
@example(text=marked(body="Old.\n\n### More\n\n- Older."), which=0)
def test_so_does_sharing_and_using_it(repo, write, text, which):
    (repo := copy_of(repo)).write("AGENTS.md", text)
    team, memory = Team(repo), repo.memory()
    WRITES[write](memory, section := memory.entries(origin="files")[which])
    branch = repo.memory().share(section.id).branch

    def pushed():
        return repo.git("show", f"origin/{branch}:AGENTS.md") + "\n"

    assert_only_its_block_changed(text, pushed(), which, write)
    assert repo.read("AGENTS.md") == text
    team.mate.run("fetch")
    team.mate.run("use", section.id)
    assert team.mate.read("AGENTS.md") == text
    if write != "archive":
        (copy,) = repo.json("list", "--origin", "mine")
        repo.run("edit", copy["id"], "--text", "New. Newer.")
        repo.run("approve", repo.propose("Newest."), "--under", section.id)
        repo.memory().share(section.id)
        assert_only_its_block_changed(text, pushed(), which, write)
        assert "Newest." in apart(pushed())[1][2 * which + 1]


def test_a_pair_that_was_added_by_hand_is_shared_whole(repo):
    repo.write("AGENTS.md", text := "# Shop\n\n## Style\n\nOurs.\n")
    Team(repo)
    repo.write("AGENTS.md", text := text + "\n<!-- START list -->\n- Made.\n<!-- END list -->\n")
    branch = repo.memory().share(id_of(repo, "Style")).branch
    assert repo.git("show", f"origin/{branch}:AGENTS.md").split() == text.split()


def test_text_that_moves_in_stays_out_of_the_next_block(repo):
    there = marked().replace("## Security", "## Tools\n\nOurs.\n\n### Security")
    long = f"# Shop\n\n## Tools\n\n### Lint\n\nNew.\n\n### Rest\n\n{'word ' * 900}\n"
    committed(repo, {"AGENTS.md": long, "web/AGENTS.md": there})
    repo.run("rescope", id_of(repo, "Lint"), "--to", "web")
    assert repo.read("web/AGENTS.md") == there.replace(
        "- Old.\n", "- Old.\n\n### Lint\n\nNew.\n", 1
    )


@pytest.mark.parametrize(
    "command", [("archive",), ("edit", "--text", "New."), ("rescope", "--to", "web")]
)
def test_a_comment_that_goes_with_the_middle_of_a_section_is_named(repo, command):
    text = "# Shop\n\n## Style\n\nOurs.\n\n<!-- START list -->\n- Made.\n<!-- END list -->\n"
    committed(repo, {"AGENTS.md": text})
    said = repo.run(*command, id_of(repo, "Style")).stderr
    assert "AGENTS.md loses 1 comment with that text: <!-- START list -->" in said
