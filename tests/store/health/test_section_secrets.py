"""A person can say that a value in one of the team's own files is no secret."""

import json

import pytest

from support.documents import committed, id_of
from support.repo import Repo
from support.screen import opened

VALUE = "q7Rw2ZkP9xLm4VbT6nYc" + "1HsD8fJg3KaE5uWo"
GUIDE = f"## Style\n\nTabs.\n\n## Calls\n\nSend it.\n\n```\nAuthorization: Bearer {VALUE}\n```\n"


@pytest.fixture(autouse=True)
def guide(repo):
    committed(repo, {"AGENTS.md": GUIDE})


def test_it_is_named_by_its_line_and_confirmed_for_the_team(repo, tmp_path_factory):
    (found,) = json.loads(repo.run("check", "--json", status=1).stdout)
    assert (found["file"], found["line"], found["message"]) == (
        "AGENTS.md",
        10,
        "it holds a secret",
    )
    done = repo.run("confirm", id_of(repo, "Calls"))
    assert "AGENTS.md:10 holds no secret" in done.stdout + done.stderr
    assert repo.read("AGENTS.md") == GUIDE
    committed(repo, {"AGENTS.md": GUIDE.replace("Send it", "Always send it")})
    assert repo.git("grep", "-l", VALUE).split() == ["AGENTS.md"]
    repo.git("clone", ".", str(clone := tmp_path_factory.mktemp("clone")))
    Repo(clone).run("check")
    committed(repo, {"AGENTS.md": GUIDE.replace(VALUE, VALUE[::-1])})
    repo.run("check", status=1)


def test_it_is_not_confirmed_along_with_something_else(repo):
    done = repo.run("confirm", id_of(repo, "Calls"), id_of(repo, "Style"))
    assert "still holds a secret" in done.stderr
    repo.write("AGENTS.md", GUIDE.replace("Send it", "Always send it"))
    repo.run("confirm", id_of(repo, "Calls"))
    repo.run("check", status=1)


@pytest.mark.parametrize("key", ["F", "a"])
async def test_one_key_keeps_it_and_one_takes_that_back(repo, key):
    async with opened(repo.memory()) as screen:
        await screen.click("Health 1")
        assert "AGENTS.md:10" in screen.text and VALUE not in screen.text
        await screen.press(key)
        assert "Nothing is wrong" in screen.text
        repo.commit()
        await screen.press("z")
        assert "SECRET" in screen.text
