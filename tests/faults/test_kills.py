"""A process killed at any point leaves all of its work or none, whoever looks next."""

import json
import os
import re
import signal
import subprocess
import sys
from itertools import cycle

import pytest

from memtui.store.repo import layout
from support.repo import Repo
from support.screen import opened

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")

# Runs the command in copies of the repository, killed one change to the disk later each time,
# until it gets through. Forking spares every run the imports.
KILLED_EVERYWHERE = """
import itertools, os, shutil, signal, sys
import git, memtui.cli.commands.import_sync_export, memtui.cli.commands.curate
import memtui.store.sync.syncing
from memtui.cli.main import main

copies = sys.argv.pop(1)
def count(event, arguments):
    global left
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    is_change = is_write or event in ("os.rename", "os.remove", "os.rmdir")
    if is_change and copies in str(arguments[0]):
        if (left := left - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)

for left in itertools.count():
    copy = shutil.copytree(".", f"{copies}/{left:03}", ignore=shutil.ignore_patterns("*.sample"))
    if not os.fork():
        os.chdir(copy)
        sys.addaudithook(count)
        main()
    if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
        sys.exit(status)
"""

# The system itself ends the process, in the middle of the write that passes this size.
KILLED_AT_A_SIZE = """
import resource, signal, sys
from memtui.cli.main import main

size = int(sys.argv.pop(1))
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
main()
"""

KILLED_AFTER_ONE_ENTRY = """
import os, signal, sys
from memtui.cli.main import main

placed = []
def count(event, arguments):
    if event == "os.rename" and arguments[1].endswith(".md"):
        if placed:
            os.kill(os.getpid(), signal.SIGKILL)
        placed.append(arguments[1])
sys.addaudithook(count)
main()
"""


def run(repo, script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, cwd=repo.root, capture_output=True, text=True)


def facts(text):
    return sorted(re.findall(r"fact-\d", text))


def by_a_hook(repo):
    payload = json.dumps({"session_id": "one", "cwd": str(repo.root)})
    return facts(repo.spawn("hook", "claude", "SessionStart", input=payload).stdout)


LOOKS = [
    by_a_hook,
    lambda repo: repo.slice(),
    lambda repo: sorted((e["body"], e["scope"]) for e in repo.json("search", "fact")),
    lambda repo: sorted(repo.run("sync", "--to", "agents", "--dry-run").stdout.splitlines()),
    lambda repo: [event["summary"] for event in repo.json("log")],
]


def state(repo):
    """Everything but the time stamps, which differ from run to run."""
    files = {
        str(path.relative_to(repo.root)): re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "", path.read_text())
        for top in (".memory", ".git/memtui/inbox", "web")
        for path in (repo.root / top).rglob("*")
        if path.is_file()
    }
    steps = sorted(path.name for path in repo.root.glob(".git/memtui/journal/*/*"))
    return files, steps, [path.read_text() for path in repo.root.glob("AGENTS.md")]


def approve(repo, ids):
    repo.propose("fact-7", "--supersedes", ids[0])
    repo.propose("fact-8")
    return "approve", "--all"


def rescope(repo, ids):
    return "rescope", *ids, "--to", "web"


def rotate(repo, ids):
    repo.add("fact-7")
    repo.write(".memory/config.toml", "[budgets]\nfacts = 1\n")
    return "rotate", "--apply"


def sync(repo, ids):
    repo.add("fact-7", "--scope", "web")
    return "sync", "--to", "agents"


def undo(repo, ids):
    repo.run("sync", "--to", "agents")
    repo.run(*rescope(repo, ids))
    return ("undo",)


def source_update(repo, ids):
    org = Repo.init(repo.root.parent / "org")
    old = org.add("fact-5")
    org.commit()
    repo.run("source", "add", "org", str(org.root))
    org.add("fact-6", "--supersedes", old)
    org.commit()
    return "source", "update"


@pytest.mark.parametrize("prepare", [approve, rescope, rotate, sync, undo, source_update])
def test_whatever_looks_next_sees_all_or_none(repo, tmp_path, prepare):
    command = prepare(repo, [repo.add("fact-1"), repo.add("fact-2")])
    done = run(repo, KILLED_EVERYWHERE, tmp_path / "copies", *command)
    assert done.returncode == 0, done.stderr
    *killed, finished = map(Repo, sorted((tmp_path / "copies").iterdir()))
    none, everything = (([look(r) for look in LOOKS], state(r)) for r in (repo, finished))
    assert none[0] != everything[0]
    outcomes = []
    for copy, number in zip(killed, cycle(range(len(LOOKS)))):
        seen = LOOKS[number](copy)
        outcomes.append(state(copy) != none[1])
        expected = everything if outcomes[-1] else none
        assert (seen, state(copy)) == (expected[0][number], expected[1]), copy.root
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {False, True}


@pytest.mark.parametrize("written", [40, 200])
def test_a_kill_in_the_middle_of_a_log_line_leaves_no_fragment(repo, written):
    ids = [repo.add("fact-1"), repo.add("fact-2")]
    for _ in range(3):  # So that the log is the one file to reach the limit.
        repo.run("log", "word " * 3900)
    (log,) = repo.root.glob(".memory/log/*.jsonl")
    limit = log.stat().st_size + written
    assert run(repo, KILLED_AT_A_SIZE, limit, "archive", *ids).returncode == -signal.SIGXFSZ
    assert log.stat().st_size == limit
    assert repo.slice() == []
    summaries = [json.loads(line)["summary"] for line in log.read_text().splitlines()]
    assert summaries[5:] == [f"Archived {id}" for id in ids]


def half_approved(repo):
    repo.add("fact-1")
    repo.propose("fact-2")
    repo.propose("fact-3")
    assert run(repo, KILLED_AFTER_ONE_ENTRY, "approve", "--all").returncode == -signal.SIGKILL


def test_another_work_tree_finishes_the_work_where_it_was_begun(repo, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "other"))
    half_approved(repo)
    other = Repo(tmp_path / "other")
    assert (other.inbox(), other.slice()) == ([], [])
    assert len(list(repo.root.glob(".memory/scopes/*.md"))) == 3


def test_a_file_edited_after_the_kill_is_kept_and_nothing_is_left_beside_it(repo):
    ids = [repo.add("fact-1"), repo.add("fact-2")]
    repo.add("fact-3")
    repo.run("sync", "--to", "agents")
    assert run(repo, KILLED_AFTER_ONE_ENTRY, "archive", *ids).returncode == -signal.SIGKILL
    repo.write("AGENTS.md", "Mine\n")
    assert repo.slice() == ["fact-3"]
    assert repo.read("AGENTS.md") == "Mine\n"
    assert ".tmp" not in repo.git("status", "--porcelain", "-uall")


async def test_an_open_app_does_not_show_half(repo):
    repo.run("log", "Opened")
    async with opened(repo.memory()) as screen:
        half_approved(repo)
        workspace = screen.app.main.workspace
        await screen.until(lambda: len(workspace.catalog.live) == 3 and not workspace.catalog.inbox)
        assert not (repo.root / layout.PENDING).exists()
