"""Splits the front matter off a Markdown file, without reading its YAML."""

import re
from typing import NamedTuple

from memtui.store.errors import Refusal

# Not compiled here, which a hook would pay for whether or not it reads a file.
_BLOCK = (
    r"\s*+(?P<title>(?!---)[^\n]++\n\s*+)?---[ \t]*\n(?:---[ \t]*\n(?=[a-z_]++: ))?"
    r"(?P<head>(?:[^\n]*+\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)

_OPENS = r"\s*+---[ \t]*\n\s*+[\w-]+:"

# Under a title, text between two `---` lines is only front matter if it has one of our keys.
_OUR_KEY = r"(?im)^(id|type|title|scope|match|status|action|supersedes|forbid): "


class Document(NamedTuple):
    """A Markdown file split into its front matter (`head`) and its body."""

    head: str
    body: str
    top: str = ""
    """A title that someone put above the front matter."""
    gap: str = "\n"
    """The blank line above the body, which formatters want, unless the file had none."""

    def __str__(self) -> str:
        top = f"{self.top}\n\n" if self.top else ""
        return f"{top}---\n{self.head}---\n" + (f"{self.gap}{self.body}\n" if self.body else "")


class FrontMatter(NamedTuple):
    """A block of front matter, and its position in the text."""

    top: str
    """The line above it, if there is one."""
    head: str
    """What is between its two `---` lines."""
    start: int
    """Where the head starts."""
    end: int
    """Where the body starts."""


def find(text: str) -> FrontMatter | None:
    """Find the block between a text's first two `---` lines, if at most one line is above it."""
    found = re.match(_BLOCK, text)
    if not found:
        return None
    return FrontMatter(
        (found["title"] or "").strip(), found["head"], found.start("head"), found.end()
    )


def split(text: str) -> Document:
    """Split an entry's file into front matter and body. Refuse front matter that never closes."""
    block = find(text)
    if block and (not block.top or re.search(_OUR_KEY, block.head)):
        gap = "" if text[block.end : block.end + 1].strip() else "\n"
        return Document(block.head, trim(text[block.end :]), block.top, gap)
    refuse_if_unclosed(text)
    return Document("", trim(text))


def refuse_if_unclosed(text: str) -> None:
    if re.match(_OPENS, text) and not find(text):
        raise Refusal("the front matter has no closing --- line")


def of_other_tool(text: str) -> FrontMatter | None:
    """Find the front matter of another tool's file. Only a heading may stand above it."""
    block = find(text)
    if not block or block.top[:1] not in ("", "#"):
        return None
    has_keys = re.match(r"\s*+(?:#|[\w-]+:)", block.head) and re.search(r"(?m)^[\w-]+:", block.head)
    return block if has_keys or not block.head.strip() else None


def trim(body: str) -> str:
    """Strip the blank lines around a body. The first line keeps its indent: it may be code."""
    return body[body.rfind("\n", 0, len(body) - len(body.lstrip())) + 1 :].rstrip()
