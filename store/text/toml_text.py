"""Reads TOML that anyone may have written."""

from memtui.store.errors import Refusal
from memtui.store.light import Any
from memtui.store.text.plain import decode

_MOST_DOTS = 500
"""In one line. tomllib's time and memory grow with the square of a dotted key's length."""


def read_file(data: bytes) -> dict[str, Any]:
    """Return the values of a file that git merges, or refuse it with the cause."""
    if b"\n<<<<<<< " in b"\n" + data:
        raise Refusal("it has a merge conflict; resolve that first")
    return read(decode(data))


def read(text: str) -> dict[str, Any]:
    """Return the document's values, or refuse it with the cause."""
    import tomllib

    for number, line in enumerate(text.split("\n"), 1):
        if line.count(".") > _MOST_DOTS:
            raise Refusal(f"line {number} has more than {_MOST_DOTS} dots; break it up")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # A huge number is no `TOMLDecodeError`.
        raise Refusal(str(error)) from None
