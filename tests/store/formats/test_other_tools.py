import json

import pytest

from memtui.store.formats import rule_files
from memtui.store.repo.place import Place
from memtui.store.sync import rule_heads


def imported(repo, name, text):
    repo.write(name, text)
    return repo.json("import")


@pytest.mark.parametrize(
    ("name", "head", "scope", "match"),
    [
        (".claude/rules/a.md", 'paths:\n  - "services/billing/**"', "services/billing", []),
        (".claude/rules/a.md", "paths:\n- **/*.{ts,tsx}", "", ["*.ts", "*.tsx"]),
        (".claude/rules/deep/a.md", "", "", []),
        (".cursor/rules/a.mdc", "description: Use when: x\nglobs: **/test/**", "", ["**/test/**"]),
        (".cursor/rules/a.mdc", "globs: web/**/*.ts ,web/*.css", "web", ["*.ts", "/*.css"]),
        (".cursor/rules/a.mdc", 'Globs: ["web/**", "services/"]', "", ["/web/", "/services/"]),
        (".cursor/rules/a.mdc", "globs: web/**\nalwaysApply: true", "", []),
        (".cursor/rules/a.mdc", "globs: [web/**/*, !**/*.md]", "web", ["!*.md"]),
        ("web/.cursor/rules/a.mdc", "globs: routes/*.tsx", "web/routes", ["/*.tsx"]),
        (".github/instructions/a.instructions.md", "applyTo: '**'", "", []),
        (".clinerules/a.md", "paths: services/search/query.py", "services/search", ["/query.py"]),
    ],
)
def test_globs_become_scope_and_match(repo, name, head, scope, match):
    text = f"---\n{head}\n---\n- Do it.\n"
    (proposal,) = imported(repo, name, "\ufeff" + text.replace("\n", "\r\n"))
    assert (proposal["scope"], proposal["match"], proposal["body"]) == (scope, match, "- Do it.")
    place = Place(scope, tuple(glob for glob in match if glob[0] != "!"))
    assert rule_files.place_of("", rule_heads.globs_of(place), lambda path: False) == place


def test_an_on_request_rule_is_a_reference_and_dead_globs_are_named(repo):
    head = "---\ndescription: How to migrate\nglobs:\nalwaysApply: false\n---\n"
    repo.write(".cursor/rules/dead.mdc", "---\nglobs: gone/**\n---\nx\n")
    repo.write(".cursor/rules/a.mdc", head + "- One\n- Two\n")
    assert "dead.mdc match no file" in repo.run("import").stderr
    (rule,) = (p for p in repo.inbox() if p["type"] == "reference")
    assert (rule["title"], rule["body"]) == ("How to migrate", "- One\n- Two")


def test_a_malformed_file_is_named_with_its_line(repo):
    repo.write(".cursor/rules/a.mdc", '---\ndescription: x\nglobs: "open\n---\nx\n')
    repo.write(".cursorrules", "Fine.\n")
    assert "a.mdc: line 4: not valid YAML" in repo.refused("import")
    assert len(repo.inbox()) == 1


def test_files_known_by_name(repo):
    repo.write(
        ".claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: To release\n---\n# A\n\nb\n"
    )
    repo.write("docs/review-checklist.md", "# Review\n- [ ] Tests\n- [ ] Docs\n")
    repo.write("rules.md", "- 金额必须使用整数。\n- 不要提交密钥。\n")
    repo.write("web/docs/rules.md", "A product's manual.\n")
    repo.write("tasks/lessons.md", "- 2026-03-04: Retries double-charge.\n")
    repo.write(".serena/memories/style.md", "Short names. See mem:tests\n")
    repo.write(".serena/memories/tests.md", "Fast tests.\n")
    repo.write("memory-bank/activeContext.md", "Fixing the cart.\n")
    found = {p["body"][:4]: p for p in repo.json("import")}
    assert {start: p["type"] for start, p in found.items()} == {
        "# A\n": "skill",
        "# Re": "skill",
        "- 金额": "guide",
        "2026": "lesson",
        "Shor": "reference",
        "Fast": "reference",
        "Fixi": "reference",
    }
    assert (found["# A\n"]["why"], found["# Re"]["when"]) == ("To release", ["review"])
    assert found["2026"]["generated"]["at"] == "2026-03-04"
    assert found["Shor"]["related"] == [found["Fast"]["id"]]
    assert found["Fixi"]["title"] == "activeContext"


def test_auto_memory_in_the_home_folder(repo, monkeypatch, tmp_path):
    from memtui.store.formats import claude_folders

    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    folder = f"{claude_folders.project(str(repo.root))}/memory"
    repo.write(f"{folder}/MEMORY.md", "- [Format](fmt.md) — run it\n")
    head = "---\nname: fmt\ndescription: Format first: always\nmetadata:\n  type: feedback\n---\n"
    repo.write(f"{folder}/fmt.md", head + "Run gofmt.\n\n**Why:** CI fails.\n")
    assert "only points to fmt.md" in repo.run("import").stderr
    (proposal,) = repo.inbox()
    assert (proposal["type"], proposal["why"]) == ("lesson", "CI fails.")
    assert str(tmp_path) not in json.dumps(proposal)


def test_a_decision_log_of_bullets(repo):
    old, new = imported(
        repo,
        "DECISIONS.md",
        "# Decisions\n\n- 2026-01-02 · SQLite\n  why: simple\n"
        "- 2026-09-30 · Postgres, not SQLite\n"
        "  why: many writers · ruled out: SQLite, MySQL · supersedes: 2026-01-02\n",
    )
    said = "Postgres, not SQLite\nsupersedes: 2026-01-02"
    assert (new["body"], new["why"]) == (said, "many writers")
    assert (new["ruled_out"], new["generated"]["at"]) == (["SQLite", "MySQL"], "2026-09-30")
    repo.run("approve", "--all")
    assert [v["id"] for v in repo.json("history", new["id"])] == [new["id"], old["id"]]
    assert repo.bodies("list") == [said]


def test_a_decision_log_of_sections(repo):
    repo.write(
        ".agent/decisions.md",
        "# Log\n\n| ID | Status |\n|---|---|\n| D-001 | ok |\n| D-002 | ok |\n\n"
        "## D-001 — Card\n\n- Status: superseded by D-002.\n\n"
        "## D-002 — Section\n\n"
        "**Status:** akzeptiert · **Datum:** 01.08.2026\n\n### Kontext\n\nx\n\n"
        "## D-003 — Floor\n\n- Status: Accepted; peer floor superseded by D-002\n",
    )
    repo.run("import")
    repo.run("approve", "--all")
    assert [e["title"] for e in repo.json("list")] == [
        "Log",
        "Log › D-002 — Section [akzeptiert]",
        "Log › D-003 — Floor [Accepted; peer floor superseded by D-002]",
    ]


def test_memory_jsonl(repo):
    one, two, plain = sorted(
        imported(
            repo,
            "memory.jsonl",
            '{"type":"relation","from":"Cart","to":"Store","relationType":"uses"}\n'
            '{"type":"entity","name":"Cart","entityType":"Feature","observations":["In the URL"]}\n'
            '{"type":"entity","name":"Store","entityType":"decision","observations":["Redux"]}\n'
            '{"type":"storage","content":"Use local storage."}',
        ),
        key=lambda proposal: proposal["title"],
    )
    assert (one["body"], one["related"]) == ("- In the URL\n- uses: Store", [two["id"]])
    assert (two["type"], plain["tags"]) == ("decision", ["storage"])


def test_copies_become_one_and_disagreements_are_linked(repo):
    text = "## Tools\n\nUse `uv`.\n\n## Style\n\nLines are at most {} characters.\n"
    repo.write("AGENTS.md", text.format(100))
    repo.write(".cursorrules", text.format(120))
    assert "nearly agree" in repo.run("import").stderr
    found = {p["body"][-15:]: p for p in repo.inbox()}
    assert sorted(len(p["sources"]) for p in found.values()) == [1, 1, 2]
    assert found["100 characters."]["related"] == [found["120 characters."]["id"]]


def test_a_decision_is_retired_only_if_it_is_struck_out_whole(repo):
    log = "- 2026-08-01 · ~~Heroku~~\n- 2026-09-30 · Timeout is ~~30s~~ 60s\n  ruled out: 90s\n"
    imported(repo, "DECISIONS.md", log)
    repo.run("approve", "--all")
    assert repo.bodies("list") == ["Timeout is ~~30s~~ 60s"]


def test_a_deleted_section_is_named(repo):
    found = imported(repo, "AGENTS.md", "## A\n\nOne.\n\n## B\n\nTwo.\n")
    repo.run("approve", "--all")
    repo.write("AGENTS.md", "## B\n\nTwo.\n")
    assert f"still live: {found[0]['id']}" in repo.run("import").stderr


def test_every_kind_of_mulch_record(repo):
    records = [
        {"type": "convention", "content": "Return dictionaries.", "id": "mx-1"},
        {"type": "failure", "description": "Charged twice.", "resolution": "Send a key."},
        {"type": "decision", "title": "Postgres", "rationale": "Locks.", "relates_to": ["mx-1"]},
        {"type": "pattern", "name": "outbox", "description": "One commit.", "files": ["a.py"]},
        {"type": "hunch", "claim": "It is DNS.", "status": "draft"},
    ]
    found = imported(repo, ".mulch/expertise/api.jsonl", "\n".join(map(json.dumps, records)))
    assert [(p["type"], p["body"]) for p in found] == [
        ("rule", "Return dictionaries."),
        ("lesson", "Charged twice.\n\nResolution: Send a key."),
        ("decision", "Locks."),
        ("fact", "One commit.\n\nFiles: a.py"),
        ("fact", "Claim: It is DNS."),
    ]
    assert (found[2]["title"], found[2]["related"]) == ("api › Postgres", [found[0]["id"]])
    assert found[4]["title"].endswith("[draft]")
