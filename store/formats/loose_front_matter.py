"""Other tools' front matter, which those tools read more loosely than YAML allows."""

import json
import re
from typing import Any

from memtui.store.text import front_matter
from memtui.store.text.plain import items

_HEADER = re.compile(
    r"\s*+(?:#[^\n]*+\n\s*+)?---[ \t]*\n(?=\s*+(?:#|[\w-]+:|---))"
    r"((?:[^\n]*+\n)*?)---[ \t]*(?:\n|\Z)"
)
_VALUE = re.compile(r"(?m)^([ \t]*+(?:[\w-]++:|-)[ \t]++)([^\s\"'|>#].*)$")
_INDENT = re.compile(r"\n( *+)\S")


def take(text: str) -> tuple[dict[str, Any], str]:
    """The fields, and the text with blank lines in their place so that line numbers hold."""
    # Text copied from a web page has no-break spaces, after which a bullet or `#` is not one.
    text = text.replace("\xa0", " ")
    found = _HEADER.match(text)
    if not found:
        front_matter.split(text)  # Which refuses one that is opened and never closed.
    if not found or (found[1].strip() and not re.search(r"(?m)^[\w-]+:", found[1])):
        return {}, text
    above = text[: found.start(1)].rstrip().removesuffix("---")
    blanked = above + "\n" * (found[0].count("\n") - above.count("\n")) + text[found.end() :]
    lines = "\n" * (text.count("\n", 0, found.start(1)) - 1) + found[1]
    return front_matter.read(_VALUE.sub(_quoted, lines)), blanked


def _quoted(found: re.Match[str]) -> str:
    """`globs: **/*.ts` and `description: Use when: x` are no YAML, but mean what they say."""
    value: str | list[str] = re.sub(r"\s#\s.*", "", found[2]).strip()
    following = _INDENT.match(found.string, found.end())
    is_continued = following and len(following[1]) > len(found[1]) - len(found[1].lstrip())
    if value[0] not in "*[" and (is_continued or ": " not in value) and value[0] not in "@`{!&%":
        return found[0]
    if value[0] == "[" and isinstance(value, str):
        if not value.endswith("]"):
            return found[0]
        value = [item.strip("\"'") for item in items(value[1:-1])]
    return found[1] + json.dumps(value, ensure_ascii=False)
