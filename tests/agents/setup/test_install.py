import json
import os
import sys

import pytest

from memtui.agents import hosts


def test_install_keeps_all_else_repeats_and_is_taken_back_byte_for_byte(repo):
    theirs = {
        "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "mine"}]}]},
        "é": 1,
    }
    repo.write(".claude/settings.json", json.dumps(theirs, ensure_ascii=False))
    repo.write(".codex/config.toml", '# mine\nmodel = "x"\n')
    repo.commit()
    assert "+++ .mcp.json" in repo.run("install", *hosts.NAMES).stdout
    settings = json.loads(repo.read(".claude/settings.json"))
    assert (settings["é"], settings["hooks"]["PreToolUse"][0]) == (
        1,
        theirs["hooks"]["PreToolUse"][0],
    )
    assert repo.read(".codex/config.toml").startswith("# mine\n")
    assert "local" not in repo.git("status", "--porcelain", "-uall")
    assert repo.run("install", *hosts.NAMES).stdout == ""
    repo.run("uninstall", "claude")
    assert "memtui" in repo.read(".mcp.json")
    repo.run("uninstall")
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_uninstall_keeps_what_was_added_since(repo):
    repo.run("install", "gemini")
    settings = json.loads(repo.read(".gemini/settings.json"))
    settings["hooks"]["AfterTool"][0]["hooks"].append({"command": "mine"})
    repo.write(".gemini/settings.json", json.dumps(settings))
    repo.run("uninstall", "gemini")
    assert json.loads(repo.read(".gemini/settings.json")) == {
        "hooks": {"AfterTool": [{"hooks": [{"command": "mine"}]}]}
    }


def test_hosts_are_detected_and_trust_is_explained(repo, monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    repo.write(".codex/config.toml", "")
    said = repo.run("install").stderr
    assert "Installed for codex." in said and "/hooks" in said


def test_settings_that_cannot_be_read_change_nothing(repo):
    repo.write(".mcp.json", "{ // a comment\n}")
    assert ".mcp.json cannot be read" in repo.refused("install", "claude")
    assert not (repo.root / ".claude").exists()


def test_doctor_runs_the_hooks_and_names_a_broken_one(repo, monkeypatch, tmp_path):
    repo.run("install", *hosts.NAMES)
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert "not on PATH" in repo.run("doctor", status=1).stdout
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    assert repo.run("doctor").stdout.count("hooks ran") == len(hosts.NAMES)
    repo.write(
        ".codex/hooks.json",
        repo.read(".codex/hooks.json").replace("codex PreToolUse", "codex Typo"),
    )
    assert "PreToolUse: not run" in repo.run("doctor", status=1).stdout
    (broken := tmp_path / "memtui").write_text("#!/bin/sh\n")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert "PreToolUse: a forbidden edit was not denied" in repo.run("doctor", status=1).stdout


def test_settings_that_git_ignores_are_named(repo, monkeypatch):
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    assert "Git ignores" not in repo.run("install", "claude").stderr
    repo.write(".gitignore", ".claude/\n.mcp.json\n")
    line = "Git ignores .claude/settings.json, .mcp.json, so each teammate"
    assert line in repo.run("install", "claude").stderr
    assert line in repo.run("doctor").stdout
    assert "Git ignores" not in repo.run("install", "claude", "--user").stderr
    repo.git("add", "--force", ".claude/settings.json", ".mcp.json")
    assert "Git ignores" not in repo.run("doctor").stdout


def test_a_tracked_local_file_is_named_and_no_file_gets_a_path_of_this_machine(repo):
    assert "Git tracks" not in repo.run("install", "claude").stderr
    repo.run("uninstall")
    repo.write(local := ".claude/settings.local.json", "{}\n")
    repo.git("add", "--force", local)
    repo.commit()
    assert f"Git tracks {local}" in repo.run("install", *hosts.NAMES).stderr
    repo.git("add", "--all")
    written = repo.git("diff", "--cached")
    assert local in written
    assert not any(own in written for own in (str(repo.root), sys.prefix, os.environ["HOME"]))


def as_released(name):
    """The hooks that 0.2.0 installed."""
    end = "| grep . || echo '{}'" if name == "cursor" else "|| true"
    hooks = {}
    for event in hosts.by_name(name).hook_settings()["hooks"]:
        hook = {
            "bash"
            if name == "copilot"
            else "command": f"memtui hook {name} {event} 2>/dev/null {end}"
        }
        hooks[event] = [hook if name in ("copilot", "cursor") else {"hooks": [hook]}]
    return hooks


@pytest.mark.parametrize("name", [name for name in hosts.NAMES if name != "opencode"])
def test_hooks_of_an_earlier_version_are_updated_where_they_stand(repo, monkeypatch, name):
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    host, mine = hosts.by_name(name), {"command": f"echo memtui hook {name} ran"}
    old = {event: [mine, *ours, mine, *ours] for event, ours in as_released(name).items()}
    repo.write(host.hooks_file, json.dumps({"hooks": old}))
    assert f"run `memtui install {name}`" in repo.run("doctor", status=1).stdout
    repo.run("install", name)
    assert json.loads(repo.read(host.hooks_file))["hooks"] == {
        event: [mine, *ours, mine] for event, ours in host.hook_settings()["hooks"].items()
    }
    assert repo.run("install", name).stdout == ""
    repo.run("uninstall", name)
    assert json.loads(repo.read(host.hooks_file))["hooks"] == {event: [mine, mine] for event in old}


def test_a_hook_added_to_our_group_keeps_its_place(repo):
    old = as_released("codex")
    old["PreToolUse"][0]["hooks"].append({"command": "mine"})
    repo.write(".codex/hooks.json", json.dumps({"hooks": old}))
    repo.run("install", "codex")
    (group,) = json.loads(repo.read(".codex/hooks.json"))["hooks"]["PreToolUse"]
    assert ["commandWindows" in hook for hook in group["hooks"]] == [True, False]


def test_an_earlier_server_entry_and_plugin_are_updated(repo, monkeypatch):
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    repo.run("install", "cursor", "opencode")
    entry = {"command": "/opt/memtui", "args": ["mcp"], "env": {"MINE": "1"}}
    repo.write(".cursor/mcp.json", json.dumps({"mcpServers": {"memtui": entry}}))
    plugin = repo.read(".opencode/plugins/memtui.js")
    repo.write(".opencode/plugins/memtui.js", "// memtui hook opencode\n")
    assert repo.run("doctor", status=1).stdout.count("not what this memtui installs") == 2
    repo.run("install", "cursor", "opencode")
    entry["env"]["MEMTUI_MCP_ROOT"] = "${workspaceFolder}"
    assert json.loads(repo.read(".cursor/mcp.json")) == {"mcpServers": {"memtui": entry}}
    assert repo.read(".opencode/plugins/memtui.js") == plugin


@pytest.mark.parametrize(
    ("name", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("copilot", "COPILOT_HOME", "hooks/memtui.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/memtui.js"),
    ],
)
def test_a_users_hooks_go_where_the_hosts_variable_says(
    repo, monkeypatch, tmp_path, name, variable, file
):
    (home := tmp_path / "elsewhere").mkdir()
    monkeypatch.setenv(variable, str(home))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    repo.run("install", name, "--user")
    assert f"memtui hook {name}" in (home / file).read_text()
    assert "not on PATH" in repo.run("doctor", status=1).stdout
    repo.run("uninstall", "--user")
    assert list(home.iterdir()) == []


def test_doctor_reads_trust_from_the_hosts_own_home(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))
    repo.run("install", "copilot")
    assert "until you trust" in repo.run("doctor").stdout
    (tmp_path / "config.json").write_text(json.dumps({"trustedFolders": [str(tmp_path)]}))
    assert "until you trust" not in repo.run("doctor").stdout


@pytest.mark.parametrize(
    ("printed", "fault"),
    [("Blocked", "is not JSON"), ('{"reason": "doctor-probe-é"}', "not in a shape that Cursor")],
)
def test_doctor_checks_the_shape_of_an_answer(repo, monkeypatch, tmp_path, printed, fault):
    repo.run("install", "cursor")
    (wrong := tmp_path / "memtui").write_text(f"#!/bin/sh\necho '{printed}'\n")
    wrong.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert fault in repo.run("doctor", status=1).stdout


def test_a_file_in_the_place_of_one_hosts_folder_stops_only_that_host(repo):
    repo.write(".codex", "")
    repo.commit()
    said = repo.run("install", "cursor", "codex", status=1).stderr
    assert "Installed for cursor." in said and "memtui" in repo.read(".cursor/hooks.json")
    assert "Not installed for codex: .codex is a file" in said and "Delete or rename" in said
    repo.run("uninstall")
    assert repo.git("status", "--porcelain") == ""


def test_the_private_settings_stay_out_of_git_behind_a_linked_folder(repo):
    repo.write(".agents/skills/a.md", "")
    (repo.root / ".claude").symlink_to(".agents")
    repo.run("install", "claude", "--yes")
    assert (repo.root / ".agents/settings.local.json").exists()
    assert "settings.local.json" not in repo.git("status", "--porcelain", "-uall")
