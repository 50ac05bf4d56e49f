"""Decides which HTTP requests reach the MCP server: by their origin, token, path and rate."""

import math
import time
from collections.abc import Callable, Collection

from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from memtui.agents.mcp import tokens
from memtui.store.errors import Refusal, explain


class Allowance:
    """How often each name may do a thing: `most` times at once, and as many again in `seconds`."""

    def __init__(self, most: int, seconds: float) -> None:
        self.most, self._seconds = most, seconds
        self._left: dict[str, tuple[float, float]] = {}

    def take(self, name: str) -> int:
        """Count one time and return 0, or if none is left, return the seconds to wait."""
        now = time.monotonic()
        left, then = self._left.get(name, (self.most, now))
        left = min(left + (now - then) * self.most / self._seconds, self.most)
        if left < 1:
            return math.floor((1 - left) * self._seconds / self.most) + 1
        self._left[name] = (left - 1, now)
        return 0


class Gate:
    """Passes a request on, with its token in `request.state`, or answers it with a refusal.

    `own_names` are the spellings of a loopback address. Elsewhere, any name may lead here.
    """

    def __init__(
        self,
        app: ASGIApp,
        paths: Collection[str],
        own_names: Collection[str],
        port: int,
        rate: int,
        tell: Callable[[str], object],
    ) -> None:
        self._app, self._paths, self._tell = app, paths, tell
        self._requests = Allowance(rate, 60)
        settings = TransportSecuritySettings(
            validate_host=bool(own_names),
            # With any port, as a tunnel or a proxy has its own.
            allowed_hosts=[name + end for name in own_names for end in ("", ":*")],
            allowed_origins=[f"http://{name}:{port}" for name in own_names],
        )
        self._origins = TransportSecurityMiddleware(settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = await self._origins.validate_request(request) or self._refusal(request)
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        try:
            token = tokens.matching(secret.strip()) if scheme.lower() == "bearer" else None
        except (Refusal, OSError) as error:
            self._tell(explain(error))
            return PlainTextResponse("The server cannot read its tokens.", 503)
        if token is None:
            said = "Send a token from `memtui token add` as `Authorization: Bearer TOKEN`."
            return PlainTextResponse(said, 401, {"WWW-Authenticate": 'Bearer realm="memtui"'})
        if wait := self._requests.take(token.name):
            said = f"A token may make {self._requests.most} requests a minute."
            return PlainTextResponse(said, 429, {"Retry-After": str(wait)})
        request.state.token, request.state.path = token, request.scope["path"].rstrip("/")
        if request.state.path not in self._paths:
            return PlainTextResponse(f"This server has {', '.join(self._paths)}.", 404)
        if request.method != "POST":
            return PlainTextResponse("This server takes only POST.", 405, {"Allow": "POST"})
        return None
