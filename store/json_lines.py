"""JSON Lines as people and shell scripts really write them."""

import json
import re
from collections.abc import Iterator
from typing import Any

_GAP = re.compile(r"[\s,\[\]\ufeff]*")
_decode = json.JSONDecoder(strict=False).raw_decode


def records(text: str) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each object with its line number, or for a line that holds none, the reason.

    Objects glued together by a lost newline, spread over lines or wrapped in an array all count.
    """
    position, line, counted = 0, 1, 0
    while (gap := _GAP.match(text, position)) and (position := gap.end()) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        end = text.find("\n", position) % (len(text) + 1)
        if text[position] != "{":
            brace = text.find("{", position, end)
            yield line, "not a JSON object"
            position = end if brace < 0 else brace
            continue
        # A bounded window keeps a file of broken lines from costing the square of its size.
        record = _first(text[position : min(end, position + 4096)]) or _first(
            text[position : position + 262_144]
        )
        if record:
            yield line, {key.strip().lower(): value for key, value in record[0].items()}
            position += record[1]
        else:
            yield line, "not valid JSON"
            glued = text.find('}{"', position, end)
            position = end if glued < 0 else glued + 1


def _first(text: str) -> tuple[dict[str, Any], int] | None:
    try:
        return _decode(text)
    except (ValueError, RecursionError):
        return None
