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


def approved(repo, text, name="AGENTS.md"):
    repo.write(name, text)
    repo.run("import")
    repo.run("approve", "--all")
    return repo.json("list")


@pytest.mark.parametrize(
    "after",
    [
        "# Do\n\n## CI\n\nNothing like it was.\n",
        "# Do\n\n## Builds\n\nAdd the label.\n",
        "# Do not\n\n## CI\n\nAdd the label.\n",
    ],
)
def test_a_new_version_supersedes_its_entry_and_keeps_its_keys(repo, after):
    (old,) = approved(repo, "# Do\n\n## CI\n\nAdd the label.\n")
    repo.run("edit", old["id"], "--priority", "high")
    repo.write("AGENTS.md", after)
    (new,) = repo.json("import")
    assert (new["supersedes"], new["priority"]) == ([old["id"]], "high")
    repo.write("AGENTS.md", after + "More.\n")
    repo.run("import")
    assert [(p["id"], p["supersedes"]) for p in repo.inbox()] == [(new["id"], [old["id"]])]


def test_a_section_that_only_looks_alike_supersedes_nothing(repo):
    approved(repo, "## Web\n\nUse Node 20 for all of it.\n")
    repo.write("AGENTS.md", "## Tools\n\nUse Node 22 for all of it.\n")
    assert [p["supersedes"] for p in repo.json("import")] == [[]]


def test_a_status_changed_in_front_matter_is_a_new_version(repo):
    record, name = "---\nstatus: {}\n---\n# SVN\n\nWe use it.\n", "docs/adr/1-svn.md"
    (old,) = approved(repo, record.format("accepted"), name)
    repo.write(name, record.format("rejected"))
    (new,) = repo.json("import")
    assert (new["title"], new["supersedes"]) == ("SVN [rejected]", [old["id"]])


def test_text_that_another_host_gains_widens_its_entry(repo):
    approved(repo, "Use uv.\n", ".cursorrules")
    approved(repo, "Use uv.\n", "GEMINI.md")
    assert [entry.agents for entry in repo.catalog().live] == [("cursor", "gemini")]
    assert repo.json("import") == []


def test_a_section_that_goes_back_to_its_old_words_is_a_new_version(repo):
    for version in "121":
        (entry,) = approved(repo, f"## Node\n\nUse {version}.\n")
        assert entry["body"] == f"Use {version}."


def test_a_rule_whose_globs_narrow_takes_its_entry_along(repo):
    for glob, scope in (("**", ""), ("web/**", "web"), ("services/**", "services")):
        (entry,) = approved(repo, f"---\nglobs: {glob}\n---\nNo any.\n", ".cursor/rules/a.mdc")
        assert entry["scope"] == scope
