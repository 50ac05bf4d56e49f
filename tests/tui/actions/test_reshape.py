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


async def test_a_person_ticks_which_parts_wait_for_a_commit(repo):
    points = "".join(f"- Point {n} says something that takes up a line.\n" for n in range(12))
    early = "- Add [b]tests as you go.\n- Always use `git mv`.\n"
    repo.write("AGENTS.md", guide := f"## Commits\n\n{early}{points}")
    repo.commit()
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("]", "]")
        await screen.shows("might wait for a commit")
        await screen.press("g", "f")
        for shown in (
            "[x] Add [b]tests",
            "[ ] Always",
            "runs git mv",
            "13 of 14",
            "memtui install",
        ):
            assert shown in screen.text
        await screen.press("space")
        assert "12 of 14 wait for a commit" in screen.text and repo.read("AGENTS.md") == guide
        await screen.press("enter")
        assert repo.read("AGENTS.md").endswith(f"before a commit.\n\n{early}")
        await screen.press("z")
    assert repo.read("AGENTS.md") == guide
