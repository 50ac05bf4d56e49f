"""Checks whether added text or a command breaks a rule."""

import re
from collections import Counter
from collections.abc import Sequence

from memtui.store.entries import patterns
from memtui.store.entries.entry import Entry
from memtui.store.entries.patterns import TooSlow as TooSlow

PATTERN_SECONDS = 0.25


def reads_text(rule: Entry) -> bool:
    """Whether a command rule asks to see messages and other text, by a group named `text`."""
    return "(?P<text>" in _pattern(rule, "command")


def spans_commands(rule: Entry) -> bool:
    """Whether a command rule spells an operator that joins one pipeline to the next."""
    spelled = _spelled(_pattern(rule, "command"))
    return any(operator in spelled for operator in ("&&", ";", "||"))


def spans_pipes(rule: Entry) -> bool:
    """Whether a command rule spells a pipe."""
    return "|" in _spelled(_pattern(rule, "command"))


def _spelled(pattern: str) -> str:
    """Return a pattern without its escapes, its `|` of choice, and the sets that it rules out."""
    parts = re.findall(r"(?s)\\.|\[\^?+\]?+(?:\\.|[^\]\\])*+\]|.", pattern)
    return "".join(" " if p == "|" or p.startswith("[^") else p.removeprefix("\\") for p in parts)


def broken_by_command(rule: Entry, lines: Sequence[tuple[str, int]]) -> str:
    """Return the part of a line that breaks the rule, or "" if none does.

    With each line comes the offset before which a match must begin.
    """
    found = _spans(_pattern(rule, "command"), [line for line, _ in lines])
    for (line, limit), spans in zip(lines, found, strict=True):
        if spans and spans[0][0] < limit:
            return line[slice(*spans[0])] or line
    return ""


def broken_by_text(rule: Entry, before: str, after: str) -> str:
    """Return the added text that breaks the rule, or "". Text already in `before` never does."""
    texts = (after, before)
    new, old = (
        Counter(text[start:end] for start, end in spans if end > start)
        for text, spans in zip(texts, _spans(_pattern(rule, "content"), texts), strict=True)
    )
    return next(iter(new - old), "")


def _pattern(rule: Entry, kind: str) -> str:
    return str((rule.forbid or {}).get(kind) or "")


def _spans(pattern: str, texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    if not pattern:
        return [[] for _ in texts]
    return patterns.spans(pattern, texts, PATTERN_SECONDS + sum(map(len, texts)) / 2e6)
