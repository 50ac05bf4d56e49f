"""Entries with `when: commit`, `pr` or `release` arrive before the command that does it."""

import json
import os
import subprocess
import sys
import time

import pytest

from memtui.agents import hosts
from memtui.agents.calls import milestone_calls, reading
from memtui.agents.calls.call import Call, CommandLine, Dialect, Stage
from memtui.agents.hooks.answering import Answering, send_and_record
from memtui.agents.hooks.at_stake import Stakes
from memtui.agents.hooks.occasion import Occasion
from memtui.store.repo import git
from memtui.store.storage import usage
from support.documents import committed
from support.repo import Repo

COMMIT = "git add -A && git commit -m 'Round prices'"
PRICING = "services/billing/pricing.py"


def add(repo, word, when="commit", *more):
    """An entry whose name does not give its text away."""
    return repo.add(f"Mention the {word}.", "--title", "Wording", "--when", when, *more)


def held(agent, command=COMMIT, **payload):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    answer = (agent.raw("PreToolUse", **call, **payload) or {}).get("hookSpecificOutput", {})
    return answer.get("permissionDecisionReason", "")


COMMANDS = {
    "commit": [
        "git commit",
        "git commit -nam --dry-run",
        "git commit -Shelen --amend --no-edit",
        "sudo -n /usr/bin/git -C web -c user.name=x --no-pager commit -m 'a b'",
        "make test && git commit -m \"$(cat <<'EOF'\ngh pr create\nEOF\n)\" || true",
        "env A=1 timeout 5 bash -c 'git commit -F -'",
        "G=git; $G commit",
    ],
    "pr": [
        "gh pr create --title x --body '-h'",
        "gh -R shop/shop pr create -d",
        "git push && glab mr create --fill",
        "az repos pr create",
    ],
    "release": [
        "gh release create v1 --notes x",
        "git tag v1",
        'git tag -a "$VERSION" -m x',
        "npm publish --dry-run=false",
        "npm -w web publish",
        "pnpm --filter web publish",
        "npm version patch",
        "cargo +nightly publish -p shop",
        "uv publish",
        "python3 -m twine upload dist/*",
        "uvx twine@latest upload dist/*",
    ],
    "": [
        'echo "git commit"',
        "echo git commit",
        "# git commit",
        "cat <<EOF\ngit commit\nEOF",
        "man git commit",
        "command -v git commit",
        "ssh build git commit",
        "git commit --help",
        "git --help commit",
        "git help commit",
        "git commit -h",
        "git commit -a --dry-run",
        "git commit-tree x",
        "git log --grep commit",
        "git show commit",
        "git tag",
        "git tag -l 'v*'",
        "git tag -n5 v1",
        "git tag --sort -creatordate",
        "git tag --contains HEAD",
        "git tag -d v1",
        "gh pr view create",
        "gh pr create --dry-run",
        "gh release list",
        "npm --dry-run publish",
        "npm run publish",
        "npm version",
        "cargo publish -n",
        "twine check dist/*",
        "env",
    ],
}


def made_by(repo, line):
    made = {milestone_calls.of_run(run) for run in reading.read(line).runs} - {None}
    assert made <= Stakes(repo.store(), line, None).possible_milestones()
    return "".join(made)


def test_which_commands_do_it(repo):
    for milestone, commands in COMMANDS.items():
        for command in commands:
            assert made_by(repo, CommandLine(command, str(repo.root))) == milestone, command


def test_which_powershell_commands_do_it(repo):
    for command, milestone in {
        "git add .; if ($?) { git commit -m 'a b' }": "commit",
        r"& 'C:\Program Files\Git\bin\git.exe' commit -m x": "commit",
        "gh pr create `\n  --fill": "pr",
        "npm.cmd publish": "release",
        "Write-Host 'git commit'": "",
        "git tag -l | Select-Object -First 1": "",
    }.items():
        line = CommandLine(command, str(repo.root), Dialect.POWERSHELL)
        assert made_by(repo, line) == milestone, command


def test_a_commit_is_held_once_for_each_version_and_is_no_denial(repo, agent):
    id = add(repo, "zebra")
    add(repo, "okapi", "pr")
    assert "zebra" not in agent.start() + agent.prompt("Fix the rounding")
    assert held(agent, "git log --grep commit") == ""
    first = held(agent)
    assert "zebra" in first and "run it again" in first and "okapi" not in first
    assert held(agent) == ""
    assert "zebra" not in agent.read(PRICING)
    repo.run("edit", id, "--text", "Mention the ibex.")
    assert "ibex" in held(agent)
    assert held(agent) == ""
    record = usage.deliveries(repo.store().repository, "one")
    assert [(d.outcome, d.ids) for d in record if "held once" in d.why] == [("given", id)] * 2
    assert usage.sessions(repo.store().repository)[0].denied == 0


@pytest.mark.parametrize(
    ("when", "command"),
    [
        ("Commit", COMMIT),
        ("commits", COMMIT),
        ("review, commit", COMMIT),
        ("pull request", "gh pr create"),
        ("[review, PR]", "gh pr create"),
        ("[Pull-Requests]", "glab mr create"),
        ("Releases", "git tag v1"),
    ],
)
def test_when_as_people_type_it(repo, agent, when, command):
    repo.write(".memory/scopes/a.md", f"---\ntitle: Wording\nwhen: {when}\n---\nA zebra.\n")
    assert "zebra" in held(agent, command)


@pytest.mark.parametrize("when", ["pr", "pull request"])
@pytest.mark.parametrize("prompt", ["Open a PR", "then make a pull request", "Raise two PRs."])
def test_a_prompt_that_names_the_task_spares_the_hold(repo, agent, when, prompt):
    add(repo, "zebra", when)
    assert "zebra" not in agent.start() + agent.prompt("Print the price of a request")
    assert "zebra" in agent.prompt(prompt)
    assert held(agent, "gh pr create") == ""


def test_an_mcp_tool_that_creates_a_pull_request_is_held(repo, agent):
    add(repo, "zebra", "pr")
    for other in ("get_pull_request", "create_pull_request_review"):
        assert agent.denial(f"mcp__github__{other}", title="x") == ""
    assert "zebra" in agent.denial("mcp__github__create_pull_request", title="x")
    assert held(agent, "gh pr create") == ""


def test_a_scoped_entry_needs_its_folder_or_a_touched_file(repo, session):
    add(repo, "zebra", "commit", "--scope", "services/billing")
    add(repo, "okapi", "commit", "--scope", "services/billing/schema.sql")
    assert held(session("claude", "elsewhere"), "git add web && git commit") == ""
    inside = held(session("claude", "inside"), "git -C services/billing commit")
    assert "zebra" in inside
    agent = session("claude", "touching")
    agent.read(PRICING, agent_id="helper")
    agent.raw("PreCompact")
    after_a_helper = held(agent)
    assert "zebra" in after_a_helper and "okapi" not in after_a_helper


def test_a_scoped_entry_arrives_for_what_the_commit_holds(repo, session):
    add(repo, "zebra", "commit", "--scope", "services/billing")
    repo.write(PRICING, "changed\n")
    assert held(session("claude", "unstaged"), "git commit") == ""
    for number, command in enumerate(("git commit -am x", "git add -A && git commit -m x")):
        assert "zebra" in held(session("claude", f"all{number}"), command)
    repo.git("add", PRICING)
    agent = session("claude", "staged")
    assert "zebra" in held(agent, "cd web && git commit")
    assert held(agent) == ""
    for n in range(30):
        repo.write(f".memory/scopes/z{n}/a.md", f"---\nid: many{n:04}\n---\nPoint {n}\n")
    assert "zebra" in held(session("claude", "many"), "git commit")


def test_git_is_asked_only_for_a_commit_and_a_scoped_entry(repo, monkeypatch):
    def hook(command):
        call = Call(Stage.BEFORE, "one", "", str(repo.root), tool="Bash", command=command)
        about = (repo.store(), hosts.by_name("claude"), call, Occasion("", {}, time.time()), print)
        send_and_record([Answering(*about)], lambda reply: None)

    asked = []
    monkeypatch.setattr(git, "to_commit", lambda *_, **how: asked.append(how) or [])
    add(repo, "okapi")
    hook(COMMIT)
    add(repo, "zebra", "commit", "--scope", "web")
    hook("git log --grep commit")
    assert asked == []
    hook("git commit")
    assert asked == [{"unstaged": False}]


def test_a_held_guide_has_its_heading_once(repo, agent):
    repo.add("A zebra.", "--type=guide", "--title", "AGENTS.md › Commits", "--when", "commit")
    assert held(agent).count("### AGENTS.md") == 1


def test_a_commit_in_another_repository_gets_only_its_entries(repo, agent):
    add(repo, "zebra")
    add(Repo.init(repo.root / "inner"), "okapi")
    assert held(agent, 'cd "$(mktemp -d)" && git init && git commit') == ""
    first = held(agent, "cd inner && git commit")
    assert "okapi" in first and "zebra" not in first
    assert held(agent, "cd inner && git commit") == ""


def test_a_sub_agent_is_held_too_and_a_compaction_brings_the_text_back(repo, agent):
    add(repo, "zebra")
    assert "zebra" in held(agent)
    assert "zebra" in held(agent, agent_id="helper")
    agent.raw("PreCompact")
    assert "zebra" in agent.start(source="compact")
    assert held(agent) == ""


def test_another_work_tree_does_not_hold_again(repo, agent):
    add(repo, "zebra")
    repo.commit()
    repo.git("worktree", "add", "-q", str(other := repo.root.parent / "other"))
    agent.start(cwd=str(other))
    assert "zebra" in held(agent)
    assert held(agent, cwd=str(other)) == ""


@pytest.mark.parametrize("folder", ["", "services/billing/"])
def test_no_hold_for_what_the_hosts_own_file_spells_out(repo, agent, folder):
    committed(repo, {f"{folder}CLAUDE.md": "## Wording\n\nMention the zebra.\n"})
    repo.run("import")
    repo.run("approve", id := repo.inbox()[0]["id"])
    repo.run("edit", id, "--when", "commit")
    agent.start()
    agent.read(PRICING)
    assert held(agent) == ""


def test_a_held_command_is_warned_of_once(repo, agent):
    add(repo, "zebra")
    repo.add("Name the files.", "--forbid-command", "^git add -A", "--enforce", "warn")
    assert "zebra" in held(agent)
    assert "Warning" in agent.tool("Bash", command=COMMIT)
    record = usage.deliveries(repo.store().repository, "one")
    assert [delivery.outcome for delivery in record].count("warned") == 1


def test_a_synced_name_is_not_the_text(repo, agent):
    add(repo, "zebra")
    repo.run("sync", "--to", "claude")
    agent.start()
    assert "zebra" in held(agent)


def test_what_is_over_the_limit_is_named_in_the_one_hold_and_follows(repo, agent):
    add(repo, "zebra")
    ids = [add(repo, f"{word}\n" * n) for word, n in (("okapi", 3000), ("a", 1000), ("b", 1000))]
    first = held(agent)
    assert "zebra" in first and sum(f"memtui show {id}" in first for id in ids) == 2
    assert held(agent) == ""
    assert "okapi" in "".join(agent.tool("Bash", "PostToolUse", command="true") for _ in range(4))


def test_with_no_record_nothing_is_held_and_the_text_still_comes(repo, agent):
    add(repo, "zebra")
    (repo.root / ".git/memtui/usage.sqlite").mkdir()
    agent.start()
    for spare in (repo.root / os.environ["TMPDIR"]).glob("memtui-*/*.sqlite"):
        spare.unlink()
        spare.mkdir()
    assert held(agent) == ""
    assert "zebra" in agent.tool("Bash", command=COMMIT)


def test_the_parser_loads_only_if_it_could_bring_an_entry(repo):
    program = (
        "import os, sys\nend = os._exit\n"
        "os._exit = lambda status: (print(*sys.modules, file=sys.stderr), end(status))\n"
        "from memtui.cli.main import main\nmain()"
    )

    def parses(command):
        call = {"session_id": "one", "tool_name": "Bash", "tool_input": {"command": command}}
        hook = [sys.executable, "-c", program, "hook", "claude", "PreToolUse"]
        done = subprocess.run(
            hook, input=json.dumps(call), cwd=repo.root, capture_output=True, text=True
        )
        return "tree_sitter" in done.stderr

    add(repo, "okapi", "pr")
    assert not parses(COMMIT)
    add(repo, "zebra")
    assert [*map(parses, ("git status", COMMIT, COMMIT))] == [False, True, False]
