"""Damage to good input: memtui reads what it can, names the rest, and never crashes."""

import io
import json
import re
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.agents import hosts
from memtui.agents.hooks import main
from memtui.store.entries import entry_file
from support.strategies import batches, bent, bent_lines, copy_of, examples, torn

BATCH = 24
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


class AnyStatus:
    def __eq__(self, status):
        return status in (0, 1)


@pytest.mark.parametrize("name", MARKDOWN | RECORDS)
def test_an_import_files_sound_proposals_and_names_what_it_leaves_out(repo, name):
    filed = []

    @examples(3)
    @given(batches(torn(MARKDOWN[name]) if name in MARKDOWN else bent_lines(RECORDS[name]), BATCH))
    def check(texts):
        own = copy_of(repo)
        files = {f"{n}/{name}": text for n, text in enumerate(dict.fromkeys(texts))}
        for file, text in files.items():
            own.write(file, text)
        done = own.run("import", *files, status=AnyStatus())
        problems = [line for line in done.stderr.split("\n") if line.startswith("Left out: ")]
        assert all(name in problem for problem in problems)
        assert problems or not done.exit_code
        inbox = own.catalog().inbox
        assert [entry.problem for entry in inbox if entry.problem] == []
        filed.extend(inbox)

    check()
    assert filed


@pytest.mark.parametrize("host", TRANSCRIPTS)
def test_a_capture_reads_what_it_can_and_names_the_rest(repo, host):
    summaries = []

    @examples(3)
    @given(batches(bent_lines(TRANSCRIPTS[host]), BATCH))
    def check(texts):
        own = copy_of(repo)
        files = [str(own.write(f"{n}.jsonl", text)) for n, text in enumerate(dict.fromkeys(texts))]
        *problems, summary = own.run("capture", *files, status=AnyStatus()).stderr.splitlines()
        assert summary.startswith("Captured")
        assert all(line.startswith("Left out ") and ".jsonl: " in line for line in problems)
        own.run("distill")
        summaries.append(summary)

    check()
    assert any("Captured 0" not in summary for summary in summaries)


@examples(3)
@given(rows=batches(st.tuples(bent(MESSAGE["info"]), bent(MESSAGE["parts"][0])), BATCH))
def test_every_session_in_opencodes_database_is_found(repo, rows):
    repo = copy_of(repo)
    with closing(sqlite3.connect(repo.root / "o.db")) as db, db:
        db.execute("CREATE TABLE session (id, directory, parent_id)")
        db.execute("CREATE TABLE message (id, session_id, time_created, time_updated, data)")
        db.execute("CREATE TABLE part (id, message_id, data)")
        for n, (info, part) in enumerate(rows):
            db.execute("INSERT INTO session VALUES (?, '/a', NULL)", (str(n),))
            db.execute("INSERT INTO message VALUES (?1, ?1, 1, 1, ?2)", (str(n), json.dumps(info)))
            db.execute("INSERT INTO part VALUES (1, ?, ?)", (str(n), json.dumps(part)))
    assert f"from {BATCH} transcripts" in repo.run("capture", "o.db").stderr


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
def test_a_hook_answers_any_payload(repo, call_hook, host):
    common = {"session_id": "s", "cwd": str(repo.root), "prompt": "See web/a.py"}
    common |= {"tool_name": "Edit", "transcript_path": "none"}
    calls = (EDIT, RUN, {"command": ["cat", "web"], "workdir": "web"})

    @examples(40)
    @given(
        st.sampled_from(list(hosts.by_name(host).stages)),
        st.one_of([bent(common | {"tool_input": arguments}) for arguments in calls]),
    )
    def check(event, payload):
        for record in repo.root.glob(".git/memtui/usage.sqlite*"):  # So each session is new.
            record.unlink()
        if isinstance(payload, dict):  # Where memtui's own plugin for OpenCode puts the call.
            payload = {**payload, "input": {"tool": "edit", "args": payload.get("tool_input")}}
        answer, fault = call_hook(host, event, payload)
        assert isinstance(answer, dict)
        assert re.search("^$|not a JSON object|name too long", fault)

    check()


@pytest.mark.parametrize(
    "command",
    [
        "pytest \ud800",
        "cd ~\0; pytest",
        "{ pytest; };",
        "env " * 40_000 + "pytest",
        "<<a " * 40_000,
    ],
    ids=lambda command: ascii(command[:12]),
)
def test_an_odd_command_does_not_get_past_a_rule(call_hook, command):
    for arguments in ({"command": f"{command} pytest"}, f"{command} pytest"):
        payload = {"tool_name": "Bash", "tool_input": arguments}
        answer, fault = call_hook("claude", "PreToolUse", payload)
        assert (answer["hookSpecificOutput"]["permissionDecision"], fault) == ("deny", "")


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
