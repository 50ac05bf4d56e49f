"""The footer offers only keys that work: each is pressed, on each kind of row."""

import pytest

from memtui.tui.dialogs.asking import Announcement
from support import sources
from support.screen import opened

WIDE = (160, 30)
ALWAYS = ["/", "]", "?"]
BILLING = "services/billing"
pytestmark = pytest.mark.usefixtures("agent_cli")


@pytest.fixture
def varied(used_shop, tmp_path, monkeypatch):
    """The demo, with the kinds of entry that it lacks."""
    editor = tmp_path / "mend"
    editor.write_text('#!/bin/sh\necho Mended. > "$1"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    shop = used_shop
    shop.run("source", "add", "org", str(sources.organisation(shop).root), "--yes")
    shop.run(
        "add", "Ignored in lists.", "--scope", BILLING, "--supersedes", sources.VAT, "--why", "x"
    )
    shop.commit()
    shop.git("push", "-q", "origin", "main")
    shop.add("I prefer short tests.", "--scope", BILLING, "--mine")
    shop.run("propose", "- Keep totals.\n- Keep lines.", "--scope", BILLING, "--mine")
    warns = "type: rule\nforbid: {content: TODO}\nenforce: warn\n"
    sources.put(shop, "warns001", "Leave no notes.", BILLING, warns)
    shop.write(f".memory/scopes/{BILLING}/broken.md", "---\ntype: [\n---\nText.\n")
    shop.write("web/AGENTS.md", "## Components\n\nTake colours from the theme.\n")
    return shop


def offered(screen):
    """The keys in the footer, as they are drawn."""
    return [part.split()[0] for part in screen.text.split("\n")[-1].split("  ") if part.strip()]


async def go(screen, tab, pane, words):
    main = screen.app.main
    if main.tab.label != tab:
        await main.action_tab(tab)
        await screen.idle()
    main.tab.action_pane(pane)
    rows = screen.app.focused
    if tab == "Browse" and pane == 2 and not screen.app.main.tab.with_archive:
        await screen.press("A")
    for number, row in enumerate(rows.rows if words else ()):
        if words in rows._draw(row, WIDE[0]).plain:
            rows.go_to(number)
            break
    else:
        assert not words, screen.text
    await screen.pilot.pause()


async def press_each(screen, tab, pane, words, then=()):
    """Press each offered key on a row, taking back what it does. Return the keys."""
    main, done, refusals = screen.app.main, [], []
    await go(screen, tab, pane, words)
    await screen.press(*then)
    keys = offered(screen)
    assert keys[-3:] == ALWAYS
    report = main.status.report

    def listen(notice, notes=()):
        refusals.extend([notice.text] * (notice.style == "error"))
        done.extend([notice] * bool(notice.key and notice.key[0] == "z"))
        report(notice, notes)

    main.status.report = listen
    for key in keys[:-3]:
        done.clear()
        await screen.press({"esc": "escape", ".": "full_stop"}.get(key, key))
        assert not refusals and not isinstance(screen.app.screen, Announcement), (key, screen.text)
        while screen.app.screen is not main:
            await screen.press("escape")
        await screen.press(*["z"] * bool(done), *["escape"] * bool(then))
        await screen.press(*"ppp" * ((tab, key) == ("Impact", "p")))
        await go(screen, tab, pane, words)
        await screen.press(*then)
    main.status.report = report
    return " ".join(keys[:-3])


ROWS = {
    ("Browse", BILLING): [
        (1, "", "enter n y . c"),
        (2, "Invoices", "e m x t s n y"),
        (2, "Leave no notes", "b e U m x t s n y"),
        (2, "Discounts come off", "u t A n y"),
        (2, "Log, never print", "t s n y"),
        (2, "overridden", "t A n y"),
        (2, "I prefer", "O e U m x t s n y"),
        (2, "Refunds are", "a r e m U n y"),
        (2, "withheld", "E n y"),
    ],
    ("Browse", "web"): [(2, "uncommitted", "a e U x t s n y")],
    ("Inbox", "."): [
        (1, "Team", "r F"),
        (1, "Label links", "a r F n"),
        (1, "claude-code", "a r m p F"),
        (1, "Refunds are", "a r e m U s n A p P F"),
        (1, "Keep totals", "a r O e m s C n A p F"),
    ],
    ("Health", "."): [(1, "STALE", "f F e s"), (1, "UNREADABLE", "f e"), (1, "test-live", "f F")],
    ("Log", "."): [(1, "Sample session", "t m n D c"), (1, "replayed webhook", "enter n D c")],
    ("Impact", "."): [
        (1, "", "enter p s . y Y"),
        (2, "DRAFT  Never", "a x L p s y Y"),
        (2, "Tests", "r L p s m x e y Y"),
        (2, "Log, never print", "p s y Y"),
    ],
}


@pytest.mark.parametrize(("tab", "path"), ROWS)
async def test_every_key_offered_on_a_row_works(varied, tab, path):
    async with opened(varied.memory(), path, WIDE) as screen:
        found = [(p, w, await press_each(screen, tab, p, w)) for p, w, _ in ROWS[tab, path]]
    assert found == ROWS[tab, path]


@pytest.mark.parametrize(
    ("words", "keys"), [("Invoices", "x m esc"), ("Discounts attach", "x m M p esc")]
)
async def test_marked_rows_are_offered_what_applies_to_all_of_them(used_shop, words, keys):
    async with opened(used_shop.memory(), BILLING, WIDE) as screen:
        assert await press_each(screen, "Browse", 2, words, ["space", "space"]) == keys


async def test_a_repository_with_nothing_says_what_to_do_in_each_tab(repo):
    tabs = {
        "Browse": ("n .", "writes an entry"),
        "Inbox": ("D", "memtui install"),
        "Health": ("", "memtui check"),
        "Log": ("n D", "captures your agents' sessions"),
        "Impact": ("D .", "writes an entry"),
    }
    async with opened(repo.memory(), size=WIDE) as screen:
        for tab, (keys, hint) in tabs.items():
            assert await press_each(screen, tab, 1, "") == keys
            assert hint in screen.text


async def test_a_key_that_is_not_offered_says_why_before_any_dialog_opens(varied):
    async with opened(varied.memory(), BILLING, WIDE) as screen:
        for words, key, why in [
            ("Log, never print", "e", "comes from org"),
            ("Discounts attach", "a", "is live, not proposed"),
            ("Discounts come off", "m", "is archived"),
        ]:
            await go(screen, "Browse", 2, words)
            await screen.press(key)
            assert (screen.app.screen, why in screen.text) == (screen.app.main, True)


async def test_the_past_offers_only_ways_to_look(used_shop):
    async with opened(used_shop.memory(), BILLING, WIDE, at="HEAD~1") as screen:
        await screen.press("2")
        assert offered(screen) == ["T", "t", "y", *ALWAYS]
