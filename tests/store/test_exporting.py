import pytest

from support.repo import Repo

SAME = ("id", "type", "status", "scope", "match", "title", "body", "supersedes", "why", "forbid")


@pytest.fixture
def filled(repo):
    old = repo.add("old", "--scope", "web", "--type", "decision")
    repo.add("new\n\n## A heading\n<!-- /entry -->", "--supersedes", old, "--why", "a --> b")
    repo.add("日本語", "--scope", "services", "--match", "*.py", "--forbid-content", r"\bx\(")
    repo.run("archive", repo.add("gone"), "--why", "untrue")
    return repo


def round_trip(repo, tmp_path, format, name):
    repo.run("export", "--format", format, "-o", str(tmp_path / name))
    other = Repo.init(tmp_path / "other")
    other.run("import", str(tmp_path / name))
    other.run("approve", "--all")
    assert other.json("import", str(tmp_path / name)) == []
    return other


def listed(repo, status, keys=SAME):
    return [[entry.get(key) for key in keys] for entry in repo.json("list", "--status", status)]


@pytest.mark.parametrize(("format", "name"), [("jsonl", "out.jsonl"), ("okf", "bundle")])
def test_it_comes_back_with_its_history(filled, tmp_path, format, name):
    other = round_trip(filled, tmp_path, format, name)
    for status in ("live", "archived"):
        assert listed(other, status) == listed(filled, status)
    assert ("untrue" in other.run("log").stdout) == (format == "jsonl")
    assert filled.json("import", str(tmp_path / name)) == []


def test_markdown_comes_back(filled, tmp_path):
    keys = [key for key in SAME if key != "supersedes"]
    assert listed(round_trip(filled, tmp_path, "markdown", "out.md"), "live", keys) == listed(
        filled, "live", keys
    )


def test_a_path_as_an_mcp_graph(filled):
    text = filled.run("export", "services", "--format", "mcp").stdout
    assert text.count('"type":"entity"') == 1 and "日本語" in text
