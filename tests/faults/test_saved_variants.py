"""A file as people really save or type it reads as a clean one does, or the cause is named."""

import json
import unicodedata

import pytest

from memtui.store.entries import entry_file
from memtui.store.errors import Refusal
from memtui.store.formats import dispatch
from memtui.store.repo.file_tree import Tree
from memtui.store.storage import user_config
from memtui.store.storage.store import parse_config
from memtui.store.text.secrets import Redactor
from support.repo import Repo

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines": lambda text: f"\n\n{text}   \n\n",
}
PASTED = {
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
}
EXPORT = '<!-- memtui export -->\n\n<!-- entry {"id": "abcd1234"} -->\nCents.\n<!-- /entry -->\n'
MARKDOWN = {
    "AGENTS.md": "# Shop\n\n## Rules\n\n- Never log bodies.\n- Use uv.\n",
    ".cursor/rules/web.mdc": "---\nglobs: web/**/*.tsx\n---\n- Use named exports.\n- No any.\n",
    ".claude/skills/ship/SKILL.md": "---\nname: ship\ndescription: How to\n---\nTag and push.\n",
    ".claude/agent-memory/db.md": "---\nname: db\ntype: feedback\n---\nUse a real database.\n",
    "DECISIONS.md": "- 2026-09-30 · Postgres\n  why: many writers · ruled out: SQLite\n",
    "docs/adr/0001-db.md": "# Use Postgres\n\nDate: 2026-09-30\n\n## Status\n\nSuperseded\n",
    "docs/memory/facts.md": "# Facts\n\n- The port is 80.\n- Billing is in cents.\n",
    ".kiro/steering/a.md": "---\ninclusion: fileMatch\nfileMatchPattern: web/**\n---\nNo any.\n",
    "review-checklist.md": "- [ ] Tests pass\n",
    "lessons.md": "- The cache lies.\n- Clocks drift.\n",
}
OTHERS = {
    "export.md": EXPORT,
    ".mulch/expertise/api.jsonl": '{"type": "convention", "content": "Cents."}\n',
    "export.jsonl": '{"memtui_export": 1, "id": "abcd1234", "text": "Cents."}\n',
    "docs/memory/memory-log.jsonl": '{"date": "2026-09-30", "summary": "Cents."}\n',
    "memory.jsonl": '{"type": "entity", "name": "Billing", "observations": ["Cents."]}\n',
}


@pytest.fixture
def read(tmp_path):
    """What importing a file would find, without the line numbers."""
    repository = Repo.init(tmp_path / "read").store().repository

    def read(name, text):
        (path := tmp_path / "read" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        originals = dispatch.originals_at(repository, str(path))
        ((_, found),) = dispatch.read_all(
            repository, Tree([]), originals, Redactor(keep_lines=True)
        )
        return [(f.body, f.fields, f.place) for f in found.candidates], list(found.problems)

    return read


@pytest.mark.parametrize("name", MARKDOWN | OTHERS)
def test_every_import_format(read, name):
    text = (MARKDOWN | OTHERS)[name]
    findings, problems = read(name, text)
    assert findings and not problems
    for how, saved in SAVED.items():
        assert read(name, saved(text)) == (findings, []), how
    # An author's spaces are kept as they are, but they change nothing else.
    for how, pasted in (PASTED if name in MARKDOWN else {}).items():
        found, problems = read(name, pasted(text))
        assert [(body.split(), *rest) for body, *rest in found] == [
            (body.split(), *rest) for body, *rest in findings
        ], how
        assert not problems


def test_an_export_that_was_edited(read):
    assert read("export.md", PASTED["trailing spaces"](EXPORT)) == read("export.md", EXPORT)
    cut_short = read("export.md", EXPORT.removesuffix("<!-- /entry -->\n"))
    assert cut_short == ([], ["line 3: the entry has no closing <!-- /entry --> line"])
    record = {"memtui_export": 1, "status": " Archived", "text": "Cents."}
    assert read("export.jsonl", json.dumps(record))[0][0][1]["status"] == "deprecated"


def test_front_matter_above_facts_is_no_fact(read):
    name = "docs/memory/facts.md"
    assert read(name, f"---\nowner: ada\n---\n{MARKDOWN[name]}") == read(name, MARKDOWN[name])


@pytest.mark.parametrize("log", ["- {} · Postgres\n", "|Date|Decision|\n|-|-|\n|{}|Postgres|\n"])
def test_a_decisions_date_is_read_or_if_ambiguous_kept_as_typed(read, log):
    for date in ("2026-09-30", "2026/9/30", "30.09.2026", "9/30/2026", "Sep 30, 2026"):
        ((body, fields, _),), _ = read("DECISIONS.md", log.format(date))
        assert "Postgres" in body and fields["generated"] == {"at": "2026-09-30"}
    ((body, fields, _),), _ = read("DECISIONS.md", log.format("01/02/2026"))
    assert "01/02/2026" in body and "generated" not in fields


def test_accents_as_macos_stores_them(repo, read):
    apart = unicodedata.normalize("NFD", "Café")
    repo.write("AGENTS.md", "- Café is open.\n")
    assert len(repo.json("import")) == 1
    repo.write("AGENTS.md", f"- {apart} is open.\n")
    assert repo.json("import") == []
    graph = f'{{"name": "Café", "observations": ["Open"]}}\n{{"from": "{apart}", "to": "Tea"}}'
    assert [body for body, _, _ in read("memory.jsonl", graph)[0]] == ["- Open\n- relates to: Tea"]


def test_an_entry_pasted_from_a_web_page_is_read_and_can_be_changed():
    text = "---\ntype:\xa0rule\ntags:\n  -\xa0money\n---\nCents.\n"
    entry = entry_file.parse(".memory/scopes/a.md", entry_file.rewrite(text, {"priority": "low"}))
    assert (entry.type, entry.tags, entry.priority) == ("rule", ("money",), "low")


@pytest.mark.parametrize("saved", [*SAVED.values(), str.title])
def test_the_stores_config(saved):
    text = '[budgets]\nfacts = 7\n[budgets.scopes]\nWeb = 3\n[sync]\ntargets = ["claude"]\n'
    config = parse_config("", saved(text).encode())
    assert config["budgets"] == {"facts": 7, "scopes": {"Web": 3}}
    assert config["sync"] == {"targets": ("claude",)}


@pytest.fixture
def own_config(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMTUI_CONFIG", str(tmp_path / "config.toml"))
    return tmp_path / "config.toml"


@pytest.mark.parametrize("saved", [*SAVED.values(), lambda text: text.replace("n_d", "n-D")])
def test_a_persons_config(own_config, saved):
    own_config.write_bytes(saved('Theme = "nord"\nsession_days = 7\n').encode())
    assert user_config.read() == user_config.DEFAULTS | {"theme": "nord", "session_days": 7}
    user_config.remember("theme", "dracula")
    assert user_config.read()["theme"] == "dracula" and "nord" not in own_config.read_text()


def test_a_setting_is_saved_whole_or_not_at_all(own_config, tmp_path, monkeypatch):
    (real := tmp_path / "dotfile.toml").write_text('theme = "nord"\n')
    real.chmod(0o600)
    own_config.symlink_to(real)
    user_config.remember("theme", "dracula")
    assert own_config.is_symlink() and real.stat().st_mode & 0o777 == 0o600

    def full(_descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        user_config.remember("theme", "nord")
    assert real.read_text() == 'theme = "dracula"\n'


@pytest.mark.parametrize("days", ['"7"', "true", "-1", "1.5"])
def test_a_setting_of_the_wrong_kind_is_named(own_config, days):
    own_config.write_text(f"session_days = {days}\n")
    with pytest.raises(Refusal, match="`session_days` should be a whole number"):
        user_config.read()


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_transcripts_and_host_settings(repo, saved):
    said = {"type": "user", "sessionId": "s", "message": {"content": "Fix the cart"}}
    transcript = repo.write("s.jsonl", saved(json.dumps(said) + "\n"))
    (note,) = repo.json("capture", str(transcript))
    assert (note["goal"], note["skipped"]) == ("Fix the cart", 0)
    repo.write(".gemini/settings.json", saved('{\n "hooks": {"enabled": true}\n}\n'))
    repo.run("install", "gemini", "--yes")
    hooks = json.loads(repo.read(".gemini/settings.json"))["hooks"]
    assert hooks["enabled"] is True and "memtui hook gemini" in str(hooks)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n", "it is empty"),
        (b'[\n {\n  "type": "user"\n }\n]\n', "no line of it is a JSON object"),
        (b'{"type": "user", "message": {"content": "caf\xe9"}}\n', "in UTF-8"),
    ],
)
def test_a_transcript_that_cannot_be_read(repo, data, cause):
    assert cause in repo.refused("capture", str(repo.write("s.jsonl", data)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n // Ours\n}", "memtui cannot keep comments"),
        ('{\n"a": 1,}', "line 2 is not valid JSON"),
        ("[]", "it should be one JSON object"),
        ('{"hooks": []}', "`hooks` should hold names"),
        ('{"hooks": {"PreToolUse": {"hooks": []}}}', "`hooks.PreToolUse` should be a list"),
    ],
)
def test_host_settings_that_cannot_be_read(repo, text, cause):
    repo.write(".claude/settings.json", text)
    assert cause in repo.refused("install", "claude", "--yes")
    assert repo.read(".claude/settings.json") == text


def test_a_doubled_opening_rule_is_still_front_matter(repo):
    repo.write(".memory/scopes/a.md", "---\n---\ntype: lesson\n---\nUse uv.\n")
    assert [(e["type"], e["body"]) for e in repo.json("list")] == [("lesson", "Use uv.")]
