"""Finds code and tables in Markdown."""

import re

_FENCED = r"^ *(?P<fence>```|~~~)(?s:.*?)(?:^ *(?P=fence)|\Z)"
_TABLE = re.compile(rf"(?m){_FENCED}|(?P<rows>^[-*+ ]*\|.*\n *\|[-:| ]+$(?:\n *\|.*)*)")


def without_padding(text: str) -> str:
    """Aligning a table's columns can double its size, and an agent gains nothing by it."""
    return _TABLE.sub(_unpadded, text) if "|" in text else text


def _unpadded(found: re.Match[str]) -> str:
    if not found["rows"]:
        return found[0]
    head, rule, *rows = re.sub(r"(?<=\S) {2,}(?=\|)|(?<=\|) {2,}", " ", found[0]).split("\n")
    return "\n".join([head, re.sub("-{4,}", "---", rule), *rows])
