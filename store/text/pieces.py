"""Divides Markdown into the pieces that an excerpt can choose from, by its structure alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from memtui.store.text import markdown
from memtui.store.text.sections import TAG, parser

_LONGEST_LABEL = 80
_LONE_TAG = re.compile(r"\s*<[^<>]*>\s*")


class Piece(NamedTuple):
    """Lines that are kept or left out together: a paragraph, a list item, a row or a block."""

    lines: Sequence[int]
    """Counted from 0."""
    under: int | None
    """The piece that stands right over it, and that it cannot be shown without."""
    is_frame: bool = False
    """It says nothing by itself: a heading, a label, a table's header or an element's tags."""


@lru_cache(maxsize=1024)
def pieces(text: str) -> list[Piece]:
    """Return the pieces in their order. Following `under` gives all that stands over one."""
    return _PieceFinder(text).pieces


class _PieceFinder:
    def __init__(self, text: str) -> None:
        self._lines = lines = text.split("\n")
        elements = dict(_elements(lines))
        # A rule in place of each tag ends the list or paragraph before it, as the tag does.
        ruled = [line.replace("\r", " ") for line in lines]
        tags = set()
        for first, last in elements.items():
            if _LONE_TAG.fullmatch(lines[first]) and _LONE_TAG.fullmatch(lines[last]):
                tags |= {first, last}
                for n in (first, last):
                    ruled[n] = lines[n].partition("<")[0] + "***"
        blocks = SyntaxTreeNode(parser().parse("\n".join(ruled))).children
        tags &= {_span(block).start for block in blocks if block.type == "hr"}
        self._frames = {a: b for a, b in elements.items() if a in tags and b in tags}
        whole = [range(a, b + 1) for a, b in elements.items() if a not in self._frames]
        self._held: set[int] = set()
        """The lines before which no cut may fall."""
        reached = 0
        for span in sorted([*whole, *_interrupted_lists(blocks)], key=lambda span: span.start):
            self._held.update(range(max(span.start + 1, reached), span.stop))
            reached = max(reached, span.stop)
        self._frames = {a: b for a, b in self._frames.items() if self._held.isdisjoint((a, b))}
        self.pieces: list[Piece] = []
        self._divide(blocks)

    def _divide(self, blocks: Sequence[SyntaxTreeNode]) -> None:
        over: int | None = None
        headings: list[tuple[str, int | None]] = []
        outside: dict[int, tuple[int | None, list[tuple[str, int | None]]]] = {}
        for block, *joined in self._runs(blocks):
            span = range(_span(block).start, _span([block, *joined][-1]).stop)
            if span.start in self._frames:
                outside[self._frames[span.start]] = over, headings
                over = self._add((span.start, self._frames[span.start]), over, is_frame=True)
                headings = []
            elif span.start in outside:
                over, headings = outside.pop(span.start)
            elif block.type == "heading":
                while headings and headings[-1][0] >= block.tag:
                    over = headings.pop()[1]
                headings.append((block.tag, over))
                over = self._add(span, over, is_frame=not joined)
            elif block.type in ("paragraph", "blockquote") or joined:
                is_label = len(span) == 1 and self._is_label(span[0]) and block is not blocks[-1]
                over = self._add(span, over, is_frame=is_label)
            elif block.type == "bullet_list":
                self._add_items(block, over)
            elif block.type == "table" and len(span) > 2 and self._held.isdisjoint(span):
                header = self._add(span[:2], over, is_frame=True)
                for row in span[2:]:
                    self._add((row,), header)
            else:
                self._add(span, over, is_frame=block.type == "hr")

    def _add_items(self, bullets: SyntaxTreeNode, over: int | None) -> None:
        for item, *joined in self._runs(bullets.children):
            span = range(_span(item).start, _span([item, *joined][-1]).stop)
            is_whole = joined or not self._held.isdisjoint(span)
            lists = [
                child
                for child in item.children
                if child.type == "bullet_list" and _span(child).start > span.start and not is_whole
            ]
            nested = {n for child in lists for n in _span(child)}
            own = self._add([n for n in span if n not in nested], over)
            for child in lists:
                self._add_items(child, own)
            # A label with nothing nested in it can only be the label of the items after it.
            if not lists and ends_in_colon(self._lines[self.pieces[own].lines[-1]]):
                over = own

    def _is_label(self, line: int) -> bool:
        return len(self._lines[line]) <= _LONGEST_LABEL and ends_in_colon(self._lines[line])

    def _add(self, lines: Iterable[int], under: int | None, *, is_frame: bool = False) -> int:
        lines = list(lines)
        filled = [n for n in lines if self._lines[n].strip()] or lines
        self.pieces.append(Piece(filled, under, is_frame))
        return len(self.pieces) - 1

    def _runs(self, nodes: Sequence[SyntaxTreeNode]) -> list[list[SyntaxTreeNode]]:
        """Group the nodes between which no cut may fall."""
        runs: list[list[SyntaxTreeNode]] = []
        for node in nodes:
            if not runs or _span(node).start not in self._held:
                runs.append([])
            runs[-1].append(node)
        return runs


def ends_in_colon(line: str) -> bool:
    return line.rstrip("*_ \r").endswith((":", "："))


def _span(node: SyntaxTreeNode) -> range:
    return range(*node.map or (0, 0))


def _elements(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the first and last line of each HTML or XML element that has several."""
    fenced = markdown.fenced_lines(lines)
    opened: dict[str, list[int]] = {}
    for n, line in enumerate(lines):
        if "<" in line and n not in fenced:
            for tag in TAG.finditer(markdown.without_code(line)):
                if not tag["closes"]:
                    opened.setdefault(tag["opened"], []).append(n)
                elif (starts := opened.get(tag["closed"])) and (first := starts.pop()) < n:
                    yield first, n


def _interrupted_lists(blocks: Sequence[SyntaxTreeNode]) -> Iterator[range]:
    """Yield the lines of each numbered list that goes on after other blocks."""
    previous = None
    for block in blocks:
        if block.type == "ordered_list":
            if previous and int(block.attrs.get("start", 1)) > 1:
                yield range(_span(previous).start, _span(block).stop)
            previous = block
