"""Real HTTP servers on loopback, and the SDK's client for them."""

import os
import re
import subprocess
import tempfile
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.repo import PROGRAM, Repo


def with_remote(repo):
    """Commits, pushes to a new bare repository, and returns that."""
    repo.commit()
    remote = Repo(repo.root.with_name(f"{repo.root.name}-remote.git"))
    repo.git("init", "-q", "--bare", str(remote.root))
    repo.git("remote", "add", "origin", str(remote.root))
    repo.git("push", "-qu", "origin", "main")
    return remote


def token(repo, name="agent", *options):
    return repo.run("token", "add", name, *options).stdout.strip()


def until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return found


class Running:
    def __init__(self, process, output):
        self.process, self._output = process, output
        until(lambda: "Serving" in self.said() or process.poll() is not None)
        assert process.poll() is None, self.said()
        self.url = re.search(r"Serving (\S+)", self.said())[1]

    def said(self):
        return Path(self._output).read_text()

    def post(self, secret, name="context", *, path="", headers=(), **arguments):
        """One call without the SDK, for its HTTP status."""
        call = {"name": name, "arguments": arguments}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        sent = {"Accept": "application/json, text/event-stream", **dict(headers)}
        sent |= {"Authorization": f"Bearer {secret}"} if secret else {}
        return httpx2.post(self.url + path, json=body, headers=sent, timeout=60)

    def text(self, *given, **arguments):
        return self.post(*given, **arguments).json()["result"]["content"][0]["text"]

    @asynccontextmanager
    async def client(self, secret, path=""):
        headers = {"Authorization": f"Bearer {secret}"}
        async with (
            httpx2.AsyncClient(headers=headers, timeout=120) as http,
            Client(streamable_http_client(self.url + path, http_client=http)) as client,
        ):

            async def call(name, fails=False, **arguments):
                result = await client.call_tool(name, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text

            call.client = client
            yield call


@contextmanager
def serving(folder, *options, env=()):
    with tempfile.NamedTemporaryFile() as output:
        command = [PROGRAM, "mcp", "--http", "0", *map(str, options)]
        env = os.environ | dict(env)
        with subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output) as ran:
            try:
                running = Running(ran, output.name)
                yield running
                assert "Traceback" not in running.said(), running.said()
            finally:
                ran.kill()
