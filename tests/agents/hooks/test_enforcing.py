import json

import pytest

PRICING = "services/billing/pricing.py"
LOOSE_MESSAGE = "\"$(cat <<'EOF'\nFix\nEOF\n) and more\""


@pytest.fixture(autouse=True)
def rules(repo):
    def rule(name, head, body):
        repo.write(f".memory/scopes/{name}.md", f"---\ntype: rule\n{head}\n---\n{body}\n")

    rule("services/billing/cents", "forbid: {content: 'float\\('}\nwhy: They round.", "Use cents")
    rule("services/schema", "match: '*.sql'\nforbid: {edit: true}", "Frozen")
    rule("uv", "forbid: {command: '\\bpip install'}", "Use uv")
    rule("trailer", "forbid: {command: 'signed off by'}", "No trailers")
    rule("merges", "forbid: {command: 'git rebase'}", "Merge")
    rule("web/routes/generated", "forbid: {edit: true}", "Generated")
    rule("todo", "forbid: {content: TODO}\nenforce: warn", "No notes")
    repo.write(PRICING, "old = float(1)\nx = flo\n")


@pytest.mark.parametrize(
    ("tool", "arguments", "rule"),
    [
        (
            "Edit",
            {"file_path": PRICING, "old_string": "x =", "new_string": "y = float(2)"},
            "Why: They round",
        ),
        (
            "Edit",
            {"file_path": PRICING, "old_string": "flo\n", "new_string": "float(3)\n"},
            "Use cents",
        ),
        ("Write", {"file_path": PRICING, "content": "old = float(1)\nfloat(2)"}, "Use cents"),
        ("Write", {"file_path": "services/new.sql", "content": ""}, "Frozen"),
        ("Bash", {"command": f"echo 'float(9)' >> {PRICING}"}, "Use cents"),
        ("Bash", {"command": f"sed -i 's/flo$/float(/' {PRICING}"}, "Use cents"),
        ("Bash", {"command": "cd services; git rm billing/schema.sql"}, "Frozen"),
        ("Bash", {"command": "cd web && pip install x"}, "Use uv"),
        ("Bash", {"command": "git commit -m 'no git rebase' && git rebase x"}, "Merge"),
        ("Bash", {"command": "echo 'pip install x' | sudo sh"}, "Use uv"),
        ("Bash", {"command": "bash -e <<EOF\npip install x\nEOF"}, "Use uv"),
        ("Bash", {"command": 'echo "`pip install x`"'}, "Use uv"),
        ("Bash", {"command": "git commit -m 'Fix\n\nsigned off by x'"}, "No trailers"),
        ("Bash", {"command": "echo $((1<<3))\npip install x"}, "Use uv"),
        ("Bash", {"command": "git commit -m x # don't\ngit rebase x # don't"}, "Merge"),
        ("Bash", {"command": 'git commit -m "$(cat <<EOF\n$(git rebase x)\nEOF\n)"'}, "Merge"),
        ("Bash", {"command": "grep 'a long pattern' b; git tag -m 'x' && git rebase y"}, "Merge"),
        ("Bash", {"command": f"cat > o <<EOF\n{'[1,2],' * 40_000}\nEOF\npip install x"}, "Use uv"),
        ("Bash", {"command": "cp -r services/search/. web/routes"}, "Generated"),
        ("Bash", {"command": f"git commit -m {LOOSE_MESSAGE} && git rebase 'x'"}, "Merge"),
        ("Bash", {"command": "rm -rf services"}, "Frozen"),
        ("Bash", {"command": "mv web site"}, "Generated"),
        ("Bash", {"command": "grep 'a' b || sh -c 'pip install x'"}, "Use uv"),
        ("Bash", {"command": 'grep "$(pip install x)" b'}, "Use uv"),
        (
            "apply_patch",
            {"command": "*** Begin Patch\n*** Update File: a\n*** Move to: services/a.sql\n"},
            "Frozen",
        ),
        ("Write", {"file_path": ".memory/scopes/mine.md", "content": "x"}, "propose"),
        ("Bash", {"command": "mv .memory/proposals/a.md .memory/scopes/"}, "propose"),
        ("Bash", {"command": "rm -rf .memory"}, "propose"),
        ("Bash", {"command": "X=1 uv run memtui -C . approve --all"}, "propose"),
        ("Bash", {"command": "true && sh -c 'memtui add x'"}, "propose"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_denied(agent, tool, arguments, rule):
    assert rule in agent.denial(tool, **arguments)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        (
            "Edit",
            {"file_path": PRICING, "old_string": "old = float(1)", "new_string": "new = float(1)"},
        ),
        ("Write", {"file_path": PRICING, "content": "# top\nold = float(1)\n"}),
        ("Write", {"file_path": "services/billing-export/job.py", "content": "float(1)"}),
        ("Read", {"file_path": "services/billing/schema.sql"}),
        ("Bash", {"command": "rm -rf services/search"}),
        ("Bash", {"command": 'git commit -m "Say not to git rebase"'}),
        ("Bash", {"command": "cp -r services/search/. .; rsync -a services/search/ web/"}),
        ("Bash", {"command": "git commit -m \"$(cat <<'EOF'\nDrop git rebase\nEOF\n)\""}),
        ("Bash", {"command": "gh pr create --body='Replaces `git rebase`'"}),
        ("Bash", {"command": "grep -rn 'pip install' docs; git grep \"pip install\""}),
        ("Bash", {"command": "cat services/billing/schema.sql > /dev/null 2>&1"}),
        ("Bash", {"command": f"grep 'float(' {PRICING}; mv a.txt services/"}),
        ("Write", {"file_path": ".memory/proposals/mine.md", "content": "x"}),
        (
            "Bash",
            {"command": "memtui propose 'then memtui approve it'; git add .memory; memtui rotate"},
        ),
    ],
)
def test_allowed_without_an_opinion(agent, tool, arguments):
    assert "permissionDecision" not in json.dumps(
        agent.raw("PreToolUse", tool_name=tool, tool_input=arguments)
    )


def test_a_config_that_cannot_be_read_does_not_lift_the_rules(repo, agent):
    repo.write(".memory/config.toml", "<<<<<<< ours\nformat = 1\n")
    assert "Use uv" in agent.denial("Bash", command="pip install x")
    repo.write(".memory/config.toml", "format = 2\n")
    assert agent.denial("Bash", command="pip install x") == ""


def test_a_warning_lets_it_through_and_says_so(agent, session):
    assert "Warning: What is added to a.py (`TODO`)" in agent.tool(
        "Write", file_path="a.py", content="TODO"
    )
    gemini, write = (
        session("gemini", "g"),
        {"tool_name": "write_file", "tool_input": {"file_path": "a.py", "content": "TODO"}},
    )
    assert gemini.raw("BeforeTool", **write) is None
    assert "Warning" in gemini.context("AfterTool", **write)


def test_a_first_write_waits_once_for_unseen_high_rules(repo, agent, session):
    repo.add("Vital", "--scope", "web", "--type", "rule", "--priority", "high")
    assert "Vital" in agent.denial("Write", file_path="web/a.ts", content="x")
    assert agent.denial("Write", file_path="web/a.ts", content="x") == ""
    reader = session("claude", "two")
    reader.tool("Read", file_path="web/routes/i.tsx")
    assert reader.denial("Write", file_path="web/a.ts", content="x") == ""


@pytest.mark.parametrize(
    ("host", "event", "keys"),
    [
        ("codex", "PreToolUse", ["hookSpecificOutput"]),
        ("gemini", "BeforeTool", ["decision", "reason"]),
        ("copilot", "preToolUse", ["permissionDecision", "permissionDecisionReason"]),
    ],
)
def test_each_host_gets_its_own_shape_and_no_other_key(session, host, event, keys):
    patch = "*** Begin Patch\n*** Delete File: services/a.sql\n*** End Patch\n"
    assert list(session(host).raw(event, toolName="apply_patch", toolArgs=patch)) == keys


def test_a_slow_pattern_is_refused_and_cannot_hang_a_hook(repo, agent):
    assert "too slow" in repo.refused("add", "x", "--forbid-content", "(a+)+$")
    repo.add("x", "--forbid-command", r"git\s+push.*--force")
    repo.write(".memory/scopes/pulled.md", "---\ntype: rule\nforbid: {content: '(a+)+$'}\n---\nx\n")
    assert "Use cents" in agent.denial(
        "Write", file_path=PRICING, content="a" * 60 + "!float(float("
    )
    assert "too slow" in repo.run("doctor").stdout
