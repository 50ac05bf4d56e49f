"""Finds the conflicts that a merge has left in Markdown. Markers in a code block are text."""

import re
from collections.abc import Iterator, Sequence

from memtui.store.text import markdown

_MARKER = re.compile(r"(?:[<>]{7} |\|{7}(?: |$)|={7}\r?$)")
_OPENS, _CLOSES = "<<<<<<< ", ">>>>>>> "
_PROBLEM = re.compile(r"line (\d+): a merge conflict")

Markers = Sequence[int]
"""The lines of one conflict's markers, from 1."""


def may_have(text: str) -> bool:
    return _OPENS in text or _CLOSES in text


def find(text: str) -> list[Markers]:
    """Return each conflict. A first or last marker that was left behind alone is one too."""
    if not may_have(text):
        return []
    lines = text.split("\n")
    fenced = markdown.fenced_lines(lines)
    return [[n + 1 for n in own] for own in _grouped(lines) if not fenced.issuperset(own)]


def _grouped(lines: Sequence[str]) -> Iterator[list[int]]:
    opened: list[int] = []
    for n, line in enumerate(lines):
        if line.startswith(_OPENS):
            if opened:
                yield opened[:1]
            opened = [n]
        elif line.startswith(_CLOSES):
            yield [*opened, n]
            opened = []
        elif opened and _MARKER.match(line):
            opened.append(n)
    if opened:
        yield opened[:2]


def blanked(text: str, conflicts: Sequence[Markers]) -> str:
    """Return the text with blank lines for the markers, which would be read as headings."""
    if not (marked := {line for markers in conflicts for line in markers}):
        return text
    return "\n".join("" if n in marked else line for n, line in enumerate(text.split("\n"), 1))


def problem(line: int) -> str:
    return f"line {line}: a merge conflict; keep what is right, without the markers"


def line_in(problem: str) -> int:
    """Return the line of the conflict that a problem tells of, or 0 if it is of another kind."""
    return int(found[1]) if (found := _PROBLEM.match(problem)) else 0
