"""What a reader of an outside format hands back."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from memtui.store import titles
from memtui.store.entry import CRUMB
from memtui.store.formats.points import Point

_RULE = re.compile(
    r"(?i)\W*(?:never|always|do not|don['’]t|must|avoid|no |only use|use |prefer|keep |ensure)"
    r"|.{0,80}?\b(?:must|never)\b|.{0,40}?(?:必须|禁止|不要|不得|一律|してはいけ|しないこと|必ず)"
)
_TYPE_OF_HEADING = {
    "lesson": re.compile(r"(?i)pitfall|gotcha|lesson|learning|troubleshoot|mistake|known issue"),
    "decision": re.compile(r"(?i)\bdecisions?\b"),
    "rule": re.compile(r"(?i)anti-?pattern|\brules\b|conventions|\bnever\b|don['’]ts?\b"),
}


class Finding(NamedTuple):
    """One future proposal."""

    body: str
    first: int
    last: int
    fields: Mapping[str, Any]

    @classmethod
    def of(cls, point: Point, type: str = "") -> "Finding":
        """A point of a Markdown file. Its headings go into the title, as its context."""
        # Code, a table or a list has no opening words of its own: its heading says what it is.
        is_prose = not re.match(r"```|~~~|\||[-*+] |\d+[.)] ", point.text)
        parts = [*point.headings, *[titles.headline(point.text)] * is_prose]
        title = CRUMB.join(parts) if point.headings else ""
        fields = {"type": type or _type_of(point), "title": title}
        return cls(point.text, point.first, point.last, fields)


class Reading(NamedTuple):
    findings: list[Finding]
    problems: list[str]
    """What was left out, each with its line and the reason."""
    includes: list[str]
    """Other files that this one pulls in, from the repository's root."""


def _type_of(point: Point) -> str:
    for heading in reversed(point.headings[-2:]):
        for type, words in _TYPE_OF_HEADING.items():
            if words.search(heading):
                return type
    return "rule" if _RULE.match(titles.headline(point.text)) else "fact"
