import itertools
import json
import os
import shutil

import pytest

from memtui.agents.transcripts import capturing, sources
from memtui.store.storage import sessions
from support.transcripts import captured, claude, words, write

RULE = "we never log request bodies"


def test_capture_is_incremental_and_counts_what_it_skips(repo, tmp_path):
    path = write(tmp_path / "t.jsonl", [*claude("first"), {"type": "novel"}, {"type": "user"}])
    last = json.dumps(claude("second")[0])
    with open(path, "a") as file:
        file.write(last[:20])
    assert "skipped 2 records" in repo.run("capture", path).stderr
    with open(path, "a") as file:
        file.write(last[20:] + "\n")
    (note,) = repo.json("capture", path)
    os.remove(path)
    repository = repo.store().repository
    assert [
        m.text for m in sessions.moments(repository, sessions.note(repository, note["id"]))
    ] == ["first", "second"]
    assert "no transcript" in repo.refused("capture", "README.md")


def test_times_in_any_spelling_are_kept_in_utc_and_sort(repo, tmp_path):
    spellings = {
        "2026-03-01T23:30:00-08:00": "2026-03-02T07:30:00Z",
        "Mon, 02 Mar 2026 07:00:00 +0100": "2026-03-02T06:00:00Z",
        "2026-03-02T05:00:00.123Z": "2026-03-02T05:00:00Z",
        1772424000000: "2026-03-02T04:00:00Z",
        1772420400.5: "2026-03-02T03:00:00Z",
        "2026-03-02 10:00:00.123456789+09:00": "2026-03-02T01:00:00Z",
    }
    for n, at in enumerate(spellings):
        rows = [row | {"timestamp": at} for row in claude(RULE, session=str(n), cwd=repo.root)]
        repo.run("capture", write(tmp_path / f"{n}.jsonl", rows))
    notes = sessions.notes(repo.store().repository)
    assert [note.started for note in notes] == list(spellings.values())
    assert [sessions.in_utc(at) for at in ("soon", None, {}, 1e99, -1)] == [""] * 5


def test_secrets_and_personal_data_are_never_stored(repo, tmp_path):
    private = [
        "ghp_" + "q7Zr4Lm9" * 5,
        "ada@example.com",
        "4111 1111 1111 1111",
        "+44 20 7946 0958",
    ]
    text = " ".join(private)
    calls = [
        ("Bash", {"command": f"echo {'x ' * n}{text}"}, f"error {'x ' * n}{text}")
        for n in (0, 190, 240)
    ]
    repo.run("capture", write(tmp_path / "t.jsonl", claude(text, *calls, "x " * 9000 + text)))
    assert len(captured(repo)) == 5
    assert not [secret for secret in (*private, "ghp_q7") if secret in repo.everything_stored()]


def numbered(*turns, session="s"):
    rows = claude(*turns, session=session)
    return [row | {"uuid": f"u{n}"} for n, row in enumerate(rows)]


TURNS = ("one", ("Bash", {"command": "make"}, "error: no rule"), "yes", "yes")


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_checkpoints_and_forks_count_once_in_any_order(repo, tmp_path, order):
    copies = [numbered(*TURNS)[:2], numbered(*TURNS), numbered(*TURNS, "forked", session="f")]
    for n in order:
        repo.run("capture", write(tmp_path / f"{n}/full.jsonl", copies[n]))
    assert sorted(m.text for m in captured(repo)) == ["forked", "make", "one", "yes", "yes"]
    assert len(sessions.notes(repo.store().repository)) <= 2


def test_a_sessions_checkpoints_make_one_note(repo, tmp_path):
    for n in (1, 3, 5):
        write(tmp_path / f"all/{n}/full.jsonl", numbered(*TURNS)[:n])
    write(tmp_path / "all/metadata.json", [{"about": "no transcript"}])
    (note,) = repo.json("capture", str(tmp_path / "all"))
    assert [m.text for m in captured(repo)] == ["one", "make", "yes", "yes"]
    assert note["blockers"] == ["make → error: no rule"]
    assert "holds no transcript" in repo.refused("capture", "services")


def test_records_with_only_a_time_count_once(repo, tmp_path):
    rows = [
        row | {"timestamp": f"2027-01-02T09:00:0{n}Z"} for n, row in enumerate(claude("a", "a"))
    ]
    repo.run("capture", write(tmp_path / "1.jsonl", rows), write(tmp_path / "2.jsonl", rows))
    assert words(repo) == [("a", "")] * 2


def test_hooks_capture_and_what_is_pruned_does_not_come_back(repo, agent, tmp_path, monkeypatch):
    repo.add("A store")
    agent.raw("PreCompact", transcript_path=write(tmp_path / "t.jsonl", numbered(RULE)))
    assert words(repo) == [(RULE, "")]
    (tmp_path / "config.toml").write_text("session_megabytes = 0\n")
    with monkeypatch.context() as patch:
        patch.setenv("MEMTUI_CONFIG", str(tmp_path / "config.toml"))
        repo.run("capture", write(tmp_path / "other.jsonl", claude("hello", session="o")))
    assert not list(repo.root.glob(".git/memtui/sessions/*.jsonl"))
    repo.run("capture", write(tmp_path / "f.jsonl", numbered(RULE, "anew", session="f")))
    assert words(repo) == [("anew", "")]


def test_a_result_finds_its_call_in_the_next_capture(repo, tmp_path):
    rows = numbered(*TURNS)
    for some in (rows[:2], rows[2:]):
        repo.run("capture", write(tmp_path / "t.jsonl", some))
    assert [m.text for m in captured(repo)] == ["one", "make", "yes", "yes"]


def test_a_note_without_marks_goes_on_and_is_not_repeated(repo, tmp_path):
    path = write(tmp_path / "t.jsonl", numbered("one", "two")[:1])
    repository, (transcript,) = repo.store().repository, sources.opened(path)
    cursor = {"position": os.path.getsize(path), "is_done": True, "seen": transcript.modified}
    old = sessions.Note(transcript.id, "claude", cursor=cursor)
    sessions.keep(repository, old, [sessions.Moment("person", "one")])
    assert capturing.capture(repository, [transcript]).notes == []
    repo.run("capture", write(tmp_path / "f.jsonl", numbered("one", "two")))
    assert words(repo) == [("one", ""), ("two", "")]


def test_a_published_branch_is_offered_and_read_once(repo):
    repo.git("checkout", "-q", "-b", ref := "entire/checkpoints/v1")
    for name in ("one", "two"):
        rows = [row | {"timestamp": "2020-01-02T09:00:00Z"} for row in claude(name, session=name)]
        write(repo.root / f"ab/{name}/full.jsonl", rows)
    repo.git("add", "ab")
    repo.git("commit", "-qm", "Publish")
    blob = repo.git("rev-parse", "HEAD:ab/two/full.jsonl").strip()
    repo.git("checkout", "-q", "-")
    shutil.move(repo.root / f".git/objects/{blob[:2]}/{blob[2:]}", repo.root.parent / "blob")
    assert f"memtui capture --branch {ref}" in repo.run("capture").stderr
    assert "1 file that this clone lacks" in repo.run("capture", "--branch", ref).stderr
    assert words(repo) == [("one", "")]
    shutil.move(repo.root.parent / "blob", repo.root / f".git/objects/{blob[:2]}/{blob[2:]}")
    assert [note["goal"] for note in repo.json("capture", "--branch", ref)] == ["two"]
    os.remove(repo.root / f".git/objects/{blob[:2]}/{blob[2:]}")
    assert "lacks" not in repo.run("capture", "--branch", ref).stderr
    assert "no ref" in repo.refused("capture", "--branch", "--all")
    assert "holds no transcript" in repo.refused("capture", "--branch", "HEAD")
