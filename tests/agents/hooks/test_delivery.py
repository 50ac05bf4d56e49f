import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from memtui.store.storage import usage

PRICING = "services/billing/pricing.py"


@pytest.fixture(autouse=True)
def filled(repo):
    repo.write(".memory/scopes/root.md", "ROOT\n")
    repo.write(".memory/scopes/services/billing/a.md", "---\nid: billing1\n---\nBILLING\n")
    repo.write(".memory/scopes/services/sql.md", "---\nmatch: '*.sql'\n---\nSQL\n")
    repo.write(".memory/proposals/p.md", "UNAPPROVED\n")


def words(text):
    return set(re.findall("ROOT|BILLING|SQL|UNAPPROVED", text))


def test_each_entry_goes_once_and_again_after_a_compaction(agent):
    assert words(agent.context("SessionStart", source="startup")) == {"ROOT"}
    assert "## services/billing/\n- BILLING" in agent.tool("Read", file_path=PRICING)
    assert (
        agent.tool("Read", file_path=PRICING)
        == agent.context("SessionStart", source="resume")
        == ""
    )
    assert agent.raw("PreCompact") is None
    assert words(agent.context("SessionStart", source="compact")) == {"ROOT"}
    assert words(agent.tool("Read", file_path=PRICING)) == {"BILLING"}


def test_sub_agents_and_other_sessions_get_their_own(agent, session):
    agent.context("SessionStart")
    assert words(agent.context("SubagentStart", agent_id="sub")) == {"ROOT"}
    assert words(session("claude", "two").context("SessionStart")) == {"ROOT"}


def test_started_in_a_subfolder_narrowed_entries_wait_for_their_file(repo, agent):
    start = agent.context("SessionStart", cwd=str(repo.root / "services/billing"))
    assert words(start) == {"ROOT", "BILLING"}
    assert words(agent.tool("Write", file_path="services/new/x.sql", content="x")) == {"SQL"}


@pytest.mark.parametrize(
    "prompt", [f"fix @{PRICING}, please", "look at pricing.py.", f"修改{PRICING}吧"]
)
def test_a_prompt_brings_the_paths_it_names(agent, prompt):
    assert words(agent.prompt(prompt)) == {"ROOT", "BILLING"}


@pytest.mark.parametrize(
    "command",
    [
        f"sed -n 1,20p '{PRICING}' | head",
        "cd services && cat billing/pricing.py",
        f'bash -lc "pytest {PRICING}::test_x"',
        "rg foo services/billing/",
        "cat services/billing/*.py",
        "cat pricing.py",
        "cat > services/billing/new.py <<'EOF'\nit's services/x.sql\nEOF",
        f"*** Begin Patch\n*** Update File: {PRICING}\n@@\n-a\n+b\n*** End Patch\n",
    ],
)
def test_paths_in_shell_commands_and_patches(session, command):
    assert words(session("codex").tool("Bash", command=command)) == {"ROOT", "BILLING"}


def test_what_overflows_arrives_with_later_replies(repo, agent):
    for n in range(30):
        repo.write(f".memory/scopes/services/billing/{n}.md", f'<{n}> "日本語"\n' + "word\n" * 80)
    repo.write(
        ".memory/scopes/services/billing/huge.md", "".join(f"<h{n}> line\n" for n in range(2000))
    )
    text = agent.tool("Read", file_path=PRICING)
    while more := agent.tool("Bash", "PostToolUse", command="true"):
        text += more
    found = re.findall(r"<h?\d+>", text)
    assert len(found) == len(set(found)) == 2030


def test_skills_go_by_name_and_tasks_wait_for_their_word(repo, agent):
    id = repo.add("STEPS", "--type", "skill", "--title", "Ship it")
    repo.add("CHECKS", "--when", "review", "--title", "Second look")
    start = agent.context("SessionStart")
    assert (
        f"Ship it (`memtui show {id}`)" in start and "STEPS" not in start and "CHECKS" not in start
    )
    assert "CHECKS" in agent.prompt("I am reviewing this")


def test_parallel_hooks_send_an_entry_once(agent):
    with ThreadPoolExecutor(8) as pool:
        texts = pool.map(lambda _: agent.tool("Read", file_path=PRICING), range(8))
    assert "".join(texts).count("BILLING") == 1


def test_a_host_that_runs_two_sets_of_hooks_gets_one_answer(repo):
    payload = json.dumps({"session_id": "s", "cwd": str(repo.root), "timestamp": "now"})
    alone = repo.spawn("hook", "claude", "SessionStart", input=payload).stdout
    assert list(json.loads(alone)) == ["additionalContext"]
    repo.run("install", "copilot", "cursor")
    for extra, silence in (({"timestamp": "now"}, ""), ({"cursor_version": "2"}, "{}\n")):
        payload = json.dumps({"session_id": "t", "cwd": str(repo.root), **extra})
        assert repo.spawn("hook", "claude", "SessionStart", input=payload).stdout == silence


def test_gemini_is_told_after_the_tool_and_its_sub_agents_and_compactions_are_seen(repo, session):
    gemini, transcript = session("gemini"), repo.write("../transcript", "")
    read = {
        "tool_name": "read_file",
        "tool_input": {"file_path": PRICING},
        "transcript_path": str(transcript),
    }
    assert gemini.raw("BeforeTool", **read) is None
    assert words(gemini.context("AfterTool", **read)) == {"ROOT", "BILLING"}
    gemini.raw("BeforeTool", tool_name="invoke_agent")
    assert words(gemini.context("AfterTool", **read)) == {"ROOT", "BILLING"}
    gemini.raw("AfterTool", tool_name="invoke_agent")
    assert gemini.raw("PreCompress") is None and gemini.context("AfterTool", **read) == ""
    transcript.write_text('{"content":"<state_snapshot>"}\n')
    assert words(gemini.context("AfterTool", **read)) == {"ROOT", "BILLING"}


def test_cursor_on_its_documented_payloads(repo):
    repo.add("Frozen", "--scope", "web", "--forbid-edit")
    repo.run("install", "cursor")
    hooks = json.loads(repo.read(".cursor/hooks.json"))["hooks"]

    def fire(event, **payload):
        payload = {
            "conversation_id": "c",
            "workspace_roots": [str(repo.root)],
            "transcript_path": None,
            **payload,
        }
        command = f"PATH={sys.prefix}/bin:$PATH; " + hooks[event][0]["command"]
        done = subprocess.run(
            command, shell=True, input=json.dumps(payload), capture_output=True, text=True
        )
        return json.loads(done.stdout)

    assert words(fire("sessionStart")["additional_context"]) == {"ROOT"}
    assert fire("beforeSubmitPrompt", prompt=PRICING) == {}
    shell = {"tool_name": "Shell", "tool_input": {"command": "true"}}
    # The opening entries come again, since Cursor can drop the reply at the start.
    assert words(fire("postToolUse", **shell)["additional_context"]) == {"ROOT", "BILLING"}
    assert fire("postToolUse", **shell) == {}
    denied = fire("preToolUse", tool_name="Delete", tool_input={"file_path": "web/a.ts"})
    assert (
        denied["permission"] == "deny"
        and "Frozen" in denied["user_message"] == denied["agent_message"]
    )


@pytest.mark.parametrize(
    ("arguments", "payload"),
    [
        (["claude", "PreToolUse"], "not json"),
        (["claude", "PreToolUse"], "[]"),
        (["claude", "PreToolUse"], '{"tool_name": "Edit", "tool_input": "{"}'),
        (["nobody", "Event"], "{}"),
        (["claude"], "{}"),
    ],
)
def test_a_fault_is_silent_and_recorded(repo, arguments, payload):
    done = repo.spawn("hook", *arguments, input=payload)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "hook fault" in repo.run("doctor").stdout


def test_without_a_store_it_speaks_of_proposing_and_leaves_the_work_tree_alone(tmp_path, repo):
    repo.git("init", "-q", str(tmp_path / "bare"))
    done = repo.spawn("hook", "claude", "SessionStart", input="{}", cwd=tmp_path / "bare")
    assert "memtui propose" in done.stdout and "Team memory" not in done.stdout
    assert [path.name for path in (tmp_path / "bare").iterdir()] == [".git"]


def test_damaged_private_files_are_rebuilt(repo, session):
    session("claude", "a").prompt("anything about billing")
    for database in (repo.root / ".git/memtui").glob("*.sqlite"):
        database.write_bytes(b"garbage" * 999)
    assert words(session("claude", "b").prompt(f"see {PRICING}")) == {"ROOT", "BILLING"}


def test_deliveries_are_recorded_and_explained(repo, agent):
    agent.tool("Read", file_path=PRICING)
    assert "1 time, last on" in repo.run("show", "billing1").stdout
    given = usage.deliveries(repo.store().repository, "one")
    assert [(d.outcome, d.why) for d in given if "billing1" in d.ids] == [
        ("given", f"touched {PRICING}")
    ]
    assert "*.sql does not match" in repo.run("slice", PRICING, "--why").stdout
