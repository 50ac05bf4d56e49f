import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.agents.drafting import catches
from memtui.agents.impact import measuring
from memtui.agents.transcripts import changes, trimming
from memtui.store.storage import sessions, user_config
from support import transcripts

RULE = "---\nid: rule0001\ntype: rule\nforbid: {content: '%s'}\nenforce: warn\n---\nKeep off.\n"
ROOT, FILE = "/home/sample/shop", "web/routes/i.tsx"
PATH = f"{ROOT}/{FILE}"
WRITE = {"file_path": PATH, "content": "a\nzap(1)\n"}
PATCH = f"*** Begin Patch\n*** Update File: {FILE}\n@@\n-a\n+zap(1)\n*** End Patch"
UNTOLD = "In 1 session, the text of some edits is not known"


def edit(old, new, path=FILE, error=""):
    return "Edit", {"file_path": f"{ROOT}/{path}", "old_string": old, "new_string": new}, error


def claude(turn, **details):
    rows = transcripts.claude(turn, cwd=ROOT)
    return [rows[0], rows[1] | {"toolUseResult": details}]


def codex(change, status="completed"):
    item = {"type": "FileChange", "id": "1", "changes": {PATH: change}, "status": status}
    return [
        {"type": "session_meta", "payload": {"id": "s", "cwd": ROOT}},
        {"type": "event_msg", "payload": {"type": "item_completed", "item": item}},
    ]


def gemini(**shown):
    call = {"id": "1", "name": "write_file", "args": WRITE, "status": "success"}
    said = {"type": "gemini", "toolCalls": [call | {"resultDisplay": shown}]}
    return [{"projectHash": "h", "sessionId": "s"}, said]


def copilot(tool, arguments, success=True):
    call = {"toolCallId": "1", "toolName": tool, "arguments": arguments}
    return [
        {"type": "session.start", "data": {"sessionId": "s", "context": {"cwd": ROOT}}},
        {"type": "tool.execution_start", "data": call},
        {"type": "tool.execution_complete", "data": {"toolCallId": "1", "success": success}},
    ]


def opencode(**metadata):
    state = {"status": "completed", "input": WRITE, "metadata": metadata}
    said = {"info": {"role": "assistant"}, "parts": [{"tool": "write", "state": state}]}
    return [{"info": {"id": "s", "directory": ROOT}, "messages": [said]}]


def cursor(tool, arguments, _=""):
    call = {"type": "tool_use", "name": tool, "input": arguments}
    return [{"role": "assistant", "message": {"content": [call]}}]


def specstory(tool, shown):
    return (
        f'_**Agent (2020-03-01 12:00:00Z)**_\n\n<tool-use data-tool-type="write" '
        f'data-tool-name="{tool}"><details>\n{shown}\n</details></tool-use>\n'
    )


@pytest.fixture
def ruled(commit):
    commit(
        "2020-02-01",
        {".memory/scopes/rule.md": RULE % r"^zap\(|redacted", ".gitignore": "*.local\n"},
    )


def found(repo):
    impact = measuring.measure(repo.memory())
    deeds = [(o.moment, o.deed) for one in impact.entries for o in one.offences]
    return sorted(deeds), UNTOLD in " ".join(impact.notes)


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        (claude(edit("a", "zap(1)")), "broken"),
        (claude(edit("a", "zap(1)", error="no match")), "kept"),
        (claude(edit("zap(0)", "zap(1)")), "kept"),
        (claude(edit("p(", "zap("), originalFile="a\np(1)\n"), "broken"),
        (claude(edit("p(", "zap("), originalFile="un p(1)\n"), "kept"),
        (claude(("Write", WRITE, ""), type="create"), "broken"),
        (claude(("Write", WRITE, ""), originalFile="zap(1)\r\nb\r\n"), "kept"),
        (claude(("Write", WRITE, ""), structuredPatch=[{"lines": [" a", "+zap(1)"]}]), "broken"),
        (claude(("Write", WRITE, "")), "untold"),
        (codex({"type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+zap(1)\n"}), "broken"),
        (codex({"type": "update", "unified_diff": "@@ -1 +1 @@\n zap(1)\n+b\n"}), "kept"),
        (codex({"type": "add", "content": "zap(1)"}), "broken"),
        (codex({"type": "add", "content": "zap(1)"}, "declined"), "kept"),
        (gemini(originalContent=None), "broken"),
        (gemini(originalContent="zap(1)"), "kept"),
        (gemini(), "untold"),
        (copilot("create", {"path": PATH, "file_text": "zap(1)"}), "broken"),
        (copilot("apply_patch", PATCH), "broken"),
        (copilot("apply_patch", PATCH, success=False), "kept"),
        (opencode(exists=False), "broken"),
        (opencode(exists=True), "untold"),
        (cursor(*edit("a", "zap(1)")), "broken"),
        (cursor("Write", WRITE), "untold"),
        (specstory("apply_patch", f"**Add: `{PATH}`**\n\n```diff\n+zap(1)\n```"), "broken"),
        (specstory("x", f"Edit file: {PATH}\n\n**Chunk 1**\n```diff\n+ zap(1)\n```"), "broken"),
        (specstory("Edit", f"```text\nThe file {PATH} has been updated.\n```"), "untold"),
    ],
)
def test_each_hosts_edit_gets_the_hooks_verdict(ruled, repo, rows, verdict):
    file = repo.root.parent / "transcript"
    file.write_text(rows if isinstance(rows, str) else "".join(json.dumps(r) + "\n" for r in rows))
    repo.run("capture", str(file))
    deeds = [(0, f"+ zap(1) ({FILE})")] * (verdict == "broken")
    assert found(repo) == (deeds, verdict == "untold")


def test_edits_in_a_row_share_a_moment_and_each_counts(ruled, repo, work, counted):
    first = (edit("a", "zap(1)"), edit("b", "zap(2)"))
    work("2020-03-01", *first)
    assert counted("broken") == {"Keep off": (2,)}
    both = [
        {"old_string": "c", "new_string": "zap(3)"},
        {"old_string": "d", "new_string": "zap(4)"},
    ]
    work("2020-03-01", *first, ("MultiEdit", {"file_path": PATH, "edits": both}, ""))
    assert found(repo) == (
        [(m, f"+ zap({n}) ({FILE})") for m, n in ((1, 1), (1, 2), (2, 3))],
        False,
    )


def test_an_edits_text_stays_private(ruled, repo, work):
    secret = "DB_PASSWORD=q7Rw2ZkP9xLm4VbT"
    outside = (edit("a", "zap(ibex)", name) for name in ("a.local", "../b.ts", ".git/config"))
    work("2020-03-01", *outside, edit("a", secret), edit("a", "zap(zebra)"), "No, not so")
    assert found(repo) == ([(3, f"+ zap(zebra) ({FILE})")], False)
    assert "ibex" not in repo.everything_stored() and secret not in repo.everything_stored()
    sent = repo.run("distill", "--agent", "claude", "--dry-run").output
    assert "not so" in sent and "zebra" not in sent + repo.run("report", "--markdown").output


def test_a_long_edit_is_cut_and_pushes_out_no_words(ruled, repo, work, monkeypatch):
    monkeypatch.setattr(trimming, "_EDITS_BYTES", 1000)
    work("2020-03-01", edit("a", "zap(1)\n" + "b c\n" * 20_000), edit("a", "zap(2)"), "Thanks")
    assert found(repo) == ([(1, f"+ zap(1) ({FILE})")], True)
    (note,) = sessions.notes(repo.store().repository)
    assert note.edits_size < 60_000 and transcripts.words(repo)[-1][0] == "Thanks"


def test_pruning_takes_edits_before_any_copy(ruled, repo, work, monkeypatch):
    work("2020-03-01", edit("a", "zap(zebra)"))
    assert found(repo)[0]
    repository = repo.store().repository
    room = {"session_megabytes": (sessions.notes(repository)[0].size + 1) / 1024**2}
    settings = {**user_config.read(), **room}
    monkeypatch.setattr(user_config, "read", lambda: settings)
    sessions.prune(repository)
    assert "zebra" not in repo.everything_stored() and len(transcripts.captured(repo)) == 2
    assert found(repo) == ([], True)


def test_an_earlier_note_goes_on_with_its_moments_numbers(ruled, repo, work):
    work("2020-03-01", edit("a", "zap(1)"))
    (stored,) = (repo.root / ".git/memtui/sessions").glob("*.edits")
    stored.unlink()
    note = json.loads(stored.with_suffix(".json").read_text())
    del note["edits_size"]
    stored.with_suffix(".json").write_text(json.dumps(note))
    work("2020-03-01", edit("a", "zap(1)"), edit("a", "zap(2)", "README.md"))
    assert found(repo) == ([(2, "+ zap(2) (README.md)")], True)


def test_a_draft_is_tried_on_edits_and_shows_the_line(commit, repo, work, counted):
    commit("2020-02-01", {"CLAUDE.md": "## Logs\n\nNo `console.log` in `web/`.\n"})
    work("2020-03-01", edit("a", "console.log(1)"), edit("a", "console.log(2)", "services/a.ts"))
    assert counted("broken") == {"Logs": (1,)}
    memory = repo.memory()
    (draft,) = memory.health.drafted_rules()
    caught = catches.of(memory.store, [draft.rule])[draft.rule.id]
    assert caught.lines(3, memory.repository)[-1] == f"  2020-03-01 + console.log(1) ({FILE})"
    assert "console.log(1)" not in " ".join(caught.lines(3))


@given(*[st.lists(st.sampled_from(["a", "b", "zap", ""]), max_size=12).map("\n".join)] * 2)
def test_the_kept_lines_add_what_the_whole_file_does(before, after):
    kept = changes.narrowed(sessions.EditedText(before, after))
    added = (max(new.count("zap") - old.count("zap"), 0) for old, new in (kept, (before, after)))
    assert len(set(added)) == 1
