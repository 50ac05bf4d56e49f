import pytest

from memtui.store.formats.markdown_split import points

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
POINTS = [
    ("Shop guide › An online shop", "An online shop."),
    ("Testing › Never skip the tests", "Never skip the tests.\n- Not even slow ones."),
    (
        "Testing › Run them like this",
        "Run them like this:\n\n```bash\n# not a heading\nmake test\n```\n\nIt takes a minute.",
    ),
    ("Layout", "| Folder | Holds |\n|---|---|\n| web | pages |"),
    ("Releasing › Do these in order", "Do these in order:\n\n1. Tag.\n2. Push."),
    ("Stack", "- **FastAPI** for the API\n- **React** for pages\n- **Postgres** for data"),
]


@pytest.mark.parametrize(
    "saved", [GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n"), "---\nname: x\n---\n\n" + GUIDE]
)
def test_each_point_stands_alone(repo, saved):
    repo.write("web/AGENTS.md", saved)
    found = repo.json("import")
    assert [(p["title"], p["body"]) for p in found] == POINTS
    assert {p["scope"] for p in found} == {"web"}
    assert found[1]["type"] == "rule"
    assert not (repo.root / ".memory").exists()


def test_the_slice_says_each_heading_and_point_once(repo):
    repo.write("AGENTS.md", GUIDE)
    assert repo.json("import")[1]["sources"][0]["resource"] == "AGENTS.md#L10-L11"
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
    assert repo.entry(second)["title"] == "Testing › Reworded"
    repo.write("AGENTS.md", "\n\n" + GUIDE)
    assert repo.json("import") == []


def test_links_copies_and_includes_double_nothing(repo, tmp_path):
    repo.write("AGENTS.md", "- Use @scope/pkg and `@docs/code.md`.\n\n@docs/style.md\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.write("GEMINI.md", "# GEMINI.md\n\n* Use @scope/pkg and `@docs/code.md`.\n")
    repo.write("web/CLAUDE.md", "@../AGENTS.md\n@../../outside.md\n")
    repo.write("services/AGENTS.md", "Small services.\n")
    repo.write("services/CLAUDE.md", "AGENTS.md")
    repo.write("docs/style.md", "Short lines.\n\n@../AGENTS.md\n")
    repo.write("docs/code.md", "Not included.\n")
    (tmp_path / "outside.md").write_text("Private notes.\n")
    (repo.root / "docs/AGENTS.md").symlink_to(tmp_path / "outside.md")
    assert sorted((p["scope"], p["body"]) for p in repo.json("import")) == [
        ("", "Short lines."),
        ("", "Use @scope/pkg and `@docs/code.md`."),
        ("services", "Small services."),
        ("web", "@../../outside.md"),
    ]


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
        ("fact", "One", ""),
        ("fact", "Two\nlines", ""),
        ("decision", "Chosen", ""),
        ("lesson", "Glued", ""),
        ("fact", "Retired", ""),
    }
    repo.run("approve", "--all")
    assert repo.bodies("list", "--status", "archived") == ["Retired"]
    assert repo.json("import") == []


STUB = (
    "# CLAUDE.md\n\nThis file provides guidance to Claude Code (claude.ai/code) when working with"
    " code in this repository.\n\nSee @AGENTS.md\n"
)
OPEN_LIST = "An order has\n\n- Lines\n- A payer\n"


def test_a_stub_is_left_out_with_the_reason(repo):
    repo.write("AGENTS.md", "- Update AGENTS.md with the code.\n")
    repo.write("CLAUDE.md", STUB)
    repo.write("GEMINI.md", "Please read [the guide](./AGENTS.md) for all instructions.\n")
    said = repo.run("import").stderr
    assert "CLAUDE.md, line 3: only says what the file is for" in said
    assert "CLAUDE.md, line 5: only points to" in said and "GEMINI.md, line 1: only points" in said
    assert [p["body"] for p in repo.inbox()] == ["Update AGENTS.md with the code."]


def test_a_passage_that_sync_removed_is_not_missed(repo):
    repo.write("CLAUDE.md", "Plan first.\n\nFor names, obey @docs/style.md\n")
    repo.write("docs/style.md", "Short names.\n")
    repo.run("import")
    repo.run("approve", "--all")
    repo.run("sync", "--remove-originals")
    assert "No longer" not in repo.run("import").stderr


def test_a_list_that_ends_a_sentence_stays_with_it():
    found = points(f"{OPEN_LIST}\nOrders are kept.\n\n- Never delete one.\n- Archive it.\n")
    assert [point.text for point in found] == [
        OPEN_LIST.strip(),
        *("Orders are kept.", "Never delete one.", "Archive it."),
    ]


def test_a_long_list_follows_its_lead_in(repo):
    lead_in = f"The linter has {'very ' * 20}many rules. In particular:"
    items = "".join(f"- Rule {n} is {'long ' * 50}enough.\n" for n in range(4))
    repo.write("AGENTS.md", f"## Style\n\n{lead_in}\n\n{items}\nFormat last.\n")
    repo.run("import")
    repo.run("approve", "--all")
    assert "In particular:\n- Rule 0" in repo.run("slice", ".").stdout


@pytest.mark.parametrize(
    ("text", "type"),
    [
        ("- `services/billing/` では浮動小数点を使わないこと。", "rule"),
        ("- 金額は整数でなければならない。", "rule"),
        ("- 请勿提交密钥。", "rule"),
        ("- 課金は別のサービスです。", "fact"),
        ("- 本项目使用 Python。", "fact"),
        ("## Do Not\n- Commit secrets", "rule"),
        ("## What not to do\n- Commit secrets", "rule"),
        ("## 禁止事項\n- 秘密のコミット", "rule"),
        ("## What we do\n- Sell shoes", "fact"),
    ],
)
def test_an_order_or_a_prohibition_is_a_rule(repo, text, type):
    repo.write("AGENTS.md", text + "\n")
    assert [p["type"] for p in repo.json("import")] == [type]
