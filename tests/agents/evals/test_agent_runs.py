import json
import os
import pty
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from memtui.agents.evals import headless
from support.repo import PROGRAM

USED = {
    "inputTokens": 1,
    "cacheReadInputTokens": 2,
    "cacheCreationInputTokens": 3,
    "outputTokens": 4,
}
REPORT = f"echo '{json.dumps({'modelUsage': {'m': USED}})}'"
RUN = ("eval", "--agent", "claude", "--runs", "1")


@pytest.fixture
def shop(repo, agent_cli):
    Path(os.environ["PATH"], "memtui").symlink_to(PROGRAM)
    repo.write("AGENTS.md", "## A\n\nIbex.\n")
    repo.commit()
    repo.add("Zebra")
    repo.write(".memory/evals.toml", "[[case]]\nprompt = 'Make it'\ncheck = 'test -f made'\n")
    return repo


def leftovers():
    return list(Path(os.environ["TMPDIR"]).glob("memtui-eval-*"))


def test_nothing_runs_before_a_yes(shop, agent_cli):
    agent_cli(": > $HOME/ran")
    said = shop.refused(*RUN)
    for shown in ("claude 2 times", "claude -p", "sandbox", "Make it", "test -f made", "AGENTS.md"):
        assert shown in said
    assert "--yes runs it" in said
    for answer in (b"\n", b"y\n"):
        assert not Path("~/ran").expanduser().exists()
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        shop.spawn(*RUN, stdin=terminal, input=None)
        os.close(keyboard)
        os.close(terminal)
    assert Path("~/ran").expanduser().exists()


def test_a_side_that_loses_is_reported(shop, agent_cli):
    agent_cli(f"test -d .memory || : > made; {REPORT}")
    table = shop.run(*RUN, "--runs", "2", "--yes", "--markdown").stdout
    assert "| 1. Make it | with | 0 of 2 | 2 | 0 | 10 |" in table
    assert "| 1. Make it | without | 2 of 2 | 0 | 0 | 10 |" in table


def test_an_agent_that_fails_or_hangs_is_not_a_failed_check(shop, agent_cli):
    agent_cli(": > made; test -d .memory && sleep 100; echo Not signed in >&2; exit 3")
    runs = shop.json(*RUN, "--yes", "--timeout", "1", status=1)[0]["runs"]
    assert [(run["result"], run["tokens"], run["why"]) for run in runs] == [
        ("agent failed", None, "claude gave no answer in 1 seconds"),
        ("agent failed", None, "claude ended with status 3: Not signed in"),
    ]
    assert not leftovers()


def test_the_copy_leads_nowhere_and_without_has_no_memory_even_in_git(shop, agent_cli, monkeypatch):
    (shop.root / "link").symlink_to(shop.root / "README.md")
    shop.run("install", "claude", "codex")
    shop.commit()
    shop.add("Walrus", "--mine", "--everywhere")
    monkeypatch.setenv("GIT_DIR", str(shop.root / ".git"))
    agent_cli(
        "side=$HOME/side$MEMTUI_NO_HOOKS; git log -p --all > $side; memtui slice >> $side\n"
        "git remote >> $side; git branch other; git config --global a.b c; git config a.b c\n"
        "memtui propose Okapi; echo changed > link"
    )
    home = Path.home()
    watched = [home / ".gitconfig", shop.root / ".git/config", shop.root / "README.md"]
    before = [file.read_bytes() for file in watched]
    shop.run(*RUN, "--yes")
    assert before == [file.read_bytes() for file in watched]
    assert (shop.git("branch"), shop.inbox()) == ("* main", [])
    words = ("Ibex", "Zebra", "Walrus", "test -f made", "memtui hook", "mcpServers")
    assert [word for word in words if word in (home / "side").read_text()] == ["Ibex", "Zebra"]
    assert [word for word in words if word in (home / "side1").read_text()] == []


def test_own_settings_keep_the_model_and_lose_the_hooks(shop, agent_cli):
    (folder := Path.home() / ".claude").mkdir()
    text = '{// Mine\n"model": "a//b", "hooks": {"Stop": [{"command": "own"}]},}'
    (folder / "settings.json").write_text(text)
    agent_cli('cat "$8" > $HOME/side$MEMTUI_NO_HOOKS')
    shop.run(*RUN, "--yes")
    having, lacking = (json.loads((Path.home() / n).read_text()) for n in ("side", "side1"))
    assert "Stop" not in having["hooks"] and "memtui hook" in str(having.pop("hooks"))
    assert having.keys() == lacking.keys()
    assert lacking["model"] == "a//b" and lacking["sandbox"]["enabled"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_stopping_ends_the_agent_removes_the_copy_and_reports_so_far(shop, agent_cli, ending):
    agent_cli("test -d .memory && exit; trap '' TERM; echo $$ > $HOME/pid; sleep 100")
    pipe, pid = subprocess.PIPE, Path.home() / "pid"
    with subprocess.Popen(
        [PROGRAM, *RUN, "-y"], cwd=shop.root, stdout=pipe, stderr=pipe
    ) as running:
        while not pid.exists() and running.poll() is None:
            time.sleep(0.05)
        running.send_signal(ending)
        output, errors = running.communicate(timeout=30)
    assert (running.returncode, leftovers()) == (1, [])
    assert b"Stopped after 1 of 2 runs." in errors and b"0 of 1" in output
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)


def test_what_is_missing_is_named(shop):
    assert not shutil.which("claude") and "`claude` is not on PATH" in shop.refused(*RUN, "-y")
    shop.write(".memory/evals.toml", "[[case]]\nexpect = 'Zebra'\n")
    assert "no case has a `check`" in shop.refused(*RUN, "-y")


def test_it_says_whether_this_run_has_a_sandbox(monkeypatch):
    monkeypatch.setattr(headless.sys, "platform", "linux")
    monkeypatch.setattr(shutil, "which", {"bwrap": "/bin/bwrap"}.get)
    assert headless.confinement("claude").startswith("This run has NO sandbox, as it needs socat")
    assert headless.confinement("gemini").startswith("This run has NO sandbox.")
    monkeypatch.setattr(shutil, "which", str)
    for host in ("claude", "codex"):
        assert headless.confinement(host).startswith(f"This run has {host}'s sandbox.")
