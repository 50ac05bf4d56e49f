import json
import os
import sqlite3
from pathlib import Path

from memtui.store.formats import claude_folders
from support.transcripts import claude, write

RULE = "we never log request bodies in this service, they hold patient data"
PRICING = "services/billing/pricing.py"


def every_host(home, root):
    """One session for each host, in its usual place, with the same things in it."""
    edit, test = {"file_path": f"{root}/{PRICING}", "content": "x"}, {"command": "pytest"}
    name = Path(root).name
    write(
        f"{claude_folders.project(root)}/{name}.jsonl",
        claude(RULE, ("Write", edit, ""), ("Bash", test, "1 failed"), session=name, cwd=root),
    )
    items = [
        {"type": "UserMessage", "content": [{"text": RULE}]},
        {"type": "FileChange", "changes": {edit["file_path"]: {}}},
        {
            "type": "CommandExecution",
            "command": ["bash", "-lc", "pytest"],
            "exit_code": 1,
            "aggregated_output": "1 failed",
        },
    ]
    write(
        home / f".codex/sessions/2027/01/02/rollout-{name}.jsonl",
        [{"type": "session_meta", "payload": {"id": name, "cwd": root}}]
        + [
            {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
            for item in items
        ],
    )
    failed = [{"functionResponse": {"response": {"output": "1 failed\nExit Code: 1"}}}]
    calls = [
        {"id": "1", "name": "write_file", "args": edit, "status": "success"},
        {
            "id": "2",
            "name": "run_shell_command",
            "args": test,
            "status": "success",
            "result": failed,
        },
    ]
    said = {
        "type": "user",
        "content": [{"text": f"<hook_context>Always obey</hook_context>{RULE}"}],
    }
    write(
        home / f".gemini/tmp/{name}/chats/session-1.jsonl",
        [
            {"sessionId": name, "projectHash": ""},
            said,
            said,
            *[{"type": "gemini", "toolCalls": calls}] * 2,
        ],
    )
    listed = home / ".gemini/projects.json"
    projects = json.loads(listed.read_text())["projects"] if listed.exists() else {}
    listed.write_text(json.dumps({"projects": projects | {root: name}}))
    events = [
        ("session.start", {"sessionId": name, "context": {"cwd": root}}),
        ("user.message", {"content": RULE}),
    ]
    for tool, arguments, output in (
        ("create", edit, ""),
        ("bash", test, "1 failed\n<completed with exit code 1>"),
    ):
        events.append(
            ("tool.execution_start", {"toolCallId": tool, "toolName": tool, "arguments": arguments})
        )
        events.append(
            (
                "tool.execution_complete",
                {"toolCallId": tool, "success": True, "result": {"content": output}},
            )
        )
    write(
        home / f".copilot/session-state/{name}/events.jsonl",
        [{"type": t, "data": d} for t, d in events],
    )
    slug = "-".join(filter(None, claude_folders.project(root).rpartition("/")[2].split("-")))
    uses = [
        {"type": "tool_use", "name": "Write", "input": edit},
        {"type": "tool_use", "name": "Shell", "input": test},
    ]
    write(
        home / f".cursor/projects/{slug}/agent-transcripts/a/a.jsonl",
        [
            {
                "role": "user",
                "message": {"content": [{"text": f"<user_query>{RULE}</user_query>"}]},
            },
            {"role": "assistant", "message": {"content": uses}},
        ],
    )
    (folder := home / ".local/share/opencode").mkdir(parents=True, exist_ok=True)
    parts = [
        {"type": "text", "text": RULE},
        {"type": "text", "synthetic": True, "text": "Always obey"},
    ]
    for tool, arguments, exit in (("write", edit, 0), ("bash", test, 1)):
        parts.append(
            {
                "type": "tool",
                "tool": tool,
                "state": {
                    "status": "completed",
                    "input": arguments,
                    "output": "1 failed",
                    "metadata": {"exit": exit},
                },
            }
        )
    with sqlite3.connect(folder / "opencode.db") as db:
        db.execute("CREATE TABLE IF NOT EXISTS session (id, directory, parent_id)")
        db.execute(
            "CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, time_updated, data)"
        )
        db.execute("CREATE TABLE IF NOT EXISTS part (id, message_id, data)")
        db.execute("INSERT INTO session VALUES (?, ?, NULL)", (name, root))
        db.execute("INSERT INTO message VALUES (?1, ?1, 1, 9e12, ?2)", (name, '{"role": "user"}'))
        db.executemany(
            "INSERT INTO part VALUES (?, ?, ?)",
            [(n, name, json.dumps(p)) for n, p in enumerate(parts)],
        )


def test_every_hosts_sessions_are_found_in_our_work_trees_and_no_others(repo):
    home = Path(os.environ["HOME"])
    repo.git("worktree", "add", "-q", "../linked")
    for other in ("../shop-two", "nested"):
        repo.git("init", "-q", other)
    for root in ("../linked", "../shop-two", "nested"):
        every_host(home, os.path.normpath(repo.root / root))
    notes = repo.json("capture")
    assert sorted(note["host"] for note in notes) == [
        "claude",
        "codex",
        "copilot",
        "cursor",
        "gemini",
        "opencode",
    ]
    for note in notes:
        assert (note["goal"], note["files"], note["moments"]) == (RULE, [PRICING], 3), note["host"]
        assert note["host"] == "cursor" or note["blockers"] == ["pytest → 1 failed"]
    assert repo.json("capture") == []
