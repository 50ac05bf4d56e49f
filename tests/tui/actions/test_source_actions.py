"""Adding, updating and removing a source from the command palette."""

from support.screen import opened
from support.sources import CENTS, organisation, put


async def command(screen, words):
    await screen.press("ctrl+p")
    await screen.type(words.lower())
    await screen.shows(words)
    await screen.press("enter")


async def test_a_source_is_reviewed_before_it_is_written(repo):
    org = organisation(repo)
    async with opened(repo.memory()) as screen:
        await command(screen, "Add a source")
        await screen.shows("a name for it")
        await screen.type("all")
        await screen.press("enter")
        await screen.shows("has a meaning of its own")
        await screen.press("ctrl+u")
        for answer in ("org", "../conventions"):
            await screen.type(answer)
            await screen.press("enter")
        await screen.shows("org: 4 added")
        assert repo.slice() == []
        await screen.press("enter")
        await screen.shows("Added the source org")
        assert any("integer cents" in row and " org " in row for row in screen.text.split("\n"))
        put(org, CENTS, "Money is [b]mills.")
        org.commit()
        for key, is_written in (("escape", False), ("enter", True)):
            await command(screen, "Update the sources")
            await screen.shows("+Money is [b]mills.")
            await screen.press(key)
            assert ("Money is [b]mills." in repo.slice()) == is_written
        await screen.press("x")
        await screen.shows("only read here")
        await command(screen, "Remove a source")
        await screen.shows("its name: org")
        await screen.type("org")
        await screen.press("enter")
        await screen.shows("Removed the source org")
        assert "never print" not in screen.text
        await screen.press("z")
        await screen.shows("never print")
