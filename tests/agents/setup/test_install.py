import json
import os
import subprocess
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


@pytest.mark.parametrize("name", [name for name in hosts.NAMES if name != "opencode"])
def test_a_teammate_without_memtui_is_not_blocked(name):
    command = hosts.by_name(name).command("PreToolUse")
    done = subprocess.run(
        command, shell=True, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True
    )
    reply = "{}\n" if name == "cursor" else ""
    assert (done.returncode, done.stdout, done.stderr) == (0, reply, "")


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
