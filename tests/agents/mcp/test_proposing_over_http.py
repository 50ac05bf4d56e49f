"""What agents write through the HTTP server reaches the remote, once, or fails aloud."""

import asyncio
import json
import os
import re

from support.serving import serving, token, until, with_remote

PROPOSALS = int(os.environ.get("MEMTUI_TEST_PROPOSALS", 24))


def branches(remote):
    return remote.git("branch", "--list", "--format=%(refname:short)", "memtui/*").split()


def branch_in(answer):
    return re.search(r"memtui/[\w-]+", answer)[0]


def merge(repo, branch):
    repo.git("pull", "-q", "--no-rebase", "--no-edit", "origin", branch)


async def test_a_proposal_is_redacted_signed_and_can_be_approved(repo):
    old = repo.add("Discounts come off the total", "--scope", "services/billing")
    remote, secret = with_remote(repo), token(repo, "cloud", "--propose")
    nobody = {"GIT_CONFIG_GLOBAL": os.devnull}
    with serving(repo.root, "--every", 0.1, env=nobody) as server:
        async with server.client(secret) as call:
            said = await call("propose", text=f"Discounts need {secret} to work", supersedes=old)
            assert "waits for a person" in said and "edacted" in said
            branch = branch_in(said)
            assert remote.git("log", "-1", "--format=%an %P", branch).split() == [
                *("cloud", remote.git("rev-parse", "main"))
            ]
            await call("propose", fails=True, action="archive", target=secret)
            assert "mine" in await call("propose", fails=True, text="Be brief", mine=True)
            assert secret not in remote.git("show", branch) + server.said()
            merge(repo, branch)
            (proposal,) = repo.inbox()
            assert (proposal["generated"]["by"], proposal["supersedes"]) == ("cloud", [old])
            assert branch == f"memtui/{proposal['id']}" and not proposal.get("branch")
            repo.run("approve", proposal["id"])
            assert repo.slice("services/billing") == [proposal["body"]]

            first = branch_in(await call("propose", text="Refunds are per line."))
            assert "Not filed again" in await call("propose", text="refunds are\nper line")
            assert first != branch_in(
                await call("propose", text="Refunds are per line", scope="web")
            )
            await call("propose", action="archive", target=old, why="untrue")
            await call("propose", action="rescope", target=old, scope="web")
            assert "is live" in await call(
                "propose", text="Discounts come off the total", scope="services/billing"
            )
            await call("propose", fails=True, text=" ")
            assert len(branches(remote)) == 5

            # Its first branch is still there when the same words are true again.
            repo.commit()
            merge(repo, first)
            repo.run("approve", id := first.removeprefix("memtui/"))
            repo.run("archive", id)
            repo.commit()
            repo.git("push", "-q")
            until(lambda: repo.git("rev-parse", "HEAD")[:12] in server.text(secret))
            assert "was pushed" in await call("propose", text="Refunds are per line.")


def test_a_teammate_sees_it_and_a_rejection_holds(repo):
    repo.write(".commitlintrc.json", "{}")
    remote, secret = with_remote(repo), token(repo, "cloud", "--propose")
    with serving(repo.root, "--every", 0.1) as server:
        branch = branch_in(server.text(secret, "propose", text="Zebra stripes"))
        assert remote.git("log", "-1", "--format=%s", branch).startswith("docs: propose Zebra")
        server.text(secret, "log", summary="Done")
        repo.run("fetch")
        (offer,) = repo.json("list", "--status", "shared")
        assert offer["body"] == "Zebra stripes"
        merge(repo, branch)
        repo.run("reject", offer["id"], "--why", "Untrue")
        repo.commit()
        repo.git("push", "-q", "origin", "main", f":{branch}")
        until(lambda: repo.git("rev-parse", "HEAD")[:12] in server.text(secret))
        assert "rejected (Untrue)" in server.text(secret, "propose", text="Zebra stripes")
        assert "only approved" in server.text(secret, "get", id=offer["id"])
    assert branch not in branches(remote)


def test_odd_text_is_pushed_whole_or_refused(repo):
    remote, secret = with_remote(repo), token(repo, "cloud", "--propose")
    with serving(repo.root) as server:
        for text in ("--force", "a\0b", "\x1b[2J", "---\nid: x\n---", "价格 😀", "x y " * 30_000):
            result = server.post(secret, "propose", text=text).json()["result"]
            said = result["content"][0]["text"]
            if not result["isError"]:
                (file,) = remote.git("diff", "-z", "--name-only", "main", branch_in(said)).split()
                assert file.startswith(".memory/proposals/")
                assert text.strip() in remote.git("show", f"{branch_in(said)}:{file[:-1]}")
        assert "\x1b" not in server.said()
    assert len(branches(remote)) >= 4


async def test_a_refused_push_says_why_and_a_slow_one_holds_up_no_reader(repo, tmp_path):
    repo.add("Okapi")
    remote, secret = with_remote(repo), token(repo, "cloud", "--propose")
    began, go = tmp_path / "began", tmp_path / "go"
    wait = f"for i in $(seq 600); do test -e {go} || sleep 0.05; done"
    hook = f"#!/bin/sh\ntouch {began}\n{wait}\necho No new branches >&2\nexit 1\n"
    remote.write("hooks/pre-receive", hook).chmod(0o755)
    with serving(repo.root) as server:
        async with server.client(secret) as call:
            pushes = [call("propose", fails=True, text=f"Point {n}") for n in range(6)]
            pushing = asyncio.gather(*pushes)
            await asyncio.to_thread(until, began.exists)
            assert "Okapi" in await asyncio.wait_for(call("context"), 15)
            go.touch()
            for said in await pushing:
                assert "NOT saved" in said and "No new branches" in said
    assert branches(remote) == []


async def test_nothing_is_lost_or_doubled_through_two_servers(repo):
    """MEMTUI_TEST_PROPOSALS sets how many."""
    remote, secret = with_remote(repo), token(repo, "cloud", "--propose")

    async def client(n, server):
        async with server.client(secret) as call:
            same = await call("propose", text="Everyone found this")
            await call("log", summary=f"Client {n} was here")
            texts = [f"Lesson number {k}" for k in range(n, PROPOSALS, 8)]
            return same, {text: branch_in(await call("propose", text=text)) for text in texts}

    with serving(repo.root) as one, serving(repo.root) as two:
        done = await asyncio.gather(*map(client, range(8), [one, two] * 4))
    assert len({branch_in(same) for same, _ in done}) == 1
    pushed = {text: branch for _, own in done for text, branch in own.items()}
    logs = [branch for branch in branches(remote) if "/log-cloud-" in branch]
    assert len(pushed) == PROPOSALS == len(branches(remote)) - len(logs) - 1
    for text, branch in pushed.items():
        assert remote.git("show", branch).endswith(f"+{text}")
    for branch in logs:
        merge(repo, branch)
    logged = json.dumps(repo.json("log"))
    assert all(logged.count(f"Client {n} was here") == 1 for n in range(8))
