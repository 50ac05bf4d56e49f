"""An id means its own heading's text, whether or not the file is cut there today."""

import pytest

from memtui.store.errors import Refusal
from support.documents import committed, id_of, sections

LONG = "### Long\n\n" + "word " * 900 + ".\n\n"
NOISE = "### Noise\n\nThe canvas warning is harmless.\n\n"
SMALL = f"# Shop\n\n## Setup\n\nDo all this.\n\n### Node\n\nUse 22.\n\n{NOISE}### Env\n\nCopy it.\n"


@pytest.fixture(params=[["AGENTS.md"], ["AGENTS.md", "CLAUDE.md"]], ids=["one", "copies"])
def files(request):
    return request.param


@pytest.fixture
def noise(repo, files):
    """The id of a section that has since become a part of the one above it."""
    committed(repo, dict.fromkeys(files, SMALL.replace(NOISE, LONG + NOISE)))
    id = id_of(repo, "Noise")
    repo.run("archive", id_of(repo, "Long"))
    repo.commit()
    assert [s["title"] for s in sections(repo)] == ["Shop › Setup"]
    return id


def texts(repo, files):
    return {repo.read(name) for name in files}


def test_it_shows_only_its_own_text(repo, noise):
    assert repo.memory().get(noise).body == "The canvas warning is harmless."


def test_an_edit_leaves_its_neighbours(repo, files, noise):
    assert "“Noise”" in repo.run("edit", noise, "--text", "Ignore it.").stderr
    assert texts(repo, files) == {SMALL.replace("The canvas warning is harmless.", "Ignore it.")}


def test_so_does_an_edit_after_a_new_heading(repo, files, noise):
    repo.run("edit", noise, "--title", "Warnings")
    repo.run("edit", noise, "--text", "Ignore it.")
    assert texts(repo, files) == {SMALL.replace(NOISE, "### Warnings\n\nIgnore it.\n\n")}


def test_it_is_archived_and_restored_by_itself(repo, files, noise):
    repo.run("archive", noise)
    assert texts(repo, files) == {SMALL.replace(NOISE, "")}
    repo.run("restore", noise)
    assert texts(repo, files) == {SMALL}


def test_an_old_version_comes_back_to_its_own_heading(repo, files, noise):
    repo.run("add", "Ignore it.", "--supersedes", noise)
    assert texts(repo, files) == {SMALL.replace("The canvas warning is harmless.", "Ignore it.")}
    (old,) = (e for e in repo.memory().entries(status="archived") if e.headline == "Noise")
    repo.run("restore", old.id)
    assert texts(repo, files) == {SMALL}


def test_proposals_go_under_its_heading(repo, files, noise):
    repo.run(
        "approve", repo.propose("So is lint's."), repo.propose("Nothing else."), "--under", noise
    )
    assert texts(repo, files) == {
        SMALL.replace(NOISE, f"{NOISE}So is lint's.\n\nNothing else.\n\n")
    }


def test_it_moves_by_itself_and_is_still_named_there(repo, files, noise):
    repo.run("rescope", noise, "--to", "web")
    assert texts(repo, files) == {SMALL.replace(NOISE, "")}
    repo.run("edit", noise, "--text", "Ignore it.")
    assert texts(repo, [f"web/{name}" for name in files]) == {
        "# web\n\n## Setup\n\nDo all this.\n\n### Noise\n\nIgnore it.\n"
    }


def test_no_proposal_can_replace_it(repo, noise):
    with pytest.raises(Refusal, match=f"only a part of the section {id_of(repo, 'Setup')}"):
        repo.memory().propose("Ignore it.", supersedes=noise)
    with pytest.raises(Refusal, match="only a part"):
        repo.memory().approve(repo.propose("Ignore it."), supersedes=noise)


@pytest.fixture
def twice(repo):
    """The id of a section that went into the store, and whose heading has come back."""
    committed(repo, {"AGENTS.md": "# Shop\n\n## Database\n\nUse MySQL.\n\n## Style\n\nTabs.\n"})
    repo.run("rescope", id := id_of(repo, "Database"), "--into-store")
    committed(repo, {"AGENTS.md": repo.read("AGENTS.md") + "\n## Database\n\nDrop no table.\n"})
    return id


def test_a_heading_that_comes_back_is_delivered_beside_the_stored_entry(repo, twice):
    memory = repo.memory()
    told = {entry.body: entry.id for entry in memory.slice(".", host="codex")}
    assert told.keys() == {"Use MySQL.", "Drop no table.", "Tabs."}
    assert told["Use MySQL."] == twice
    assert memory.get(told["Drop no table."]).body == "Drop no table."


@pytest.mark.parametrize(("fix", "stays"), [(0, {"Use MySQL."}), (1, set())])
def test_health_asks_which_of_the_two_holds(repo, twice, fix, stays):
    (finding,) = repo.memory().health.findings()
    assert finding.kind == "repeated id"
    repo.memory().health.fix(finding.fixes[fix])
    assert not list(repo.memory().health.findings())
    assert {e.body for e in repo.memory().slice(".")} == {"Drop no table.", "Tabs.", *stays}
    assert repo.memory().get(twice).body == "Drop no table."
