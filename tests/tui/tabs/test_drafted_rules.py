import json

import pytest

from support.documents import committed, id_of
from support.screen import opened
from support.transcripts import capture, ran


@pytest.fixture
def prohibiting(repo):
    text = "# Rules\n\n- Use pnpm, not npm.\n- Never edit `web/`.\n- Never run `git stash`.\n"
    committed(repo, {"AGENTS.md": text})
    return repo


def enforced(repo):
    return {rule["body"]: rule["enforce"] for rule in repo.json("list")}


async def to_health(screen):
    await screen.press("]", "]")
    await screen.shows("DRAFTED RULE")


async def test_f_warns_b_blocks_and_z_takes_each_back(prohibiting):
    capture(prohibiting, "go", ran("npm install left-pad"))
    async with opened(prohibiting.memory()) as screen:
        await to_health(screen)
        await screen.shows("npm install left-pad")
        await screen.press("j", "b")
        assert "f accepts it" in screen.text
        await screen.press("f", "f")
        assert "now warns" in screen.cursor and "1 of the last 200 commits" in screen.text
        assert enforced(prohibiting) == {"Never edit `web/`.": "warn"}
        await screen.press("b")
        assert enforced(prohibiting) == {"Never edit `web/`.": "block"}
        assert "would have denied 1 of" in screen.text and "git stash" in screen.cursor
        await screen.press("z", "z")
        assert enforced(prohibiting) == {} and screen.text.count("DRAFTED RULE") == 3
        await screen.press("g", "F")
        assert screen.text.count("DRAFTED RULE") == 2


async def test_b_blocks_in_browse(prohibiting):
    health = prohibiting.memory().health
    health.accept_rule(health.drafted_rules()[0])
    async with opened(prohibiting.memory()) as screen:
        await screen.press("2", "G")
        assert "warns" in screen.cursor
        await screen.press("b")
    assert enforced(prohibiting) == {"Use pnpm, not npm.": "block"}


async def test_the_inbox_shows_a_proposals_draft(repo):
    repo.propose("Never edit `web/`.")
    async with opened(repo.memory()) as screen:
        await screen.press("]")
        await screen.shows("Forbids any edit")
        assert "Guards 2 files" in screen.text
    assert enforced(repo) == {}


async def test_an_agent_is_asked_only_after_a_preview(repo, agent_cli):
    committed(repo, {"AGENTS.md": "# Git\n\nStashing is not for us.\n"})
    rule = {"entry": id_of(repo, "Git"), "quote": "Stashing is not for us.", "kind": "command"}
    rule |= {"pattern": "^git stash", "breaks": "git stash", "keeps": "git status"}
    agent_cli(f"cat > /dev/null; cat <<'END'\n{json.dumps({'rules': [rule]})}\nEND")
    async with opened(repo.memory()) as screen:
        await screen.press("]", "]", "R")
        assert "To send to claude: 1 entry" in screen.text and not repo.inbox()
        await screen.press("enter")
        await screen.shows("^git stash")
    assert len(repo.inbox()) == 1
