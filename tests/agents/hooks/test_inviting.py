import json
import os

import pytest

from memtui.agents import hosts
from memtui.agents.hosts.claude import Claude

CORRECTED, CURED = "correction will hold", "failed now passes"


def said(agent, text, **payload):
    return agent.told("UserPromptSubmit", prompt=text, **payload)


def ran(agent, command, status=0, **payload):
    payload |= {"tool_name": "Bash", "tool_input": {"command": command}}
    if status:
        return agent.told("PostToolUseFailure", error=f"Exit code {status}\nno", **payload)
    return agent.told("PostToolUse", **payload)


def notice(agent, event, **payload):
    return (agent.raw(event, **payload) or {}).get("systemMessage", "")


def append(path, *rows):
    with path.open("a") as file:
        file.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def test_two_lines_at_the_start_and_after_a_compaction_but_to_no_sub_agent(repo, agent):
    what, how = agent.told("SessionStart").splitlines()
    assert "corrected on" in what and "run `memtui propose" in how
    assert said(agent, "Add a field") == agent.told("SessionStart", source="resume") == ""
    assert agent.told("SubagentStart", agent_id="a") == ""
    assert said(agent, "No, never do that", agent_id="a") == ""
    assert ran(agent, "make", 2, agent_id="a") == ran(agent, "make", agent_id="a") == ""
    assert agent.told("SessionStart", source="compact").splitlines() == [what, how]
    assert repo.git("status", "--porcelain") == ""


def test_the_tool_is_named_only_where_the_host_has_it(repo, session):
    def is_named(host, id, **payload):
        event = "BeforeAgent" if host == "gemini" else "SessionStart"
        return "`propose` tool" in session(host, id).told(event, **payload)

    repo.run("install", "claude", "gemini")
    assert is_named("claude", "1") and is_named("gemini", "2") and not is_named("codex", "3")
    assert not is_named("gemini", "4", cwd=str(repo.root / "services"))
    repo.write(".claude/settings.local.json", '{"disabledMcpjsonServers": ["memtui"]}')
    assert not is_named("claude", "5")
    for id, broken in enumerate(("[", "[]", '{"mcp_servers": 1}', b"\xff")):
        repo.write(".codex/config.toml", broken)
        repo.write(".gemini/settings.json", broken)
        assert "memtui propose" in session("codex", f"c{id}").told("SessionStart")
        assert "memtui propose" in session("gemini", f"g{id}").told("BeforeAgent")


def test_three_reminders_at_most_and_one_for_each_moment(agent):
    agent.start()
    prompts = ["No, cents", "No, cents", "Go on", "<task-notification>\nDon't wait", "No, uv"]
    lines = [len(said(agent, text).splitlines()) for text in (*prompts, "No, tabs", "No, UTC")]
    assert lines == [1, 0, 0, 0, 1, 1, 0]
    agent.start(source="compact")
    assert said(agent, "No, httpx") == ""


def test_a_failure_is_overcome_by_the_same_command_or_a_longer_one(repo, agent):
    agent.start()
    assert ran(agent, "pytest -k hunter2", 1) == ran(agent, "ls") == ""
    assert "hunter2" not in repo.everything_stored()
    assert ran(agent, "pytest -k hunter2 | tail") == ""
    assert CURED in ran(agent, "uv run pytest -k hunter2")
    assert ran(agent, "pytest -k hunter2", 1) == ran(agent, "pytest -k hunter2") == ""
    assert ran(agent, "make", 2) == "" and CURED in ran(agent, "make")
    assert ran(agent, "tox", 2) == ran(agent, "tox") == ""
    assert CORRECTED in said(agent, "No, cents")


@pytest.mark.parametrize("failures", [1, 2])
def test_one_failure_that_an_edit_mends_is_everyday_work(agent, failures):
    for _ in range(failures):
        ran(agent, "make", 2)
        agent.tool("Write", "PostToolUse", file_path="a.py", content="x")
    assert (CURED in ran(agent, "make")) == (failures == 2)


def test_an_agent_that_has_just_proposed_is_left_alone(agent):
    agent.start()
    ran(agent, "make", 2)
    agent.tool("mcp__memtui__propose", "PostToolUse", text="x")
    assert ran(agent, "make") == said(agent, "No, cents") == ""


def test_a_refusal_and_an_interruption_are_read_from_the_transcript(agent, tmp_path):
    path = tmp_path / "t.jsonl"
    at = {"transcript_path": str(path)}
    refusal = json.loads(b"{" + Claude.refusal_marks[0] + b'\\nin cents"}')
    stop = {"message": {"content": [{"type": "text", "text": "[Request interrupted by user]"}]}}
    append(path, refusal, stop | {"uuid": "1"})
    agent.start(source="resume", **at)
    append(path, {"type": "api-request-blob"} | stop, {"output": json.dumps(refusal)})
    assert said(agent, "The prices here are in cents", **at) == ran(agent, "ls", **at) == ""
    append(path, refusal, {"attachment": "x" * 300_000})
    assert CORRECTED in ran(agent, "ls", **at)
    assert ran(agent, "ls", **at) == said(agent, "Thanks", **at) == ""
    append(path, stop | {"uuid": "2"})
    assert said(agent, "go on", **at) == ""
    append(path, stop | {"uuid": "3"})
    assert CORRECTED in said(agent, "The prices here are in cents", **at)


def test_the_person_gets_a_count_at_the_start_and_once_after_proposing(repo, session, agent):
    assert notice(session("claude", "early"), "SessionStart") == ""
    repo.propose("Quagga")
    answer = agent.raw("SessionStart")
    assert "1 proposal waiting" in answer.pop("systemMessage")
    assert "Quagga" not in str(answer) and "waiting" not in str(answer)
    assert notice(agent, "UserPromptSubmit", prompt="Hello") == ""
    repo.propose("Okapi", "--shared")
    call = {"tool_name": "Bash", "tool_input": {"command": "memtui propose Okapi --shared"}}
    assert notice(agent, "PreToolUse", **call) == ""
    assert "2 proposals waiting" in notice(agent, "PostToolUse", **call)
    assert notice(agent, "PostToolUse", **call) == ""
    assert notice(agent, "SessionStart", source="compact") == ""
    assert "waiting" not in str(session("copilot", "other").raw("sessionStart"))


def test_with_no_store_an_agent_cannot_approve_its_own_proposal(repo, agent):
    assert "for a person" in agent.denial("Bash", command=f"memtui approve {repo.propose('x')}")


@pytest.mark.parametrize(
    ("name", "payload", "status"),
    [
        ("claude", {"error": "Exit code 2\nExit code 7"}, 2),
        ("claude", {"error": "Exit code 130", "is_interrupt": True}, None),
        ("claude", {"error": ["odd"]}, None),
        (
            "gemini",
            {"tool_response": {"llmContent": "Output: Exit Code: 1\nProcess Group PGID: 4"}},
            0,
        ),
        ("gemini", {"tool_response": {"llmContent": "Command moved to background"}}, None),
        (
            "copilot",
            {"toolResult": {"textResultForLlm": "x with exit code 1\n<still running>"}},
            None,
        ),
        ("codex", {"tool_use_id": "c", "transcript_path": "/"}, None),
    ],
)
def test_only_the_hosts_own_word_is_an_exit_status(name, payload, status):
    assert hosts.by_name(name).exit_status("PostToolUseFailure", payload) == status


def test_an_ordinary_tool_call_loads_none_of_this(repo, agent):
    agent.start()
    ran(agent, "make", 2)
    call = {"session_id": agent.id, "tool_name": "Bash", "tool_input": {"command": "ls"}}
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    loaded = repo.spawn("hook", "claude", "PostToolUse", input=json.dumps(call), env=env).stderr
    assert "hooks.answering" in loaded and "inviting" not in loaded and "cues" not in loaded
