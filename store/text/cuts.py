"""Finds where Markdown can be divided, and what stands over each place, by structure alone."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import Any, NamedTuple

from markdown_it.common.utils import normalizeReference
from markdown_it.tree import SyntaxTreeNode

from memtui.store.text import titles
from memtui.store.text.sections import _PARSER, _Outline

_LISTS = ("bullet_list", "ordered_list")
_NEVER_CUT = ("table", "ol", "pre", "code", "script", "style")
_DEEPEST_ELEMENT = 8


class CutAt(StrEnum):
    """What begins at a cut."""

    HEADING = "heading"
    ITEM = "item"
    ELEMENT = "element"


class LeadIn(NamedTuple):
    """Lines, from 0, that stand over what follows them, linked to what stands over them."""

    lines: range
    outer: "LeadIn | None"
    closing: int | None = None
    """For the opening tag of an element, the line of its closing tag."""


class Cut(NamedTuple):
    """A place at which a new part can begin."""

    line: int
    at: CutAt
    depth: int
    """A heading's level, or the number of items and elements that enclose it."""
    words: str
    lead_in: LeadIn | None

    @property
    def indent(self) -> int:
        """How far to indent it in a list of cuts."""
        return 0 if self.at == CutAt.HEADING else self.depth + 1


def find(text: str) -> list[Cut]:
    """Return every possible cut, in order. None is in an ordered list, a table or a code block."""
    return _Finder(text).cuts


def usual(cuts: Sequence[Cut]) -> list[Cut]:
    """Return the cuts at the highest subheadings, or failing those at the outermost items."""
    among = [cut for cut in cuts if cut.at == CutAt.HEADING] or cuts
    top = min((cut.depth for cut in among), default=0)
    return [cut for cut in among if cut.depth == top]


def divide(text: str, chosen: Sequence[Cut]) -> list[str]:
    """Return the parts, each with its lead-in, its closing tags and its links' definitions."""
    lines, found = text.split("\n"), dict[str, Any]()
    _PARSER.parse(text, found)
    definitions = found.get("references", {})
    edges = [(0, None), *((cut.line, cut.lead_in) for cut in chosen), (len(lines), None)]
    parts = []
    for (start, over), (stop, over_next) in pairwise(edges):
        taken = {*range(start, stop), *(n for lead in _outwards(over) for n in lead.lines)}
        taken |= {lead.closing for lead in _outwards(over_next) if lead.closing}
        for label in re.findall(r"\[([^\[\]]+)\]", "\n".join(lines[n] for n in taken)):
            if definition := definitions.get(normalizeReference(label)):
                taken.update(range(*definition["map"]))
        parts.append(_excerpt(lines, sorted(n for n in taken if lines[n].strip())))
    return parts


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


class _Block(NamedTuple):
    lines: range
    node: SyntaxTreeNode | None
    """None for an element whose tags have lines of their own."""

    @property
    def type(self) -> str:
        return self.node.type if self.node else "element"


class _Finder:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._held: set[int] = set()
        self._has_own = False
        """Whether anything but a lead-in has stood since the last cut."""
        self.cuts: list[Cut] = []
        self._walk(self._blocks(range(len(self._lines)), 0), 0, None, 0)

    def _blocks(self, within: range, depth: int) -> list[_Block]:
        """Parse these lines. An element is one block, since Markdown does not see its end."""
        lines, top, blocks = self._lines[within.start : within.stop], within.start, []
        for element in _Outline("\n".join(lines), ())._elements:
            first, last = element.start - 1, element.stop - 2
            tag = re.fullmatch(r"<([\w:.-]++)(?:\s[^<]*)?>\s*", lines[first])
            is_plain = tag and lines[last].rstrip() == f"</{tag[1]}>"
            if tag and is_plain and tag[1].lower() not in _NEVER_CUT and depth < _DEEPEST_ELEMENT:
                blocks.append(_Block(range(top + first, top + last + 1), None))
                lines[first : last + 1] = ["***", *[""] * (last - first)]
            else:
                self._held.update(range(top + first + 1, top + last + 1))
        starts = {block.lines.start for block in blocks}
        parsed = _children(SyntaxTreeNode(_PARSER.parse("\n".join(lines))), top)
        blocks += [block for block in parsed if block.lines.start not in starts]
        return sorted(blocks, key=lambda block: block.lines.start)

    def _walk(self, blocks: list[_Block], top: int, over: LeadIn | None, depth: int) -> None:
        """Find the cuts among the blocks of one container, whose parse began at line `top`."""
        headings: list[tuple[int, LeadIn | None]] = []
        labels: list[LeadIn] = []  # Of the lists under the latest heading.
        for before, block in zip([None, *blocks], blocks, strict=False):
            is_spent = bool(labels) and over is labels[-1]
            if block.node and block.type == "heading":
                level = int(block.node.tag[1])
                # The only label under a heading may speak of its subheadings too.
                if is_spent and len(labels) > 1:
                    over = labels[-1].outer
                while headings and headings[-1][0] >= level:
                    over, self._has_own = headings.pop()[1], True
                self._offer(block.lines.start, CutAt.HEADING, level, over)
                headings.append((level, over))
                over, labels = LeadIn(block.lines, over), []
            elif block.type in _LISTS or (not block.node and self._has_structure(block)):
                label = over if before and before.type == "paragraph" else None
                at = CutAt.ITEM if block.node else CutAt.ELEMENT
                start = (label.lines if label else block.lines).start
                self._offer(start, at, depth, label.outer if label else over)
                labels += [label] if label else []
                self._enter(block, top, over, depth)
                self._has_own = True
            elif block.type != "hr":
                if is_spent and block.type == "paragraph":
                    over = labels[-1].outer
                over = LeadIn(block.lines, over)

    def _has_structure(self, element: _Block) -> bool:
        inside = "\n".join(self._lines[element.lines.start + 1 : element.lines.stop - 1])
        return any(
            token.type in ("heading_open", "list_item_open") for token in _PARSER.parse(inside)
        )

    def _enter(self, block: _Block, top: int, over: LeadIn | None, depth: int) -> None:
        if block.node is None:
            inside = block.lines[1:-1]
            opening = LeadIn(block.lines[:1], over, block.lines[-1])
            self._walk(self._blocks(inside, depth + 1), inside.start, opening, depth + 1)
        elif block.type == "bullet_list":
            for item in _children(block.node, top):
                self._offer(item.lines.start, CutAt.ITEM, depth, over)
                first, *rest = _children(item.node, top) or [item]
                if first.type == "paragraph":
                    parent = LeadIn(range(item.lines.start, first.lines.stop), over)
                    self._walk(rest, top, parent, depth + 1)
                self._has_own = True
                # An unindented line is the item's end or the next one's label: nobody can tell.
                if self._ends_unindented(item):
                    break

    def _ends_unindented(self, item: _Block) -> bool:
        first, *rest = (self._lines[n] for n in item.lines if self._lines[n].strip())
        return bool(rest) and _indent(rest[-1]) <= _indent(first)

    def _offer(self, line: int, at: CutAt, depth: int, over: LeadIn | None) -> None:
        is_new = not self.cuts or self.cuts[-1].line < line
        if self._has_own and is_new and line not in self._held:
            self.cuts.append(Cut(line, at, depth, titles.plain(self._lines[line][:300]), over))
        self._has_own = False


def _children(node: SyntaxTreeNode | None, top: int) -> list[_Block]:
    return [
        _Block(range(top + child.map[0], top + child.map[1]), child)
        for child in (node.children if node else ())
        if child.map
    ]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
