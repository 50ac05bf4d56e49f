from support.screen import opened


async def test_each_move_is_shown_with_its_losses_and_accepted_or_skipped(repo):
    repo.write("notes.md", "# Shop\nUse uv.\n## Python\nType it.\n## In `web/`\nNo warnings.\n")
    repo.run("import", "notes.md")
    async with opened(repo.memory()) as screen:
        await screen.press("S")
        for text in ("2 moves", "names a language", "elsewhere in the root: ~", "README.md"):
            assert text in screen.text
        await screen.press("d")
        assert "without hooks, codex" in screen.text
        await screen.press("a")
    assert sorted((p["scope"], p["match"]) for p in repo.inbox()) == [
        ("", []),
        ("", []),
        ("web", []),
    ]
