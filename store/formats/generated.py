"""Recognises files that a tool wrote, and keeps their copies from counting as the team's text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from memtui.store.entries.kinds import EntryType
from memtui.store.text import front_matter
from memtui.store.text.plain import fold

if TYPE_CHECKING:
    from memtui.store.formats.candidate import Candidate

_OPENING = re.compile(r"\s*+(?:#[^\n]*+\s*+)??<!--(.*?)-->", re.DOTALL)
_BANNER = re.compile(
    r"(?i)\bauto(?:matically)?[- ]?generated\b|@generated\b|\bgenerated (?:by|from|with|file)\b"
    r"|\b(?:do not|don't) (?:edit|modify)\b|^\s*source: *\S*\.ruler/"
)
_REGION = re.compile(r"(?i)\b(?:begin|start|section|block|region|between|toc)\b|memtui:")
_KEY = re.compile(r"(?im)^(?:auto[-_]?)?generated(?:[-_]?(?:by|from))?: *(?!false|no\b|\d)\S")
_MARKUP = re.compile(r"(?s)<!--.*?(?:-->|\Z)")


def is_generated(text: str) -> bool:
    """Whether the file says, in its front matter or opening comments, that a tool wrote it all."""
    text = text[:8000].lstrip("\ufeff").replace("\r\n", "\n")
    comments, at = [], 0
    if block := front_matter.of_other_tool(text):
        if _KEY.search(block.head):
            return True
        comments, at = re.findall(r"(?m)^#(.*)", block.head), block.end
    while found := _OPENING.match(text, at):
        comments.append(found[1])
        at = found.end()
    for comment in comments:
        if _REGION.search(comment):  # What follows is about a part of the file.
            return False
        if _BANNER.search(comment):
            return True
    return False


class Authored:
    """The text of the files that people wrote, to hold a generated file's sections against."""

    def __init__(self, candidates: Iterable[Candidate]) -> None:
        self._lines: set[str] = set()
        self._bodies: dict[str, set[frozenset[str]]] = {}
        for candidate in candidates:
            if lines := _lines(candidate.body):
                self._lines.update(lines)
                self._bodies.setdefault(max(lines, key=len), set()).add(frozenset(lines))

    def less_copies(self, generated: Iterable[Candidate]) -> list[Candidate]:
        """Return a generated file's candidates without those that only copy authored lines.

        One that holds an authored section and more becomes a reference: nothing of it is lost,
        and the copy is not pushed beyond its source's reach.
        """
        kept = []
        for candidate in generated:
            lines = {*_lines(candidate.body)}
            if lines <= self._lines:
                continue
            if any(body <= lines for line in lines for body in self._bodies.get(line, ())):
                fields = {**candidate.fields, "type": EntryType.REFERENCE}
                kept.append(candidate._replace(fields=fields))
            else:
                kept.append(candidate)
        return kept


def _lines(body: str) -> list[str]:
    """The lines that say something. Generators add comments and rules, and shift headings."""
    lines = _MARKUP.sub("", body).split("\n")
    return [fold(line) for line in lines if re.search(r"\w", line) and not line.startswith("#")]
