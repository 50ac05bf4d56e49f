"""The tokens that open the HTTP server. Only their hashes are kept."""

import hashlib
import hmac
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.storage import disk
from memtui.store.text import dates

FILE_VARIABLE = "MEMTUI_SERVER_TOKENS"
# It signs commits and is part of a branch's name.
_NAME = r"^[a-z0-9][a-z0-9_-]{0,39}$"


class Token(BaseModel):
    name: str = Field(pattern=_NAME)
    may_propose: bool
    created: str
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")


_FILE = TypeAdapter(list[Token])


def path() -> str:
    return os.path.realpath(os.environ.get(FILE_VARIABLE) or f"{layout.user_folder()}/tokens.json")


def read() -> list[Token]:
    try:
        with open(path(), "rb") as file:
            return _FILE.validate_json(file.read().removeprefix(b"\xef\xbb\xbf").strip() or b"[]")
    except FileNotFoundError:
        return []
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise Refusal(f"{path()} is damaged ({problem}); mend or delete it") from None


def matching(secret: str) -> Token | None:
    """Find the token that a client sent. The file is read each time, so a revoked one fails."""
    sent = _hashed(secret)
    found = [token for token in read() if hmac.compare_digest(token.sha256, sent)]
    return found[0] if found else None


def add(name: str, *, may_propose: bool) -> str:
    """Make a token, and return its secret, which cannot be had again."""
    if not re.fullmatch(_NAME, name):
        raise Refusal("a token's name is up to 40 lower-case letters, digits, `-` and `_`")
    secret = f"memtui_{secrets.token_hex(24)}"
    with _changing() as tokens:
        if any(token.name == name for token in tokens):
            raise Refusal(f"there is a token {name} already; revoke it first, or use another name")
        now = dates.stamp(dates.now())
        tokens.append(
            Token(name=name, may_propose=may_propose, created=now, sha256=_hashed(secret))
        )
    return secret


def revoke(name: str) -> None:
    with _changing() as tokens:
        if all(token.name != name for token in tokens):
            raise Refusal("no token has that name; `memtui token list` gives the names")
        tokens[:] = [token for token in tokens if token.name != name]


def _hashed(secret: str) -> str:
    # A slow hash protects only a secret that can be guessed, and these have 192 random bits.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@contextmanager
def _changing() -> Iterator[list[Token]]:
    os.makedirs(os.path.dirname(path()), mode=0o700, exist_ok=True)
    with FileLock(f"{path()}.lock"):
        yield (tokens := read())
        disk.write(path(), _FILE.dump_json(tokens, indent=2) + b"\n", 0o600)
