import re

import pytest

from memtui.store.adopt.passages import key_of
from memtui.store.repo.place import Place

GUIDE = "## Git\n\nNever do these.\n\n- Force-push.\n- Skip hooks.\n\n## Tools\n\n- Use uv.\n"
PIECES = {"aaaaaaa1": (3, "Never do these."), "aaaaaaa2": (5, "Force-push.")}
PIECES |= {"aaaaaaa3": (6, "Skip hooks."), "aaaaaaa4": (10, "Use uv.")}
GIT = "Never do these.\n\n- Force-push.\n- Skip hooks."


@pytest.fixture
def cut_up(repo):
    """A store that holds AGENTS.md a point an entry, as version 0.2.0 imported it."""
    repo.write("AGENTS.md", GUIDE)
    for id, (line, body) in PIECES.items():
        source = f"{{resource: 'AGENTS.md#L{line}', digest: '{key_of(Place(), body)}'}}"
        head = f"id: {id}\ntype: rule\nsources: [{source}]"
        repo.write(f".memory/scopes/{id}.md", f"---\n{head}\n---\n{body}\n")
    repo.commit()
    return repo


def test_importing_again_brings_only_a_new_section(cut_up):
    cut_up.write("AGENTS.md", f"{GUIDE}\n## New\n\nFresh.\n")
    assert "as 4 fragments" in cut_up.run("import").stderr
    assert [p["body"] for p in cut_up.inbox()] == ["Fresh."]


def test_one_step_replaces_the_fragments_and_can_be_undone(cut_up):
    (found,) = cut_up.memory().files.fragments()
    assert (found.path, sorted(entry.id for entry in found.entries)) == ("AGENTS.md", list(PIECES))
    before = cut_up.bodies("list")
    assert (
        "Replaced 4 fragments with 2 sections" in cut_up.run("import", "--replace-fragments").stderr
    )
    assert cut_up.bodies("list") == ["- Use uv.", GIT]
    assert cut_up.json("import") == [] and cut_up.memory().files.fragments() == []
    cut_up.run("undo")
    assert cut_up.bodies("list") == before


@pytest.mark.parametrize("keys", [("--priority", "high"), ("--when", "review")])
def test_a_curated_fragment_stays(cut_up, keys):
    cut_up.run("edit", "aaaaaaa2", *keys)
    assert "aaaaaaa2" in cut_up.run("import", "--replace-fragments").stderr
    assert set(cut_up.bodies("list")) == {GIT, "- Use uv.", "Force-push."}


@pytest.mark.parametrize("action", [("archive",), ("edit", "--text", "Skip no hook at all.")])
def test_words_that_a_person_took_out_come_back_only_as_a_proposal(cut_up, action):
    cut_up.run(*action, "aaaaaaa3")
    cut_up.run("import", "--replace-fragments")
    assert GIT not in cut_up.bodies("list") and "Force-push." in cut_up.bodies("list")
    assert [(p["body"], sorted(p["supersedes"])) for p in cut_up.inbox()] == [
        (GIT, ["aaaaaaa1", "aaaaaaa2"])
    ]


def test_a_fragment_that_the_file_no_longer_has_stays(cut_up):
    cut_up.write("AGENTS.md", GUIDE.replace("- Skip hooks.\n", ""))
    cut_up.run("import", "--replace-fragments")
    assert "Skip hooks." in cut_up.bodies("list")


def lingering(result):
    return re.findall("still says “(.*)”", result.stdout + result.stderr)


def test_words_that_live_on_in_a_section_are_not_to_be_deleted(cut_up):
    for id, (line, body) in PIECES.items():
        title = f"title: {'Git' if line < 10 else 'Tools'} › {body[:-1]}\ntype:"
        cut_up.write(file := f".memory/scopes/{id}.md", cut_up.read(file).replace("type:", title))
    cut_up.run("sync", "--to", "claude")
    assert lingering(cut_up.run("import", "--replace-fragments")) == []
    assert lingering(cut_up.run("sync", "--check")) == []
    (git,) = (entry["id"] for entry in cut_up.json("list") if entry["body"] == GIT)
    assert lingering(cut_up.run("rescope", git, "--to", "web")) == []
    cut_up.run("edit", git, "--text", GIT.replace("Skip hooks", "Skip hooks or tests"))
    assert lingering(cut_up.run("sync")) == ["Skip hooks"]
