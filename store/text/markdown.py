"""Finds Markdown's code and tables, and escapes text. Hooks need it too, so it uses no parser."""

import re
from collections.abc import Callable, Iterable, Sequence

# As in CommonMark, a fence closes on one at least as long, or else at the end of the text.
_FENCE = (
    r"(?m)^ *+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)[^\n]*+"
    r"(?P<code>(?s:.*?))(?:^ *+(?P=fence)[`~]*+[ \t\r]*$|\Z)"
)
SPAN = r"(?<!`)(`++)[^\n]+?(?<!`)\1(?!`)"
_TABLE = r"(?m)^[-*+ ]*\|.*\n *\|[-:| ]+$(?:\n *\|.*)*"


def _blocks(text: str) -> Iterable[re.Match[str]]:
    return re.finditer(_FENCE, text) if "```" in text or "~~~" in text else ()


def without_blocks(text: str, gap: str = "") -> str:
    """The text with `gap` in place of each fenced block."""
    return re.sub(_FENCE, gap, text)


def without_code(text: str) -> str:
    """The text less its fenced blocks and code spans."""
    return re.sub(SPAN, "", without_blocks(text))


def code_lines(text: str) -> list[str]:
    """The text's code spans, and the lines of its fenced blocks."""
    spans = [span[0].strip("`") for span in re.finditer(SPAN, without_blocks(text))]
    return spans + [line for block in _blocks(text) for line in block["code"].split("\n")]


def fenced_lines(lines: Sequence[str]) -> set[int]:
    """The positions of the lines that belong to a fenced block, its fences included."""
    text, fenced, line, at = "\n".join(lines), set[int](), 0, 0
    for block in _blocks(text):
        line += text.count("\n", at, block.start())
        fenced.update(range(line, line + block[0].count("\n") + 1))
        at = block.start()
    return fenced


def outside_blocks(text: str, change: Callable[[str], str]) -> str:
    """The text with `change` applied to all but its fenced blocks."""
    parts, at = [], 0
    for block in _blocks(text):
        parts += [change(text[at : block.start()]), block[0]]
        at = block.end()
    return "".join([*parts, change(text[at:])])


def escaped(text: str) -> str:
    """The text on one line, where it stays text: no link, markup, mention or end of a cell."""
    return re.sub(r"[\\`*_\[\]<>|&~@#$]", r"\\\g<0>", " ".join(text.split()))


def without_padding(text: str) -> str:
    """The text without the spaces that align its tables, which can double their size."""
    if "|" not in text:
        return text
    return outside_blocks(text, lambda prose: re.sub(_TABLE, _unpadded, prose))


def _unpadded(table: re.Match[str]) -> str:
    head, rule, *rows = re.sub(r"(?<=\S) {2,}(?=\|)|(?<=\|) {2,}", " ", table[0]).split("\n")
    return "\n".join([head, re.sub("-{4,}", "---", rule), *rows])
