import json

import pytest

from hosts.real_hosts import NAMES, needs_hosts, real_host

pytestmark = needs_hosts
TOLD, CORRECTED, CURED = "find out the hard way, if it", "correction will hold", "failed now passes"
LESSON = "Invoices are rounded half up, as the Quagga ledger does"
PROPOSE = {
    "claude": "mcp__memtui__propose",
    "codex": "mcp__memtui.propose",
    "gemini": "mcp_memtui_propose",
    "copilot": "memtui-propose",
    "opencode": "memtui_propose",
}


def shell(name, command):
    if name == "codex":
        return "exec_command", {"cmd": command, "login": False}  # A login shell resets PATH.
    tool = {"claude": "Bash", "gemini": "run_shell_command"}.get(name, "bash")
    return tool, {"command": command, "description": "d"}


def allow_tools(repo):
    """What a person would allow when asked, which nobody is here."""
    allowed = {"permissions": {"allow": ["Bash", "mcp__memtui__propose"]}}
    repo.write("../host-home/.claude/settings.json", json.dumps(allowed))


@pytest.mark.parametrize("name", NAMES)
def test_told_reminded_and_answered_with_no_extra_turn(repo, name):
    repo.write("docs/AGENTS.md", "## Rounding\n\nInvoices are rounded half down.\n")
    repo.commit()
    (section,) = repo.json("list", "--origin", "files")
    repo.run("install", name)
    allow_tools(repo)
    check = shell(name, "ls ready")
    with real_host(name, repo, [check, shell(name, "touch ready"), check]) as host:
        requests = host.ask("Get it ready")
        assert [request.count(TOLD) for request in requests] == [1, 1, 1, 1]
        assert [request.count(CURED) for request in requests] == [0, 0, 0, 1]
        assert "`propose` tool" in requests[0] and CORRECTED not in requests[-1]

        host.model.script = [(PROPOSE[name], {"text": LESSON})]
        corrected, answered = host.go_on("No, we always round half up")[4:]
        assert [answered.count(line) for line in (TOLD, CURED, CORRECTED)] == [1, 1, 1]
        assert CORRECTED in corrected and section["id"] not in corrected
        assert f"{section['id']} (a section of docs/AGENTS.md)" in answered

        afresh = host.ask("How are invoices rounded in the ledger?")[-1]
    assert [proposal["body"] for proposal in repo.inbox()] == [LESSON]
    assert TOLD in afresh and "Quagga" not in afresh
    assert not any("1 proposal" in request for request in requests)
    if name == "gemini":  # The one that prints notices without a screen.
        assert "1 proposal waiting" in host.done.stderr
    assert not (repo.root / ".git/memtui/hook-faults.log").exists()


@pytest.mark.parametrize("name", NAMES)
def test_without_the_server_or_a_store_the_command_is_named_and_works(repo, name):
    with real_host(name, repo, [shell(name, f'memtui propose "{LESSON}"')]) as host:
        allow_tools(repo)
        host.run("memtui", "install", name, "--user")
        first, _ = host.ask("Hello")
    assert "run `memtui propose" in first
    assert [proposal["body"] for proposal in repo.inbox()] == [LESSON]
    assert not (repo.root / ".memory").exists()


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_a_sub_agent_is_not_told(repo, name):
    repo.add("Zebra at the root")
    repo.run("install", name)
    task = {"description": "d", "prompt": "SUBTASK", "subagent_type": "general"}
    own = {"subagent_type": "general-purpose", "run_in_background": False}
    with real_host(
        name, repo, [("Agent", task | own) if name == "claude" else ("task", task)]
    ) as host:
        main, sub_agent = host.ask("Hello")[:2]
    assert TOLD in main and "Zebra" in sub_agent and TOLD not in sub_agent
