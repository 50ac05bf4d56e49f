"""The app on a repository that has only its own instruction files."""

import pytest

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
        assert repo.read("web/AGENTS.md") == "# web\n\nRead this first.\n"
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
