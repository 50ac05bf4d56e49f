"""Parses the citations in an entry's sources, and reads the code that they cite."""

import os
import re
from itertools import islice

from memtui.store.entries.entry import Entry
from memtui.store.light import NamedTuple
from memtui.store.repo.repository import Repository
from memtui.store.text.plain import fold

_CITATION = re.compile(r"(?P<path>.+?)(?:(?:#L|:)(?P<first>\d{1,9})(?:-L?(?P<last>\d{1,9}))?)?")
_MOST_LINES = 30
_MOST_BYTES = 2 * 1024 * 1024


class Excerpt(NamedTuple):
    """Cited code and the number of its first line, or the `problem` that keeps it from showing."""

    path: str
    first: int
    code: str
    problem: str = ""


def cited_file(resource: str) -> str:
    """Return the path in a source's `resource`, without its line numbers."""
    found = _CITATION.fullmatch(resource)
    return found["path"] if found else resource


def cited_lines(resource: str) -> tuple[int, int] | None:
    """Return the first and last line that a `resource` cites, from 1, or None if it cites none."""
    found = _CITATION.fullmatch(resource)
    if not found or not found["first"]:
        return None
    first = max(int(found["first"]), 1)
    return first, max(int(found["last"] or first), first)


def is_import(source: dict[str, str]) -> bool:
    """Whether the entry's text was taken from this source, and does not merely cite it."""
    return "digest" in source


def imported_from(entry: Entry) -> str:
    """Return the file that the entry was imported from, or "" if it was not imported."""
    return next((cited_file(s.get("resource", "")) for s in entry.sources if is_import(s)), "")


def excerpt(repository: Repository, source: dict[str, str]) -> Excerpt | None:
    """Read the lines that a source cites or quotes. None if it points to no lines of the repo."""
    found = _CITATION.fullmatch(source.get("resource", ""))
    if not found or re.match(r"(?i:session):|[a-z]+:(?!\d)|[0-9a-f]{7,40}$|.*\x00", found[0]):
        return None
    path = os.path.join(repository.root, found["path"])
    if not repository.contains(path) or os.path.isdir(path):
        return None
    if not os.path.isfile(path):
        return Excerpt(found["path"], 0, "", "the file is not there")
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        lines = file.read(_MOST_BYTES).split("\n")
    if span := cited_lines(found[0]):
        first, length = span[0], span[1] - span[0] + 1
    elif quote := source.get("quote", "").strip():
        opening = fold(quote.partition("\n")[0])
        first = next((n for n, line in enumerate(lines, 1) if opening in fold(line)), 0)
        length = quote.count("\n") + 1
        if not first:
            return Excerpt(found["path"], 0, "", "the quote is no longer in the file")
    else:
        return None
    if first > len(lines):
        return Excerpt(found["path"], 0, "", "the file is shorter now")
    shown = islice(lines, first - 1, first - 1 + min(length, _MOST_LINES))
    return Excerpt(found["path"], first, "\n".join(line[:1000] for line in shown))


def follows(source: dict[str, str]) -> bool:
    """Whether the entry is a copy of text that its file is still meant to hold."""
    return is_import(source) and "removed" not in source
