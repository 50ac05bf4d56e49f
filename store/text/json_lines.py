"""Reads JSON Lines, forgiving the mistakes of people and shell scripts, and writes them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from memtui.store.text.plain import whole_characters

_GAP = re.compile(r"[\s,\[\]\ufeff]*")
_MOST = 8 * 1024 * 1024
_decode = json.JSONDecoder(strict=False).raw_decode


def records(text: str) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Yield each object with its line number, or for a line that holds none, the reason.

    Objects glued together by a lost newline, spread over lines or wrapped in an array all count.
    """
    text = whole_characters(text)
    position, line, counted, spread, end = 0, 1, 0, _MOST, -1
    while (gap := _GAP.match(text, position)) and (position := gap.end()) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        if position > end:
            end = text.find("\n", position) % (len(text) + 1)
        if text[position] != "{":
            brace = text.find("{", position, end)
            yield line, "not a JSON object"
            position = end if brace < 0 else brace
            continue
        # A bounded window keeps a file of broken lines from costing the square of its size.
        windows = (min(end, position + 4096), min(end, position + _MOST), position + spread)
        record = next(filter(None, (_first(text[position:stop]) for stop in windows)), None)
        spread = spread if record else 4096
        if record:
            yield line, {key.strip().lower(): value for key, value in record[0].items()}
            position += record[1]
        else:
            yield line, "not valid JSON"
            glued = text.find('}{"', position, end)
            position = end if glued < 0 else glued + 1


def write(objects: Iterable[Mapping[str, Any]]) -> str:
    """Return the objects as JSON Lines text."""
    lines = (json.dumps(item, ensure_ascii=False, separators=(",", ":")) for item in objects)
    return "".join(f"{line}\n" for line in lines).encode(errors="replace").decode()


def _first(text: str) -> tuple[dict[str, Any], int] | None:
    try:
        return _decode(text)
    except (ValueError, RecursionError):
        return None
