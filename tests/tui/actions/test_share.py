import pytest

from support.remote import Remote
from support.screen import opened


@pytest.mark.parametrize("size", [(80, 24), (130, 36)])
async def test_one_key_shows_what_and_where_and_then_the_link(repo, size):
    remote = Remote.of(repo)
    repo.git("config", f"url.{remote.root}.insteadOf", "git@github.com:acme/shop.git")
    repo.git("remote", "set-url", "origin", "git@github.com:acme/shop.git")
    id = repo.add("Money is [b]cents")
    async with opened(repo.memory(), size=size) as screen:
        await screen.press("2", "U")
        assert "+Money is [b]cents" in screen.text and f"memtui/{id} on origin" in screen.text
        await screen.press("escape")
        assert not remote.branches()
        await screen.press("U", "enter")
        link = f"https://github.com/acme/shop/compare/main...memtui/{id}?expand=1"
        assert link in screen.text and screen.app.clipboard == link
        assert "is on the clipboard" in screen.text
        assert f"git push origin --delete memtui/{id}" in screen.text
        assert not repo.git("status", "--porcelain")
        await screen.press("enter", "z")
    assert repo.entry(id)["origin"] == "store" and remote.branches() == [f"memtui/{id}"]


async def test_a_proposals_quotes_go_only_if_asked_and_a_refusal_is_shown(repo):
    remote = Remote.of(repo)
    sources = [{"resource": "session:claude/1#3", "quote": "you fool"}]
    id = repo.memory().propose("Use uv", by="claude", sources=sources).entries[0].id
    hook = repo.write(".git/hooks/pre-push", "#!/bin/sh\necho not today; exit 1\n")
    hook.chmod(0o755)
    async with opened(repo.memory()) as screen:
        await screen.press("right_square_bracket", "G", "U")
        assert "stay here" in screen.text and "you fool" not in screen.text
        await screen.press("enter")
        assert "not today" in screen.text
        hook.unlink()
        await screen.press("enter", "U", "ctrl+t")
        assert "you fool" in screen.text
        await screen.press("enter")
    assert "you fool" in remote.git("show", f"memtui/{id}")


async def test_a_secret_needs_a_yes(repo):
    remote = Remote.of(repo)
    repo.add("Use ghp_" + "x7Kq2mZp9LwR4vTn8YbC3dFg6HjS1aEu5NoP", "--mine", "--keep-secret")
    async with opened(repo.memory()) as screen:
        await screen.press("2", "U")
        assert "holds a secret" in screen.text and not remote.branches()
        await screen.press("y", "enter")
    assert len(remote.branches()) == 1


@pytest.mark.parametrize(("key", "told"), [("a", "…”."), ("P", "…”, as mine.")])
async def test_after_approving_the_key_shares_what_was_approved(repo, key, told):
    remote = Remote.of(repo)
    texts = (
        "Refunds are idempotent by the key that the caller sends",
        "Webhooks from the payment gateway arrive twice and in any order",
    )
    ids = {repo.propose(text) for text in texts}
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("]")
        assert "U share " in screen.text
        await screen.press(key)
        assert told in screen.text and "U shares it" in screen.text
        (waiting,) = (proposal["id"] for proposal in repo.inbox())
        await screen.press("U", "enter", "enter")
        assert remote.branches() == [f"memtui/{id}" for id in ids - {waiting}]
        await screen.press("U", "enter", "enter", "g", "a")
        assert "folded away" in screen.text
        await screen.press("enter")
        assert "folded away" not in screen.text
        assert f"shared as origin/memtui/{waiting}" in screen.text


async def test_the_next_key_ends_an_error_and_the_offer_to_share(repo):
    repo.add("Money is cents")
    repo.propose("Webhooks arrive twice")
    repo.git("remote", "add", "origin", str(repo.root.parent / "remote.git"))
    async with opened(repo.memory(), size=(80, 24)) as screen:
        await screen.press("2")
        assert "U share " in screen.text
        await screen.press("u")
        assert " ! " in screen.text
        await screen.press("]")
        assert " ! " not in screen.text
        await screen.press("a", "k")
        assert "Approved" in screen.text and "U shares" not in screen.text
