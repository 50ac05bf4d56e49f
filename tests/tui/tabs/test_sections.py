"""The app on a repository that has only its own instruction files."""

import time

import pytest

from memtui.tui.state.checkup import Checkup
from support.documents import GUIDE, committed
from support.screen import opened


@pytest.fixture(autouse=True)
def guide(repo):
    committed(repo, {"AGENTS.md": GUIDE})


async def test_the_first_screen_has_the_sections_and_writes_nothing(repo):
    async with opened(repo.memory(), size=(100, 30)) as screen:
        assert "GUIDE    Release" in screen.text and "AGENTS.md" in screen.text
        await screen.press("slash", *"force", "enter")
        assert "Never" in screen.cursor and "Never do any of these." in screen.text
    assert not repo.git("status", "--porcelain")


async def test_history_shows_a_word_diff_from_git(repo):
    committed(repo, {"AGENTS.md": GUIDE.replace("Read this first", "Read this often")})
    async with opened(repo.memory(), size=(100, 30)) as screen:
        await screen.press("t")
        await screen.shows("Write the guide")
        assert "first" in screen.text and "often" in screen.text


async def test_edit_archive_and_commit(repo):
    async with opened(repo.memory(), size=(100, 30)) as screen:
        await screen.press("e", "!", "ctrl+s")
        assert repo.read("AGENTS.md") == GUIDE.replace("first.", "first.!")
        await screen.press("x")
        assert "Read this" not in repo.read("AGENTS.md") + screen.text
        await screen.press("z", "c", "enter")
        await screen.shows("Committed")
    assert repo.git("show", "HEAD:AGENTS.md").startswith("# Shop\n\nRead this first.!")


async def test_a_key_that_a_file_cannot_hold_offers_the_store(repo):
    async with opened(repo.memory(), size=(140, 36)) as screen:
        await screen.press("e")
        await screen.click("the reason")
        await screen.press("x", "ctrl+s")
        assert "Save again to move it there" in screen.text
        await screen.press("ctrl+s")
    assert [(e["body"], e["why"]) for e in repo.json("list")] == [("Read this first.", "x")]


async def test_rescope_moves_to_a_folders_file_or_offers_the_store(repo):
    async with opened(repo.memory(), size=(120, 36)) as screen:
        await screen.press("m", *"web")
        assert "from AGENTS.md to web/AGENTS.md" in screen.text
        await screen.press("enter")
        assert repo.read("web/AGENTS.md") == "# Shop\n\nRead this first.\n"
        await screen.press("m", *"README", "enter")
        assert "into the store" in screen.text
        await screen.press("y")
    assert [entry["match"] for entry in repo.json("list")] == [["/README.md"]]


async def test_an_outside_edit_shows_as_uncommitted_and_one_key_accepts_it(repo):
    async with opened(repo.memory(), size=(100, 30)) as screen:
        repo.write("AGENTS.md", GUIDE.replace("first.", "last."))
        await screen.shows("uncommitted  AGENTS.md")
        await screen.press("a")
        assert "Accepted" in screen.text
    assert "Read this last." in repo.run("slice", "--for", "codex").stdout


async def test_a_proposal_is_approved_under_a_heading(repo):
    repo.propose("Skip hooks.")
    async with opened(repo.memory(), size=(100, 30)) as screen:
        await screen.press("]", "u", *"force", "enter")
    assert "- Force-push to main.\n\nSkip hooks.\n" in repo.read("AGENTS.md")


async def test_history_leaves_out_the_lines_that_did_not_change(repo):
    text = "".join(f"- Point {n}\n" for n in range(60))
    committed(repo, {"AGENTS.md": text})
    committed(repo, {"AGENTS.md": text.replace("Point 50", "Changed 50")})
    async with opened(repo.memory(), size=(100, 40)) as screen:
        await screen.press("t")
        await screen.shows("Changed")
        assert "Point 20" not in screen.text


async def test_the_headings_to_approve_under_name_their_files_and_the_typed_one_leads(repo):
    text = "# Code style notes\n\n## Checklist\n\nLint.\n\n## Style of code\n\nShort.\n\n"
    committed(repo, {"CLAUDE.md": text + "## Code style\n\nPlain.\n", "GEMINI.md": "## Style\nX."})
    repo.propose("Skip hooks.")
    async with opened(repo.memory(), size=(100, 30)) as screen:
        await screen.press("]", "u")
        rows = [row for row in screen.text.split("\n") if "GUIDE    Style  " in row]
        assert ["AGENTS.md" in row for row in rows] == [True, False] and "GEMINI.md" in rows[1]
        await screen.type("Code Style")
        await screen.press("enter")
    assert "Plain.\n\nSkip hooks.\n" in repo.read("CLAUDE.md")


async def test_keys_typed_while_the_changes_are_read_reach_the_commit(repo, monkeypatch):
    memory = repo.memory()
    read = type(memory.git).pending
    monkeypatch.setattr(type(memory.git), "pending", lambda git: time.sleep(1.5) or read(git))
    async with opened(memory, size=(100, 30)) as screen:
        await screen.press("x")
        await screen.pilot.press("c", *"Trim", "enter")
        await screen.shows("Committed")
    assert repo.git("log", "-1", "--format=%s").strip().endswith("Trim")


async def test_a_confirmed_row_goes_before_the_next_check(repo, monkeypatch):
    committed(repo, {"tools/ship.sh": "ship\n", "AGENTS.md": "## Ship\n\nRun `tools/ship.sh`.\n"})
    repo.git("rm", "tools/ship.sh")
    repo.commit()
    async with opened(repo.memory(), size=(120, 30)) as screen:
        await screen.click("Health 1")
        monkeypatch.setattr(Checkup, "again", lambda self: None)
        await screen.press("a")
        assert "Confirmed" in screen.text and "DRIFT" not in screen.text


async def test_a_dismissed_draft_goes_before_the_next_check(repo, monkeypatch):
    committed(repo, {"AGENTS.md": "## Git\n\nNever run `git push --force`.\n"})
    async with opened(repo.memory(), size=(120, 30)) as screen:
        await screen.click("Health")
        assert "DRAFTED RULE" in screen.text
        monkeypatch.setattr(Checkup, "again", lambda self: None)
        await screen.press("F")
        assert "DRAFTED RULE" not in screen.text
