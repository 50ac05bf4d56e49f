"""The Python API, as docs/python.md shows it."""

import re
from contextlib import chdir
from pathlib import Path

import pytest

from memtui.store.api import Memory
from memtui.store.entries.origin import STORE, Origin
from memtui.store.errors import Refusal, TargetChanged
from memtui.store.repo.repository import Repository
from memtui.store.storage.store import Store

ROOT = Path(__file__).parents[3]
PRICING = "services/billing/pricing.py"


def said(entries):
    return [(entry.body, entry.origin) for entry in entries]


def test_slice_and_search_give_entries_from_any_folder(repo):
    repo.add("Use uv.")
    id = repo.add("Money is integer cents.", "--scope", "services/billing")
    memory = Memory.open(repo.root / "web")
    both = [("Use uv.", "store"), ("Money is integer cents.", "store")]
    assert said(memory.slice(PRICING)) == said(memory.slice(repo.root / PRICING)) == both
    assert [entry.id for entry in memory.search("integer cents")] == [id]
    assert memory.search("cents", scope="web") == []
    assert repo.entry(id)["origin"] == "store"


def test_each_curating_method_is_one_step_that_can_be_undone(repo):
    memory = repo.memory()
    first = memory.add("Deploy on Monday.", scope="web", type="rule", tags=["ops"]).entries[0]
    proposal = memory.propose("Deploy on Friday.", supersedes=[first.id]).entries[0]
    assert (proposal.scope, proposal.type, proposal.tags) == ("web", "rule", ("ops",))
    steps = [
        lambda: memory.approve(proposal.id),
        lambda: memory.edit(proposal.id, "Deploy on Thursday.", why="Fridays are quiet."),
        lambda: memory.rescope(proposal.id[:6], to=[PRICING, "web"]),
        lambda: memory.archive(proposal.id, why="Unsure"),
        lambda: memory.restore(proposal.id),
        lambda: memory.rotate(proposal.id),
    ]
    for step in steps:
        before = repo.entry_files()
        step()
        after = repo.entry_files()
        memory.undo()
        assert repo.entry_files() == before != after
        memory.redo()
    assert [version.body for version in memory.history(first.id).versions] == [
        "Deploy on Thursday.",
        "Deploy on Monday.",
    ]
    done = [event.did for event in memory.events().events if event.did not in ("undid", "redid")]
    assert set(done) == {
        *("added", "superseded", "approved", "edited"),
        *("rescoped", "archived", "restored", "rotated"),
    }


def test_a_change_keeps_synced_files_in_step(repo):
    repo.run("sync", "--to", "agents")
    repo.add("Use uv.")
    repo.run("sync")
    repo.memory().add("Use ruff.")
    assert "Use ruff." in repo.read("AGENTS.md")


def test_refusals(repo, tmp_path):
    memory = repo.memory()
    entry = memory.add("One.").entries[0]
    proposal = memory.propose("Two.", supersedes=[entry]).entries[0]
    memory.edit(entry, "Three.")
    with pytest.raises(TargetChanged):
        memory.approve(proposal)
    with pytest.raises(Refusal, match="has changed"):
        memory.archive(entry)
    with pytest.raises(Refusal, match="no key `typ`"):
        memory.add("Four.", typ="rule")
    with pytest.raises(Refusal, match="not in a git repository"):
        Memory.open(tmp_path)


def test_a_second_origin_is_sliced_searched_and_curated_where_it_lives(repo):
    repo.add("Use uv.")
    other = Origin("other", ".memory/other")
    repo.write(f"{other.root}/web/routes.md", "---\nid: routes01\n---\nRoutes are lower case.\n")
    memory = Memory(Store(Repository.holding(str(repo.root)), [STORE, other]))
    assert said(memory.slice("web")) == [("Use uv.", "store"), ("Routes are lower case.", "other")]
    assert said(memory.search("routes lower case")) == [("Routes are lower case.", "other")]
    assert memory.rescope("routes01", to="services").entries[0].folder == f"{other.root}/services"
    (archived,) = memory.archive("routes01").entries
    assert (archived.origin, archived.folder) == ("other", f"{other.root}/services/.archive")


def test_the_manuals_examples_run(repo, capsys):
    curating, counting = re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text()
    )
    with chdir(repo.root):
        exec(curating, {})
        added = capsys.readouterr().out
        exec(counting, {})
    assert "store Money is integer cents." in added
    assert capsys.readouterr().out == f"{added.split()[0]} 0 0 0\n"


def test_one_value_stands_for_a_list_of_it(repo):
    memory = repo.memory()
    first = memory.add("One.").entries[0]
    second = memory.add("Two.", supersedes=first, match="*.py").entries[0]
    third = memory.propose("Three.", supersedes=second.id).entries[0]
    assert (second.supersedes, second.match) == ((first.id,), ("*.py",))
    assert third.supersedes == (second.id,)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda memory, id: memory.rescope(id, to=[]), "name a path"),
        (lambda memory, id: memory.edit(id, scope="web"), "use `rescope`"),
        (lambda memory, id: memory.add("Two.", id=id), "chooses an entry's id"),
        (lambda memory, id: memory.entries(status="gone"), "is no status"),
        (lambda memory, id: memory.archive(), "at least one"),
    ],
)
def test_a_call_that_cannot_be_meant_changes_nothing(repo, call, message):
    id = repo.add("One.", "--scope", "services")
    before = repo.entry_files()
    with pytest.raises(Refusal, match=message):
        call(repo.memory(), id)
    assert repo.entry_files() == before


@pytest.mark.parametrize("glob", ["web/**", "web/*.ts", "web/**/*.ts"])
def test_a_glob_is_not_taken_for_a_path_that_no_file_is_in(repo, glob):
    memory, id = repo.memory(), repo.add("A fact.")
    for change in (
        lambda: memory.add("Another.", scope=glob),
        lambda: memory.propose("Another.", scope=glob),
        lambda: memory.rescope(id, to=glob),
    ):
        with pytest.raises(Refusal, match="is a glob"):
            change()
    assert [entry.scope for entry in memory.entries()] == [""]
