import json
import os
import tomllib

import pytest

from memtui.agents import hosts
from support.repo import PROGRAM
from support.serving import serving, token

URL = "https://memory.example.com/mcp"


def entry(repo, name):
    host = hosts.by_name(name)
    parse = tomllib.loads if host.mcp_file.endswith(".toml") else json.loads
    (section,) = host.mcp_settings()
    return parse(repo.read(host.mcp_file))[section]["memtui"]


@pytest.mark.parametrize("name", hosts.NAMES)
def test_a_host_is_pointed_at_a_server_stays_so_and_is_freed(repo, monkeypatch, name):
    monkeypatch.setenv("MEMTUI_TOKEN", secret := token(repo))
    repo.run("install", name)
    assert "not HTTPS" in repo.run("install", name, "--server", "http://old.example:81").stderr
    assert entry(repo, name)["url"] == "http://old.example:81/mcp"
    done = repo.run("install", name, "--server", URL)
    assert "MEMTUI_TOKEN" in done.stderr and "not HTTPS" not in done.stderr
    assert entry(repo, name) == hosts.by_name(name).http_entry(URL)
    assert repo.run("install", name).stdout == ""
    assert not any(secret.encode() in f.read_bytes() for f in repo.root.rglob("*") if f.is_file())
    repo.run("uninstall")
    assert repo.git("status", "--porcelain") == ""


def test_a_persons_own_settings_stay(repo):
    own = {"command": "memtui", "timeout": 5, "headers": {"X-Team": "a"}}
    repo.write(".mcp.json", json.dumps({"mcpServers": {"memtui": own, "other": own}}))
    repo.write(
        ".codex/config.toml", '# Ours\n[mcp_servers.memtui]\ncommand = "x"\nrequired = true\n'
    )
    repo.run("install", "claude", "codex", "--server", URL)
    headers = {"X-Team": "a", "Authorization": "Bearer ${MEMTUI_TOKEN}"}
    assert entry(repo, "claude") == {"type": "http", "url": URL, "timeout": 5, "headers": headers}
    assert json.loads(repo.read(".mcp.json"))["mcpServers"]["other"] == own
    assert entry(repo, "codex")["required"] and "# Ours" in repo.read(".codex/config.toml")


def test_a_url_that_is_wrong_or_holds_a_secret_is_refused(repo):
    for url in ("", "8765", "file:///a", "http://", "http://a:b", "http://[", "https://a/ b"):
        assert "is like" in repo.refused("install", "claude", "--server", url)
    for url in ("https://me:word@a.example/mcp", f"{URL}?token=word"):
        said = repo.refused("install", "claude", "--server", url)
        assert "MEMTUI_TOKEN" in said and "word" not in said
    repo.run("install", "claude", "--user", "--server", URL, status=2)
    assert repo.git("status", "--porcelain") == ""


def test_doctor_names_the_server_and_tries_it_when_asked(repo, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(PROGRAM) + os.pathsep + os.environ["PATH"])

    def checks(*options, status):
        found = repo.json("doctor", *options, status=status)
        assert all(check["subject"] == "server" for check in found if check["level"] == "fault")
        return " ".join(check["message"] for check in found if check["subject"] == "server")

    secret = token(repo)
    with serving(repo.root) as server:
        repo.run("install", "gemini", "--server", server.url)
        assert "needs a token" in checks(status=1)
        monkeypatch.setenv("MEMTUI_TOKEN", "wrong")
        assert server.url in checks(status=0)
        assert "does not accept" in checks("--server", server.url, status=1)
        monkeypatch.setenv("MEMTUI_TOKEN", secret)
        assert repo.git("rev-parse", "HEAD")[:12] in checks("--server", server.url, status=0)
        assert "404" in checks("--server", f"{server.url}/other", status=1)
    assert "cannot be reached" in checks("--server", server.url, status=1)
