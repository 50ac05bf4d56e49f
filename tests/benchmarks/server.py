"""Times the HTTP server: its start, each tool, many clients at once, and the token commands."""

import json
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import count

from benchmarks import stores
from benchmarks.commands import ENTRY, command, run
from benchmarks.timing import PROGRAM, Timing, median, peak_megabytes


class Client:
    """One kept-open connection, spoken to directly: a client library would add its own time."""

    def __init__(self, port, secret):
        self._connection = HTTPConnection("127.0.0.1", port)
        self._headers = {
            "Authorization": f"Bearer {secret}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }

    def call(self, name, **arguments):
        call = {"name": name, "arguments": arguments}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        began = time.perf_counter()
        self._connection.request("POST", "/mcp", body, self._headers)
        result = json.load(self._connection.getresponse())["result"]
        assert not result.get("isError"), result
        return Timing(time.perf_counter() - began)


@contextmanager
def started(remote):
    arguments = [PROGRAM, "mcp", "--http", "0", "--repo", remote]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            serving = next(line for line in process.stderr if line.startswith("Serving"))
            yield process, int(re.search(r":(\d+)/", serving)[1])
        finally:
            process.kill()


def http(root):
    name, numbers = f"t{time.time_ns()}", count()
    yield "`token add`", median(run(root, "token", "add", f"{name}-{n}") for n in range(5))
    yield "`token list`", command(root, "token", "list")
    yield "`token revoke`", median(run(root, "token", "revoke", f"{name}-{n}") for n in range(5))
    secret = subprocess.check_output([PROGRAM, "token", "add", name, "--propose"], text=True)
    with tempfile.TemporaryDirectory() as remote:
        stores.git(root, "clone", "-q", "--bare", ".", remote)
        for start in ("first start", "restart"):
            began = time.perf_counter()
            with started(remote) as (process, port):
                client = Client(port, secret.strip())
                client.call("search", query=stores.QUERIES[0])
                yield f"HTTP: {start} to first result", Timing(time.perf_counter() - began)
                if start == "restart":
                    yield from calls(lambda port=port: Client(port, secret.strip()), numbers)
                    yield "HTTP: peak memory", Timing(0, peak_megabytes(process.pid))


def calls(connect, numbers):
    def timed(times, call):
        client = connect()  # One that waits for the next row would be closed as idle.
        return median(call(client, next(numbers)) for _ in range(times))

    def search(client, n):
        return client.call("search", query=stores.QUERIES[n % len(stores.QUERIES)])

    yield "HTTP: search", timed(25, search)
    yield "HTTP: context", timed(9, lambda client, _: client.call("context", path=stores.DEEP))
    yield "HTTP: get", timed(5, lambda client, _: client.call("get", id=ENTRY))
    yield "HTTP: propose", timed(5, lambda client, n: client.call("propose", text=f"Point {n}"))
    yield "HTTP: log", timed(5, lambda client, _: client.call("log", summary="Done"))
    with ThreadPoolExecutor(20) as threads:
        together = median(threads.map(lambda _: timed(10, search), range(20)))
    yield "HTTP: search, 20 clients at once", together
