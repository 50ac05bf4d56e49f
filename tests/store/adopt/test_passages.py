import pytest

POINT = "- Push straight to the release branch.\n"
DIFFERENT = [
    (f"## Always\n\n{POINT}", f"## Never\n\n{POINT}"),
    ("- Lint `**/*.py` first.\n", "- Lint `/*.py` first.\n"),
    ("Do this:\n\n```\nif a:\n  b\n  c\n```\n", "Do this:\n\n```\nif a:\n  b\nc\n```\n"),
]


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
@pytest.mark.parametrize("second", ["CLAUDE.md", "web/AGENTS.md"])
def test_another_file_that_differs_in_meaning_is_imported_too(repo, one, other, second):
    repo.write("AGENTS.md", one)
    repo.write(second, other)
    for _ in range(2):
        repo.run("import")
        assert len(repo.inbox()) == 2


@pytest.mark.parametrize(("before", "after"), DIFFERENT)
def test_a_change_that_the_key_does_not_show_is_proposed(repo, before, after):
    repo.write("AGENTS.md", before)
    repo.run("import")
    repo.run("approve", "--all")
    repo.write("AGENTS.md", after)
    repo.run("import")
    assert [p["supersedes"] for p in repo.inbox()] == [[repo.json("list")[0]["id"]]]


def test_sections_that_change_places_are_still_known(repo):
    repo.write("AGENTS.md", "\n".join(DIFFERENT[0]))
    repo.run("import")
    repo.run("approve", "--all")
    repo.write("AGENTS.md", "\n".join(reversed(DIFFERENT[0])))
    repo.run("import")
    assert repo.inbox() == []


@pytest.mark.parametrize("edit", [("--title", "Releasing"), ("--text", "Tag it first.")])
def test_an_edited_entry_is_not_imported_again_in_another_clone(repo, edit):
    repo.write("AGENTS.md", DIFFERENT[0][0])
    repo.run("import")
    repo.run("approve", "--all")
    repo.run("edit", repo.json("list")[0]["id"], *edit)
    repo.commit()
    repo.git("clone", "-q", ".", "../clone")
    clone = type(repo)(repo.root.with_name("clone"))
    clone.run("import")
    assert clone.inbox() == []
