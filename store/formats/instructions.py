"""AGENTS.md, CLAUDE.md and GEMINI.md."""

import posixpath
import re
from collections.abc import Callable

from memtui.store import layout
from memtui.store.formats.findings import Finding, Reading
from memtui.store.formats.points import points

_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n(?=[\w-]+:)(?:[^\n]*+\n)*?---[ \t]*(?:\n|\Z)")
_CODE = re.compile(r"(?ms)^\s*(```|~~~).*?(?:^\s*\1|\Z)|`[^`\n]+`")
# Only prose is followed: `@.env` must never become a proposal, and `@scope/package` is no file.
_INCLUDE = re.compile(r"(?i)(?<![^\s(])@([^\s@]+?\.(?:md|mdc|mdx|markdown|txt))(?![\w/-])")


def read(path: str, text: str, exists: Callable[[str], bool]) -> Reading:
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    reading = Reading([], [], [])
    for point in points(text):
        pointers = set()
        for name in _INCLUDE.findall(_CODE.sub("", point.text)):
            included = posixpath.normpath(posixpath.join(layout.parent(path), name))
            if exists(included):
                reading.includes.append(included)
                pointers.add(f"@{name}")
            else:
                reading.problems.append(
                    f"line {point.first}: @{name} was not followed: it is no file of the repository"
                )
        kept = [line for line in point.text.split("\n") if line.strip() not in pointers]
        if body := "\n".join(kept).strip("\n"):
            reading.findings.append(Finding.of(point._replace(text=body)))
    return reading
