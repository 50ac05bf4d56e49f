"""Divides prose into sentences."""

import re

from memtui.store.text import markdown
from memtui.store.text.plain import fold

_BETWEEN = r"(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!\bvs\.)(?<=[.!?])\s+|(?<=[。！？])|\n"


def split(text: str) -> list[str]:
    """Divide the text after each sentence and at each line's end."""
    return re.split(_BETWEEN, text)


def of_entry(text: str) -> list[str]:
    """Return the sentences of an entry's prose and lists, without its headings and code blocks."""
    prose = re.sub(r"(?m)^#+ .*", "\n", markdown.without_blocks(text, "\n"))
    unwrapped = re.sub(r"(?<!\n)\n(?![ \t]*(?:[-*+|\n]|\d+[.)]))", " ", prose)
    parts = (re.sub(r"^\s*[-*+] ", "", part) for part in split(unwrapped))
    return [fold(part) for part in parts if part.strip()]
