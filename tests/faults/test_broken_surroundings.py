"""The disk, git or the editor fails: nothing is lost, and one line names the cause."""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from memtui.store.errors import Refusal
from support.repo import PROGRAM
from support.screen import opened

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")

# Mounts of the command's own, which nothing else sees. Unlike permissions, they also bind root.
READ_ONLY = 'mount --bind "$AT" "$AT" && mount -o remount,bind,ro "$AT" && cd "$PWD" || exit 77\n'
KEEPING_GIT = 'mount --bind .git .git && mount --rbind "$PWD" "$PWD" || exit 77\n'
KEEPING_GIT += 'mount -o remount,bind,ro "$PWD" && cd "$PWD" || exit 77\n'
FULL_DISK = """
home=$PWD
mount -t tmpfs -o size=2m none "$DISK" && cp -a . "$DISK/repo" && cd "$DISK/repo" || exit 77
cat /dev/zero > ../filler 2> /dev/null
truncate -s "-$((PAGES * $(getconf PAGESIZE)))" ../filler
trap 'rm -r "$home/.memory" "$home/.git/memtui"; cp -a . "$home"' EXIT
"""


def confined(repo, setup, *arguments, input="", user=("--map-root-user",), **variables):
    unshare = ["unshare", *user, "--mount"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("needs user namespaces")
    done = subprocess.run(
        [*unshare, "sh", "-c", f'{setup}"$@"', "sh", PROGRAM, *arguments],
        cwd=repo.root,
        env={**os.environ, **{name: str(value) for name, value in variables.items()}},
        input=input,
        capture_output=True,
        text=True,
    )
    if done.returncode == 77:
        pytest.skip(f"cannot mount here: {done.stderr}")
    return done


def assert_refused(done, *causes):
    assert done.returncode == 1, done.stderr
    assert re.fullmatch(r"memtui: .*\n", done.stderr), done.stderr
    for cause in causes:
        assert cause in done.stderr


def stored(repo):
    return repo.entry_files(), repo.json("log"), repo.git("status", "--porcelain", "-uall")


def call(**payload):
    return json.dumps({"session_id": "one", "cwd": ".", **payload})


FORBIDDEN = call(tool_name="Bash", tool_input={"command": "make deploy"})


@pytest.fixture
def fact(repo):
    repo.add("Never deploy by hand", "--forbid-command", "deploy")
    return repo.add("Prices are cents")


def assert_still_reads(run):
    for command in (["slice"], ["search", "cents"]):
        done = run(*command)
        assert (done.returncode, "Prices are cents" in done.stdout) == (0, True), done.stderr
    assert "Prices are cents" in run("hook", "claude", "SessionStart", input=call()).stdout
    assert "Blocked" in run("hook", "claude", "PreToolUse", input=FORBIDDEN).stdout


@pytest.fixture
def on_a_full_disk(repo, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    return lambda *arguments, pages=0, **options: confined(
        repo, FULL_DISK, *arguments, DISK=disk, PAGES=pages, **options
    )


def test_a_disk_that_fills_at_any_point_changes_nothing(repo, fact, on_a_full_disk):
    before = stored(repo)
    for pages in range(20):
        done = on_a_full_disk("add", "Prices are mills", "--supersedes", fact, pages=pages)
        if done.returncode == 0:
            break
        assert_refused(done, "No space left on device", "nothing was changed")
        assert stored(repo) == before
    assert pages > 2
    assert repo.slice() == ["Never deploy by hand", "Prices are mills"]


def test_a_full_disk_can_be_read_and_its_rules_hold(fact, on_a_full_disk):
    assert_still_reads(on_a_full_disk)


def test_an_interrupted_write_waits_for_room(repo, fact, on_a_full_disk):
    edits = {".memory/scopes/late.md": [None, "Late\n"]}
    record = {"root": str(repo.root), "worktree": "main", "edits": edits, "appends": {}}
    repo.write(".git/memtui/pending.json", json.dumps(record))
    assert_refused(on_a_full_disk("list"), "interrupted write", "No space left on device")
    assert "Late" in repo.slice()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["export", "--help"])
def test_output_to_a_full_disk(repo, fact, command):
    with open("/dev/full", "w") as full:
        done = repo.spawn(command, capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert_refused(done, "No space left on device")


@pytest.mark.parametrize("setup", [KEEPING_GIT, READ_ONLY], ids=["work tree", ".git"])
def test_read_only(repo, fact, tmp_path, setup):
    def run(*arguments, **options):
        editor = "sed -i s/cents/mills/"
        return confined(
            repo, setup, *arguments, AT=".git", TMPDIR=tmp_path, EDITOR=editor, **options
        )

    before = stored(repo)
    assert_refused(run("undo"), "Read-only file system", "nothing was changed")
    done = run("edit", fact)
    assert_refused(done, "Read-only file system", "Your text is kept in")
    assert "Prices are mills" in Path(done.stderr.split()[-1]).read_text()
    assert_still_reads(run)
    assert stored(repo) == before


def test_a_move_out_of_a_read_only_folder_is_taken_back(repo, fact):
    other = repo.add("Routes are files", "--scope", "web")
    before = stored(repo)
    command = ("rescope", fact, other, "--to", "services")
    done = confined(repo, READ_ONLY, *command, AT=".memory/scopes/web")
    assert_refused(done, "Read-only file system", "nothing was changed")
    assert stored(repo) == before


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: random.Random(0).randbytes(len(data)),
    "all but the header": lambda data: data[:100] + b"\xff" * (len(data) - 100),
    "a newer format": lambda data: data[:47] + b"\x09" + data[48:],
    "a name in the schema": lambda data: re.sub(rb"\b(files|state)\b", b"xxxxx", data),
    "the schema's text": lambda data: data.replace(b"CREATE TABLE", b"CREATE \xff\xfe\xff\xfe\xff"),
    "a cached word": lambda data: data.replace(b"are cents", b"are euros"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_caches_are_made_again(repo, fact, damage):
    def prompt(session):
        payload = call(session_id=session, prompt="Are prices in cents?")
        return repo.spawn("hook", "claude", "UserPromptSubmit", input=payload).stdout

    assert "Prices are cents" in prompt("before")
    caches = list(repo.root.glob(".git/memtui/*.sqlite"))
    assert len(caches) == 3
    for path in caches:
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert repo.bodies("search", "cents") == ["Prices are cents"]
    assert "Blocked" in repo.spawn("hook", "claude", "PreToolUse", input=FORBIDDEN).stdout
    assert repo.slice() == ["Never deploy by hand", "Prices are cents"]
    assert "Prices are cents" in prompt("after")


BROKEN_RECORDS = [
    b"",
    b'{"root": "',
    b"\xff\0",
    b"[]",
    b'{"root": 1, "worktree": "", "summary": 1, "branch": "main", "edits": [], "appends": {}}',
    b'{"root": ".", "worktree": "main", "edits": {}, "appends": {".memory/log/a.jsonl": 1}}',
]


@pytest.mark.parametrize("record", BROKEN_RECORDS)
def test_a_damaged_plan_or_step_is_named_and_can_be_passed(repo, fact, record):
    before = repo.entry_files()
    repo.write(".git/memtui/pending.json", record)
    assert "damaged plan" in repo.refused("list")
    assert (repo.root / ".git/memtui/pending.json.damaged").read_bytes() == record
    max(repo.root.glob(".git/memtui/journal/main/*")).write_bytes(record)
    assert "record is damaged" in repo.refused("undo")
    assert repo.entry_files() == before
    repo.run("undo", "--skip")
    repo.run("undo")
    assert repo.slice() == ["Prices are cents"]


def commit(repo):
    git = repo.memory().git
    return git.commit(git.pending(), "Memory")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("merge theirs", "merge is in progress"),
        ("rebase theirs", "rebase is in progress"),
        ("rebase --apply theirs", "rebase is in progress"),
        ("cherry-pick theirs", "cherry-pick is in progress"),
        ("merge --squash theirs", "unresolved conflict"),
    ],
)
def test_an_unfinished_git_operation_allows_writing_but_no_commit(repo, fact, command, cause):
    repo.diverge(*(lambda t=t: repo.run("edit", fact, "--text", t) for t in ("Ours", "Theirs")))
    repo.git(*command.split(), check=False)
    head, staged = repo.git("rev-parse", "HEAD"), repo.git("ls-files", "--stage")
    repo.add("Meanwhile")
    assert repo.slice() == ["Meanwhile", "Never deploy by hand"]
    with pytest.raises(Refusal, match=cause):
        commit(repo)
    assert (repo.git("rev-parse", "HEAD"), repo.git("ls-files", "--stage")) == (head, staged)


def test_what_was_done_during_a_rebase_belongs_to_its_branch(repo, fact):
    repo.diverge(lambda: repo.write("README.md", "a"), lambda: repo.write("README.md", "b"))
    repo.git("rebase", "theirs", check=False)
    repo.add("Meanwhile")
    repo.git("add", "-A")
    repo.git("-c", "core.editor=true", "rebase", "--continue")
    repo.run("undo")
    assert "Meanwhile" not in repo.slice()


def test_a_conflict_in_a_synced_file_is_left_for_the_person(repo, fact):
    repo.run("sync", "--to", "agents")
    repo.diverge(lambda: repo.add("Ours"), lambda: repo.add("Ours too"))
    repo.git("merge", "theirs", check=False)
    repo.write("AGENTS.md", f"My words\n\n{repo.read('AGENTS.md')}")
    assert "<<<<<<<" in repo.read("AGENTS.md")
    repo.add("Meanwhile")
    assert {"Ours", "Ours too", "Meanwhile"} < set(repo.slice())
    assert repo.read("AGENTS.md").startswith("My words\n")
    assert repo.inbox() == []


def test_a_conflict_in_the_config_is_called_one(repo, fact):
    config = ".memory/config.toml"
    repo.diverge(*(lambda n=n: repo.write(config, f"[budgets]\nfacts = {n}\n") for n in (1, 2)))
    repo.git("merge", "theirs", check=False)
    assert repo.refused("list").startswith(f"memtui: {config}: it has a merge conflict")


async def test_without_a_git_identity_only_the_commit_is_refused(repo):
    Path(os.environ["HOME"], ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    repo.add("Nobody's")
    status = repo.git("status", "--porcelain")
    async with opened(repo.memory()) as screen:
        await screen.press("c", "enter")
        assert "user.email" in screen.text
        assert repo.git("status", "--porcelain") == status
        repo.git("config", "user.name", "Ada")
        repo.git("config", "user.email", "ada@example.com")
        await screen.press("c", "enter")
    assert repo.git("status", "--porcelain") == ""


def test_a_user_with_no_name_at_all_can_write(repo):
    Path(os.environ["HOME"], ".gitconfig").unlink()
    done = confined(repo, "", "add", "From a container", user=("--map-user=54321", "--map-group=1"))
    assert (done.returncode, done.stderr) == (0, "")
    assert repo.slice() == ["From a container"]


EDITORS = {
    "no-such-editor": "cannot run the editor",
    "vi 'unclosed": "cannot run the editor",
    "false": "ended with status 1",
    "sh -c 'kill -KILL $$'": "was killed",
    "rm": "removed the file",
}


@pytest.mark.parametrize("editor", EDITORS)
def test_a_failing_editor(repo, fact, monkeypatch, tmp_path, editor):
    monkeypatch.setenv("EDITOR", editor)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = stored(repo)
    assert EDITORS[editor] in repo.refused("edit", fact)
    assert stored(repo) == before
    assert not list(tmp_path.glob("*.md"))


async def test_the_app_outlives_a_failing_editor_and_keeps_what_was_typed(
    repo, monkeypatch, tmp_path
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    repo.add("Prices are cents")
    async with opened(repo.memory()) as screen:
        monkeypatch.setenv("EDITOR", "rm")
        await screen.press("E")
        assert "removed the file" in screen.text
        monkeypatch.setenv("EDITOR", """sh -c 'echo Typed >> "$0"; exit 3'""")
        await screen.press("E")
        assert "Not saved" in screen.text
        assert repo.slice() == ["Prices are cents"]
        monkeypatch.setenv("EDITOR", "true")
        await screen.press("y")
    assert repo.slice() == ["Prices are cents\nTyped"]
