"""What a release stored still opens, whole. scripts/released_store.py wrote the fixtures.

They are a record of the past: when a test here fails, mend the code and leave them as they are.
"""

import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from support.repo import Repo
from support.screen import opened

RELEASES = sorted(path for path in Path(__file__).with_name("released").iterdir() if path.is_dir())
SETTINGS = b'{"permissions":   {"allow": ["Bash(ls)"]}}\r\n'
INSTALLED = [".claude/settings.local.json", ".mcp.json", ".codex/hooks.json", ".codex/config.toml"]
EDITED = "services/search/AGENTS.md"
LOGGED = {
    "note": [
        "Fix the rounding of sample refunds.",
        "services/billing/pricing.py",
        "pytest services/billing: failed",
        "AssertionError: 101 != 100",
        "we never log request bodies",  # Only the copy of the session has this.
    ],
    "session": ["denied 1: What is added to services/billing/pricing.py", "Money is cents"],
}
GIVEN = {
    "0.2.0": [
        "claude was given 6 entries, and denied 1 time",
        "left out 4: the host loads them from its own files",
        "given 5: touched services/billing/pricing.py",
    ],
    "0.3.0": [
        "claude was given 13 entries, and denied 1 time",
        "given 10: touched services/billing/pricing.py",
    ],
}
# It did not read documents in place, so its answers have no sections.
STORE_ONLY = "0.2.0"


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def answers(release):
    return json.loads((release / "answers.json").read_bytes())


def unpack(folder, into):
    for path in folder.rglob("*.txt"):
        name = f"/{path.relative_to(folder).as_posix()}".replace("/dot-", "/.")
        file = into / name[1:].removesuffix(".txt")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(path.read_bytes())


def clone(sample, head, tmp_path):
    repo = Repo.init(tmp_path / "shop")
    commits = (sample / "commits.txt").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.root, input=commits, check=True)
    repo.git("reset", "-q")
    assert repo.git("rev-parse", "HEAD") == head
    unpack(sample / "files", repo.root)
    return repo


@pytest.fixture
def repo(release, answers, tmp_path):
    repo = clone(release, answers["head"], tmp_path)
    with closing(sqlite3.connect(repo.root / ".git/memtui/usage.sqlite")) as db:
        db.executescript((release / "usage.sql").read_text(encoding="utf-8"))
    return repo


@pytest.fixture(
    params=[path / "team" for path in RELEASES if (path / "team").is_dir()],
    ids=lambda path: path.parent.name,
)
def team(request, tmp_path):
    """A clone that works with others, and what its release said of it."""
    text = (request.param / "answers.json").read_text(encoding="utf-8")
    answers = json.loads(text.replace('"~/', f'"{Path.home().as_posix()}/'))
    repo = clone(request.param, answers["head"], tmp_path)
    repo.git("remote", "add", "origin", "../remote.git")
    unpack(request.param / "data", Path.home() / ".local/share")
    return repo, answers


def assert_same(records, recorded):
    """Except that a record may have gained keys."""
    assert len(records) == len(recorded)
    for record, old in zip(records, recorded, strict=True):
        assert {key: record[key] for key in old if key in record} == old


def without_the_gate(records):
    """By id, since the Inbox is sorted by score."""
    gate = ("score", "gate", "flags")
    kept = ({key: value for key, value in r.items() if key not in gate} for r in records)
    return sorted(kept, key=lambda record: record["id"])


def hook(repo, payload):
    sent = json.dumps(payload | {"cwd": str(repo.root)})
    done = repo.spawn("hook", "claude", "PreToolUse", input=sent)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {})


def find_drift(repo):
    """What the last check found is a cache, which each release works out for itself."""
    assert "drift" in repo.spawn("check").stdout


def steps(repo, state):
    """Each step's files, with their text before and after it. Oldest first."""
    paths = sorted(repo.root.glob(f".git/memtui/journal/main/*.{state}"))
    return [json.loads(path.read_bytes())["edits"] for path in paths]


def texts(repo, names):
    return [repo.read(name) if (repo.root / name).exists() else None for name in names]


def test_every_status_lists_the_same_entries(repo, answers):
    for status, recorded in answers["list"].items():
        listed = repo.json("list", "--status", status)
        if status == "withheld":
            assert [bool(r.pop("problem")) for r in listed] == [True] * len(recorded)
            recorded = [{key: r[key] for key in r.keys() - {"problem"}} for r in recorded]
        if status == "proposed":
            listed, recorded = without_the_gate(listed), without_the_gate(recorded)
        assert_same(listed, recorded)


def show_only_what_was_read(repo, release):
    """Leave the store alone in the slices, if the release read no documents in place."""
    if release.name == STORE_ONLY:
        paths = {section["file"] for section in repo.json("list", "--origin", "files")}
        repo.git("rm", "-q", "--cached", "--force", *paths)


def test_every_line_of_a_slice_is_still_said_beside_the_documents(repo, answers):
    for line, old in answers["slice"].items():
        if "--" not in line:
            new = repo.run("slice", line).stdout
            said = [row.rpartition(") ")[2] for row in re.findall(r"(?m)^- (.*)", old)]
            assert said and [words for words in said if words not in new] == []


def test_every_slice_reads_the_same(repo, release, answers):
    show_only_what_was_read(repo, release)
    find_drift(repo)
    for line, old in answers["slice"].items():
        new = repo.run("slice", *line.split()).stdout
        if "--at" in line:  # Then the documents were tracked.
            assert {words.removeprefix("- ") in new for words in re.findall("(?m)^- .*", old)} == {
                True
            }
        else:
            assert new == old


def test_every_entry_has_the_same_history(repo, answers):
    for id, recorded in answers["history"].items():
        versions = repo.json("history", id)
        assert len(versions) == len(recorded)
        for version, old in zip(versions, recorded, strict=True):
            for key in ("events", "commits"):
                assert_same(version.pop(key), old.pop(key))
            assert_same([version], [old])


def test_the_log_has_the_same_events(repo, answers):
    assert_same(repo.json("log"), answers["log"])


def test_sync_finds_its_blocks_in_step_and_the_hand_edit_pending(repo, answers):
    recorded, before = answers["sync --check"], repo.entry_files()
    done = repo.run("sync", "--check", status=recorded["status"])
    assert done.stdout + done.stderr == recorded["said"]
    changes = repo.git("status", "--porcelain", "--untracked-files=all").splitlines()
    synced = [line[3:] for line in changes if ".memory/" not in line]
    written = texts(repo, synced)
    repo.run("sync")
    assert EDITED in synced and texts(repo, synced) == written
    assert repo.entry_files() == before


def test_nothing_is_imported_distilled_or_proposed_a_second_time(repo, answers):
    before = repo.entry_files()
    assert repo.json("import") == repo.json("import", "--split") == []
    assert repo.json("import", "export.jsonl") == repo.json("distill") == []
    (rejected,) = answers["list"]["rejected"]
    assert repo.propose(rejected["body"]) == rejected["id"]
    assert repo.entry_files() == before


@pytest.mark.parametrize("type", LOGGED)
async def test_the_log_tab_shows_the_sessions_note_and_what_hooks_delivered(repo, release, type):
    lines = LOGGED[type] + GIVEN[release.name] * (type == "session")
    async with opened(repo.memory(), size=(160, 70)) as screen:
        await screen.click("Log")
        await screen.press("/")
        await screen.type(f"type:{type}")
        assert [line for line in lines if line not in screen.text] == [], screen.text


def test_a_hook_sends_the_recorded_session_only_what_is_new_to_it(repo, release, answers):
    show_only_what_was_read(repo, release)
    billing, search, denied = answers["hooks"]
    sent = hook(repo, billing["payload"])["additionalContext"]
    assert [line for line in sent.split("\n") if line.startswith("- ")] == [
        "- Refunds take five days."
    ]
    assert hook(repo, search["payload"]) == {}
    assert hook(repo, denied["payload"]) == denied["reply"]
    find_drift(repo)
    another = hook(repo, billing["payload"] | {"session_id": "another"})["additionalContext"]
    assert set(billing["reply"]["additionalContext"].split("\n")) < set(another.split("\n"))


def test_every_recorded_step_is_redone_and_undone_byte_for_byte(repo):
    done, undone = steps(repo, "done"), steps(repo, "undone")
    assert done and undone
    # A step is not undone over a hand edit.
    repo.write(EDITED, repo.read(EDITED).replace("five seconds", "two seconds"))
    everything = done + undone
    for command, side, replayed in (
        ("redo", 1, undone),
        ("undo", 0, everything[::-1]),
        ("redo", 1, everything),
    ):
        for edits in replayed:
            repo.run(command)
            names = [name for name in edits if not name.endswith("/.keep")]
            assert texts(repo, names) == [edits[name][side] for name in names]
        assert f"nothing to {command}" in repo.refused(command)


def test_every_pending_proposal_is_approved(repo, answers):
    repo.run("approve", "--all")
    assert repo.inbox() == []
    live = {entry["id"]: entry for entry in repo.json("list")}
    for proposal in answers["list"]["proposed"]:
        if proposal["action"] == "rescope":
            assert live[proposal["target"]]["scope"] == proposal["scope"]
        elif proposal.get("retired"):
            assert repo.entry(proposal["id"])["status"] == "archived"
        else:
            kept = ("type", "scope", "match", "body", "supersedes")
            assert_same([live[proposal["id"]]], [{key: proposal[key] for key in kept}])
            assert live.keys().isdisjoint(proposal["supersedes"])
    assert "Chose a week" in [event["summary"] for event in repo.json("log")]
    assert "five seconds" in repo.read(EDITED)
    repo.run("sync")
    repo.run("sync", "--check")


def test_uninstall_gives_back_the_settings_as_they_were(repo):
    assert all("memtui" in text for text in texts(repo, [".claude/settings.json", *INSTALLED]))
    repo.run("uninstall", "--yes")
    assert (repo.root / ".claude/settings.json").read_bytes() == SETTINGS
    assert texts(repo, INSTALLED) == [None] * len(INSTALLED)


def test_personal_entries_copies_offers_and_sources_read_the_same(team):
    repo, answers = team
    for line, recorded in answers["json"].items():
        listed = repo.json(*line.split())
        if "proposed" in line:
            listed, recorded = without_the_gate(listed), without_the_gate(recorded)
        assert recorded
        assert_same(listed, recorded)
    for path, old in answers["slice"].items():
        assert repo.run("slice", path).stdout == old


def test_a_sources_rule_still_denies_and_the_pin_and_cases_still_hold(team):
    repo, _ = team
    written = {"file_path": "tools/seed.py", "content": "print(1)"}
    reply = hook(repo, {"session_id": "s", "tool_name": "Write", "tool_input": written})
    assert reply["permissionDecision"] == "deny"
    repo.run("check")
    assert "1 ok" in repo.run("eval").output


def test_the_steps_of_work_with_others_are_undone(team):
    repo, _ = team
    for _ in range(3):
        repo.run("undo")
    assert not (repo.root / "services/search/AGENTS.md").exists()
    assert repo.git("diff", "--", "AGENTS.md") == ""
    assert "5544" not in repo.run("slice", "services/billing").stdout
