"""Hosts that run another host's hooks, and a workspace of several repositories."""

import json

import pytest

from support.repo import Repo

WHEN = "2027-01-02T09:00:00Z"


@pytest.fixture
def repo(repo):
    repo.add("Zebra at the root")
    repo.add("Generated", "--scope", "web", "--forbid-edit")
    return repo


def answer(repo, name, event, payload):
    done = repo.spawn("hook", name, event, input=json.dumps(payload))
    assert not (repo.root / ".git/memtui/hook-faults.log").exists()
    return json.loads(done.stdout or "{}")


def from_vscode(repo, event, **more):
    common = {"timestamp": WHEN, "hook_event_name": event, "session_id": "s"}
    transcript = "/storage/GitHub.copilot-chat/transcripts/s.jsonl"
    return common | {"cwd": str(repo.root), "transcript_path": transcript} | more


def edit_from(sender, repo):
    path = str(repo.root / "web/routes/i.tsx")
    if sender == "vscode":
        edit = {"filePath": path, "oldString": "i", "newString": "j"}
        tool = {"tool_name": "replace_string_in_file", "tool_input": edit, "tool_use_id": "1"}
        return from_vscode(repo, "PreToolUse", **tool)
    tool = {"tool_name": "Write", "tool_input": {"file_path": path, "content": "x"}}
    if sender == "cursor":
        return {"cursor_version": "1", "workspace_roots": [str(repo.root)]} | tool
    return {"hook_event_name": "PreToolUse", "timestamp": WHEN, "cwd": str(repo.root)} | tool


@pytest.mark.parametrize(
    ("name", "event", "own"),
    [
        ("copilot", "sessionStart", "SessionStart"),
        ("copilot", "subagentStart", "SubagentStart"),
        ("copilot", "userPromptSubmitted", "UserPromptSubmit"),
        ("copilot", "postToolUse", "PostToolUse"),
        ("claude", "SessionStart", "SessionStart"),
    ],
)
def test_vscode_gets_context_under_its_own_name_for_the_event(repo, name, event, own):
    repo.run("install", name)
    said = answer(repo, name, event, from_vscode(repo, own))
    assert list(said) == ["hookSpecificOutput"]
    assert said["hookSpecificOutput"]["hookEventName"] == own
    assert "Zebra" in said["hookSpecificOutput"]["additionalContext"]


def test_vscode_is_denied_through_copilots_file(repo):
    repo.run("install", "copilot", "claude")
    said = answer(repo, "copilot", "preToolUse", edit_from("vscode", repo))["hookSpecificOutput"]
    assert (said["hookEventName"], said["permissionDecision"]) == ("PreToolUse", "deny")


@pytest.mark.parametrize("transcript", ["", "/home/.copilot/session-state/s/events.jsonl"])
def test_copilot_cli_is_not_taken_for_vscode(repo, transcript):
    payload = from_vscode(repo, "SessionStart", transcript_path=transcript)
    assert list(answer(repo, "claude", "SessionStart", payload)) == ["additionalContext"]


@pytest.mark.parametrize("where", [(), ("--user",)])
@pytest.mark.parametrize(
    ("sender", "own"), [("vscode", "copilot"), ("copilot", "copilot"), ("cursor", "cursor")]
)
def test_claudes_hooks_answer_a_guest_only_if_it_has_none_of_its_own(repo, sender, own, where):
    assert '"deny"' in json.dumps(answer(repo, "claude", "PreToolUse", edit_from(sender, repo)))
    repo.run("install", own, *where)
    assert answer(repo, "claude", "PreToolUse", edit_from(sender, repo)) == {}


def test_cursor_hears_of_every_folder_of_its_workspace(repo, tmp_path):
    other = Repo.init(tmp_path / "other")
    other.add("Okapi in the other")
    (tmp_path / "plain").mkdir()
    roots = [str(tmp_path / "plain"), str(other.root), str(repo.root)]
    common = {"conversation_id": "c", "workspace_roots": roots}
    told = answer(repo, "cursor", "sessionStart", common)["additional_context"]
    assert (told.count("Zebra"), told.count("Okapi")) == (1, 1)
    said = answer(repo, "cursor", "preToolUse", edit_from("cursor", repo) | common)
    assert said["permission"] == "deny"
