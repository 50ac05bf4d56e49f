"""Finds only the secrets that are beyond doubt, since each refuses a write or fails a check."""

import re
from binascii import a2b_base64
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memtui.store.text.secrets import shapes
from memtui.store.text.secrets.names import Secrecy, names
from memtui.store.text.secrets.noise import is_hex, noise
from memtui.store.text.secrets.placed import url_secrets
from memtui.store.text.secrets.spans import SecretKind, SecretSpan, masked, merged, replaced
from memtui.store.text.secrets.values import is_stand_in

_SHORTEST = 20
_KEY_LINE = "(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40,}+"
_ELLIPSIS = r"(?:\.{3}|…)"
# What manuals and test suites put in their keys. The last is the Azure storage emulator's.
_MADE_UP = (
    r"(?i)example|sample|dummy|fake|demo\b|[_-]test[_-]|x{5}|0{8}|1234567|\"anon\"|^Eby8vdM02x"
)
# Keys that are meant to be published, and values that only identify something.
_PUBLIC_NAME = (
    r"(?i)publi[cs]|(?:anon|site|cache|idempotency|page|next|continuation|gpg|pgp)"
    r"[_.-]?(?:key|token)|user\.signingkey"
)
_PUBLIC_VALUE = r"0x[0-9A-Fa-f]{40}$|p(?:k|ub|hc)[_.-]|\$(?:2[aby]|argon2|\d\$)|ENC[(\[]|sha\d+[:-]"


class Secret(NamedTuple):
    kind: SecretKind
    line: int
    """Counted from 1."""
    start: int
    end: int


def sure(text: str) -> list[Secret]:
    """Return the sure secrets in order: tokens, private keys, and long random named values."""
    secrets, line, at = [], 1, 0
    for start, end, kind in _sure_spans(text):
        line, at = line + text.count("\n", at, start), start
        secrets.append(Secret(kind, line, start, end))
    return secrets


def without_sure(text: str) -> str:
    """Return the text with a stand-in for each sure secret, and nothing else changed."""
    return replaced(text, _sure_spans(text))


def _sure_spans(text: str) -> list[SecretSpan]:
    if not re.search(f"[!-~]{{{_SHORTEST}}}", text):
        return []
    text = masked(text)
    keys = [
        key
        for key in shapes.private_keys(text)
        if any(map(_is_plainly_random, re.findall(_KEY_LINE, text[key.start : key.end])))
        and not re.search(rf"{_KEY_LINE}\s*{_ELLIPSIS}", text[key.start : key.end + 4])
    ]
    # Anyone can make a JSON web token, as manuals do, so that needs a name as well.
    tokens = [
        token
        for token in shapes.tokens(text)
        if token.kind != SecretKind.JWT and _is_issued(text[token.start : token.end])
    ]
    values = [
        span
        for span in (*url_secrets(text), *_assigned(text))
        if _is_plainly_random(value := text[span.start : span.end])
        and not re.match(_PUBLIC_VALUE, value)
    ]
    return merged([*keys, *(span for span in (*tokens, *values) if not _is_cut_off(text, span))])


def _is_cut_off(text: str, span: SecretSpan) -> bool:
    end = span.start + len(text[span.start : span.end].rstrip("."))
    return bool(re.compile(_ELLIPSIS).match(text, end))


def _assigned(text: str) -> Iterator[SecretSpan]:
    for name in names(text):
        if name.secrecy == Secrecy.POSSIBLE or re.search(_PUBLIC_NAME, name.text):
            continue
        # In a sentence, a hexadecimal value may as well be a commit or an id.
        is_said = (name.is_said or name.text.lower() == "bearer") and not is_hex(name.value.text)
        if name.is_assigned or is_said:
            yield SecretSpan(name.value.start, name.value.end, name.kind)


def _is_issued(token: str) -> bool:
    """Whether what has a provider's shape was also drawn at random."""
    if _is_made_up(token):
        return False
    parts = re.split(r"[_./:-]", token)
    return any(len(part) >= 24 and is_hex(part) for part in parts) or noise(token) > 0


def _is_plainly_random(value: str) -> bool:
    if len(value) < _SHORTEST or " " in value or is_stand_in(value) or _is_made_up(value):
        return False
    return is_hex(value) or noise(value) >= len(value) / 2


def _is_made_up(value: str) -> bool:
    """Whether a person typed it: it says so, counts upwards, or repeats itself."""
    if claims := re.match(r"eyJ[\w-]*\.((?:[A-Za-z0-9]{4})*)", value):
        return not claims[1] or bool(re.search(_MADE_UP, a2b_base64(claims[1]).decode("latin-1")))
    codes = value.lower().encode()
    steps = max(sum(b - a == 1 for a, b in zip(codes, codes[gap:], strict=False)) for gap in (1, 2))
    pairs = set(pairwise(value[:40]))
    is_regular = steps > len(value) / 3 or len(pairs) < min(len(value), 40) * 0.6
    return is_regular or bool(re.search(_MADE_UP, value))
