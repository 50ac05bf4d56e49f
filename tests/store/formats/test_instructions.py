import pytest

from memtui.store.entries import section_ids
from memtui.store.text.plain import digest

GUIDE = """\
# Shop guide

An online shop.

<!-- a note
for maintainers -->

## Testing

- Never skip the tests.
  - Not even slow ones.
- Run them like this:

```bash
# not a heading
make test
```

It takes a minute.

## Layout

| Folder | Holds |
|---|---|
| web | pages |

## Releasing

Do these in order:

1. Tag.
2. Push.

## Stack

- **FastAPI** for the API
- **React** for pages
- **Postgres** for data
"""
TITLES = ["Shop guide", *(f"Shop guide › {h}" for h in ("Testing", "Layout", "Releasing", "Stack"))]


@pytest.mark.parametrize(
    "saved", [GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n"), "---\nname: x\n---\n\n" + GUIDE]
)
def test_each_section_is_one_guide(repo, saved):
    repo.write("web/AGENTS.md", saved)
    found = repo.json("import")
    assert [p["title"] for p in found] == TITLES
    assert {(p["scope"], p["type"]) for p in found} == {("web", "guide")}
    assert found[1]["body"] == GUIDE.partition("## Testing")[2].partition("## Layout")[0].strip()
    assert not (repo.root / ".memory").exists()


def test_the_slice_says_each_heading_and_point_once(repo):
    repo.write("AGENTS.md", GUIDE)
    testing = repo.json("import")[1]
    assert testing["sources"] == [
        {
            "resource": "AGENTS.md#L8-L19",
            "digest": digest(testing["body"].encode()),
            "section": section_ids.of("AGENTS.md", "Testing\n0"),
        }
    ]
    repo.run("approve", "--all")
    text = repo.run("slice", ".").stdout
    assert text.count("Testing") == text.count("Never skip the tests") == 1


def test_a_second_import_adds_nothing_whatever_became_of_the_first(repo):
    repo.write("AGENTS.md", GUIDE)
    first, second, third, *_ = (p["id"] for p in repo.json("import"))
    repo.run("reject", first)
    repo.run("approve", second, third)
    repo.run("edit", second, "--text", "Reworded.")
    repo.run("rescope", third, "--to", "web")
    repo.write("AGENTS.md", "\n\n" + GUIDE)
    assert repo.json("import") == []


def test_links_copies_and_includes_double_nothing(repo, tmp_path):
    said = "- Use @scope/pkg and `@docs/code.md`.\n\n@docs/style.md"
    repo.write("AGENTS.md", said)
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.write("GEMINI.md", said)
    repo.write("web/CLAUDE.md", "@../../outside.md\n")
    repo.write("services/AGENTS.md", "Small services.\n")
    repo.write("services/CLAUDE.md", "AGENTS.md")
    repo.write("docs/style.md", "Short lines.\n\n@../AGENTS.md\n")
    repo.write("docs/code.md", "Not included.\n")
    (tmp_path / "outside.md").write_text("Private notes.\n")
    (repo.root / "docs/AGENTS.md").symlink_to(tmp_path / "outside.md")
    assert sorted((p["scope"], p["body"]) for p in repo.json("import")) == [
        ("", said),
        ("", "Short lines.\n\n@../AGENTS.md"),
        ("services", "Small services."),
        ("web", "@../../outside.md"),
    ]
    assert {p.agents for p in repo.catalog().inbox} == {()}


def test_one_bad_file_does_not_stop_the_others(repo):
    repo.write("AGENTS.md", "Fine.\n")
    repo.write("web/AGENTS.md", b"ok\ncaf\xe9\n")
    assert "web/AGENTS.md: line 2 is not UTF-8" in repo.refused("import")
    assert len(repo.inbox()) == 1


def test_docs_memory(repo):
    repo.write("docs/memory/facts.md", "# Facts\n<!-- hint -->\nKnown:\n- One\n- Two\n  lines\n")
    repo.write(
        "docs/memory/memory-log.jsonl",
        '{"date":"2026-07-04","type":"decision","summary":"Chosen"}'
        '{"Date":"July 6, 2026","Type":"Pitfall","Summary":"Glued"}\n\n{"summary": broken\n'
        '{"date":"2026-07-07","type":"fact-archive","summary":"Retired"}',
    )
    assert "line 3: not valid JSON" in repo.run("import").stderr
    assert {(p["type"], p["body"], p["scope"]) for p in repo.inbox()} == {
        ("fact", "Known:\n\nOne", ""),
        ("fact", "Known:\n\nTwo\nlines", ""),
        ("decision", "Chosen", ""),
        ("lesson", "Glued", ""),
        ("fact", "Retired", ""),
    }
    repo.run("approve", "--all")
    assert repo.bodies("list", "--status", "archived") == ["Retired"]
    assert repo.json("import") == []


def test_a_passage_that_sync_removed_is_not_missed(repo):
    repo.write("CLAUDE.md", "Plan first.\n\nFor names, obey @docs/style.md\n")
    repo.write("docs/style.md", "Short names.\n")
    repo.run("import")
    repo.run("approve", "--all")
    repo.run("sync", "--remove-originals")
    assert "No longer" not in repo.run("import").stderr


@pytest.mark.parametrize(
    "text",
    [
        "Never do any of these.\n\n- Force-push to main.\n- Skip a test.",
        "<bad_example>\nCatch everything.\n</bad_example>",
        "Always test. Never skip. Use uv. Avoid pip. Keep it small.",
        "Please read [the guide](./AGENTS.md) for all instructions.",
        "・一つ\n・二つ\n\nSee [the guide][g].\n\n[g]: docs/g.md",
    ],
)
@pytest.mark.parametrize("name", ["CLAUDE.md", "rules.md", ".claude/rules/a.md"])
def test_no_wording_cuts_types_or_drops_a_text(repo, name, text):
    repo.write(name, text + "\n")
    assert [(p["type"], p["body"]) for p in repo.json("import")] == [("guide", text)]
