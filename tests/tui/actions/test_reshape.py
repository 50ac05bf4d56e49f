from support.screen import opened

LIST = "Never do these.\n\n- Zip logs.\n- Mock time.\n- Add sleeps."


async def test_ticked_cuts_are_previewed_made_and_merged_again(repo):
    repo.propose(LIST)
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("]", "C")
        assert "Part 1 of 3" in screen.text
        await screen.press("n", "enter")
        assert "No cut is ticked" in screen.text
        await screen.press("j", "space")
        assert "Part 2 of 2" in screen.text
        await screen.press("enter")
        assert len(repo.inbox()) == 2
        await screen.press("M")
        assert "Mark the rows" in screen.text
        await screen.press("ctrl+a", "M")
        assert [proposal["body"] for proposal in repo.inbox()] == [LIST]


async def test_only_the_changed_keys_are_set_on_the_marked_rows(repo):
    ids = repo.add("One", "--when", "review", "--tag", "own"), repo.add("Two", "--type", "guide")
    before = repo.entry_files()
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("2", "ctrl+a", "p", "tab", "tab")
        await screen.type("ci")
        await screen.press("tab", "tab")
        await screen.type("codex")
        await screen.press("x", "enter")
        assert "There is no host" in screen.text
        await screen.press("backspace", "enter")
        assert [(e.type, e.tags, e.when, e.agents) for e in map(repo.memory().get, ids)] == [
            ("fact", ("own", "ci"), ("review",), ("codex",)),
            ("guide", ("ci",), (), ("codex",)),
        ]
        await screen.press("z")
    assert repo.entry_files() == before


async def test_every_type_and_key_fits_a_small_screen(repo):
    repo.add("One", "--type", "reference", "--agent", "claude")
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("2", "e")
        assert "reference" in screen.text and "For hosts      claude" in screen.text
        await screen.press("escape", "Y")
        assert "guides" in screen.text and "references" in screen.text
