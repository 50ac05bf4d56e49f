"""Reads the paths in `.gitmodules`. A hook needs them, and cannot afford to start git."""

import os
import re

from memtui.store.repo.pathname import composed

_MOST_BYTES = 4 * 1024 * 1024
_PATH = (
    r"(?im)^[ \t]*+(?:\[.*?\][ \t]*+)?path[ \t]*+=[ \t]*+"
    r'((?:"(?:\\(?s:.)|[^"\\\n])*+"|\\(?s:.)|[^"\\\n#;])*+)'
)
_ESCAPED = {"n": "\n", "t": "\t", "b": "\b", "\n": ""}


def paths(file: str) -> list[str]:
    """Return each submodule's folder, with the quotes and escapes of git's config undone."""
    with open(file, "rb") as opened:
        text = os.fsdecode(opened.read(_MOST_BYTES)).replace("\r\n", "\n")
    values = (re.sub(r'(?s)\\(.)|"', _plain, value.rstrip()) for value in re.findall(_PATH, text))
    return [composed(value.removeprefix("./").rstrip("/")) for value in values]


def _plain(found: re.Match[str]) -> str:
    return _ESCAPED.get(found[1], found[1] or "")
