import pytest

from support.documents import GUIDE, committed, id_of


@pytest.fixture
def copy(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.run("import")
    repo.run("approve", "--all")
    return next(e.id for e in repo.memory().entries() if e.headline == "Release")


def told(repo):
    return [entry.headline for entry in repo.memory().slice(host="codex")].count("Release")


@pytest.mark.parametrize("with_copy", [False, True])
def test_an_archived_section_takes_its_imported_copy_along(repo, copy, with_copy):
    repo.run("archive", section := id_of(repo, "Release"), *[copy] * with_copy)
    assert told(repo) == 0
    repo.run("restore", section)
    assert told(repo) == 1


def test_a_copy_that_a_person_has_changed_stays(repo, copy):
    repo.run("edit", copy, "--text", "Run the script.")
    repo.run("archive", id_of(repo, "Release"))
    assert told(repo) == 1


def test_archiving_the_copy_names_the_section_that_is_left(repo, copy):
    said = repo.run("archive", copy).stderr
    assert f"from AGENTS.md. To take it out: memtui archive {id_of(repo, 'Release')}" in said
    assert repo.read("AGENTS.md") == GUIDE
