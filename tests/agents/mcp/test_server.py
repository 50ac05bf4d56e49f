import json
import os
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from support.repo import PROGRAM, Repo


@asynccontextmanager
async def connected(folder, name="sample"):
    server = StdioServerParameters(command=PROGRAM, args=["mcp"], cwd=folder, env=dict(os.environ))
    async with Client(server, client_info=Implementation(name=name, version="1")) as client:

        async def call(name, fails=False, **arguments):
            result = await client.call_tool(name, arguments)
            assert result.is_error == fails, result.content
            return result.content[0].text

        yield client, call


async def test_every_tool(repo):
    old = repo.add("Discounts come off the total", "--scope", "services/billing")
    new = repo.add("Discounts attach to lines", "--supersedes", old)
    skill = repo.add("1. Tag", "--type", "skill", "--title", "Release")
    async with connected(repo.root / "web") as (client, call):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["context", "search", "get", "propose", "log"]
        assert len(json.dumps([tool.model_dump(exclude_none=True) for tool in tools])) < 4000
        assert "`propose`" in client.instructions and len(client.instructions) < 2000
        assert "attach to lines" in await call("context", path="services/billing/pricing.py")
        assert new in await call("search", query="total")
        assert "come off" in await call("get", id=new)
        assert "1. Tag" in await call("get", id=skill)
        await call("propose", text="Refunds are per line", scope="services/billing/pricing.py")
        await call("propose", action="replace", target=new, text="Discounts are gone")
        await call("propose", action="archive", target=new, why="untrue")
        await call("propose", action="rescope", target=new, scope=["web"])
        await call("log", summary="Tried refunds", type="pitfall")
        assert "Nothing" in await call("search", query="refunds")
        assert "UNREVIEWED" in await call("search", query="refunds", archived=True)
        assert "only approved" in await call("get", fails=True, id=repo.inbox()[0]["id"])
        assert "outside" in await call("context", fails=True, path="../..")
        assert "query" in await call("search", fails=True)
        assert "no tool" in await call("approve", fails=True)
    assert sorted(p["action"] for p in repo.inbox()) == ["add", "add", "archive", "rescope"]
    assert len(repo.json("list")) == 2


async def test_a_large_store_is_watched_and_never_stale(repo):
    for n in range(200):
        repo.write(f".memory/scopes/s{n % 9}/{n}.md", f"Filler {n}\n")
    async with connected(repo.root) as (_, call):
        assert "Nothing" in await call("search", query="zebra")
        repo.write(".memory/scopes/s1/1.md", "A zebra\n")
        assert "A zebra" in await call("search", query="zebra")
        repo.write(".memory/scopes/new/deep/a.md", "An okapi\n")
        (repo.root / ".memory/scopes/s1").rename(repo.root / "gone")
        assert "An okapi" in await call("search", query="okapi")
        assert "Nothing" in await call("search", query="zebra")


async def test_outside_a_repository_it_starts_and_says_why(tmp_path):
    async with connected(tmp_path) as (_, call):
        assert "not in a git repository" in await call("context", fails=True)


async def test_no_tool_makes_codex_ask(repo):
    async with connected(repo.root) as (client, _):
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
    assert {(h.destructive_hint, h.open_world_hint) for h in hints.values()} == {(False, False)}
    assert [name for name, h in hints.items() if not h.read_only_hint] == ["propose", "log"]


@pytest.mark.parametrize("is_filled_in", [True, False])
async def test_cursors_entry_finds_the_workspace(repo, monkeypatch, is_filled_in):
    repo.add("The port is 80")
    repo.run("install", "cursor")
    for name, value in json.loads(repo.read(".cursor/mcp.json"))["mcpServers"]["memtui"][
        "env"
    ].items():
        workspace = str(repo.root) if is_filled_in else "${workspaceFolder}"
        monkeypatch.setenv(name, value.replace("${workspaceFolder}", workspace))
    async with connected(os.environ["HOME"] if is_filled_in else repo.root) as (_, call):
        assert "The port is 80" in await call("context")


@pytest.mark.parametrize("place", [".claude/worktrees/fix", "../fix"])
async def test_an_absolute_path_is_answered_from_its_own_work_tree(repo, tmp_path, place):
    repo.add("Zebra in billing", "--scope", "services/billing")
    repo.commit()
    repo.git("worktree", "add", "-q", place)
    linked = Repo((repo.root / place).resolve())
    new = linked.add("Okapi on the branch", "--scope", "services/billing")
    folder = str(linked.root / "services/billing")
    async with connected(repo.root) as (_, call):
        told = await call("context", path=f"{folder}/new/file.py")
        assert "Zebra" in told and "Okapi" in told
        assert "Okapi" not in await call("context", path="services/billing")
        assert new in await call("search", query="okapi", scope=folder)
        assert "Okapi" in await call("get", id=new)
        await call("propose", text="Refunds are per line", scope=folder)
        await call("propose", action="archive", target=new, why="untrue")
        await call("log", summary="Tried tapirs", scope=folder)
        mixed = [folder, str(repo.root / "web")]
        assert "different work trees" in await call("propose", True, text="Both", scope=mixed)
        other = Repo.init(tmp_path / "other")
        other.add("Another team's")
        assert "outside" in await call("context", fails=True, path=str(other.root))
    assert [proposal["scope"] for proposal in linked.inbox()] == ["services/billing"] * 2
    logged = [
        any("tapirs" in path.read_text() for path in tree.root.glob(".memory/**/*.jsonl"))
        for tree in (linked, repo)
    ]
    assert logged == [True, False]


async def test_a_habit_is_proposed_as_mine(repo):
    async with connected(repo.root) as (_, call):
        await call("propose", text="Answer in French", mine=True)
    repo.run("approve", repo.inbox()[0]["id"])
    assert repo.bodies("list", "--origin", "mine") == ["Answer in French"]


@pytest.fixture
def two_hosts(repo):
    repo.write("CLAUDE.md", "# Build\n\nBuild with just, after a long wait for the cache.\n")
    parts = "".join(f"## Build {n}\n\nBuild with make {n}.\n\n" for n in range(4))
    repo.write(".github/copilot-instructions.md", parts)
    repo.commit()
    return repo


async def test_a_host_is_not_given_another_hosts_files(two_hosts):
    async with connected(two_hosts.root, "claude-code") as (_, call):
        for said in (await call("context"), await call("search", query="build", limit=1)):
            assert "with just" in said and "with make" not in said and "Only for" not in said
    async with connected(two_hosts.root, "copilot-cli") as (_, call):
        assert "with make" in await call("context")


async def test_an_unknown_client_is_told_whose_each_file_is(two_hosts):
    async with connected(two_hosts.root) as (_, call):
        said = await call("context")
        assert "Only for copilot: .github/copilot-instructions.md\n" in said
        assert "with just" in said and "with make" in said
        assert len((await call("context", budget=300)).encode()) <= 300


async def test_search_covers_the_file_that_a_hosts_own_sends_it_to(repo):
    repo.write("CLAUDE.md", "See [AGENTS.md](AGENTS.md).\n")
    repo.write("AGENTS.md", "# Testing\n\nRecord cassettes one by one.\n")
    repo.commit()
    async with connected(repo.root, "claude-code") as (_, call):
        assert "one by one" in await call("search", query="cassettes")
