"""Finds a case's text in an entry as a reader would, whatever its case, quotes and emphasis."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from memtui.store.text.plain import fold

_STRAIGHT = str.maketrans("‘’‚‛“”„‟", "''''\"\"\"\"")
_PARSER = MarkdownIt("commonmark")


def is_in(item: str, text: str) -> bool:
    wanted, source = _levelled(item), _levelled(text)
    if wanted in source:
        return True
    if not all(word in source for word in re.findall(r"[^\W_]+", wanted)):
        return False  # Spares parsing every entry.
    shown = _levelled(_shown(_PARSER.parse(text)))
    # Out of its code span, `__init__` would be taken for emphasis.
    bare = _levelled(_shown(_PARSER.parseInline(item.replace("__", r"\_\_"))))
    return wanted in shown or bool(bare and bare in shown)


@cache
def _levelled(text: str) -> str:
    return fold(unicodedata.normalize("NFKC", text).casefold().translate(_STRAIGHT))


def _shown(tokens: Iterable[Token]) -> str:
    """Return the words without the Markdown around them."""
    return "".join(
        (_shown(token.children) if token.children else token.content)
        + " " * (token.block or token.type.endswith("break"))
        for token in tokens
    )
