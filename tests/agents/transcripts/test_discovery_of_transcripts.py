import json
import re

import pytest

from memtui.agents.transcripts import sources
from memtui.store.formats import claude_folders


def said(repo, text, **more):
    message = {"content": text}
    return {"type": "user", "sessionId": "s", "cwd": str(repo.root), "message": message, **more}


def write(repo, path, *rows):
    repo.write(path, "".join(f"{json.dumps(row)}\n" for row in rows))


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("claude", "CLAUDE_CONFIG_DIR"),
        ("codex", "CODEX_HOME"),
        ("copilot", "COPILOT_HOME"),
        ("gemini", "GEMINI_CLI_HOME"),
        ("cursor", "CURSOR_DATA_DIR"),
    ],
)
def test_transcripts_are_found_where_the_hosts_variable_says(
    repo, tmp_path, monkeypatch, name, variable
):
    home, root = tmp_path / "else[where]", str(repo.root)
    slug = re.sub("[^A-Za-z0-9]", "-", root)
    file, row = {
        "claude": (f"projects/{slug}/s.jsonl", said(repo, "Hello")),
        "codex": (
            "sessions/2027/01/02/rollout-s.jsonl",
            {"type": "session_meta", "payload": {"cwd": root}},
        ),
        "copilot": (
            "session-state/s/events.jsonl",
            {"type": "session.start", "data": {"context": {"cwd": root}}},
        ),
        "gemini": (".gemini/tmp/shop/chats/session-s.jsonl", {"projectHash": "h"}),
        "cursor": (
            f"projects/{re.sub('-+', '-', slug).strip('-')}/agent-transcripts/s/s.jsonl",
            {"role": "user", "message": {"content": "Hello"}},
        ),
    }[name]
    write(repo, home / file, row)
    write(repo, home / ".gemini/projects.json", {"projects": {root: "shop"}})
    monkeypatch.setenv(variable, str(home))
    assert [found.reader.host for found in sources.discover(repo.store().repository, 0)] == [name]


@pytest.mark.parametrize("is_absolute", [True, False])
def test_opencodes_database_can_be_named(repo, tmp_path, monkeypatch, is_absolute):
    database = repo.write(tmp_path / "data/opencode/mine.db", "")
    monkeypatch.setenv("XDG_DATA_HOME", "/nowhere" if is_absolute else str(tmp_path / "data"))
    monkeypatch.setenv("OPENCODE_DB", str(database) if is_absolute else "mine.db")
    assert list(sources.opencode.OpenCodeReader.transcripts([])) == [str(database)]


def test_what_a_fork_copied_is_not_captured_again(repo):
    copied = said(repo, "Said before", forkedFrom={"sessionId": "first", "messageUuid": "1"})
    folder = claude_folders.project(str(repo.root))
    write(repo, f"{folder}/first.jsonl", said(repo, "Said before", uuid="1", sessionId="first"))
    write(repo, f"{folder}/s.jsonl", copied, said(repo, "Anew"))
    notes = repo.json("capture")
    assert [(note["goal"], note["moments"]) for note in notes] == [("Said before", 1), ("Anew", 1)]
