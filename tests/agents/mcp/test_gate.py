"""Tokens, and the requests that the HTTP server refuses."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from memtui.agents.mcp import gate, over_http, tokens
from support.repo import Repo
from support.serving import serving, token, with_remote


def test_tokens_are_named_hashed_and_private(repo):
    assert "token add" in repo.run("token", "list").stderr and not os.path.exists(tokens.path())
    reader, writer = token(repo, "reader"), token(repo, "writer", "--propose")
    listed = repo.json("token", "list")
    assert [(t["name"], t["may_propose"]) for t in listed] == [("reader", False), ("writer", True)]
    assert "only read" in repo.run("token", "list").stdout
    file = Path(tokens.path())
    assert file.stat().st_mode & 0o777 == 0o600 and not file.is_relative_to(repo.root)
    assert reader[7:] not in file.read_text() and tokens.matching(writer).name == "writer"
    assert tokens.matching(tokens.read()[0].sha256) is None
    assert "already" in repo.refused("token", "add", "reader")
    for name in ("human:ada", "a/b", "", "a\n", "x" * 41):
        assert "name" in repo.refused("token", "add", name)
    assert reader not in repo.refused("token", "revoke", reader)
    repo.run("token", "revoke", "reader")
    assert tokens.matching(reader) is None and tokens.matching(writer)
    file.write_text("{")
    assert "damaged" in repo.refused("token", "add", "other") and file.read_text() == "{"


def test_tokens_made_at_once_are_all_kept():
    with ThreadPoolExecutor(8) as threads:
        made = list(threads.map(lambda n: tokens.add(f"t{n}", may_propose=False), range(16)))
    assert [tokens.matching(secret).name for secret in made] == [f"t{n}" for n in range(16)]


def test_it_says_why_it_cannot_start(repo, tmp_path):
    assert "memtui token add NAME" in repo.refused("mcp", "--http", "0")
    token(repo)
    for wrong in (["--http", "web"], ["--http", "70000"], ["--http", "²"], ["--repo", "."]):
        repo.run("mcp", *wrong, status=2)
    start = ("mcp", "--http", "0", "--repo")
    assert "neither" in repo.refused(*start, "nowhere")
    assert "not in a git" in repo.refused(*start, str(tmp_path))
    assert "no commit" in repo.refused(*start, str(Repo.init(tmp_path / "new").root))
    assert "NAME=" in repo.refused(*start, ".", "--repo", "web")
    assert "git ls-remote" in repo.refused(*start, (tmp_path / "gone").as_uri())
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in repo.refused("mcp", "--http", str(taken.getsockname()[1]))


def test_each_refusal_has_its_status(repo):
    remote, secret = with_remote(repo), token(repo, "reader")
    with serving(repo.root, "--rate", 20, env={"MEMTUI_DEBUG": "1"}) as server:

        def status(*given, **options):
            return server.post(*given, **options).status_code

        assert server.url.startswith("http://127.0.0.1:")
        assert status(secret) == 200
        assert "Bearer" in server.post("").headers["WWW-Authenticate"]
        assert [status(""), status(secret[:-1]), status("", path=f"?token={secret}")] == [401] * 3
        for header in (f"Basic {secret}", "Bearer", "Bearer é".encode()):
            assert status("", headers={"Authorization": header}) == 401
        for origin in ("https://other.example", "null", "http://localhost:1"):
            assert status(secret, headers={"Origin": origin}) == 403
        assert status(secret, headers={"Origin": server.url.removesuffix("/mcp")}) == 200
        assert status(secret, headers={"Host": "other.example"}) == 421
        assert status(secret, headers={"Host": "localhost:9"}) == 200
        assert status(secret, path="/other") == 404
        assert status(secret, "search", query="x" * over_http.MOST_BYTES) == 413
        sent = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        assert httpx2.get(server.url, headers=sent).status_code == 405
        assert httpx2.post(server.url, headers=sent, content=b"{").status_code == 400
        chunks = iter([b" " * over_http.MOST_BYTES, b"{}"])
        assert httpx2.post(server.url, headers=sent, content=chunks).status_code == 413
        assert "may only read" in server.text(secret, "propose", text="A point")
        assert "may only read" in server.text(secret, "log", summary="A point")
        assert not remote.git("branch", "--list", "memtui/*")

        late = token(repo, "late")
        slowed = next(r for _ in range(99) if (r := server.post(secret)).status_code != 200)
        assert slowed.status_code == 429 and 0 < int(slowed.headers["Retry-After"]) <= 4
        assert status(late) == 200
        repo.run("token", "revoke", "late")
        assert status(late) == 401
        Path(tokens.path()).write_text("[1]")
        assert status(secret) == 503
        written = b"".join(path.read_bytes() for path in Path.home().rglob("*") if path.is_file())
        assert b"git fetch" in written and secret.encode() not in written + server.said().encode()


@pytest.mark.parametrize("most", [1, 7, 300])
def test_an_allowance_is_spent_and_comes_back(monkeypatch, most):
    now = 1000.1
    monkeypatch.setattr(gate.time, "monotonic", lambda: now)
    allowance = gate.Allowance(most, 3600)
    assert not any(allowance.take("one") for _ in range(most))
    wait = allowance.take("one")
    assert wait and not allowance.take("other")
    now += wait
    assert not allowance.take("one") and allowance.take("one")
