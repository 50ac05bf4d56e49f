"""Splits the front matter off a Markdown file, without reading its YAML."""

import re
from typing import NamedTuple

from memtui.store.errors import Refusal

_BLOCK = re.compile(
    r"\s*+(?P<title>(?!---)[^\n]++\n\s*+)?---[ \t]*\n(?:---[ \t]*\n(?=[a-z_]++: ))?"
    r"(?P<head>(?:[^\n]*+\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)

_OPENS = re.compile(r"\s*+---[ \t]*\n\s*+[\w-]+:")

# Under a title, two rules with text between are only front matter if they hold one of our keys.
_OUR_KEY = re.compile(r"(?im)^(id|type|title|scope|match|status|action|supersedes|forbid): ")


class Document(NamedTuple):
    head: str
    body: str
    top: str = ""
    """A title that someone put above the front matter."""

    def __str__(self) -> str:
        top = f"{self.top}\n\n" if self.top else ""
        return f"{top}---\n{self.head}---\n{self.body}" + ("\n" if self.body else "")


class FrontMatter(NamedTuple):
    """Front matter, and where it stands."""

    top: str
    """The line above it, if there is one."""
    head: str
    """What is between its two rules."""
    start: int
    """Where the head starts."""
    end: int
    """Where the body starts."""


def find(text: str) -> FrontMatter | None:
    """The first two rules of a text, if at most one line stands above them."""
    found = _BLOCK.match(text)
    if not found:
        return None
    return FrontMatter(
        (found["title"] or "").strip(), found["head"], found.start("head"), found.end()
    )


def split(text: str) -> Document:
    """An entry's file in its parts. Front matter that is never closed is refused."""
    block = find(text)
    if block and (not block.top or _OUR_KEY.search(block.head)):
        return Document(block.head, trim(text[block.end :]), block.top)
    refuse_if_unclosed(text)
    return Document("", trim(text))


def refuse_if_unclosed(text: str) -> None:
    if _OPENS.match(text) and not find(text):
        raise Refusal("the front matter has no closing --- line")


def of_other_tool(text: str) -> FrontMatter | None:
    """The front matter of a file whose keys we do not know. Only a heading may stand above it."""
    block = find(text)
    if not block or block.top[:1] not in ("", "#"):
        return None
    has_keys = re.match(r"\s*+(?:#|[\w-]+:)", block.head) and re.search(r"(?m)^[\w-]+:", block.head)
    return block if has_keys or not block.head.strip() else None


def trim(body: str) -> str:
    """Without blank lines around it. The first line keeps its indent, which may make it code."""
    return body[body.rfind("\n", 0, len(body) - len(body.lstrip())) + 1 :].rstrip()
