"""The Inbox's Team group, by real key presses."""

import pytest

from support.screen import opened
from support.team import Team


@pytest.fixture
def team(repo):
    repo.write("CODEOWNERS", "/web/ @web\n")
    repo.cents = repo.add("Amounts are cents.")
    return Team(repo)


async def test_one_key_fetches_one_uses_and_one_dismisses(team, repo):
    team.push("one", lambda mate: mate.add("Retry [b]twice[/b].", "--scope", "web"))
    team.push("two", lambda mate: mate.run("edit", repo.cents, "--text", "Amounts are pence."))
    async with opened(repo.memory()) as screen:
        await screen.press("]")
        assert "Retry" not in screen.text
        await screen.press("F")
        assert "Fetched: 2 new offers." in screen.text
        if "Retry" not in screen.cursor:
            await screen.press("n")
        for shown in ("Retry [b]twice[/b].", "Mate Example (as git says)", "origin/one", "@web"):
            assert shown in screen.text
        await screen.press("e")
        assert "That is on a fetched branch" in screen.text
        await screen.press("a")
        assert repo.slice("web") == ["Amounts are cents.", "Retry [b]twice[/b]."]
        assert "Amounts are cents pence." in screen.text
        await screen.press("r")
        assert "from fetched branches" not in screen.text
        await screen.press("z", "z")
        assert ("2 offered" in screen.text, repo.slice("web")) == (True, ["Amounts are cents."])
        await screen.press("g", "a")
        assert "Read each before you use it" in screen.text
        await screen.press("ctrl+a", "a")
        assert repo.slice("web") == ["Amounts are pence.", "Retry [b]twice[/b]."]


async def test_what_git_has_fetched_is_there_without_a_key_and_idle_branches_are_folded(
    team, repo, monkeypatch
):
    team.push("new", lambda mate: mate.add("Retry twice."))
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    team.push("old", lambda mate: mate.add("Log in UTC."))
    repo.git("fetch", "-q")
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("]")
        assert ("Retry twice" in screen.cursor, "UTC" in screen.text) == (True, False)
        await screen.press("G", "enter", "j")
        assert "Log in UTC" in screen.cursor


async def test_a_failed_fetch_says_why(repo):
    async with opened(repo.memory()) as screen:
        await screen.press("]", "F")
        assert "This repository has no remote" in screen.text


async def test_browse_shows_a_used_retirement_until_the_team_has_settled_it(team, repo):
    team.push("fix", lambda mate: mate.run("archive", repo.cents))
    team.offers()
    repo.run("use", repo.cents)
    async with opened(repo.memory()) as screen:
        await screen.shows("Retires: Amounts are cents")
        assert "shadowed" in screen.text and "imported" not in screen.text
        team.land("fix")
        team.push("main", lambda mate: mate.run("restore", repo.cents))
        repo.git("fetch", "-q")
        await screen.until(lambda: "Retires" not in screen.text)
        assert "shadowed" not in screen.text and "Amounts are cents" in screen.text
