import json

import pytest

from memtui.store.formats import claude_folders
from support.screen import opened


async def test_a_move_is_marked_shown_with_its_commit_fixed_and_undone(shop):
    shop.git("mv", "web", "site")
    shop.commit("Rename the web folder")
    async with opened(shop.memory(), "web") as screen:
        assert "! code moved" in screen.text
        await screen.click("Health")
        await screen.click("MOVED")
        assert "Rename the web folder" in screen.text and "→ site/" in screen.text
        await screen.press("f")
        assert "MOVED" not in screen.text and len(shop.json("list", "site")) == 2
        await screen.press("z")
        assert "MOVED" in screen.text


@pytest.mark.parametrize(
    "files",
    [
        {"a": "id: a\nsupersedes: old\n---\none", "b": "id: b\nsupersedes: old\n---\ntwo"},
        {"x": "id: x\nsupersedes: y\n---\none", "y": "id: y\nsupersedes: x\n---\ntwo"},
        {"a": "id: d\n---\none", "b": "id: d\n---\ntwo"},
        {"a": "id: d\n---\none", ".archive/a": "id: d\n---\none"},
        {"a": "\n---\nUse ghp_q7Rw2ZkP9xLm4VbT6nYc1HsD8fJg3KaE5uWo"},
        {"a": "stale_after: 2020-01-01\n---\none"},
        {"a": "\n---\nMock the API calls", "web/b": "\n---\nAPI calls are mocked"},
        {"services/billing/a": "\n---\nUse the queue", "services/search/a": "\n---\nUse the queue"},
    ],
)
async def test_one_key_fixes_it(repo, files):
    for name, text in files.items():
        repo.write(f".memory/scopes/{name}.md", f"---\n{text}\n")
    before = repo.entry_files()
    async with opened(repo.memory()) as screen:
        await screen.click("Health 1")
        await screen.press("f")
        assert "Nothing is wrong" in screen.text
        await screen.press("z")
    assert repo.entry_files() == before


async def test_the_past_is_read_only(shop):
    async with opened(shop.memory(), "services/billing") as screen:
        await screen.press("T")
        await screen.type("2026-10-01")
        await screen.press("enter", "x")
        assert "come off the order" in screen.text and "read-only" in screen.text
        await screen.press("T")
        assert "attach to the line" in screen.text


async def test_a_rule_is_rehearsed_before_it_blocks(repo):
    repo.write("a.py", "float(1)\n")
    repo.commit("Use a float")
    repo.propose("Use cents", "--forbid-content", r"float\(", "--why", "exact")
    async with opened(repo.memory()) as screen:
        await screen.press("]")
        assert "denied 1 of the last 200" in screen.text and "Use a float" in screen.text
        await screen.press("e", "ctrl+s")
        assert "Save again to make it block" in screen.text


async def test_sessions_are_counted_distilled_and_lead_back_to_the_moment(repo, agent_cli):
    repo.add("Frozen", "--forbid-edit")
    said = ["add a login page", "we never log request bodies, they hold patient data"]
    rows = [
        {"type": "user", "cwd": str(repo.root), "sessionId": "s", "message": {"content": s}}
        for s in said
    ]
    repo.write(
        f"{claude_folders.project(str(repo.root))}/s.jsonl", "\n".join(map(json.dumps, rows))
    )
    edit = {"session_id": "s", "tool_name": "Write", "tool_input": {"file_path": "a.py"}}
    repo.spawn("hook", "claude", "PreToolUse", input=json.dumps(edit))
    async with opened(repo.memory()) as screen:
        await screen.click("1 new session")
        assert "we never log request bodies" in screen.text
        await screen.press("L")
        assert "▶ person      we never log" in screen.text
        assert "needs no approval, not sent to agents" in screen.text
        await screen.press("escape")
        assert "1 waiting" in screen.text
        await screen.press("[", "[", "[", "escape")
        await screen.click("denied 1 time")
        assert "denied 1: Changing a.py" in screen.text
        await screen.until(lambda: "new session" not in screen.text)


async def test_low_scorers_come_last_and_links_are_followed(shop):
    shop.add("Keep `Order.total` an integer", "--scope", "web")
    async with opened(shop.memory(), "web") as screen:
        await screen.click("Keep Order.total")
        await screen.press("L", "enter")
        assert "Discounts" in screen.cursor
        await screen.press("]", "G")
        assert "would lower a safeguard" in screen.text


async def test_a_fix_does_not_skip_other_findings_about_the_same_entry(repo):
    repo.write(".memory/scopes/web/a.md", "---\nstale_after: 2020-01-01\n---\nUse queues\n")
    for scope in ("billing", "search"):
        repo.write(f".memory/scopes/services/{scope}/{scope}.md", "Prices show two decimals\n")
    repo.commit()
    repo.git("mv", "web", "site")
    repo.commit("Rename the web folder")
    async with opened(repo.memory()) as screen:
        await screen.click("Health 3")
        assert "MOVED" in screen.cursor
        await screen.press("f")
        await screen.shows("2 findings")
        assert "STALE" in screen.cursor


async def test_a_rescope_in_the_log_shows_both_paths(repo):
    id = repo.add(
        "Money is integer cents in every table and message", "--scope", "services/billing"
    )
    deep = "services/search/a/very/long/way/down"
    for path in ("services/search", f"{deep}/here/", f"{deep}/there/"):
        repo.run("rescope", id, "--to", path)
    repo.commit()
    repo.run("undo")
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("[", "[")
        assert "services/billing → services/search  “Money is" in screen.text
        assert "…/here → …/there  “Money is" in screen.text
        assert "…/search → …/search/a/very/long/way/down/here  " in screen.text
        assert "Undid the last change to “Money" in screen.text


async def test_a_section_for_commits_gets_when_or_is_kept(repo):
    guide = "# Shop\n\n## Commits\n\n" + "- Say why the change is made.\n" * 20
    repo.write("AGENTS.md", guide)
    repo.commit()
    async with opened(repo.memory()) as screen:
        await screen.click("Health 1")
        assert "ONE TASK" in screen.cursor and "choose what waits" in screen.text
        await screen.press("f", "enter")
        await screen.shows("Nothing is wrong")
        assert [entry["when"] for entry in repo.json("list")] == [["commit"]]
        await screen.press("z")
        await screen.shows("ONE TASK")
        await screen.press("F")
        await screen.shows("Nothing is wrong")
    assert repo.read("AGENTS.md") == guide


async def test_a_path_fix_shows_its_words_before_it_is_applied(repo):
    repo.write("web/new.ts", "export const fresh = 1\n")
    repo.add("See `web/new.ts`.")
    repo.commit()
    repo.git("mv", "web/new.ts", "web/newer.ts")
    async with opened(repo.memory()) as screen:
        await screen.click("Health")
        await screen.click("DRIFT")
        assert "before: See" in screen.text and "after:" in screen.text
        await screen.press("f")
        assert repo.slice() == ["See `web/newer.ts`."]


async def test_a_ends_a_sections_drift_and_z_brings_it_back(repo):
    repo.write("web/old.ts", "export const old = 1\n")
    repo.write("AGENTS.md", "# Shop\n\nWe once had `web/old.ts`.\n")
    repo.commit()
    repo.git("rm", "-q", "web/old.ts")
    repo.commit()
    async with opened(repo.memory()) as screen:
        await screen.click("Health")
        await screen.click("DRIFT")
        await screen.press("a")
        await screen.shows("Nothing is wrong")
        await screen.press("z")
        await screen.shows("DRIFT")
