import pytest

from support.screen import opened

BILLING = "services/billing"


async def test_the_first_minute(repo):
    repo.write("AGENTS.md", "- Use uv.\n- Never push to main.\n")
    repo.write("web/CLAUDE.md", "Routes are files.\n")
    repo.commit()
    async with opened(repo.memory(), "web", size=(80, 24)) as screen:
        for text in ("Routes are files", "CLAUDE.md", "from the root", "1 here · 1 inherited"):
            assert text in screen.text
        await screen.press("i", "enter")
        assert "2 waiting" in screen.text
        assert repo.git("status", "--porcelain", "--ignored") == ""


async def test_a_path_shows_its_own_inherited_pending_and_archived_entries(shop):
    async with opened(shop.memory(), BILLING) as screen:
        for text in ("3 here · 4 inherited", "from the root", "Refunds are idempotent", "4 +2"):
            assert text in screen.text
        assert "come off the order" not in screen.text
        await screen.press("A", "full_stop")
        assert "come off the order" in screen.text
        assert "client.gen.ts" in screen.text and "Makefile" not in screen.text


async def test_history_and_evidence(shop, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(shop.memory(), BILLING) as screen:
        await screen.press("2", "j", "t")
        for text in (
            "○ 2026-09-30",
            "Sam Sample",
            "after-]{+`pricing.py` before+}",
            "Move discounts to",
        ):
            assert text in screen.text
        await screen.click("Evidence")
        assert "4 def line_total" in screen.text


async def test_marked_rows_are_archived_together_and_undone_after_a_restart(shop):
    before = shop.entry_files()
    async with opened(shop.memory(), BILLING) as screen:
        await screen.press("2", "v", "j", "x")
        assert "Archived 2 entries.  z undoes" in screen.text
    async with opened(shop.memory(), BILLING) as screen:
        await screen.press("z")
        assert shop.entry_files() == before
        await screen.press("Z", "A")
        await screen.click("Money is integer")
        await screen.press("u")
        assert "Restored “Money is integer cents”" in screen.text


async def test_new_edit_and_supersede(repo):
    async with opened(repo.memory(), f"{BILLING}/pricing.py") as screen:
        await screen.press("n", "ctrl+s")
        assert "needs some text" in screen.text
        await screen.type("Round up")
        await screen.press("escape")
        assert "Not saved" in screen.text
        await screen.press("ctrl+s", "e")
        await screen.type(" once")
        await screen.press("ctrl+s", "s")
        await screen.type(" only")
        await screen.press("ctrl+s")
        assert "replaces 1" in screen.cursor
    (entry,) = repo.json("list")
    assert (entry["body"], entry["match"]) == ("Round up once only", ["/pricing.py"])
    assert repo.bodies("list", "--status", "archived") == ["Round up once"]


async def test_a_form_never_overwrites_what_changed_under_it(repo):
    id = repo.add("mine")
    async with opened(repo.memory()) as screen:
        await screen.press("e", "!")
        repo.run("edit", id, "--why", "theirs")
        await screen.press("ctrl+s")
        assert "Someone changed this entry" in screen.text
        repo.git("switch", "-qc", "other")
        await screen.press("ctrl+s")
        assert "branch is now other" in screen.text
        await screen.press("ctrl+s")
    assert (repo.entry(id)["body"], repo.entry(id)["why"]) == ("mine!", "theirs")


async def test_rescope_previews_files_and_takes_several_paths(repo):
    id = repo.add("x", "--scope", BILLING)
    async with opened(repo.memory(), BILLING) as screen:
        await screen.press("m")
        await screen.type("serach")
        assert "gains 1 file · loses 2 files" in screen.text
        await screen.press("tab")
        await screen.type("pricing")
        await screen.press("enter")
    assert repo.entry(id)["match"] == ["/billing/pricing.py", "/search/"]


async def test_rotation_can_be_adjusted(shop):
    async with opened(shop.memory(), "services/search") as screen:
        assert "4 facts, budget 3" in screen.text
        await screen.press("o", "space")
        assert "still 1 over" in screen.text
        await screen.press("space", "enter")
        assert "budget 3" not in screen.text
    assert [event["id"] for event in shop.json("log", "--type", "fact-archive")] == ["a7ls2wp3"]


async def test_copy_and_export(shop, tmp_path):
    async with opened(shop.memory(), BILLING) as screen:
        await screen.press("y")
        assert screen.app.clipboard == shop.run("slice", BILLING).stdout
        await screen.press("Y")
        await screen.click("rules")
        await screen.click("memory-slice.md")
        await screen.press("end", "ctrl+u")
        screen.app.focused.value = str(tmp_path / "out.md")
        await screen.press("enter")
    written = (tmp_path / "out.md").read_text()
    assert "Discounts attach" in written and "integer cents" not in written


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("discuonts line", "Discounts attach"),
        ("type:rule tag:mon", "Money is integer"),
        ("labels.py", "labels.py"),
        ("status:archived", "come off the order"),
        ("cart url", "The cart lives"),
    ],
)
async def test_find_goes_there(shop, typed, found):
    async with opened(shop.memory()) as screen:
        await screen.press("slash")
        await screen.type(typed)
        await screen.press("enter")
        assert found in screen.cursor


async def test_changes_on_disk_appear_without_moving_the_cursor(repo):
    async with opened(repo.memory()) as screen:
        repo.add("Middle")
        repo.add("Zebra")
        await screen.shows("Zebra")
        await screen.press("2", "G")
        repo.write(".memory/scopes/a.md", "Aardvark\n")
        repo.write(".memory/scopes/new/deep/b.md", "---\ntype: x\n---\nBroken\n")
        await screen.shows("Aardvark")
        await screen.shows("!1")
        assert "Zebra" in screen.cursor
        repo.git("switch", "-qc", "feature")
        await screen.shows("shop · feature")


async def test_commit_shows_the_diff_and_reports_a_refusing_hook(repo):
    repo.add("Commit me")
    hook = repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today >&2; exit 1\n")
    hook.chmod(0o755)
    async with opened(repo.memory()) as screen:
        await screen.press("c")
        assert "+Commit me" in screen.text
        await screen.press("enter")
        assert "not today" in screen.text
        hook.unlink()
        await screen.press("c", "enter")
    assert repo.git("log", "-1", "--format=%s") == "Memory: add 1 entry"


async def test_users_text_stays_text_everywhere(repo):
    text = "[/x] list[str] [b]\\ \x1b[31m\u202e"
    repo.add(text, "--title", text, "--why", text, "--scope", "web/routes/[id].tsx")
    repo.propose(text)
    async with opened(repo.memory(), "web/routes/[id].tsx") as screen:
        assert "web/routes/[id].tsx ·" in screen.text
        for keys in (["t"], ["m"], ["escape", "e"], ["escape", "slash"], ["escape", "]"], "]]"):
            await screen.press(*keys)
            assert "[/x] list[str] [b]\\ ‹U+001B›" in screen.text
            assert not {"\x1b", "\u202e"} & set(screen.text)


async def test_an_unreadable_file_is_a_row_and_can_be_mended(repo, monkeypatch):
    repo.write(".memory/scopes/a.md", "---\ntype: opinion\n---\nText\n")
    monkeypatch.setenv("EDITOR", "sed -i.bak s/opinion/rule/")
    async with opened(repo.memory()) as screen:
        assert "not 'opinion'" in screen.text
        await screen.press("E")
    assert repo.slice() == ["Text"]


async def test_the_mouse(shop):
    async with opened(shop.memory()) as screen:
        await screen.click("▸ web")
        assert "package.json" in screen.text
        await screen.click("enter entries")
        await screen.click("x archive")
        assert "Archived “Show amounts" in screen.text
        await screen.click("Inbox 4")
        assert "4 waiting" in screen.text


@pytest.mark.parametrize("theme", ["memtui-dark", "memtui-light", "ansi-dark"])
async def test_help_palette_and_log_at_80_by_24(shop, theme):
    async with opened(shop.memory(), size=(80, 24), theme=theme) as screen:
        assert screen.text.rstrip().endswith("? help")
        await screen.press("question_mark")
        assert "Open the folder" in screen.text
        await screen.press("escape", "ctrl+p")
        await screen.type("go to log")
        await screen.shows("Go to Log")
        await screen.press("enter")
        await screen.shows("4 events")
        await screen.press("slash")
        await screen.type("type:pit")
        assert "1 of 4" in screen.text
        await screen.press("enter", "enter")
        assert "Payment webhooks" in screen.cursor


@pytest.mark.parametrize("keys", [["e"], ["s"], ["n"], ["]", "e"]])
async def test_an_untouched_form_closes_at_once(shop, keys):
    async with opened(shop.memory(), BILLING) as screen:
        await screen.press(*keys)
        assert "ctrl+s save" in screen.text
        await screen.press("escape")
        assert "ctrl+s save" not in screen.text


async def test_undo_and_redo_put_the_cursor_on_the_entry(repo):
    repo.add("Inherited")
    repo.add("Only one", "--scope", "web")
    async with opened(repo.memory(), "web") as screen:
        await screen.press("2", "x", "z")
        assert "Only one" in screen.cursor
        await screen.press("e", "!", "ctrl+s", "z", "j", "Z")
        assert "Only one!" in screen.cursor
        await screen.press("1", "g", "z")
        assert "Only one" in screen.cursor


async def test_a_long_message_is_said_once_in_full_and_covers_nothing(repo, monkeypatch):
    monkeypatch.setattr("memtui.tui.widgets.status_line._SECONDS", 2)
    async with opened(repo.memory(), size=(60, 24)) as screen:
        await screen.press("x", "x")
        *panes, first, second, _ = screen.text.split("\n")
        said = f"{first.strip()} {second.strip()}"
        assert said == "! There is no entry under the cursor; n writes one, i imports files."
        assert panes[-1].count("╯") == 2 and "no entry" not in "".join(panes)
        await screen.until(lambda: "╯" in screen.text.split("\n")[-3])
        assert screen.text.count("no entry") == 1


async def test_a_warning_goes_under_the_outcome_or_into_the_open_dialog(repo):
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("n")
        await screen.type("Use <private>this</private>")
        await screen.press("ctrl+s")
        *_, border, outcome, note, _ = screen.text.split("\n")
        assert "╯" in border and "z undoes" in outcome and note.startswith(" Redacted: ")
        await screen.press("slash")
        screen.app.main.workspace.tell("Searching by keywords alone.")
        await screen.shows("│ Searching by keywords alone.")


async def test_the_editor_leaves_no_scratch_file_once_the_text_is_stored(
    repo, monkeypatch, scratch
):
    repo.add("Cents")
    async with opened(repo.memory()) as screen:
        for editor in ("true", "false", """sh -c 'echo More >> "$0"'"""):
            monkeypatch.setenv("EDITOR", editor)
            await screen.press("E")
    assert (repo.slice(), list(scratch.glob("*.md"))) == (["Cents\nMore"], [])


async def test_only_a_checked_box_has_a_mark(repo):
    repo.add("Be brief", "--type", "rule")
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("l", "e")
        assert "[ ] any edit" in screen.text
        await screen.click("any edit")
        assert "[x] any edit" in screen.text


@pytest.mark.parametrize("typed", ["Backend", "Backend (internal"])
async def test_find_keeps_a_heading_that_was_typed_first_and_counts_what_it_lists(repo, typed):
    parts = {
        "Backend (`internal/`)": " ".join(f"Package p{n} does job{n}." for n in range(150)),
        "Patterns": "The backend is internal. Ask the backend, as internal backend calls do.",
        "Naming": "Backends are internals.",
    }
    repo.write("AGENTS.md", "".join(f"## {head}\n\n{text}\n\n" for head, text in parts.items()))
    repo.add("Internal backend, internal backend.", "--title", "Calls")
    repo.commit()
    async with opened(repo.memory()) as screen:
        await screen.press("slash")
        await screen.type(typed)
        assert screen.app.screen.list.current.title == "Backend (internal/)"
        assert "4 found" in screen.text
