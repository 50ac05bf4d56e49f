"""The server behind `memtui mcp --http`: the same tools as on stdio, for holders of a token."""

import asyncio
import ipaddress
import re
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import uvicorn
from mcp import types
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from memtui.agents.mcp import server, tokens
from memtui.agents.mcp.gate import Allowance, Gate
from memtui.agents.mcp.mcp_tools import TOOLS
from memtui.agents.mcp.served import Served, Visit
from memtui.store.errors import Refusal
from memtui.store.team.serving import following
from memtui.store.team.serving.following import Upstream
from memtui.store.text.plain import shorten
from memtui.store.text.secrets import Redactor

MOST_BYTES = 256 * 1024
MOST_CONNECTIONS = 500
WRITES_AN_HOUR = 300
_PUSHES_AT_ONCE = 4
_STOP_SECONDS = 30
_PLAIN = "This is plain HTTP, so tokens cross the network unencrypted. Put a TLS proxy in front."


def serve(
    host: str,
    port: int,
    repositories: Sequence[str],
    *,
    every: float,
    rate: int,
    tell: Callable[[str], object],
) -> None:
    """Serve until interrupted. Each of `repositories` is `[NAME=]WHERE`."""
    if not tokens.read():
        raise Refusal("the server needs a token; make one with: memtui token add NAME")
    following.forget_surrounding_repository()
    upstreams = _upstreams(repositories)
    with _listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        spelled = f"[{host}]" if ":" in host else host
        is_loopback = ipaddress.ip_address(address).is_loopback
        own_names = {spelled, "localhost", "127.0.0.1", "[::1]"} if is_loopback else set()
        each = {f"/mcp/{upstream.name}": Served(upstream, every, tell) for upstream in upstreams}
        by_path = {"/mcp": next(iter(each.values())), **each}
        manager = StreamableHTTPSessionManager(
            server.answering(_Calls(by_path, tell).answer),
            json_response=True,
            stateless=True,
            max_request_body_size=MOST_BYTES,
        )
        config = uvicorn.Config(
            Gate(manager.handle_request, by_path, own_names, port, rate, tell),
            lifespan="off",
            ws="none",
            log_level="warning",
            access_log=False,  # A client may have put its token in the URL.
            server_header=False,
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=_STOP_SECONDS,
        )
        for path, served in each.items():
            tell(f"{path} follows {served.checkout.upstream} {served.footer()}")
        if not is_loopback:
            tell(_PLAIN)
        tell(f"Serving http://{spelled}:{port}/mcp")

        async def run() -> None:
            async with manager.run():
                await uvicorn.Server(config).serve([listener])

        with suppress(KeyboardInterrupt):
            asyncio.run(run())


class _Calls:
    """Runs tool calls in threads, so that a slow remote or repository holds up only its own."""

    def __init__(self, by_path: dict[str, Served], tell: Callable[[str], object]) -> None:
        self._by_path, self._tell = by_path, tell
        self._writes = Allowance(WRITES_AN_HOUR, 3600)
        self._threads = {
            served: (ThreadPoolExecutor(1), ThreadPoolExecutor(_PUSHES_AT_ONCE))
            for served in by_path.values()
        }

    async def answer(self, context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        token: tokens.Token = context.request.state.token
        served = self._by_path[context.request.state.path]
        writes = call.name in TOOLS and not TOOLS[call.name].only_reads
        refusal = self._refusal_of_writing(token) if writes else ""

        def connect() -> Visit:
            if refusal:
                raise Refusal(refusal)
            return Visit(served, token.name)

        def run() -> types.CallToolResult:
            with served.lock:
                text, failed = server.called(context, call, connect)
                text = text.replace(served.checkout.repository.root, served.name)
                answer = server.result(f"{text.rstrip()}\n\n{served.footer()}", failed)
                answer.meta = {"memtui/repository": served.name, "memtui/commit": served.commit}
            if writes:
                said = text if failed else text.splitlines()[0]
                said = shorten(Redactor().text(said), 500)  # A refusal can quote the client.
                self._tell(f"{served.name}: {call.name} by {token.name}: {said}")
            return answer

        readers, writers = self._threads[served]
        return await asyncio.wrap_future((writers if writes else readers).submit(run))

    def _refusal_of_writing(self, token: tokens.Token) -> str:
        if not token.may_propose:
            return f"It was NOT saved: the token {token.name} may only read. Tell the person."
        if wait := self._writes.take(token.name):
            limit = f"a token may propose or log {WRITES_AN_HOUR} times an hour"
            return f"It was NOT saved: {limit}. Try again in {wait} seconds."
        return ""


def _upstreams(repositories: Sequence[str]) -> list[Upstream]:
    found: dict[str, Upstream] = {}
    for typed in repositories:
        named = re.fullmatch(r"(\w[\w.-]*)=(.+)", typed)
        upstream = Upstream.at(named[2])._replace(name=named[1]) if named else Upstream.at(typed)
        if upstream.name in found:
            raise Refusal(f"two repositories are called {upstream.name}; use --repo NAME=WHERE")
        found[upstream.name] = upstream
    return list(found.values())


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # The second, for a name that cannot be encoded.
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise Refusal(f"cannot listen on {host}:{port}: {reason}") from None
    # Connections inherit it. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
