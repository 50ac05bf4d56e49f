import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from memtui.agents.hooks.self_approval import CURATING
from memtui.cli.group import memtui
from memtui.store.entries import patterns
from memtui.store.storage import usage

PRICING = "services/billing/pricing.py"
LOOSE_MESSAGE = "\"$(cat <<'EOF'\nFix\nEOF\n) and more\""


@pytest.fixture(autouse=True)
def rules(repo):
    def rule(name, head, body):
        repo.write(f".memory/scopes/{name}.md", f"---\ntype: rule\n{head}\n---\n{body}\n")

    rule("services/billing/cents", "forbid: {content: 'float\\('}\nwhy: They round.", "Use cents")
    rule("services/schema", "match: '*.sql'\nforbid: {edit: true}", "Frozen")
    rule("uv", "forbid: {command: '\\bpip install'}", "Use uv")
    rule("trailer", "forbid: {command: '(?P<text>signed off by)'}", "No trailers")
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
        ("Bash", {"command": "rm docs/{1..3000} services/a.sql"}, "Frozen"),
        ("Bash", {"command": "cp -r services/billing services/copy"}, "Frozen"),
        ("Bash", {"command": "cd $X && pip install x"}, "Use uv"),
        ("Bash", {"command": "git commit -F - <<E\nsigned off by x\nE"}, "No trailers"),
        ("Bash", {"command": "memtui add --keep-secret -- --help"}, "propose"),
        ("Bash", {"command": "python -m memtui sync --to=claude"}, "propose"),
        ("PowerShell", {"command": "'x' > web\\routes\\i.tsx"}, "Generated"),
        ("run_shell_command", {"command": "rm i.tsx", "dir_path": "web/routes"}, "Generated"),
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
        ("Bash", {"command": "cd / && pip install x"}),
        ("Bash", {"command": f"mv {PRICING} services/billing/prices.py"}),
        ("Bash", {"command": "ls # > web/routes/i.tsx"}),
        ("Bash", {"command": "memtui approve --help; memtui sync --remove-originals --dry-run"}),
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


@pytest.mark.parametrize("has_alarm", [True, False])
def test_the_time_limit_holds_in_a_thread_and_without_an_alarm(monkeypatch, has_alarm):
    if not has_alarm:
        monkeypatch.delattr(signal, "SIGALRM")
    with ThreadPoolExecutor(1) as pool:
        spans = (
            (lambda *a: pool.submit(patterns.spans, *a).result()) if has_alarm else patterns.spans
        )
        with pytest.raises(patterns.TooSlow):
            spans("(a+)+$", ["a" * 60 + "!"], 0.1)
        assert spans("^é", ["a\né", ""], 60) == [[(2, 3)], []]


def test_a_command_rule_holds_where_the_command_runs(repo, agent):
    repo.add("Use pnpm", "--scope", "web", "--forbid-command", "npm install")
    repo.add("One at a time", "--forbid-command", "cd .* && make")
    for command in ("cd web; npm install", "npm install --prefix=web", "cd web&&make"):
        assert agent.denial("Bash", command=command), command
    for command in ("ls web; npm install", "(cd web); npm install", "cd $X; npm install"):
        assert agent.denial("Bash", command=command) == "", command


def test_removing_a_link_leaves_what_it_leads_to(repo, agent):
    (repo.root / "link").symlink_to("web/routes")
    assert agent.denial("Bash", command="rm -rf link") == ""
    assert "Generated" in agent.denial("Bash", command="rm link/i.tsx")


def test_the_parser_loads_only_when_a_rule_could_apply(repo):
    def parses(command):
        payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})
        environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
        done = repo.spawn("hook", "claude", "PreToolUse", input=payload, env=environment)
        return "bash_syntax" in done.stderr

    for name in ("uv", "trailer", "merges", "todo"):
        (repo.root / f".memory/scopes/{name}.md").unlink()
    assert not any(map(parses, ("cat web/routes/i.tsx 2>&1", "rm README.md", "echo x > a.txt")))
    assert all(map(parses, ("a=web; b=routes; rm $a/$b/x", "rm -r web", "rm w*/r*/*", "rm .mem*")))


def test_only_approved_entries_can_be_read(repo, agent):
    live, pending, rejected = repo.add("Live"), repo.propose("Pending"), repo.propose("Rejected")
    repo.run("reject", rejected)
    for arguments in (
        *(f"show {pending}", f"-C web show --json {pending[:-1]}", f"history {rejected}"),
        *("list --status proposed", "list --status=set-aside", "distill", "import --json"),
    ):
        assert "no person has approved" in agent.denial("Bash", command=f"memtui {arguments}")
    for arguments in (f"show {live}", f"history {live}", "show none", "list --status archived"):
        assert agent.denial("Bash", command=f"memtui {arguments}") == ""


def test_an_agent_grants_no_access_and_chooses_no_server(agent):
    for arguments in ("token add me", "mcp --http=1", "install --server x", "doctor --server x"):
        assert "who can reach" in agent.denial("Bash", command=f"memtui {arguments}")


def test_an_agent_runs_the_cases_but_starts_no_other_agent(agent):
    for arguments in ("--agent claude --yes", "1 --runs 2 --agent=codex"):
        assert "model budget" in agent.denial("Bash", command=f"memtui eval {arguments}")
    assert "their own entries" in agent.denial("Bash", command="memtui eval --with-mine")
    assert agent.denial("Bash", command="memtui eval --for codex --json") == ""


def test_an_agent_may_check_but_not_have_another_agent_called(agent):
    assert "model budget" in agent.denial("Bash", command="memtui check --agent claude")
    assert not agent.denial("Bash", command="memtui check --fix")


def test_every_command_is_known_to_curate_or_not():
    others = """browse demo propose list show history rotate slice search log import sync export
        capture distill check install doctor hook mcp source eval report"""
    assert set(memtui.list_commands(None)) == {*CURATING, *others.split()}


def test_a_rule_is_found_however_its_folder_is_spelled(repo, agent):
    for name in ("uv", "trailer", "merges", "todo"):
        (repo.root / f".memory/scopes/{name}.md").unlink()
    repo.write("my app/(it's)/gen/a.py", "")
    repo.add("Odd", "--scope", "my app/(it's)/gen", "--forbid-edit")
    for command in (
        *("rm -r my\\ app", 'rm "my app/(it\'s)/gen/a.py"', "cd 'my app'; rm -r ./"),
        'rm -r "$(git rev-parse --show-toplevel)/my app"',
    ):
        assert "Odd" in agent.denial("Bash", command=command), command


def test_a_script_or_a_line_of_a_file_names_its_path(repo, agent):
    repo.write("python/x.py", "")
    repo.add("Not here", "--scope", "python", "--forbid-command", "^(ruby|python3|perl|rspec|x.py)")
    for start in ("ruby", "python3", "perl -w", "bundle exec ruby", "uv run python3 -u", "sudo"):
        assert "Not here" in agent.denial("Bash", command=f"{start} python/x.py"), start
    for suffix in (":12", ":12:30", "::test_a", "[1:2]"):
        assert "Not here" in agent.denial("Bash", command=f"rspec python/x.py{suffix}"), suffix
    for command in ("ruby -e python/x.py", "rspec python:3", "uv run python -m rspec"):
        assert agent.denial("Bash", command=command) == "", command


@pytest.mark.parametrize(
    ("pattern", "denied", "allowed"),
    [
        (r"^git push.* (-f|-d)\b", "git push -f | cat", "git push 2>&1 | cut -d: -f 2"),
        (r"git push[^|;].*-f\b", "git push a -f", "git push a | tail -f; rm -f b"),
        ("psql.*(?P<text>DROP)", "echo DROP | psql", "psql -c x | grep DROP"),
        (r"curl.*\| *sh", "curl u | sh", "curl u; sh"),
        ("curl.*[|] *sh", "curl u | sh", "curl u; sh"),
        ("npm ci", "mise exec -- npm ci", "man npm ci; ssh -p 2 box npm ci; ssh b sh -c 'npm ci'"),
        ("^ssh prod.* rm", "ssh prod sudo rm a", "ssh test rm a"),
        ("npm ci", "cd $(mktemp -d web/XXX) && npm ci", 'd=$(mktemp -d); cd "$d"; npm ci'),
        ("rm -r /", "rm -r /", "rm -r $(mktemp -d)/a"),
    ],
)
def test_a_pattern_keeps_to_the_command_that_runs_here(repo, agent, pattern, denied, allowed):
    repo.add("Not that", "--forbid-command", pattern)
    assert "Not that" in agent.denial("Bash", command=denied)
    assert agent.denial("Bash", command=allowed) == ""


def test_a_match_in_text_that_may_run_warns_and_is_recorded(repo, agent):
    repo.add("Keep tables", "--forbid-command", "DROP TABLE")
    for command in (
        *('psql -c "DROP TABLE x"', "psql <<E\nDROP TABLE x\nE", "echo 'DROP TABLE x' | mysql"),
        *("uv run python -c 'run(\"DROP TABLE x\")'", "sh -c 'sqlite3 a \"DROP TABLE x\"'"),
    ):
        assert "(`DROP TABLE`) may break" in agent.tool("Bash", command=command), command
    last = [d for d in usage.deliveries(repo.store().repository, "one") if d.outcome == "warned"]
    assert len(last) == 5 and "(?P<text>" in last[0].why
    for command in (
        "echo 'DROP TABLE' | head; grep 'DROP TABLE' a; sed 's/DROP TABLE//' a # DROP TABLE",
        "git commit -m 'DROP TABLE'; gh pr create -b 'DROP TABLE'; cat > a <<E\nDROP TABLE\nE",
        "sh -c 'echo \"DROP TABLE\"'; perl -pi -e 's/DROP TABLE//' a; memtui propose 'DROP TABLE'",
    ):
        assert agent.raw("PreToolUse", tool_name="Bash", tool_input={"command": command}) is None


def test_denials_at_the_security_boundary_are_recorded(repo, agent):
    agent.denial("Bash", command="memtui approve hunter2")
    assert ".memory/scopes/a.md" in agent.denial("Write", file_path=".memory/scopes/a.md")
    repository = repo.store().repository
    assert [delivery.why for delivery in usage.deliveries(repository, "one")] == [
        "Running `memtui approve` is for a person to do",
        "Changing .memory/scopes/a.md is for a person to do",
    ]
    assert usage.sessions(repository)[0].denied == 2


def test_a_sed_is_judged_by_its_result(repo, agent):
    repo.write("services/a.sql", "select one\n")
    for command in (
        "find . -name '*.md' -exec sed -i 's/colour/color/' {} +",
        "sed -i 's/two/2/g; /three/d; 1,5s/four/4/' services/a.sql",
        "perl -pi -e 's/\\btwo\\b/2/' services/a.sql",
        "t=$(mktemp); sed s/two/2/ services/a.sql > $t && mv $t services/a.sql",
        f"sed s/old/new/ {PRICING} > {PRICING}.new && mv {PRICING}.new {PRICING}",
        f"sed -i 's/absent/float(/' {PRICING}",
    ):
        assert agent.denial("Bash", command=command) == "", command
    for command, rule in {
        "find . -name '*.md' -exec sed -i 's/Frozen/Free/' {} +": "schema.md",
        "sed -i s/one/1/ services/a.sql": "Frozen",
        "sed s/two/2/ services/a.sql > services/a.sql": "Frozen",
        f"sed -i -E 's/(flo)$/\\1at(/' {PRICING}": "Use cents",
        f"sed 's/flo$/&at(/' {PRICING} > ../t && mv ../t {PRICING}": "Use cents",
    }.items():
        assert rule in agent.denial("Bash", command=command), command


def test_checking_out_an_older_tree_is_denied_if_a_frozen_file_differs(repo, agent):
    repo.commit()
    repo.write("README.md", "changed")
    repo.commit()
    assert agent.denial("Bash", command="git checkout HEAD~1 -- .") == ""
    repo.write("services/billing/schema.sql", "changed")
    repo.commit()
    assert "Frozen" in agent.denial("Bash", command="git checkout HEAD~1 -- .")
