"""Reads other tools' front matter, which is often looser than YAML allows."""

import json
import re
from typing import Any

from memtui.store.text import front_matter, yaml_keys
from memtui.store.text.plain import items

_VALUE = re.compile(r"(?m)^([ \t]*+(?:[\w-]++:|-)[ \t]++)([^\s\"'|>#].*)$")
_INDENT = re.compile(r"\n( *+)\S")


def take(text: str) -> tuple[dict[str, Any], str]:
    """Return the front matter's fields, and the text with it blanked so that line numbers hold."""
    # Text copied from a web page has no-break spaces, after which a bullet or `#` is not one.
    text = text.replace("\xa0", " ")
    if not (block := front_matter.of_other_tool(text)):
        front_matter.refuse_if_unclosed(text)
        return {}, text
    lines = "\n" * (text.count("\n", 0, block.start) - 1) + block.head
    return yaml_keys.read(_VALUE.sub(_quoted, lines)), blanked(text)


def blanked(text: str) -> str:
    """Return the text with blank lines in place of its front matter, and nothing else changed."""
    if not (block := front_matter.of_other_tool(text.replace("\xa0", " "))):
        return text
    above = text[: block.start].rstrip().removesuffix("---")
    return above + "\n" * text.count("\n", len(above), block.end) + text[block.end :]


def _quoted(found: re.Match[str]) -> str:
    """Return a front matter line with its value quoted, if YAML would misread it.

    Examples are `globs: **/*.ts` and `description: Use when: x`.
    """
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
