"""The installed program in a real terminal: a tmux server of the test's own."""

import os
import select
import shutil
import subprocess
import time

import pytest

from support.repo import PROGRAM

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")


@pytest.fixture
def tmux(tmp_path):
    def run(*arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", str(tmp_path / "tmux"), *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout

    yield run
    run("kill-server")


def wait_for(tmux, text):
    deadline = time.monotonic() + 30
    while text not in (screen := tmux("capture-pane", "-p")):
        assert time.monotonic() < deadline, screen
        time.sleep(0.05)


def test_fast_typing_the_editor_the_clipboard_and_quitting(repo, tmux):
    command = f"EDITOR='sed -i.bak s/quickly/calmly/' {PROGRAM}; echo ended $?; sleep 60"
    tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", str(repo.root), command)
    wait_for(tmux, "Paths")
    tmux("send-keys", "n", "Typed quickly", "C-s", "m", "web", "Enter", "/", "quickly", "Enter")
    wait_for(tmux, "web · 1 here")
    tmux("send-keys", "E")
    wait_for(tmux, "Edited")
    tmux("send-keys", "y")
    wait_for(tmux, "1 entry")
    assert "- Typed calmly" in tmux("show-buffer")
    tmux("send-keys", "q")
    wait_for(tmux, "ended 0")


def test_the_app_ends_when_its_terminal_goes_without_a_hangup(repo):
    master, slave = os.openpty()
    streams = {"stdin": slave, "stdout": slave, "stderr": slave}
    app = subprocess.Popen([PROGRAM], cwd=repo.root, start_new_session=True, **streams)
    try:
        os.close(slave)
        drawn = b""
        while b"No memory here yet" not in drawn:
            assert select.select([master], [], [], 30)[0], drawn
            drawn += os.read(master, 65536)
        os.close(master)
        assert app.wait(10) == 129
    finally:
        app.kill()
        app.wait()


def test_a_paste_with_colour_codes_is_not_run_as_keys(repo, tmux):
    repo.add("Keep me")
    tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", str(repo.root), PROGRAM)
    wait_for(tmux, "Keep me")
    tmux("set-buffer", "\x1b[31mfailed\x1b[0m lxq")
    tmux("paste-buffer", "-p")
    tmux("send-keys", "n")
    wait_for(tmux, "New entry")
    tmux("paste-buffer", "-p")
    wait_for(tmux, "failed lxq")
    assert repo.slice() == ["Keep me"]
