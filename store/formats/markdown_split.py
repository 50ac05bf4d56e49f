"""Lists a Markdown document's headings by line."""

from typing import NamedTuple

from memtui.store.text import sections


class Heading(NamedTuple):
    level: int
    text: str
    line: int
    """From 0."""


def outline(text: str) -> list[Heading]:
    return [Heading(found.level, found.text, found.first - 1) for found in sections.headings(text)]
