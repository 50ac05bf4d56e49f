import pytest

from memtui.agents import hosts
from support import installed


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("name", [name for name in hosts.NAMES if name != "opencode"])
def test_an_installed_command_with_the_payload_on_stdin(tmp_path, name, shell):
    repo, host = installed.guarded(tmp_path, name), hosts.by_name(name)
    command = installed.installed_command(repo, name, "bash" if name == "copilot" else "command")
    launch = [shell, "-c", command], installed.payload_of(host, repo)
    silence = "{}" if name == "cursor" else ""
    installed.assert_denies_or_is_silent(repo, launch, host, installed.event_of(host), silence)


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(("name", "silence"), [("cursor", "{}"), ("claude", "")])
def test_cursor_appends_the_payload_as_a_here_document(tmp_path, name, silence, shell):
    repo, cursor = installed.guarded(tmp_path, name), hosts.by_name("cursor")
    command, payload = installed.installed_command(repo, name), installed.payload_of(cursor, repo)
    launch = [shell, "-c", f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"], ""
    installed.assert_denies_or_is_silent(repo, launch, cursor, "preToolUse", silence)


@pytest.mark.parametrize("payload", ["{}", "not JSON"])
def test_cursor_gets_json_when_there_is_nothing_to_say(repo, payload):
    launch = hosts.by_name("cursor").launch("preToolUse", payload, on_windows=False)
    assert installed.run(repo, *launch, has_memtui=True).stdout == "{}\n"
