"""Seeded damage to good input: memtui reads what it can, names the rest, and never crashes."""

import io
import json
import os
import re
import shlex
import sqlite3
from contextlib import closing
from random import Random

import pytest

from memtui.agents import hosts
from memtui.agents.calls import shell
from memtui.agents.hooks import main
from memtui.store.entries import entry_file

ROUNDS = 80
ODD = [None, True, 0, -1, 1.5, 1e300, "", " ", "{", "\0", "\ud800", "../..", "~\0", "x" * 5000]
ODD += [[], {}, [None], [[]], ["a", 1], {"a": None}, "0001-01-01T00:00+05:00", '{"a":' * 2000]
MARKS = [*"\n\t #-*`[]{}|:,\"'\\@!/<>&~·\0\x85\u2028", "---\n", "```", "<!--", "-->", "..", "**"]
MARKS += ["\n- ", "\n# ", "9" * 5000, "\\ud800", "0000-00-00", "<!-- memtui:end -->\n", "\n\n"]
SHELL = [*";|&()<>`'\"\\\n*~$ ", "<<", "EOF", "cd", "sed", "-i", "s/a/b/", "mv", "cp", "sh", "-c"]
SHELL += ["uv", "run", "timeout", "git", "rm", "tee", "echo", "a.py", "web", "\0", "~\0"]

MARKDOWN = {
    "AGENTS.md": "# A\n\n## Rules\n\nDo:\n\n- Use [uv].\n  - Or @b.md\n\n```\nx\n```\n[uv]: u\n",
    ".cursor/rules/a.mdc": "---\ndescription: Web\nglobs: [web/**/*.{ts,tsx}, '!a']\n---\n- A\n",
    "skills/a/SKILL.md": "---\nname: a\ndescription: B\n---\n1. Tag.\n",
    ".claude/agent-memory/a.md": "---\nname: a\nmetadata:\n  type: user\n---\nA\n**Why:** [[b]]\n",
    "DECISIONS.md": "- 2026-09-30 · A\n  why: b\n\n## D-1 C\nStatus: superseded by D-2\n\n"
    "|Date|Decision|\n|-|-|\n|2026-01-02|E|\n",
    "docs/adr/1-a.md": "---\ndate: 2026-01-02\n---\n# A\n## Status\nReplaced by 2-b.md\n",
    "docs/memory/facts.md": "# Facts\n- 2026-01-02 A\n1. B\n",
    "export.md": '<!-- memtui export -->\n<!-- entry {"id": "a", "tags": ["b"]} -->\nC\n'
    "<!-- /entry -->\n",
    "concept.md": "---\nid: a\ntype: rule\nscope: web\nverified: 2026-01-02 10:00\n---\nA\n",
}
RECORDS = {
    "memory.jsonl": [
        {"type": "entity", "name": "A", "entityType": "rule", "observations": ["B"]},
        {"relations": [{"from": "A", "to": "C", "relationType": "uses"}]},
        {"type": "note", "text": "D"},
    ],
    "docs/memory/memory-log.jsonl": [{"date": "2026-01-02", "type": "a", "summary": "B"}],
    "export.jsonl": [
        {"memtui_export": 1, "id": "a", "scope": "web", "text": "B", "events": [{"summary": "C"}]}
    ],
}
EDIT, RUN = {"file_path": "web/a.py", "edits": [{"new_string": "x"}]}, {"command": "pytest > a"}
USES = [{"type": "tool_use", "id": "1", "name": "Edit", "input": EDIT}, {"text": "Done"}]
RESULTS = [{"type": "tool_result", "tool_use_id": "1", "content": "ok"}, {"text": "Use uv"}]
ITEMS = [
    {"type": "UserMessage", "content": [{"text": "Use uv"}]},
    {"type": "FileChange", "changes": {"a.py": {}}},
    {"type": "CommandExecution", "command": ["a"], "exit_code": 1, "aggregated_output": "b"},
]
STATE = {"status": "error", "input": RUN, "error": "b", "metadata": {"exit": 1}}
MESSAGE = {
    "info": {"role": "user", "time": {"created": 1}},
    "parts": [{"type": "text", "text": "Use uv"}, {"type": "tool", "tool": "bash", "state": STATE}],
}
CALL = {"id": "1", "name": "sh", "args": RUN, "status": "error", "result": [{}]}
TRANSCRIPTS = {
    "claude": [
        {"type": "assistant", "sessionId": "s", "cwd": "/a", "message": {"content": USES}},
        {"type": "user", "timestamp": "2026-01-02", "message": {"content": RESULTS}},
    ],
    "codex": [
        {"type": "session_meta", "payload": {"id": "s", "cwd": "/a"}},
        *({"type": "event_msg", "payload": {"type": "item_completed", "item": i}} for i in ITEMS),
    ],
    "copilot": [
        {"type": "session.start", "data": {"sessionId": "s", "context": {"cwd": "/a"}}},
        {"type": "user.message", "data": {"content": "Use uv"}},
        {"type": "tool.execution_start", "data": {"toolCallId": "1", "toolName": "a"}},
        {"type": "tool.execution_complete", "data": {"toolCallId": "1", "success": True}},
    ],
    "gemini": [
        {"sessionId": "s", "projectHash": "a"},
        {"type": "user", "content": [{"text": "Use uv"}], "toolCalls": [CALL]},
    ],
    "cursor": [{"role": "user", "message": {"content": USES}}],
    "opencode": [{"info": {"id": "s", "directory": "/a"}, "messages": [MESSAGE]}],
}


def torn(random, text):
    for _ in range(random.randint(1, 4)):
        at = random.randrange(len(text) + 1)
        text = text[:at] + random.choice(MARKS) + text[at + random.choice((0, 0, 1, 8)) :]
    return text


def bent(random, value):
    """With one value, at any depth, swapped for one of another kind."""
    if not (isinstance(value, dict | list) and value) or random.random() < 0.1:
        return random.choice(ODD)
    copy = value.copy()
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = bent(random, value[key])
    return copy


def bent_lines(random, records):
    at = random.randrange(len(records))
    records = [bent(random, r) if n == at else r for n, r in enumerate(records)]
    text = "".join(json.dumps(record) + "\n" for record in records)
    return torn(random, text) if random.random() < 0.2 else text


class AnyStatus:
    def __eq__(self, status):
        return status in (0, 1)


@pytest.mark.parametrize("name", MARKDOWN | RECORDS)
def test_imports(repo, name):
    random = Random(name)
    files = [f"{n}/{name}" for n in range(ROUNDS)]
    for file in files:
        is_text = name in MARKDOWN
        text = torn(random, MARKDOWN[name]) if is_text else bent_lines(random, RECORDS[name])
        repo.write(file, text)
    done = repo.run("import", *files, status=AnyStatus())
    problems = [line for line in done.stderr.split("\n") if line.startswith("Left out: ")]
    assert all(name in problem for problem in problems)
    assert problems or not done.exit_code
    inbox = repo.catalog().inbox
    assert inbox and [entry.problem for entry in inbox if entry.problem] == []


@pytest.mark.parametrize("host", TRANSCRIPTS)
def test_transcripts(repo, host):
    random = Random(host)
    files = [repo.write(f"{n}.jsonl", bent_lines(random, TRANSCRIPTS[host])) for n in range(ROUNDS)]
    *problems, summary = repo.run(
        "capture", *map(str, files), status=AnyStatus()
    ).stderr.splitlines()
    assert summary.startswith("Captured") and "Captured 0" not in summary
    assert all(line.startswith("Left out ") and ".jsonl: " in line for line in problems)
    repo.run("distill")


def test_opencodes_database(repo):
    random = Random(0)
    with closing(sqlite3.connect(repo.root / "o.db")) as db, db:
        db.execute("CREATE TABLE session (id, directory, parent_id)")
        db.execute("CREATE TABLE message (id, session_id, time_created, time_updated, data)")
        db.execute("CREATE TABLE part (id, message_id, data)")
        for n in range(ROUNDS):
            info, part = (
                json.dumps(bent(random, v)) for v in (MESSAGE["info"], MESSAGE["parts"][0])
            )
            db.execute("INSERT INTO session VALUES (?, '/a', NULL)", (str(n),))
            db.execute("INSERT INTO message VALUES (?1, ?1, 1, 1, ?2)", (str(n), info))
            db.execute("INSERT INTO part VALUES (1, ?, ?)", (str(n), part))
    assert f"of {ROUNDS} found" in repo.run("capture", "o.db").stderr


@pytest.fixture
def call_hook(repo, monkeypatch, capfdbinary):
    """In this process, for speed. Gives the answer, and the faults that were recorded."""
    repo.write(".memory/scopes/a.md", "---\ntype: rule\nforbid: {command: pytest}\n---\nUse tox.\n")
    monkeypatch.chdir(repo.root)
    log = repo.root / main.FAULTS

    def call(host, event, payload):
        log.unlink(missing_ok=True)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode())))
        main.main([host, event])
        answer, errors = capfdbinary.readouterr()
        assert not errors
        return json.loads(answer or "{}"), log.read_text() if log.exists() else ""

    return call


@pytest.mark.parametrize("host", hosts.NAMES)
def test_hook_payloads(repo, call_hook, host):
    random = Random(host)
    for n in range(ROUNDS):
        arguments = random.choice((EDIT, RUN, {"command": ["cat", "web"], "workdir": "web"}))
        payload = {"session_id": str(n), "cwd": str(repo.root), "prompt": "See web/a.py"}
        payload |= {"tool_name": "Edit", "tool_input": arguments, "transcript_path": "none"}
        payload, event = bent(random, payload), random.choice(list(hosts.by_name(host).stages))
        if isinstance(payload, dict):  # Where memtui's own plugin for OpenCode puts the call.
            payload = {**payload, "input": {"tool": "edit", "args": payload.get("tool_input")}}
        answer, fault = call_hook(host, event, payload)
        assert isinstance(answer, dict)
        assert re.search("^$|not a JSON object|name too long", fault), (event, payload)


@pytest.mark.parametrize(
    "command",
    ["pytest \ud800", "cd ~\0; pytest", "{ pytest; }", "env " * 40_000 + "pytest", "<<a " * 40_000],
    ids=lambda command: ascii(command[:12]),
)
def test_an_odd_command_does_not_get_past_a_rule(call_hook, command):
    for arguments in ({"command": f"{command} pytest"}, f"{command} pytest"):
        payload = {"tool_name": "Bash", "tool_input": arguments}
        answer, fault = call_hook("claude", "PreToolUse", payload)
        assert (answer["hookSpecificOutput"]["permissionDecision"], fault) == ("deny", "")


def test_any_shell_text_gives_a_few_usable_paths(tmp_path):
    random = Random(0)
    for _ in range(50 * ROUNDS):
        text = "".join(random.choice(SHELL) + random.choice(("", " ", " ")) for _ in range(8))
        paths = [touch.path for touch in shell.touches(text, str(tmp_path))]
        assert len(set(paths)) == len(paths) <= 40, text
        assert all(os.path.isabs(path) and "\0" not in path for path in paths), text


def test_a_quoted_name_is_found_whatever_it_holds(tmp_path):
    random = Random(0)
    for _ in range(10 * ROUNDS):
        name = "a" + "".join(random.choices(" ;|&()<>`'\"\\#é=", k=4))
        for form in ("rm -f {}", "echo x > {} && true", "sudo sed -i s/a/b/ {}"):
            touches = shell.touches(form.format(shlex.quote(name)), str(tmp_path))
            assert [t.path for t in touches if t.writes] == [f"{tmp_path}/{name}"], form


@pytest.mark.parametrize(
    "date",
    ["0001-01-01T00:00+05:00", "2026-01-02 10:00 +99:00", "2026-01-02 10:" + "9" * 40],
)
def test_a_moment_off_the_calendar_is_named(date):
    entry = entry_file.read(".memory/scopes/a.md", f"---\nverified: {date}\n---\nA".encode())
    assert "is not a date" in entry.problem


def test_half_an_emoji_is_imported_as_a_placeholder_and_a_whole_one_as_it_is(repo):
    repo.write("memory.jsonl", json.dumps({"text": "Ship \ud83d, 🚀 and \\ud83d"}))
    assert repo.bodies("import") == ["Ship \ufffd, 🚀 and \\ud83d"]


def test_a_quoted_shift_hides_no_later_command():
    found = [words[0] for words, _ in shell.commands('echo "1 << n"\nrm a\ncat <<E\nls\nE\n')]
    assert found == ["echo", "rm", "cat"]
