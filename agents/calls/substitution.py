"""Turns the common part of sed's, Perl's and .NET's substitutions into Python's.

Whatever is outside that part raises `Inexact`, so a result is either right or absent.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from memtui.agents.calls.runs import UNKNOWN
from memtui.store.entries import patterns

_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "space": r"\s",
    "blank": r" \t",
    "xdigit": "0-9a-fA-F",
}
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}
_PART = r"(?s)\[\^?+\]?+(?:\[:\w+:\]|[^\]])*+\]|\\.|."


class Inexact(Exception):
    """Raised when only running an edit would tell its result."""


class RegexSyntax(Enum):
    BASIC = auto()
    EXTENDED = auto()
    PERL = auto()


class Search:
    """A regular expression, as one of those programs reads it."""

    def __init__(self, pattern: str, syntax: RegexSyntax, *, ignores_case: bool = False) -> None:
        self._syntax = syntax
        parts = re.findall(_PART, pattern)
        translated = [self._translated(parts, at) for at in range(len(parts))]
        source = "".join(translated)
        is_perl = syntax == RegexSyntax.PERL
        if not source or UNKNOWN in source:
            raise Inexact
        if not is_perl and any(
            a in ("*", "+", "?", "}", "(") and b in ("?", "+") for a, b in pairwise(translated)
        ):
            raise Inexact  # Python would read these as its own extensions.
        try:
            flags = ("(?i)" if ignores_case else "") + ("" if is_perl else "(?s)")
            self._regex = re.compile(flags + source)
        except (re.error, OverflowError):
            raise Inexact from None
        self._takes_longest = not is_perl and "|" in translated

    def among(self, texts: Sequence[str]) -> list[int]:
        """Return the positions of the texts that hold a match."""
        try:
            spans = patterns.spans(self._regex.pattern, texts, 0.5)
        except patterns.TooSlow:
            raise Inexact from None
        return [at for at, found in enumerate(spans) if found and self._regex.search(texts[at])]

    def replaced(self, text: str, replacement: str, *, everywhere: bool) -> str:
        """Return one of the texts that `among` found, with its matches replaced."""
        is_perl, end = self._syntax == RegexSyntax.PERL, -1

        def filled(found: re.Match[str]) -> str:
            nonlocal end
            if not is_perl and found.end() == end:  # sed takes no empty match right after another.
                return ""
            end = found.end()
            # Of several choices, sed takes the longest and Python the first.
            longer = range(end + 1, len(text) + 1) if self._takes_longest else ()
            if len(longer) > 1000 or any(
                self._regex.fullmatch(text, found.start(), stop) for stop in longer
            ):
                raise Inexact
            marks = r"(?s)\\.|\$\{\d\}|\$\d+|[$@].?" if is_perl else r"(?s)\\.|&"
            return re.sub(marks, lambda mark: _meant(mark[0], found), replacement)

        return self._regex.sub(filled, text, count=0 if everywhere else 1)

    def _translated(self, parts: list[str], at: int) -> str:
        part, is_perl = parts[at], self._syntax == RegexSyntax.PERL
        if part[0] == "[" and len(part) > 1:
            return _set(part, is_perl)
        if self._syntax == RegexSyntax.BASIC:
            if part[-1] in "(){}+?|":
                return part[1:] or f"\\{part}"
            if part == "^" and at and parts[at - 1] not in (r"\(", r"\|"):
                return r"\^"
            if part == "$" and parts[at + 1 : at + 2] not in ([], [r"\)"], [r"\|"]):
                return r"\$"
        if part in (r"\<", r"\>") and not is_perl:
            return r"\b(?=\w)" if part == r"\<" else r"\b(?<=\w)"
        known = "wWsSbBntr123456789" + ("dD" if is_perl else "")
        if part[0] == "\\" and (part[-1].isalnum() or part[-1] == "`") and part[-1] not in known:
            raise Inexact
        if is_perl and part in "$@" and re.match(r"[\w{]", "".join(parts[at + 1 : at + 2])):
            raise Inexact  # A variable.
        return part


def _set(part: str, is_perl: bool) -> str:
    """Return a `[…]` in Python's spelling."""

    def member(found: re.Match[str]) -> str:
        if found[1] in _CLASSES:
            return _CLASSES[found[1]]
        if found[0] in "[&~|":
            return f"\\{found[0]}"
        if found[0][0] == "\\" and (is_perl or found[0][1:] in _CONTROLS):
            return found[0]
        raise Inexact

    return "[" + re.sub(r"(?s)\[:(\w+):\]|\\.?|--|[\[&~|]", member, part[1:-1]) + "]"


def _meant(mark: str, found: re.Match[str]) -> str:
    """Return what an escape or a reference in a replacement stands for."""
    name = "0" if mark in ("&", "$&") else mark[1:].strip("{}") if mark[0] == "$" else mark[1:]
    if mark[0] != "@" and name.isascii() and name.isdecimal() and int(name[:3]) <= found.re.groups:
        return found[int(name[:3])] or ""
    if mark[0] == "\\" and (name in _CONTROLS or not name.isalnum()):
        return _CONTROLS.get(name, name)
    raise Inexact
