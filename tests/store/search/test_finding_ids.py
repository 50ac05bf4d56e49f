"""In a large store an id is found without a look at every file, and the answer is the same."""

import os

import pytest

from memtui.store.search import fts_refresh

SCOPES = ".memory/scopes"


def entry(id, text="Words.", keys=""):
    return f"---\nid: {id}\n{keys}---\n{text}\n"


@pytest.fixture
def repo(repo, monkeypatch):
    """It counts as large, and its files as old enough for their times to be trusted."""
    monkeypatch.setattr(fts_refresh, "_FEW", 0)
    monkeypatch.setattr(fts_refresh, "TRUSTED_AFTER_NS", -(10**9))
    repo.write(f"{SCOPES}/web/app/own.md", entry("abcd1111", "Use npm."))
    repo.write(f"{SCOPES}/web/above.md", entry("above111"))
    repo.write(f"{SCOPES}/far/far.md", entry("far11111"))
    repo.write("AGENTS.md", "## Tests\n\nRun them.\n")
    repo.commit()
    repo.run("search", "npm")
    return repo


@pytest.fixture
def full_looks(monkeypatch):
    looks, look = [], fts_refresh.written_in_place

    def counted(store, index, among=None):
        looks.extend([store] * (among is None))
        return look(store, index, among)

    monkeypatch.setattr(fts_refresh, "written_in_place", counted)
    return looks


@pytest.mark.parametrize("trusted_after", [-(10**9), 10**12])
def test_whole_ids_need_no_look_at_every_file(repo, full_looks, monkeypatch, trusted_after):
    monkeypatch.setattr(fts_refresh, "TRUSTED_AFTER_NS", trusted_after)
    section = repo.json("list", "--origin", "files")[0]["id"]
    assert repo.entry(section)["body"] == "Run them."
    repo.run("reject", repo.propose("Use yarn."))
    repo.run("approve", new := repo.propose("Use pnpm.", "--supersedes", "abcd1111"))
    repo.run("rescope", new, "--to", "other")
    repo.run("edit", new, "--why", "Speed.")
    repo.run("archive", new)
    repo.run("restore", new)
    assert [v["status"] for v in repo.json("history", "abcd1111")] == ["live", "archived"]
    assert not full_looks


@pytest.mark.parametrize("file", ["far/new.md", "new/deep/new.md", "web/above.md"])
def test_a_successor_in_a_new_file_or_edited_in_place_above_is_seen(repo, file):
    repo.write(f"{SCOPES}/{file}", entry("next1111", keys="supersedes: abcd1111\n"))
    assert repo.entry("abcd1111")["status"] == "archived"


@pytest.mark.parametrize("then", [("git", "add", "-A"), ("run", "search", "npm")])
def test_an_edit_in_place_far_away_is_seen_once_staged_or_searched(repo, then):
    repo.write(f"{SCOPES}/far/far.md", entry("far11111", keys="supersedes: abcd1111\n"))
    getattr(repo, then[0])(*then[1:])
    assert repo.entry("abcd1111")["status"] == "archived"


def test_a_switch_is_seen_both_ways(repo):
    repo.git("switch", "-qc", "other")
    repo.write(f"{SCOPES}/far/far.md", entry("far11111", keys="supersedes: abcd1111\n"))
    repo.commit()
    for branch, status in (("main", "live"), ("other", "archived"), ("main", "live")):
        repo.git("switch", "-q", branch)
        assert repo.entry("abcd1111")["status"] == status


def test_an_entry_that_is_edited_in_place_is_read_as_it_is(repo):
    repo.write(f"{SCOPES}/web/app/own.md", entry("abcd1111", "Yarn.", "supersedes: far11111\n"))
    assert [v["body"] for v in repo.json("history", "abcd1111")] == ["Yarn.", "Words."]
    repo.write(f"{SCOPES}/web/app/own.md", entry("else1111"))
    assert "no entry" in repo.refused("archive", "abcd1111")


def test_a_section_that_is_edited_in_place_is_read_as_it_is(repo):
    repo.write("AGENTS.md", "## Tests\n\nRun them all.\n\n## Lint\n\nUse ruff.\n")
    for section in repo.json("list", "--origin", "files"):
        assert repo.entry(section["id"])["body"] == section["body"]
    assert repo.bodies("search", "ruff") == ["Use ruff."]


def test_a_write_refuses_an_id_that_a_copy_shares(repo):
    repo.write(f"{SCOPES}/far/copy.md", entry("abcd1111"))
    assert "share the id" in repo.refused("archive", "abcd1111")


def test_a_prefix_is_held_against_every_file(repo):
    repo.write(f"{SCOPES}/far/far.md", entry("abcd2222"))
    assert "could be any of" in repo.refused("archive", "abcd")


def test_a_prefix_of_many_is_held_against_them_all(repo):
    for number in range(30):
        archive = ".archive/" * (number in (0, 29))
        repo.write(f"{SCOPES}/s{number}/{archive}a.md", entry(f"many{number:04}"))
    assert "many0000, many0029" in repo.refused("restore", "many")


def test_archiving_loads_no_parser_even_just_after_a_write(repo):
    repo.write(".memory/config.toml", "format = 1\n")
    new = repo.add("Tabs.", "--scope", "web")
    for id in ("abcd1111", new):
        done = repo.spawn("archive", id, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        assert "Archived" in done.stderr
        assert not {"pydantic", "yaml", "markdown_it"} & set(done.stderr.split())
