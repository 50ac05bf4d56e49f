"""What the HTTP server answers, and from which commit."""

import asyncio
import json
import shutil
import signal

import pytest

from support.repo import Repo
from support.serving import serving, token, until, with_remote


def head(repo):
    return repo.git("rev-parse", "HEAD")[:12]


def every_file(repo):
    return {path: path.read_bytes() for path in repo.root.rglob("*") if path.is_file()}


async def test_only_the_merged_and_approved_text_is_served_and_the_clone_is_untouched(repo):
    old = repo.add("Discounts come off the total", "--scope", "services/billing")
    new = repo.add("Discounts attach to lines", "--supersedes", old)
    repo.write("AGENTS.md", "## Tests\n\nRun the tests with tox.\n")
    pending = repo.propose("Zebra pending", "--shared")
    repo.run("log", "Zebra logged")
    line = {"date": "2027-01-01", "type": "log", "summary": "Zebra by hand", "id": new}
    repo.write(".memory/log/hand.jsonl", json.dumps(line) + "\n")
    outside = repo.write("../outside/note.md", "## Note\n\nZebra outside\n")
    (repo.root / ".memory/scopes/link.md").symlink_to(outside)
    (repo.root / ".memory/scopes/web").symlink_to(outside.parent)
    (repo.root / "web/AGENTS.md").symlink_to(outside)
    repo.write("services/CLAUDE.md", f"Services.\n\n@{outside}\n")
    with_remote(repo)
    merged = head(repo)
    hidden = [repo.add("Zebra unpushed")]
    repo.commit()
    hidden += [repo.add("Zebra uncommitted"), repo.add("Zebra mine", "--mine")]
    hidden += [repo.add("Zebra everywhere", "--everywhere"), repo.propose("Zebra in the Inbox")]
    repo.write("AGENTS.md", "## Tests\n\nZebra edited.\n")
    secret, before = token(repo, "agent", "--propose"), every_file(repo)
    # As when it is started from one of git's hooks.
    env = {"GIT_DIR": f"{repo.root}/.git", "GIT_INDEX_FILE": f"{repo.root}/.git/index"}
    with serving(repo.root / "web", env=env) as server:
        async with server.client(secret) as call:
            tools = (await call.client.list_tools()).tools
            assert [tool.name for tool in tools] == ["context", "search", "get", "propose", "log"]
            answers = [
                context := await call("context", path="services/billing/pricing.py"),
                found := await call("search", query="total"),
                got := await call("get", id=new),
                await call("context", path="web/note.md"),
                await call("search", query="zebra", archived=True),
                await call("propose", text="Stripes on a zebra"),
                await call("propose", fails=True, action="archive", target=pending),
                await call("context", fails=True, path=str(repo.root)),
                await call("context", fails=True, path="C:\\work\\shop"),
                await call("context", fails=True, path="../.."),
                await call("get", fails=True, id=str(outside)),
                await call("search", fails=True),
                *[await call("get", fails=True, id=id) for id in (pending, *hidden)],
            ]
            meta = (await call.client.call_tool("context", {})).meta
    assert "attach to lines" in context and "with tox" in context
    assert new in found and "come off" in got
    for answer in answers:
        assert answer.endswith(f"[shop at commit {merged}]")
        assert "Zebra" not in answer and "/served/" not in answer
    assert meta["memtui/commit"] == repo.git("rev-parse", "origin/main")
    assert every_file(repo) == before


def test_it_follows_the_remote_and_goes_on_without_it(repo):
    first = repo.add("Deploy on Mondays")
    remote, secret = with_remote(repo), token(repo, "agent", "--propose")
    away = remote.root.with_name("away")
    with serving(repo.root, "--every", 0.1) as server:
        assert first in server.text(secret, "search", query="deploy")
        repo.run("archive", first)
        repo.add("Deploy on Fridays")
        repo.git("add", "-A")
        repo.git("commit", "-q", "--amend", "-m", "Rewritten")
        repo.git("push", "-qf")
        until(lambda: head(repo) in server.text(secret))
        found = server.text(secret, "search", query="deploy")
        assert "Fridays" in found and "Mondays" not in found

        remote.root.rename(away)
        assert "Fridays" in until(lambda: "has failed" in (said := server.text(secret)) and said)
        for lost in (
            server.post(secret, "propose", text="X"),
            server.post(secret, "log", summary="X"),
        ):
            assert lost.json()["result"]["isError"] and "NOT saved" in lost.text
            assert str(remote.root) not in lost.text
        away.rename(remote.root)
        until(lambda: "has failed" not in server.text(secret))
        assert server.said().count("cannot fetch") == 1


def test_it_starts_offline_from_the_clone_or_from_its_last_run(repo, tmp_path):
    repo.add("Deploy on Mondays")
    remote, secret = with_remote(repo), token(repo)
    url = remote.root.as_uri()
    with serving(tmp_path, "--repo", url) as server:
        assert "Mondays" in server.text(secret)
    (copy,) = tmp_path.home().glob("**/memtui/served/*/.git")
    (copy / "index.lock").touch()
    (copy.parent / ".memory/scopes/stray.md").write_text("Zebra")
    shutil.rmtree(remote.root)
    repo.add("Zebra unpushed")
    repo.commit()
    with serving(repo.root, "--repo", ".", "--repo", f"again={url}") as server:
        for path in ("/shop", "/again"):
            said = server.text(secret, path=path)
            assert "Mondays" in said and "has failed" in said and "Zebra" not in said


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_several_repositories_and_one_with_no_remote(repo, tmp_path, hashes):
    repo.add("Okapi in the shop")
    remote, secret = with_remote(repo), token(repo, "agent", "--propose")
    alone = Repo(tmp_path / "a lone one")
    repo.git("init", "-q", f"--object-format={hashes}", str(alone.root))
    alone.add("Quagga alone")
    alone.commit()
    with serving(tmp_path, "--repo", remote.root, "--repo", alone.root, "--every", 0.1) as server:
        assert "Okapi" in server.text(secret) and "Quagga" not in server.text(secret)
        assert server.text(secret, path="/shop-remote/") == server.text(secret)
        alone.add("Quagga again")
        alone.commit()
        main = head(alone)
        alone.git("switch", "-qc", "feature")
        alone.add("Zebra on a feature branch")
        alone.commit()
        said = until(lambda: main in (said := server.text(secret, path="/a-lone-one")) and said)
        assert "Quagga again" in said and "Zebra" not in said and "Okapi" not in said
        assert "pushed" in server.text(secret, "propose", path="/a-lone-one", text="A point")
        assert "/mcp/a-lone-one" in server.post(secret, path="/other").text
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(10) == 0
    assert len(alone.git("branch", "--list", "memtui/*").split()) == 1
    assert not alone.git("status", "--porcelain") and not remote.git("branch", "--list", "memtui/*")


def test_a_checkout_runs_no_hook_or_filter_and_outlives_a_bad_config(repo, tmp_path):
    ran = tmp_path / "ran"
    repo.write("hooks/post-checkout", f"#!/bin/sh\ntouch {ran}\n").chmod(0o755)
    repo.write(".gitattributes", "*.py filter=large\n")
    repo.add("Okapi")
    good = repo.read(".memory/config.toml")
    repo.write(".memory/config.toml", "format = [")
    with_remote(repo)
    repo.git("config", "--global", "core.hooksPath", "hooks")
    repo.git("config", "--global", "filter.large.smudge", f"touch {ran}; cat")
    secret = token(repo)
    with serving(repo.root, "--every", 0.1) as server:
        assert "config.toml" in server.text(secret)
        repo.write(".memory/config.toml", good)
        repo.commit()
        repo.git("push", "-q")
        until(lambda: "Okapi" in server.text(secret))
    assert not ran.exists()


async def test_twenty_clients_get_right_answers_while_the_branch_moves(repo):
    versions = {}

    def publish(version):
        for n in range(20):
            text = f"---\nid: entry{n:03}\n---\nThe code word{n}x is in version {version}.\n"
            repo.write(f".memory/scopes/part{n}/note.md", text)
        repo.commit()
        versions[head(repo)] = version

    async def ask(n):
        async with server.client(secrets[n % 2]) as call:
            seen = set()
            while 3 not in seen:
                for said in (
                    await call("context", path=f"part{n}/a.py"),
                    await call("search", query=f"word{n}x", limit=1),
                    await call("get", id=f"entry{n:03}"),
                ):
                    seen.add(version := versions[said[-13:-1]])
                    assert f"word{n}x is in version {version}." in said
                    assert said.count("is in version") == said.count(f"word{n}x is in version")
                answered.add(n)

    async def move_on():
        for version in (1, 2, 3):
            answered.clear()
            while len(answered) < 20:
                await asyncio.sleep(0.02)
            publish(version)
            repo.git("push", "-q")

    with_remote(repo)
    publish(0)
    repo.git("push", "-q")
    secrets, answered = [token(repo, "one"), token(repo, "two")], set()
    with serving(repo.root, "--every", 0.1) as server:
        await asyncio.wait_for(asyncio.gather(move_on(), *map(ask, range(20))), 120)
