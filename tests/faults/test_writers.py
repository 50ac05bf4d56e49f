"""Many writers at once, and a store that changes under an open form."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from memtui.store.storage import transaction
from support.repo import PROGRAM
from support.screen import opened

WRITER = """
import sys
from memtui.cli.group import memtui

for n in range(25):
    scope = ["--scope", "web"] * (n % 2)
    memtui(["add", f"writer {sys.argv[1]} entry {n}", *scope], standalone_mode=False)
"""

SAYS_WHEN_IT_WAITS = """
import sys
from memtui.cli.main import main

def say(event, arguments):
    if event == "open" and str(arguments[0]).endswith("lock"):
        print(flush=True)
sys.addaudithook(say)
main()
"""


def start(repo, *command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=repo.root, text=True, **pipes)


def is_denied(repo):
    payload = {"cwd": str(repo.root), "tool_name": "Bash", "tool_input": {"command": "make deploy"}}
    done = repo.spawn("hook", "claude", "PreToolUse", input=json.dumps(payload))
    assert (done.returncode, done.stderr) == (0, "")
    return "Never deploy by hand" in done.stdout


async def test_eight_writers_while_hooks_read_and_the_app_is_open(repo):
    rule = repo.add("Never deploy by hand", "--forbid-command", "deploy")

    def keep_asking():
        answers = [is_denied(repo)]
        for writer in writers:
            while writer.returncode is None:
                answers.append(is_denied(repo))
                with suppress(subprocess.TimeoutExpired):  # Leave the writers some processor.
                    writer.wait(0.2)
        return answers

    async with opened(repo.memory()) as screen:
        writers = [start(repo, sys.executable, "-c", WRITER, str(n)) for n in range(8)]
        try:
            with ThreadPoolExecutor() as pool:
                hooks = pool.submit(keep_asking)
                await screen.press("n", "m", "ctrl+s")
                await screen.until(hooks.done)
            outputs = [writer.communicate() for writer in writers]
        finally:
            for writer in writers:
                writer.kill()
        assert [errors for _, errors in outputs] == [""] * 8
        await screen.until(lambda: len(screen.app.main.workspace.catalog.live) == 202)
    assert all(hooks.result())
    assert not (repo.root / ".git/memtui/hook-faults.log").exists()
    bodies = {entry["id"]: entry["body"] for entry in repo.json("list")}
    assert sorted(event["id"] for event in repo.json("log")) == sorted(bodies)
    for writer, (ids, _) in enumerate(outputs):
        written = [bodies.pop(id) for id in ids.split()]
        assert written == [f"writer {writer} entry {n}" for n in range(25)]
    del bodies[rule]
    assert list(bodies.values()) == ["m"]
    assert len(list(repo.root.glob(".git/memtui/journal/main/*.done"))) == 202


def test_of_rivals_for_one_entry_exactly_one_wins(repo):
    id = repo.add("old")
    rivals = [start(repo, PROGRAM, "add", f"new {n}", "--supersedes", id) for n in range(4)]
    errors = [rival.communicate()[1] for rival in rivals]
    (winner,) = (n for n, rival in enumerate(rivals) if rival.returncode == 0)
    assert repo.slice() == [f"new {winner}"]
    del errors[winner]
    assert all("moved or gone" in error or "is archived" in error for error in errors), errors


def test_a_reader_waits_for_a_write_but_not_for_the_next_writer(repo):
    repo.add("Prices are cents")
    with transaction.locked(repo.store().repository):
        pending = repo.write(".git/memtui/pending.json", "{}")
        reader = start(repo, sys.executable, "-c", SAYS_WHEN_IT_WAITS, "slice")
        try:
            assert reader.stdout.readline() == "\n"
            pending.unlink()
            output, errors = reader.communicate(timeout=20)
        finally:
            reader.kill()
    assert (reader.returncode, errors) == (0, "")
    assert "Prices are cents" in output


async def test_two_apps_edit_one_entry(repo):
    id = repo.add("Text")
    async with opened(repo.memory()) as first:
        await first.press("e", "1")
        async with opened(repo.memory()) as second:
            await second.press("e", "2", "ctrl+s")
        await first.press("ctrl+s")
        assert "Someone changed this entry" in first.text
        assert "Text1" in first.text
        assert repo.entry(id)["body"] == "Text2"
        await first.press("ctrl+s")
    assert repo.entry(id)["body"] == "Text1"
    repo.run("undo")
    assert repo.entry(id)["body"] == "Text2"


async def test_a_switch_to_a_branch_without_the_entry_keeps_the_form(repo):
    repo.git("branch", "bare")
    id = repo.add("Text")
    repo.commit()
    async with opened(repo.memory()) as screen:
        await screen.press("e", "!")
        repo.git("switch", "-q", "bare")
        await screen.until(lambda: not screen.app.main.workspace.catalog.live)
        await screen.press("ctrl+s")
        assert "branch is now bare" in screen.text
        await screen.press("ctrl+s")
        assert "moved or gone" in screen.text
        assert repo.git("status", "--porcelain") == ""
        repo.git("switch", "-q", "main")
        await screen.press("ctrl+s", "ctrl+s")
    assert repo.entry(id)["body"] == "Text!"


async def test_a_switch_while_the_editor_is_open_is_asked_about(repo, monkeypatch, tmp_path):
    id = repo.add("Text")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("EDITOR", """sh -c 'echo More >> "$0"; git switch -qc other'""")
    async with opened(repo.memory()) as screen:
        await screen.press("E")
        assert "branch is now other" in screen.text
        assert repo.entry(id)["body"] == "Text"
        monkeypatch.setenv("EDITOR", "true")
        await screen.press("y")
    assert repo.entry(id)["body"] == "Text\nMore"
