import json

import pytest

from hosts.real_hosts import NAMES, needs_hosts, real_host
from support.repo import Repo
from support.serving import serving, token, with_remote

pytestmark = needs_hosts
TOOL = {
    "claude": "mcp__memtui__{}",
    "codex": "mcp__memtui.{}",
    "gemini": "mcp_memtui_{}",
    "copilot": "memtui-{}",
    "opencode": "memtui_{}",
}


@pytest.mark.parametrize("name", NAMES)
def test_a_host_with_no_checkout_reads_and_proposes(repo, tmp_path, name):
    repo.add("Okapi invoices are rounded half up")
    remote, secret = with_remote(repo), token(repo, "cloud", "--propose")
    elsewhere = Repo.init(tmp_path / "elsewhere")
    allowed = {"permissions": {"allow": ["mcp__memtui"]}}
    repo.write("../host-home/.claude/settings.json", json.dumps(allowed))
    script = [
        (TOOL[name].format("search"), {"query": "invoices"}),
        (TOOL[name].format("propose"), {"text": "Refunds are per line"}),
    ]
    with serving(repo.root) as server, real_host(name, elsewhere, script) as host:
        elsewhere.run("install", name, "--server", server.url)
        host.env["MEMTUI_TOKEN"] = secret
        first, found, proposed = host.ask("Hello")[:3]
    assert "Okapi" not in first and "Okapi" in found, host.done.stderr
    assert repo.git("rev-parse", "HEAD")[:12] in found and secret not in proposed
    (branch,) = remote.git("branch", "--list", "memtui/*").split()
    assert branch in proposed and "Refunds are per line" in remote.git("show", branch)
