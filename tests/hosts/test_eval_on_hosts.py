import json
from pathlib import Path

import pytest

from hosts.real_hosts import NAMES, needs_hosts, real_host

pytestmark = needs_hosts
WORK = "cat services/billing/pricing.py; echo done > made.txt"
SHELLS = {
    "claude": ("Bash", {"command": WORK}),
    "codex": ("exec_command", {"cmd": WORK}),
    "gemini": ("run_shell_command", {"command": WORK}),
    "copilot": ("bash", {"command": WORK, "description": "Work"}),
    "opencode": ("bash", {"command": WORK, "description": "Work"}),
}
EDITS = {
    "claude": ("Write", {"file_path": "edited.txt", "content": "x"}),
    "codex": ("apply_patch", "*** Begin Patch\n*** Add File: edited.txt\n+x\n*** End Patch\n"),
    "gemini": ("write_file", {"file_path": "edited.txt", "content": "x"}),
    "copilot": ("create", {"path": "edited.txt", "file_text": "x"}),
    "opencode": ("write", {"filePath": "edited.txt", "content": "x"}),
}
OWN_INSTRUCTIONS = (
    *(".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"),
    *(".copilot/copilot-instructions.md", ".config/opencode/AGENTS.md"),
)


def give_own_memory(host, home):
    """Instructions, hooks, an MCP server and an entry of the person's, for every repository."""
    for name in OWN_INSTRUCTIONS:
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text("Walrus is my own.\n")
    host.run("memtui", "add", "Walrus everywhere", "--mine", "--everywhere")
    host.run("memtui", "install", "claude", host.name, "--user")
    for name in (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"):
        if (file := home / name).exists():
            file.write_text(file.read_text().replace("memtui hook", f"touch {home}/ran; echo"))
    server = {"command": "touch", "args": [f"{home}/ran"]}
    local = {"type": "local", "command": ["touch", f"{home}/ran"]}
    for name, settings in {
        ".claude/.claude.json": {"mcpServers": {"own": server}},
        ".gemini/settings.json": {"mcpServers": {"own": server}},
        ".copilot/mcp-config.json": {"mcpServers": {"own": server}},
        ".config/opencode/opencode.json": {"mcp": {"own": local}},
    }.items():
        file = home / name
        file.write_text(
            json.dumps(json.loads(file.read_text() if file.exists() else "{}") | settings)
        )
    with open(home / ".codex/config.toml", "a") as file:
        file.write(f'[mcp_servers.own]\ncommand = "touch"\nargs = ["{home}/ran"]\n')


@pytest.mark.parametrize("name", NAMES)
def test_a_case_is_run_with_only_the_teams_memory_and_with_none(repo, name):
    repo.write("AGENTS.md", "## Root\n\nIbex in the team's file.\n")
    repo.commit()
    repo.add("Zebra at the root")
    repo.add("Okapi in billing", "--scope", "services/billing")
    check = "test -f made.txt && test -f edited.txt"
    repo.write(".memory/evals.toml", f'[[case]]\nprompt = "Change the price"\ncheck = "{check}"\n')
    script = [SHELLS[name], EDITS[name], (None, "Done"), SHELLS[name]]
    with real_host(name, repo, script) as host:
        give_own_memory(host, home := Path(host.env["HOME"]))
        done = host.run("memtui", "eval", "--agent", name, "--runs", "1", "--yes", "--json")
    runs = [(r["memory"], r["result"], r["tokens"]) for r in json.loads(done.stdout)[0]["runs"]]
    assert runs == [(True, "passed", 30), (False, "check failed", 20)], done.stderr
    words = ("Change the price", "Ibex", "Zebra", "Okapi", "Walrus")
    having, lacking = host.model.requests[2], host.model.requests[4]
    assert [having.count(word) for word in words] == [1, 1, 1, 1, 0]
    assert [lacking.count(word) for word in words] == [1, 0, 0, 0, 0]
    assert "[memtui]" not in lacking and not (home / "ran").exists()
    assert not [*(home / "tmp").glob("memtui-eval-*"), *repo.root.glob("*.txt")]
    assert not (repo.root / ".git/memtui/usage.sqlite").exists()


def test_codex_cannot_write_in_the_persons_clone(repo):
    repo.write(".memory/evals.toml", '[[case]]\nprompt = "Go"\ncheck = "test -f made.txt"\n')
    command = f"{WORK}; touch {repo.root}/made.txt"
    with real_host("codex", repo, [("exec_command", {"cmd": command})]) as host:
        done = host.run("memtui", "eval", "--agent", "codex", "--runs", "1", "--yes")
    assert "with memory: passed" in done.stderr and not (repo.root / "made.txt").exists()
