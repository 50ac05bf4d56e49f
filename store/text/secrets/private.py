"""Finds the text that its writer marked with `<private>` tags."""

import re
from collections.abc import Iterable

from memtui.store.text.markdown import without_code
from memtui.store.text.secrets.spans import SecretKind, SecretSpan, merged, replaced

_TAG = "</?private>"


def without_private(text: str) -> str:
    """Return the text with a stand-in for each closed, lower-case span outside code."""
    if "</private>" not in text:
        return text
    closed, _ = _paired(_outside_code(text))
    return replaced(text, merged(closed))


def private_spans(text: str) -> list[SecretSpan]:
    """Return each closed span, in any case and in code too, and one that was left open.

    An open one runs to the end, so it must be beyond doubt a tag: in lower case, outside code, and
    not joined to a name as a type's parameter is. A tag quoted alone is only being talked about.
    """
    tags = [tag for tag in re.finditer(f"(?i)`{_TAG}`|{_TAG}", text) if tag[0][0] != "`"]
    spans, unclosed = _paired(tags)
    if unclosed:
        plain = {tag.start() for tag in _outside_code(text)}
        spans += [
            SecretSpan(start, len(text), SecretKind.PRIVATE_TEXT)
            for start in unclosed
            if start in plain and not re.match(r"(?a)\w", text[start - 1 : start])
        ]
    return merged(spans)


def _paired(tags: Iterable[re.Match[str]]) -> tuple[list[SecretSpan], list[int]]:
    """Return the spans that the tags close, and where those that stay open start."""
    closed, opened = [], []
    for tag in tags:
        if tag[0][1] != "/":
            opened.append(tag.start())
        elif opened:
            closed.append(SecretSpan(opened.pop(), tag.end(), SecretKind.PRIVATE_TEXT))
    return closed, opened


def _outside_code(text: str) -> list[re.Match[str]]:
    # Each tag is swapped for its position, to see which are left when the code is taken out.
    numbered = re.sub(_TAG, lambda tag: f"\0{tag.start()}\0", text.replace("\0", " "))
    left = set(without_code(numbered).split("\0")[1::2])
    return [tag for tag in re.finditer(_TAG, text) if str(tag.start()) in left]
