from support.screen import opened


def sections(*bodies):
    return "".join(f"## On {body}\n\n{body}\n\n" for body in bodies)


def imported(repo):
    repo.write("AGENTS.md", sections("Alpha one", "Beta two", "Gamma three"))
    repo.write("web/AGENTS.md", sections("Delta four", "Epsilon five"))
    repo.run("import")
    return opened(repo.memory())


async def test_one_key_each_and_the_cursor_moves_on_past_headings(repo):
    async with imported(repo) as screen:
        await screen.press("]", "a", "n", "r")
        assert "Delta four" in screen.cursor
        await screen.press("R")
        await screen.type("untrue")
        await screen.press("enter", "e", "!", "ctrl+s", "m")
        await screen.type("billing")
        await screen.press("enter")
        assert "Nothing is waiting" in screen.text
    assert {(e["scope"], e["body"]) for e in repo.json("list")} == {
        ("", "Alpha one"),
        ("web", "Epsilon five!"),
        ("services/billing", "Beta two"),
    }
    assert repo.json("list", "--status", "rejected")[1]["rejected"]["why"] == "untrue"


async def test_a_key_on_a_heading_settles_the_group_in_one_step(repo):
    async with imported(repo) as screen:
        await screen.press("]", "k")
        assert "3 proposals from AGENTS.md" in screen.text
        await screen.press("a", "r")
        assert (len(repo.slice("web")), repo.inbox()) == (3, [])
        await screen.press("z", "z")
        assert "5 waiting" in screen.text


async def test_a_large_group_is_written_behind_a_progress_bar(repo):
    repo.write("AGENTS.md", sections(*(f"Point {n}" for n in range(60))))
    repo.run("import")
    async with opened(repo.memory()) as screen:
        await screen.press("]", "A")
        assert "Approved 60 proposals" in screen.text
    assert len(repo.json("log")) == 1


async def test_a_lookalike_is_shown_and_can_be_replaced(shop):
    async with opened(shop.memory()) as screen:
        await screen.press("slash")
        await screen.type("any order status:proposed")
        await screen.press("enter")
        for text in ("Reads like", "three seven", "reaches 9 files", "if not SeenEvent.claim"):
            assert text in screen.text
        await screen.press("s", "enter")
    assert shop.entry("j8wb3rt5")["supersedes"] == ["w4hk2tn8"]
    assert shop.entry("w4hk2tn8")["status"] == "archived"


async def test_a_changed_target_asks_first_and_a_malformed_proposal_is_visible(repo):
    old = repo.add("old")
    repo.propose("new", "--supersedes", old)
    repo.run("edit", old, "--text", "edited")
    repo.write(".memory/proposals/bad.md", "---\nscope: ../..\n---\nx\n")
    async with opened(repo.memory()) as screen:
        await screen.press("]", "a")
        assert "Approve it all" in screen.text
        await screen.press("y")
        assert "Withheld from agents: `scope`" in screen.text
        await screen.press("r")
        assert "Nothing is waiting" in screen.text
    assert repo.slice() == ["new"]


async def test_undo_returns_to_the_proposal(repo):
    async with imported(repo) as screen:
        await screen.press("]", "j", "a", "r", "z")
        assert "Gamma three" in screen.cursor
        await screen.press("z")
        assert "Beta two" in screen.cursor


async def test_a_long_list_gets_most_of_a_narrow_screen(repo):
    repo.write("AGENTS.md", sections(*(f"Point {n}" for n in range(30))))
    repo.run("import")
    async with opened(repo.memory(), size=(100, 30)) as screen:
        await screen.press("]")
        assert screen.text.count("+ GUIDE") >= 13


async def test_a_proposal_to_move_or_archive_shows_the_type_of_its_target(repo):
    id = repo.add("Cents", "--type", "rule")
    repo.write(
        ".memory/proposals/a.md",
        f"---\nid: aaaa1111\naction: archive\ntarget: {id}\ntitle: Old\n---\n",
    )
    assert repo.run("list", "--status", "proposed").stdout.split()[1] == "rule"
    assert repo.inbox()[0]["type"] == repo.entry("aaaa1111")["type"] == "rule"
    async with opened(repo.memory()) as screen:
        await screen.press("]")
        assert screen.cursor.split() == ["+", "ARCHIVE", "Old", "RULE"]
        assert "ARCHIVE  RULE  Old" in screen.text


async def test_a_rule_is_rehearsed_or_says_why_not(repo):
    repo.write("web/a.ts", "old\n")
    repo.commit()
    blob = repo.git("rev-parse", "HEAD:web/a.ts")
    repo.write("web/a.ts", "new\n")
    repo.commit()
    repo.propose("Frozen", "--scope", "web", "--forbid-content", "old")
    async with opened(repo.memory()) as screen:
        await screen.press("]")
        await screen.shows("If it blocks It would have denied")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    async with opened(repo.memory(), size=(240, 36)) as screen:
        await screen.press("]")
        await screen.shows("Cannot tell what it would have denied: this clone lacks")


async def test_proposals_stand_under_their_headings_and_findings_sort_them(repo):
    repo.write(
        "AGENTS.md",
        "# Shop\n\n## Old\n\nEdit `web/gone.ts`.\n\n"
        "## Ports\n\n| App | Port |\n|-|-|\n| web | 80 |\n",
    )
    repo.run("import")
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("]")
        assert "Shop › Ports" in screen.cursor
        assert "App │ Port" in screen.text and "scope:" not in screen.text
        await screen.press("j")
        assert "scope: it names web/gone.ts" in screen.text
