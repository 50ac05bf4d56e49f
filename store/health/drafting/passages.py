"""Divides an entry's Markdown into sentences, each with what stands over it and around it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.store.text import markdown
from memtui.store.text.plain import fold

CODE = r"§\d+"
"""Stands for a code span, by its number."""
_MOST_CHARACTERS = 2000
_MOST_AROUND = 1000
"""How much of a passage a rule repeats."""
_MARKER = r"^(?:[>\s]|#+ |[-*+] |\d+[.)] |\[[ xX]\] )+"
PACKAGE_MANAGERS = r"npm|npx|pnpm|yarn|bunx?|pip3?|uv|poetry|pipenv|conda"
_UNMARKED = (
    rf"(?<![\w.@§-])(?i:{PACKAGE_MANAGERS})(?: install)?(?![\w-]|\.\w)"
    r"|(?<![\w./@§-])(?:git [a-z]+(?: --?[\w-]+| \.(?!\w))+"
    r"|--[a-z][\w-]+|@ts-\w+|any(?= types?\b)|[a-z_]\w+(?:\.[a-z]\w+)*\(\)"
    r"|[a-z_][\w-]+(?:\.[a-z]\w+)+|\.?(?:[\w-]+/)+(?:[\w-]+\.\w+)?)(?![\w-]|\.\w)"
)
"""What is code by its shape alone, though its author has not marked it."""
_SENTENCE_END = r"(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?:(?<=[.!?])|(?<=[.!?]\*\*))\s+"


class Prose(NamedTuple):
    """A paragraph, a list's item or a table's row."""

    written: list[str]
    """Its sentences, as the entry has them."""
    plain: list[str]
    """The same, without emphasis, and with `CODE` in place of each span."""
    spans: list[str]
    over: list[str]
    """The headings, lead-ins and items that it stands under, in plain words, the nearest last."""
    is_item: bool = False
    columns: Sequence[str] = ()
    """For a table's row, the heads of its columns."""

    @property
    def head(self) -> str:
        """For a table's row, the row of those heads."""
        return f"| {' | '.join(self.columns)} |" * bool(self.columns)

    def around(self, words: str) -> str:
        """Return the passage that has these words. A long one loses its farthest sentences."""
        kept = [*self.written]
        while len(text := " ".join(kept)) > _MOST_AROUND and text != words:
            before, _, after = text.partition(words)
            kept.pop(0 if len(before) > len(after) else -1)
        return text if words in text else words

    def spelled(self, words: str) -> str:
        """Return plain words with their code put back."""
        return re.sub(CODE, lambda code: self.spans[int(code[0][1:])], words)


def passages(text: str, headings: list[str]) -> Iterator[Prose]:
    """Yield the passages of a text that stands under these headings. Code blocks give none."""
    from memtui.store.text.pieces import pieces  # A repeated check needs no parser.

    lines = text.split("\n")
    fenced = markdown.fenced_lines(lines)
    over: dict[int | None, list[str]] = {None: [*map(_plain, headings)]}
    columns: dict[int | None, list[str]] = {}
    for number, piece in enumerate(pieces(text)):
        own = "\n".join(lines[n] for n in piece.lines if n not in fenced)
        above, is_heading = over[piece.under], own.startswith("#")
        if own.startswith(("    ", "\t")) and not re.match(r"\s+[-*+] ", own):
            own = ""  # An indented code block.
        if piece.is_frame and own.startswith("|"):
            heads = own.partition("\n")[0].strip("| \r").split("|")
            columns[number] = ["Never" if "❌" in head else _plain(head) for head in heads]
        # A numbered list is one piece, whose items may have lists of their own.
        items = re.split(r"\n(?=\s*(?:\d+[.)]|[-*+]) )", own)
        outer: list[tuple[int, str]] = []
        for item in items:
            depth = len(item) - len(item.lstrip())
            outer = [pair for pair in outer if pair[0] < depth]
            passage = _passage(item, [*above, *(words for _, words in outer)])
            outer.append((depth, passage.spelled(" ".join(passage.plain))))
            if passage.plain and not is_heading:
                yield passage._replace(columns=columns.get(piece.under, ()))
        said = outer[0][1] if len(items) == 1 else ""
        # Each paragraph stands over all that follows it, but only a label leads in to that.
        leads = is_heading or said.endswith(":") or re.match(r"\s*[-*+] |\*\*[^*]+\*\*\s*$", own)
        over[number] = [*above, said if leads else ""]


def _passage(text: str, over: list[str]) -> Prose:
    spans: list[str] = []

    def mask(span: re.Match[str]) -> str:
        spans.append(span[0])
        return f"§{len(spans) - 1}"

    if len(text) > _MOST_CHARACTERS or re.search(CODE, text):
        return Prose([], [], [], over)
    is_item = bool(re.match(r"\s*(?:[-*+]|\d+[.)]) ", text))
    masked = re.sub(markdown.SPAN, mask, re.sub(_MARKER, "", fold(text)))
    masked = re.sub(_UNMARKED, mask, masked)
    parts = [part for part in re.split(_SENTENCE_END, masked) if part]
    written = [re.sub(CODE, lambda code: spans[int(code[0][1:])], part) for part in parts]
    return Prose(
        written, [*map(_plain, parts)], [s.strip("`").strip() for s in spans], over, is_item
    )


def _plain(text: str) -> str:
    text = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", text.replace("\u2019", "'"))
    text = re.sub(r"\*\*(?![/*])(?<!/\*\*)|(?<!\S)[*_](?=\w)|(?<=\w)[*_](?!\S)", "", text)
    return re.sub(r"^[^\w§.(@*]+", "", text).strip()
