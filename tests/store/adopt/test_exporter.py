import json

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


def test_an_mcp_graph_comes_back_at_its_places(repo, tmp_path):
    first = repo.add("Never edit migrations.", "--scope", "db", "--type", "rule", "--why", "Run.")
    repo.write(
        ".memory/scopes/db/a.md",
        f"---\ntitle: Keys\nmatch: ['*.sql', '!x, y']\nruled_out: [a, b]\nrelated: [{first}]\n---\n"
        "- One\n- Two\n",
    )
    repo.write(".memory/scopes/v1.2 (old)/b.md", "Why: nobody knows.\n")
    repo.write(".memory/scopes/c.md", "---\ntitle: Only a title\nwhy: Short.\n---\n")
    repo.add("Never edit migrations.", "--scope", "web/routes/i.tsx", "--scope", "services/search")
    repo.add("No floats.", "--forbid-content", r"float\(", "--enforce", "warn", "--when", "review")
    repo.add("Same words", "--title", "One", "--tag", "a", "--priority", "high")
    repo.add("Same words", "--title", "Another")
    other = round_trip(repo, tmp_path, "mcp", "memory.jsonl")
    keys = ("scope", "match", "title", "body", "type", "why", "ruled_out")
    keys += ("forbid", "enforce", "when", "tags", "priority")
    assert sorted(listed(other, "live", keys)) == sorted(listed(repo, "live", keys))
    assert sum("related" in entry for entry in other.json("list")) == 1
    assert repo.json("import", str(tmp_path / "memory.jsonl")) == []


def released_graph(repo, place):
    seen = ["Be brief.", f"Applies to: {place}"]
    entity = {"type": "entity", "name": "Be brief", "entityType": "rule", "observations": seen}
    return str(repo.write("graph.jsonl", json.dumps(entity)))


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("the root", ["", []]),
        ("db", ["db", []]),
        ("db/schema.sql", ["db", ["/schema.sql"]]),
        ("db (*.sql, *.py)", ["db", ["*.sql", "*.py"]]),
        ("db, web/a.ts", ["", ["/db/", "/web/a.ts"]]),
    ],
)
def test_a_released_graph_is_read_at_its_place(repo, words, place):
    [found] = repo.json("import", released_graph(repo, words))
    assert [found["scope"], found["match"], found["body"]] == [*place, "Be brief."]


def test_a_place_outside_the_repository_is_left_out(repo):
    assert "not a folder of" in repo.run("import", released_graph(repo, "../x")).stderr
    assert repo.inbox() == []


def test_events_of_no_entry_come_back_once(repo, tmp_path):
    repo.run("log", "x", "--type", "pitfall")
    assert repo.run("export", "web", "--format", "jsonl").stdout == ""
    repo.run("export", "--format", "jsonl", "-o", str(tmp_path / "out.jsonl"))
    other = Repo.init(tmp_path / "other")
    for said in ("Imported 1 log event", "Nothing new"):
        assert said in other.run("import", str(tmp_path / "out.jsonl")).output
    assert (other.json("log"), other.inbox()) == (repo.json("log"), [])
