"""Finds the values that Markdown's layout names: by a heading, a label, a parent item or a column.

It reads line by line, since text from a conversation is seldom a well-formed document.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtui.store.text import markdown
from memtui.store.text.secrets.names import Secrecy, SecretName, names
from memtui.store.text.secrets.noise import is_commit, is_hex, noise_in_words
from memtui.store.text.secrets.spans import SecretSpan
from memtui.store.text.secrets.values import is_generated, is_passphrase, is_stand_in, is_term

_MARKS = r"(?P<indent>[\s>]*+)(?P<bullet>(?:[-*+]|\d{1,3}[.)]) +)?"
_RULE_ROW = r"(?=.*\|)(?=.*-)[\s>|:-]++"
_CELL = r"(?:\\.|[^|])++"
# A word and a number, as people choose passwords.
_CHOSEN = r"[A-Za-z]{5,}\d+[!@#$%&*?]*"
_LONGEST_LABEL, _MOST_WORDS = 120, 4


class _Label(NamedTuple):
    """What names the lines beneath it."""

    name: SecretName
    is_exact: bool
    """Whether it ends in the name, as `Staging password` does and `Password rules` does not."""
    depth: int = 0
    is_item: bool = False


def laid_out_secrets(text: str) -> Iterator[SecretSpan]:
    """Yield the secrets that stand beneath a name, not beside it."""
    if "\n" not in text:
        return
    lines = text.split("\n")
    fenced = markdown.fenced_lines(lines)
    headings: list[_Label] = []
    parents: list[_Label] = []
    columns: list[_Label | None] = []
    # The label of the block that comes next, or is being read.
    leading: _Label | None = None
    at, has_begun = 0, False
    for n, line in enumerate(lines):
        start, at = at, at + len(line) + 1
        marks = re.match(_MARKS, line)
        assert marks  # Every part of the pattern is optional.
        content, depth = line[marks.end() :].rstrip(), len(marks["indent"])
        below = lines[n + 1] if n + 1 < len(lines) else ""
        if not content:
            columns, leading = [], None if has_begun else leading
            continue
        if re.fullmatch(r"(?:```|~~~)[`~\w ]*|[\s|:=-]+", content):
            continue
        if "|" in line and (columns or re.fullmatch(_RULE_ROW, below)):
            cells = list(re.compile(_CELL).finditer(line, marks.end(), len(line.rstrip())))
            for column, cell in zip(columns, cells, strict=False):
                if column:
                    yield from _secrets(column, cell[0], start + cell.start(), is_first=True)
            columns = columns or [_label(cell[0]) for cell in cells]
            continue
        if n not in fenced and (level := _level(content, below)):
            leading, has_begun, parents = _label(content, level), False, []
            headings = [*(above for above in headings if above.depth < level)]
            headings += [leading] if leading else []
            continue
        while parents and depth <= parents[-1].depth:
            parents.pop()
        if leading and leading.is_item and marks["bullet"] and depth <= leading.depth:
            leading = None
        for label in filter(None, (leading, *parents[-1:], *headings[-1:])):
            is_first = label is leading and not has_begun
            yield from _secrets(label, content, start + marks.end(), is_first=is_first)
        has_begun = True
        if _may_lead(content) and (own := _label(content, depth)):
            leading, has_begun = own._replace(is_item=bool(marks["bullet"])), False
            parents += [own] if marks["bullet"] else []


def _level(content: str, below: str) -> int:
    """Return a heading's level, or 0 for any other line."""
    if hashes := re.match("#{1,6}(?= )", content):
        return len(hashes[0])
    underline = re.fullmatch(r"(={3,})\s*|-{3,}\s*", below)
    return 0 if not underline else 1 if underline[1] else 2


def _may_lead(content: str) -> bool:
    """Whether a line may be a label: it ends in a colon, or is a few plain words."""
    if content.rstrip("*_").endswith((":", "：")):
        return True
    return len(content.split()) <= _MOST_WORDS and bool(re.fullmatch(r"[\w *`()#-]+", content))


def _label(text: str, depth: int = 0) -> _Label | None:
    text = text[-_LONGEST_LABEL:]
    if not (found := list(names(text))):
        return None
    name = min(reversed(found), key=lambda name: name.secrecy.value)
    return _Label(name, not text[name.end :].strip(" *_`:：#"), depth)


def _secrets(label: _Label, text: str, at: int, *, is_first: bool) -> Iterator[SecretSpan]:
    """Yield the secret that is all of a line or a cell, or else those among its few words."""
    start, value = _unwrapped(text)
    if _is_secret(label, value, is_first):
        yield SecretSpan(at + start, at + start + len(value), label.name.kind)
    elif " " in value and (is_first or len(value.split()) <= _MOST_WORDS):
        for word in re.finditer(r"\S{6,}", text):
            start, value = _unwrapped(word[0].rstrip(".,;)"))
            if _is_secret(label, value, False):
                start += at + word.start()
                yield SecretSpan(start, start + len(value), label.name.kind)


def _unwrapped(text: str) -> tuple[int, str]:
    """Return where a value starts inside its spaces, quotes or emphasis, and the value."""
    start, value = len(text) - len(text.lstrip()), text.strip()
    for mark in ("**", "`", "`", '"', "'"):
        if value.startswith(mark) and value.endswith(mark):
            start, value = start + len(mark), value[len(mark) : -len(mark)]
    return start, value


def _is_secret(label: _Label, value: str, is_first: bool) -> bool:
    if len(value) < 4 or not value.isascii() or is_stand_in(value[:400]):
        return False
    secrecy, is_given = label.name.secrecy, is_first and label.is_exact
    if secrecy == Secrecy.POSSIBLE:
        return is_given and len(value) >= 12 and not is_commit(value) and _is_noise(value)
    if is_given and is_passphrase(value):
        return secrecy == Secrecy.PASSWORD or " " not in value
    if secrecy == Secrecy.PASSWORD and is_given:
        return (
            " " not in value
            and not value.endswith(":")
            and not re.fullmatch(r"[A-Z][a-z]+\.?", value)
        )
    if is_given:
        return len(value) >= 8 and is_generated(value, 2)
    if secrecy == Secrecy.PASSWORD and label.is_exact and re.fullmatch(_CHOSEN, value):
        return True
    is_harmless = secrecy == Secrecy.SECRET and is_term(value)
    return len(value) >= 8 and not is_harmless and _is_noise(value)


def _is_noise(value: str) -> bool:
    """Whether a value is random in its letters and digits, not just in the marks of code."""
    if is_hex(value):
        return len(value) > 12
    return is_generated(value, 5 + len(value) // 8) and noise_in_words(value) >= 2
