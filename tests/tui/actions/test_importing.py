from support.screen import opened


async def test_a_person_chooses_the_sources_before_anything_is_filed(repo):
    repo.write("AGENTS.md", "## A\n\nOne.\n\n## B\n\nTwo.\n")
    for number in range(3):
        repo.write(f".serena/memories/{number}/note.md", f"Note {number}.\n")
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("i")
        for text in (
            "2 proposals · ~",
            ".serena/memories/  3 files",
            "2 of 2 sources: 5 proposals",
        ):
            assert text in screen.text
        await screen.press("escape")
        assert repo.inbox() == []
        await screen.press("i", "a", "enter")
        assert "Nothing is ticked" in screen.text
        await screen.press("space", "enter")
    assert [p["body"] for p in repo.inbox()] == ["One.", "Two."]
