"""Personal entries in the app."""

from support.repo import Repo
from support.screen import opened


def origins(repo):
    return {entry.body: entry.origin for entry in repo.catalog().live}


async def test_the_form_makes_one_and_a_key_offers_it_or_takes_it_back(repo):
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("n")
        await screen.type("Otters")
        await screen.press("shift+tab", "enter", "down", "enter")
        assert "only me" in screen.text
        await screen.press("ctrl+s")
        assert origins(repo) == {"Otters": "mine"}
        assert "mine" in screen.cursor
        await screen.press("O")
        assert origins(repo) == {"Otters": "store"}
        await screen.press("P")
        assert origins(repo) == {"Otters": "mine"}
        await screen.press("z")
        assert origins(repo) == {"Otters": "store"}


async def test_the_inbox_approves_for_me_or_for_the_team(repo):
    repo.propose("Otters hold hands.", "--mine")
    async with opened(repo.memory()) as screen:
        await screen.press("right_square_bracket")
        assert "mine" in screen.cursor
        await screen.press("O")
        repo.propose("Beavers build dams.")
        await screen.shows("Beavers")
        await screen.press("P")
    assert origins(repo) == {"Otters hold hands.": "store", "Beavers build dams.": "mine"}


async def test_copying_leaves_mine_out_unless_asked(repo, tmp_path):
    repo.add("The team's.")
    async with opened(repo.memory()) as screen:
        Repo.init(tmp_path / "other").add("Otters hold hands.", "--everywhere")
        await screen.shows("mine, everywhere")
        await screen.press("y")
        assert "The team's" in screen.app.clipboard
        assert "Otters" not in screen.app.clipboard
        await screen.shows("not 1 of mine")
        await screen.press("Y", "y")
        assert "Otters" not in screen.app.clipboard
        await screen.press("Y")
        await screen.click("mine too")
        await screen.press("ctrl+y")
        assert "Otters" in screen.app.clipboard
