from support.screen import opened
from support.transcripts import capture

FILE = ".memory/evals.toml"


def read(repo, path):
    return ("Read", {"file_path": str(repo.root / path)}, "")


async def test_a_moment_becomes_a_case_that_is_committed_or_undone(repo):
    cents = repo.add("Prices are whole cents", "--scope", "services/billing")
    root = repo.add("Use uv")
    repo.add("Walrus prices", "--mine")
    said = "No, that is wrong: keep [b]prices in cents, mail bo@example.org"
    turns = (read(repo, "../elsewhere.txt"), read(repo, "services/billing/pricing.py"))
    capture(repo, "Hello", read(repo, "README.md"), said, *turns)
    repo.commit()
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("[", "[", "m", "t")
        for shown in ("will be committed", "[b]prices", "services/billing/pricing.py", "arrives"):
            assert shown in screen.text
        assert "bo@" not in screen.text and "Walrus" not in screen.text
        await screen.press("ctrl+s")
        assert "Nothing is ticked" in screen.text
        await screen.press("e", "j", "e", "a")
        await screen.press("ctrl+s")
        (case,) = repo.memory().cases()
        assert (case.path, case.expect, case.avoid) == (
            "services/billing/pricing.py",
            (cents,),
            (root,),
        )
        assert case.prompt.endswith("mail [redacted e-mail address]")
        await screen.press("z")
        assert not (repo.root / FILE).exists()
        await screen.press("Z", "c")
        await screen.press("enter")
    assert repo.git("show", "--name-only", "--format=") == FILE
    assert "update the eval cases" in repo.git("log", "-1", "--format=%s").lower()
    assert f'"{cents}", # Prices are whole cents\n' in repo.read(FILE)


async def test_sections_with_one_heading_are_told_apart_by_their_files(repo):
    repo.write("AGENTS.md", "## Tests\n\nOne.\n")
    repo.write("web/AGENTS.md", "## Tests\n\nTwo.\n")
    repo.commit()
    capture(repo, "Hello", read(repo, "web/a.ts"))
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("[", "[", "t")
        assert " AGENTS.md · arrives" in screen.text and "web/AGENTS.md · arrives" in screen.text


async def test_another_path_changes_what_arrives(repo):
    repo.add("Use React", "--scope", "web")
    capture(repo, "Hello")
    async with opened(repo.memory()) as screen:
        await screen.press("[", "[", "t")
        assert "Nothing arrives" in screen.text
        await screen.press("shift+tab", *"web", "enter")
        await screen.shows("Use React")
        await screen.press("e", "ctrl+s")
    assert repo.json("eval")[0]["path"] == "web"
