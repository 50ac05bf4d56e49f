"""Each write of `support.writes`, killed part of the way, is whole or absent at the next look."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from memtui.store.repo import layout
from support.strategies import EFFORT
from support.writes import WRITES

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")

STAGED_PLAN = ".git/memtui/.pending.json.tmp"

# For each line, makes a write and dies before its nth change to the disk, counted from the lock.
# It prints the changes. Forking spares every run the imports, and all runs draw the same ids.
KILLER = """
import importlib, json, os, random, signal, sys
from memtui.store.api import Memory
from support.writes import WRITES

for name in json.loads(input()):
    importlib.import_module(name)

def count(event, arguments):
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if is_write or event in ("os.rename", "os.remove", "os.rmdir"):
        path = str(arguments[0])
        if os.path.dirname(root) in path and ".cache" not in path and (steps or "lock" in path):
            if len(steps) == left:
                os.kill(os.getpid(), signal.SIGKILL)
            steps.append(event)

for line in sys.stdin:
    name, root, left, environment = json.loads(line)
    if not os.fork():
        os.environ.clear()
        os.environ.update(environment)
        os.chdir(root)
        os.urandom = random._urandom = random.Random(0).randbytes
        write, steps = WRITES[name](Memory.open(root)), []
        sys.addaudithook(count)
        write()
        print(json.dumps(steps), flush=True)
        os._exit(0)
    if status := os.waitstatus_to_exitcode(os.wait()[1]):
        print(status, flush=True)
"""


@pytest.fixture(scope="module")
def killed(_built):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", KILLER], cwd=Path(__file__).parents[1], **pipes
    ) as killer:

        def run(name, world, left=None):
            dated = {f"GIT_{who}_DATE": "2026-01-02T00:00Z" for who in ("AUTHOR", "COMMITTER")}
            job = [name, str(world.root), left, {**os.environ, **dated}]
            print(json.dumps(job), file=killer.stdin, flush=True)
            return json.loads(killer.stdout.readline())

        loaded = [name for name in sys.modules if name.startswith("memtui.store.")]
        print(json.dumps([*loaded, "markdown_it", "tomlkit"]), file=killer.stdin)
        yield run


@pytest.fixture(scope="module")
def untouched():
    return {}


@pytest.mark.parametrize("name", WRITES)
def test_a_killed_write_is_whole_or_absent(fresh, killed, untouched, name):
    untouched.update(untouched or fresh().state())
    steps = killed(name, finished := fresh())
    whole = finished.state()
    assert whole != untouched
    # With the last file staged but not yet in place, the most is left to finish.
    last = max(at for at, event in enumerate(steps) if event == "os.rename")
    for left in range(len(steps)) if EFFORT > 1 else [last - (len(name) % 2)]:
        world = fresh()
        assert killed(name, world, left) == -signal.SIGKILL
        if (found := world.state()) != whole:
            assert found == untouched, left
            assert isinstance(killed(name, world), list), left
            assert world.state() == whole, left
        assert [*world.root.parent.rglob("*.tmp")] in ([], [world.root / STAGED_PLAN]), left


def test_pruning_takes_what_a_killed_capture_left_but_no_copy_that_has_a_note(fresh, killed):
    steps = killed("capture", fresh())
    killed("capture", world := fresh(), steps.index("os.rename"))
    for suffix in ("json", "jsonl"):
        world.write(f"{layout.SESSIONS}/unread.{suffix}", "{}")
    assert "The second wish" in world.everything_stored()
    WRITES["capture more"](world.memory())()
    assert "The second wish" not in world.everything_stored()
    assert world.read(f"{layout.SESSIONS}/unread.jsonl") == "{}"
