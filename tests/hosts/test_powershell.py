"""The installed commands in real PowerShell, started as each host starts them on Windows."""

import os

import pytest

from hosts.real_hosts import needs_hosts
from memtui.agents import hosts
from support import installed

pytestmark = needs_hosts
PROGRAM = os.path.abspath(os.environ.get("MEMTUI_TEST_POWERSHELL", ".venv/powershell/bin/pwsh"))
ON_STDIN = "COMMAND"
WITH_STATUS = "COMMAND; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
HERE_STRING = "@'\nPAYLOAD\n'@ | & COMMAND"
FROM_A_FILE = "Get-Content -LiteralPath payload.json -Raw | & { $input | & COMMAND }"


def launch(repo, script, command, payload):
    repo.write("payload.json", payload)
    stdin = payload if script.startswith("COMMAND") else ""
    script = script.replace("COMMAND", command).replace("PAYLOAD", payload)
    return [PROGRAM, "-NoProfile", "-NonInteractive", "-Command", script], stdin


@pytest.mark.parametrize(
    ("name", "key", "sender", "script"),
    [
        ("claude", "command", "claude", ON_STDIN),
        ("claude", "command", "cursor", HERE_STRING),
        ("copilot", "powershell", "copilot", ON_STDIN),
        ("gemini", "command", "gemini", WITH_STATUS),
        *(("cursor", "command", "cursor", way) for way in (ON_STDIN, HERE_STRING, FROM_A_FILE)),
    ],
)
def test_an_installed_command(tmp_path, name, key, sender, script):
    repo, host = installed.guarded(tmp_path, name), hosts.by_name(sender)
    command, payload = (
        installed.installed_command(repo, name, key),
        installed.payload_of(host, repo),
    )
    started = launch(repo, script, command, payload)
    silence = "{}" if name == "cursor" else ""
    installed.assert_denies_or_is_silent(repo, started, host, installed.event_of(host), silence)


def test_codexs_command_for_windows(tmp_path):
    repo, codex = installed.guarded(tmp_path, "codex"), hosts.by_name("codex")
    command = installed.installed_command(repo, "codex", "commandWindows")
    started = launch(repo, ON_STDIN, command, installed.payload_of(codex, repo))
    installed.assert_denies(installed.run(repo, *started, has_memtui=True), codex, "PreToolUse")
    done = installed.run(repo, *started, has_memtui=False)
    assert (done.returncode, done.stdout) == (1, "")  # Only 2 is a denial to Codex.


@pytest.mark.parametrize("name", ["claude", "copilot", "gemini", "cursor"])
def test_the_way_that_doctor_starts_a_hook_on_windows(tmp_path, name):
    repo, host = installed.guarded(tmp_path, name), hosts.by_name(name)
    event = installed.event_of(host)
    (_, *options), stdin = host.launch(event, installed.payload_of(host, repo), on_windows=True)
    done = installed.run(repo, [PROGRAM, *options], stdin, has_memtui=True)
    installed.assert_denies(done, host, event)
