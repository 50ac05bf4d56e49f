"""Checks the URL of a team's HTTP server, and tries the server as a host would."""

import ipaddress
import json
import os
from contextlib import suppress
from urllib.parse import urlsplit

from memtui.agents.hosts.host import TIMEOUT_SECONDS, TOKEN_VARIABLE
from memtui.store.errors import Refusal
from memtui.store.text.plain import shorten

_MOST_BYTES = 64 * 1024


def checked(url: str) -> str:
    """Return the URL, with `/mcp` if it has no path. Refuse one that could hold a secret."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise Refusal(f"give the server's URL alone; its token goes in {TOKEN_VARIABLE}")
        is_plain = url.isprintable() and url.isascii() and " " not in url
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url if parts.path.strip("/") else f"{url.rstrip('/')}/mcp"
    raise Refusal("a server's URL is like https://memory.example.com/mcp")


def exposure(url: str) -> str:
    """A warning if the token would cross a network unencrypted."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme == "https" or parts.hostname == "localhost":
            return ""
        if ipaddress.ip_address(parts.hostname or "").is_loopback:
            return ""
    return f"{url} is not HTTPS, so anyone on the network between can read the token."


def tried(url: str) -> str:
    """Ask for the root's slice, and return what the server says that it answers from."""
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise Refusal(f"{url} needs a token in {TOKEN_VARIABLE}")
    call = {"name": "context", "arguments": {"budget": 200}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    request = Request(url, body.encode(), headers)
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            result = json.loads(response.read(_MOST_BYTES))["result"]
        said = result["content"][0]["text"]
        if result.get("isError"):
            raise Refusal(f"{url}: {shorten(said, 300)}")
        return f"{url} answers: {shorten(said.splitlines()[-1], 300)}"
    except HTTPError as error:
        if error.code == 401:
            raise Refusal(f"{url} does not accept the token in {TOKEN_VARIABLE}") from None
        raise Refusal(f"{url} answers with status {error.code}, {error.reason}") from None
    except (OSError, HTTPException) as error:
        raise Refusal(f"{url} cannot be reached ({getattr(error, 'reason', error)})") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Refusal(f"{url} does not answer as memtui's server does") from None
