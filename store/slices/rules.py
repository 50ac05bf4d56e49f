"""Checks whether added text or a command breaks a rule."""

import re
from collections import Counter
from collections.abc import Sequence

from memtui.store.entries import patterns
from memtui.store.entries.entry import Entry
from memtui.store.entries.patterns import TooSlow as TooSlow

PATTERN_SECONDS = 0.25
ANY_SPELLING = "(?#any spelling)"
"""A comment to `re`. With it, a command's pattern also sees the other ways to spell a command."""
COMMENTS_TOO = "(?#comments too)"
"""With it, a drafted rule's pattern also holds in comments."""
_COMMENT = r"[ \t]*+(?:(?:#+|--|\*)(?=\s)|//|(?:\{?/\*|<!--)(?!.*(?:\*/|-->)[ \t]*+[^\s}]))"
"""Begins a line that is only a comment. `#include`, `#[test]`, `*p` and `--i` are code."""
_COMMENT += r"""|(?:[^"'`\n]|"[^"\n]*+"|'[^'\n]*+'|`[^`\n]*+`)*?[ \t](?:#|//)(?=\s)"""
"""Or leads up to the comment at a line's end, past whole strings."""
_DIRECTIVE = (
    r"@|\b(?:TODO|FIXME|XXX|HACK)\b|(?i:\bno(?:qa|lint|sec|sonar)|[-:] ?(?:ignore|disable|no))"
    r"|^[a-z]+:(?!:) ?(?!any)[a-z]"
)
"""What is written in comments, for tools or for later."""
_CODE = r"""[*/!]*+(?![\w-]+:\w)(?:[\w.$<>(){}\[\]&!?:#"'`\\]|\W(?!\w))"""
"""How a word begins that could also stand in code. `+optional` and `go:embed` are markers."""


def reads_text(rule: Entry) -> bool:
    """Whether a command rule asks to see messages and other text, by a group named `text`."""
    return "(?P<text>" in _pattern(rule, "command")


def takes_any_spelling(rule: Entry) -> bool:
    return ANY_SPELLING in _pattern(rule, "command")


def is_about_spelling(rule: Entry) -> bool:
    """Whether a command rule may allow another spelling on purpose.

    Its pattern rules something out, or drafting has left it to the command as it is typed.
    """
    return not takes_any_spelling(rule) and bool(rules_out(rule) or rule.drafted_words)


def rules_out(rule: Entry) -> bool:
    """Whether a command rule's pattern says what must not be there."""
    return bool(re.search(r"\(\?<?!(?!\\S\))|\[\^|\$", _pattern(rule, "command")))


def command_words(rule: Entry) -> set[str]:
    """Return the plain words that a command rule's pattern spells."""
    pattern = re.sub(r"\(\?(?:#[^)]*|P<\w+>|\w*:|=)|\\\w", " ", _pattern(rule, "command"))
    return {word.replace("\\", "") for word in re.findall(r"(?:\\\S|[\w/:@=~-])+", pattern)}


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
        Counter(
            text[start:end]
            for start, end in spans
            if end > start and not _is_mention(rule, text, start, end)
        )
        for text, spans in zip(texts, _spans(_pattern(rule, "content"), texts), strict=True)
    )
    return next(iter(new - old), "")


def spares_mentions(rule: Entry) -> bool:
    """Whether it is a rule that was drafted about code, which a comment may name."""
    pattern = _pattern(rule, "content")
    if not (pattern and rule.drafted_words) or COMMENTS_TOO in pattern:
        return False
    in_docs = any(re.fullmatch(r"[^!].*\.(?:md[xc]?|rst|txt)", glob) for glob in rule.match)
    # A later clause without code says what to do instead, which may well be to write a comment.
    first, *later = rule.drafted_words.split(";")
    forbidding = " ".join([first, *(clause for clause in later if "`" in clause)])
    return not (in_docs or re.search(r"(?i)\bcomment", forbidding))


def _is_mention(rule: Entry, text: str, start: int, end: int) -> bool:
    """Whether a rule that spares mentions matches code that a comment only names."""
    if not spares_mentions(rule):
        return False
    # Nobody wrote a longer line, and a search for its start from each match would be slow.
    line = text.rfind("\n", max(start - 1000, 0), start) + 1
    opening = (line or start < 1000) and re.compile(_COMMENT).match(text, line, end + 1000)
    if not opening or start < opening.end():
        return False
    word = max(text.rfind(" ", line, start) + 1, opening.end())
    is_code = re.compile(_CODE).match(text, word)
    return bool(is_code) and not re.search(_DIRECTIVE, text[start:end])


def _pattern(rule: Entry, kind: str) -> str:
    return str((rule.forbid or {}).get(kind) or "")


def _spans(pattern: str, texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    if not pattern:
        return [[] for _ in texts]
    return patterns.spans(pattern, texts, PATTERN_SECONDS + sum(map(len, texts)) / 2e6)
