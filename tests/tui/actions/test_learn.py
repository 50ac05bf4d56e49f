import json
from pathlib import Path

from support.screen import opened
from support.transcripts import capture, claude, learn, ran, write

ANSWER = {"proposals": [{"text": "Money is cents.", "quote": "we keep money in cents"}]}


async def test_the_agent_is_offered_first_and_gets_nothing_before_consent(repo, agent_cli):
    capture(repo, "fine (we keep money in cents) [bold]")
    agent_cli(f"cat > $HOME/sent; echo '{json.dumps(ANSWER)}'")
    async with opened(repo.memory()) as screen:
        await screen.press("D")
        assert "Ask claude" in screen.cursor and "Enter sends exactly this" in screen.text
        await screen.press("tab", "G")
        assert "PERSON: fine (we keep money in cents) [bold]" in screen.text
        await screen.press("escape", "D", "j", "enter")
        assert "Distilled 0 proposals" in screen.text
        assert not (Path.home() / "sent").exists()
        await screen.press("D", "enter")
        assert "Money is cents" in screen.cursor
        await screen.press("L")
        assert "▶ person      fine (we keep" in screen.text


async def test_escape_stops_a_slow_agent(repo, agent_cli):
    capture(repo, "hello")
    agent_cli("sleep 100")
    async with opened(repo.memory()) as screen:
        await screen.press("D")
        await screen.pilot.press("enter")
        await screen.shows("Asking claude")
        await screen.press("escape")
        assert "claude was stopped" in screen.text


async def test_published_sessions_are_offered(repo, agent_cli):
    repo.git("switch", "-qc", "entire/checkpoints/v1")
    write(repo.root / "a/full.jsonl", claude("Never log card numbers."))
    repo.commit()
    repo.git("switch", "-q", "main")
    async with opened(repo.memory()) as screen:
        await screen.press("D")
        assert "Read entire/checkpoints/v1" in screen.cursor
        await screen.press("enter")
        assert "Never log card numbers" in screen.cursor


async def test_one_key_steps_through_likely_moments_and_one_starts_an_entry(repo):
    failing = [ran("pytest -q", "Error: no yaml"), ran("uv run pytest -q")]
    capture(repo, "add a page", "No, put routes in web/", "thanks", *failing)
    async with opened(repo.memory()) as screen:
        await screen.press("[", "[")
        assert "◆ 2" in screen.cursor
        await screen.press("m")
        assert "▶ person      No, put" in screen.text and "◆ may be a correction" in screen.text
        await screen.press("m")
        assert "▶ command     pytest" in screen.text and "◆ failed, and was overcome" in screen.text
        await screen.press("m")
        assert "No moment is marked after" in screen.text
        await screen.press("M", "m", "e", "ctrl+s")
    (entry,) = repo.json("list")
    assert entry["body"] == "`pytest -q` fails with `Error: no yaml`. `uv run pytest -q` works."
    assert list(entry["sources"][0]) == ["resource"] and repo.inbox() == []


async def test_the_words_that_repeated_an_entry_are_its_evidence(repo):
    repo.add("Use pnpm, not npm.")
    learn(repo, "No, use pnpm, not npm!")
    async with opened(repo.memory()) as screen:
        await screen.press("2")
        assert "Said again" in screen.text
        await screen.press("t", "t")
        assert "No, use pnpm, not npm!" in screen.text
