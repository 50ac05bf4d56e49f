"""With a search index, a write syncs from a part of the store, and writes the same."""

import random
import shutil

import pytest

from memtui.store.storage.catalog import Catalog

SCOPES = ["", "web", "web/app", "web/hidden", "api", "api/v1", "gone", "cafe\u0301"]


def synced(repo):
    files = (f for f in repo.root.rglob("*.md*") if not {".git", ".memory"} & set(f.parts))
    return {str(file.relative_to(repo.root)): file.read_text() for file in files}


def build(repo, rng, target):
    repo.write(".gitignore", "web/hidden/*.md\n")  # So its entries go in the file above.
    for scope in filter(lambda scope: scope != "gone", SCOPES):
        repo.write(f"./{scope}/code.py", "")
    for n in range(24):
        keys = f"supersedes: e{rng.randrange(n):02}\n" if n and rng.random() < 0.3 else ""
        text = f"---\nid: e{n:02}\n{keys}---\nPoint {rng.random()}.\n"
        repo.write(f".memory/scopes/{rng.choice(SCOPES)}/e{n}.md", text)
    repo.run("sync", "--to", target)
    repo.commit()
    repo.run("search", "point")


@pytest.mark.parametrize("target", ["agents", "cursor"])
@pytest.mark.parametrize("seed", range(3))
def test_a_part_of_the_store_syncs_as_the_whole_does(repo, tmp_path, seed, target):
    build(repo, rng := random.Random(seed), target)
    twin = type(repo)(shutil.copytree(repo.root, tmp_path / "twin"))
    for index in twin.root.glob(".git/memtui/search-*"):
        index.unlink()
    for n in range(10):
        live = sorted(entry.id for entry in repo.catalog().live)
        id, other, scope = *rng.sample(live, 2), rng.choice(SCOPES)
        proposal = f"---\nid: p{n}\nscope: ./{scope}\nsupersedes: {id}\n---\nNew {n}.\n"
        by_hand = f"---\nid: h{n}\nsupersedes: {other}\n---\nBy hand {n}.\n"
        step = rng.choice(
            [("archive", id), ("rescope", id, "--to", f"./{scope}/"), ("approve", f"p{n}")]
        )
        for clone in (repo, twin):
            clone.write(f".git/memtui/inbox/p{n}.md", proposal)
            clone.write(f".memory/scopes/far/h{n}.md", by_hand)
            clone.run(*step)
        assert synced(repo) == synced(twin)


def test_the_whole_store_is_read_only_for_a_hand_edit(repo, monkeypatch):
    build(repo, random.Random(0), "agents")
    reads, read = [], Catalog.read
    monkeypatch.setattr(Catalog, "read", lambda *a, **k: reads.append(1) or read(*a, **k))
    repo.add("Use npm.", "--scope", "api")
    assert "Use npm." in repo.read("api/AGENTS.md") and not reads
    repo.write("api/AGENTS.md", repo.read("api/AGENTS.md").replace("Use npm.", "Use npm 9."))
    repo.add("Tabs.", "--scope", "api")
    assert reads and [proposal["body"] for proposal in repo.inbox()] == ["Use npm 9."]
