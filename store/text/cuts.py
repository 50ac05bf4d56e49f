"""Finds where Markdown can be divided, and what stands over each place, by structure alone."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import Any, NamedTuple

from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from memtui.store.text import titles
from memtui.store.text.pieces import Piece, pieces
from memtui.store.text.sections import parser

_LITERAL_ELEMENT = re.compile(r"(?i)\s*<(?:table|ol|pre|code|script|style)[\s>]")


class PieceKind(StrEnum):
    """What a piece of Markdown is. A cut falls at a heading, an item, an element or a label."""

    HEADING = "heading"
    ITEM = "list_item"
    ELEMENT = "element"
    STEPS = "ordered_list"
    PARAGRAPH = "paragraph"
    RULE = "hr"
    OTHER = "other"


class LeadIn(NamedTuple):
    """Lines, from 0, that stand over what follows them, linked to what stands over them."""

    lines: Sequence[int]
    outer: "LeadIn | None"
    closing: int | None = None
    """For the opening tag of an element, the line of its closing tag."""
    is_label: bool = False
    """It is the paragraph right before a list, and gives way to the next paragraph."""


class Cut(NamedTuple):
    """A place at which a new part can begin."""

    line: int
    at: PieceKind
    depth: int
    """A heading's level, or the number of items and elements that enclose it."""
    words: str
    lead_in: LeadIn | None

    @property
    def indent(self) -> int:
        """How far to indent it in a list of cuts."""
        return 0 if self.at == PieceKind.HEADING else self.depth + 1


def find(text: str) -> list[Cut]:
    """Return every possible cut, in order. None is in an ordered list, a table or a code block."""
    return _Finder(text).cuts


def usual(cuts: Sequence[Cut]) -> list[Cut]:
    """Return the cuts at the highest subheadings, or failing those at the outermost items."""
    among = [cut for cut in cuts if cut.at == PieceKind.HEADING] or cuts
    top = min((cut.depth for cut in among), default=0)
    return [cut for cut in among if cut.depth == top]


def divide(text: str, chosen: Sequence[Cut]) -> list[str]:
    """Return the parts, each with its lead-in, its closing tags and its links' definitions."""
    lines, definitions = text.split("\n"), _definitions(text)
    edges = [(0, None), *((cut.line, cut.lead_in) for cut in chosen), (len(lines), None)]
    parts = []
    for (start, over), (stop, over_next) in pairwise(edges):
        taken = {*range(start, stop), *(n for lead in _outwards(over) for n in lead.lines)}
        taken |= {lead.closing for lead in _outwards(over_next) if lead.closing}
        parts.append(_with_definitions(lines, taken, definitions))
    return parts


def excerpt(text: str, taken: set[int]) -> str:
    """Return these lines, counted from 0, with their links' definitions."""
    return _with_definitions(text.split("\n"), taken, _definitions(text))


def _definitions(text: str) -> dict[str, Any]:
    found = dict[str, Any]()
    parser().parse(text.replace("\r", " "), found)
    return dict(found.get("references", {}))


def _with_definitions(lines: Sequence[str], taken: set[int], definitions: dict[str, Any]) -> str:
    for label in re.findall(r"\[([^\[\]]+)\]", "\n".join(lines[n] for n in taken)):
        if definition := definitions.get(normalizeReference(label)):
            taken = taken.union(range(*definition["map"]))
    return _excerpt(lines, sorted(n for n in taken if lines[n].strip()))


def _outwards(lead_in: LeadIn | None) -> Iterator[LeadIn]:
    while lead_in:
        yield lead_in
        lead_in = lead_in.outer


def _excerpt(lines: Sequence[str], filled: Sequence[int]) -> str:
    """Join these lines, with their own blank lines between them and one for each omission."""
    kept = [lines[filled[0]]]
    for before, number in pairwise(filled):
        if all(not lines[n].strip() for n in range(before + 1, number)):
            kept += lines[before + 1 : number]
        elif not (lines[before + 1].strip() and lines[number].startswith((" ", "\t"))):
            kept.append("")
        kept.append(lines[number])
    return "\n".join(kept)


class _Finder:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._pieces = pieces(text)
        self._kinds = [*map(self._kind, self._pieces)]
        self._leads: dict[int | None, LeadIn | None] = {None: None}
        """What stands over whatever comes under each piece."""
        self._depths: dict[int | None, int] = {None: 0}
        self.cuts: list[Cut] = []
        self._find()

    def _kind(self, piece: Piece) -> PieceKind:
        first = self._lines[piece.lines[0]]
        if piece.is_frame and len(piece.lines) == 2 and first.lstrip().startswith("<"):
            return PieceKind.ELEMENT
        tokens = self._parsed(piece)
        name = (
            tokens[0].type.removesuffix("_open").replace("bullet_list", "list_item")
            if tokens
            else ""
        )
        # Indented code, and a table's row, read otherwise when they are taken alone.
        outer = None if piece.under is None else self._lines[self._pieces[piece.under].lines[0]]
        is_code = first.startswith(("    ", "\t")) and not re.match(r"\s*[-*+]\s", outer or "")
        is_row = outer is not None and self._is_table_head(self._pieces[piece.under or 0])
        return (
            PieceKind(name) if name in [*PieceKind] and not (is_code or is_row) else PieceKind.OTHER
        )

    def _parsed(self, piece: Piece) -> list[Token]:
        return parser().parse("\n".join(self._lines[n].lstrip() for n in piece.lines[:2]))

    def _is_table_head(self, piece: Piece) -> bool:
        return piece.is_frame and len(piece.lines) == 2 and "|" in self._lines[piece.lines[1]]

    def _find(self) -> None:
        has_own = False  # Whether anything but a lead-in has stood since the last cut.
        is_unsure, held_until = False, 0
        for n, (piece, kind) in enumerate(zip(self._pieces, self._kinds, strict=True)):
            first, over, is_label = piece.lines[0], self._over(n), self._is_label(n)
            has_own |= n > 0 and over is not self._leads[n - 1]
            is_unsure &= kind == PieceKind.ITEM
            if is_label or kind in (PieceKind.HEADING, PieceKind.ITEM, PieceKind.ELEMENT):
                if has_own and not is_unsure and first >= held_until:
                    words = titles.plain(self._lines[first][:300])
                    self.cuts.append(Cut(first, kind, self._depth(n), words, over))
                has_own = False
            if kind == PieceKind.ELEMENT and _LITERAL_ELEMENT.match(self._lines[first]):
                held_until = max(held_until, piece.lines[-1])
            # An unindented line is an item's end or the next one's label: nobody can tell which.
            is_unsure |= kind == PieceKind.ITEM and self._ends_unindented(piece)
            self._remember(n, over, is_label)

    def _over(self, n: int) -> LeadIn | None:
        """Return what stands over a piece, less a label whose list has ended."""
        over, kind = self._leads[self._pieces[n].under], self._kinds[n]
        if not (over and over.is_label):
            return over
        under = self._pieces[self._pieces[n].under or 0].under
        # The only label under a heading may speak of its subheadings too.
        is_one_of_several = under is not None and self._is_label(under)
        is_ended = kind == PieceKind.PARAGRAPH or (kind == PieceKind.HEADING and is_one_of_several)
        return over.outer if is_ended else over

    def _is_label(self, n: int) -> bool:
        return (
            self._kinds[n] == PieceKind.PARAGRAPH
            and n + 1 < len(self._pieces)
            and self._pieces[n + 1].under == n
            and self._kinds[n + 1] in (PieceKind.ITEM, PieceKind.STEPS, PieceKind.ELEMENT)
        )

    def _remember(self, n: int, over: LeadIn | None, is_label: bool) -> None:
        piece, kind = self._pieces[n], self._kinds[n]
        self._depths[n] = self._depths[piece.under] + (kind in (PieceKind.ITEM, PieceKind.ELEMENT))
        self._leads[n] = LeadIn(piece.lines, over, is_label=is_label)
        if kind == PieceKind.RULE:
            self._leads[n] = over
        elif kind == PieceKind.ELEMENT:
            self._leads[n] = LeadIn(piece.lines[:1], over, piece.lines[-1])

    def _depth(self, n: int) -> int:
        piece = self._pieces[n]
        if self._kinds[n] != PieceKind.HEADING:
            return self._depths[piece.under]
        return int(self._parsed(piece)[0].tag[1])

    def _ends_unindented(self, item: Piece) -> bool:
        first, last = (self._lines[n] for n in (item.lines[0], item.lines[-1]))
        return len(item.lines) > 1 and _indent(last) <= _indent(first)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
