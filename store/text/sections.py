"""Cuts a Markdown document into sections, by its structure alone. No word is changed or lost."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from memtui.store.text import titles

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

MOST_BYTES = 4000
"""A part over this size is cut again, where it has subheadings or elements."""
_PARTS = (("bullet_list", "list_item_open", 1), ("table", "tr_open", 2))
TAG = re.compile(
    r"(?P<closes></)(?P<closed>[A-Za-z][\w:.-]*+)\s*+>|<(?P<opened>[A-Za-z][\w:.-]*+)(?=[\s>]|$)"
)


class Heading(NamedTuple):
    level: int
    text: str
    ordinal: int
    """How many earlier headings of the file have the same text."""
    first: int
    last: int
    """Its lines, from 1. An underlined heading has several."""

    @property
    def anchor(self) -> str:
        """What tells it from every other heading of its file."""
        return f"{self.text}\n{self.ordinal}"


class Section(NamedTuple):
    """One unit of a document. Its lines run from `first` to `last`, counted from 1."""

    trail: tuple[Heading, ...]
    """The headings that it stands under, the file's title first and its own last."""
    first: int
    last: int
    body: str
    """The source's own text, without the section's heading."""
    part: int = 0
    """Above 0 for the later parts under one heading, which begin with no heading line."""
    lead_in: str = ""
    """The text of the sections that it was cut out of. Those are sections of their own too."""
    inner: tuple[Heading, ...] = ()
    """The headings inside its body."""

    @property
    def title(self) -> str:
        return titles.CRUMB.join(heading.text for heading in self.trail)

    @property
    def heading(self) -> Heading | None:
        """The heading line that it begins with, if it has one."""
        return self.trail[-1] if self.trail and not self.part else None

    @property
    def anchor(self) -> str:
        """What tells it from every other section of its file, whatever its body says."""
        own = self.trail[-1].anchor if self.trail else ""
        return f"{own}\n{self.part}" if self.part else own


class Block(NamedTuple):
    """A paragraph, list, table or the like that is inside no other."""

    kind: str
    """As markdown-it calls it."""
    first: int
    last: int
    parts: list[tuple[int, int]]
    """The first and last line of each item of a bullet list, or row of a table."""


def blocks(text: str, first_line: int = 1) -> list[Block]:
    """Return the text's blocks, with its lines counted from `first_line`."""
    found: list[Block] = []
    for token in _parse(text):
        if token.map:
            first, last = token.map[0] + first_line, token.map[1] + first_line - 1
            if not token.level:
                found.append(Block(token.type.removesuffix("_open"), first, last, []))
            elif (found[-1].kind, token.type, token.level) in _PARTS:
                is_table_head = token.type == "tr_open" and first == found[-1].first
                found[-1].parts.extend([] if is_table_head else [(first, last)])
    return found


def cut(text: str, gaps: Sequence[range] = ()) -> list[Section]:
    """Return the sections in their order. None takes in a line of `gaps`, which must be blank.

    A document is cut at each H1 and at the headings directly under it, and never inside a list, a
    table, a code block, a quote or an HTML or XML element.
    """
    return list(_Headings(text, gaps).sections())


def headings(text: str) -> list[Heading]:
    """Return the headings at which a document could be cut."""
    return _Headings(text, ()).headings


def _comment(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    """Take a comment as one block. The usual rule for HTML would hide a fence after a tag."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith("<!--", start) or state.is_code_block(line):
        return False
    if (close := state.src.find("-->", start, start + 50_000)) < 0:
        return False
    if not silent:
        state.line = min(line + state.src.count("\n", start, close) + 1, end)
        state.push("html_block", "", 0).map = [line, state.line]
    return True


@cache
def parser() -> "MarkdownIt":
    """Return the parser of Markdown's blocks. It loads late, since most commands parse none."""
    from markdown_it import MarkdownIt

    made = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
    made.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "reference", "blockquote"]})
    return made


def _parse(text: str) -> list["Token"]:
    # Text copied from a web page has no-break spaces, after which a bullet or `#` would be none.
    return parser().parse(text.replace("\xa0", " "))


class _Headings:
    def __init__(self, text: str, gaps: Sequence[range]) -> None:
        self._lines = ["", *text.split("\n")]
        self._gaps = {gap.start for gap in gaps}
        found: list[tuple[int, str, int, int]] = []
        literal: set[int] = set()
        self._held: set[int] = set()
        """The lines before which no cut may fall."""
        for token, following in pairwise([*_parse(text), None]):
            if token and token.map and token.type != "inline":
                first, last = token.map[0] + 1, token.map[1]
                if token.type in ("fence", "code_block", "html_block"):
                    literal.update(range(first, last + 1))
                if not token.level and token.type != "paragraph_open":
                    self._held.update(range(first + 1, last + 1))
                if following and not token.level and token.type == "heading_open":
                    found.append((int(token.tag[1]), titles.plain(following.content), first, last))
        self._elements = self._outermost_elements(literal)
        inside = {n for element in self._elements for n in element[1:]}
        seen: Counter[str] = Counter()
        self.headings: list[Heading] = []
        for level, words, first, last in found:
            # An underline makes a heading of any text above it, even of a closing tag.
            if words and first not in inside:
                self.headings.append(Heading(level, words, seen[words], first, last))
                seen[words] += 1

    def sections(self) -> Iterator[Section]:
        return self._cut((), 1, len(self._lines) - 1, self.headings, "")

    def _outermost_elements(self, literal: set[int]) -> list[range]:
        """Return the lines of each element that opens a line, is closed, and is in no other."""
        opened: dict[str, list[int]] = {}
        closed: list[range] = []
        for number, line in enumerate(self._lines):
            if "<" not in line or number in literal:
                continue
            for tag in TAG.finditer(re.sub("`[^`]*`", "", line).strip()):
                if not tag["closes"]:
                    # One in mid-line is no element here, but takes the closing tag of its own line.
                    opened.setdefault(tag["opened"], []).append(-number if tag.start() else number)
                elif starts := opened.get(tag["closed"]):
                    while len(starts) > 1 and starts[-1] < 0 and starts[-1] != -number:
                        starts.pop()
                    if (start := starts.pop()) > 0:
                        closed.append(range(start, number + 1))
        outermost: list[range] = []
        for element in sorted(closed, key=lambda lines: (lines.start, -lines.stop)):
            if outermost and element.start < outermost[-1].stop:
                outermost[-1] = range(outermost[-1].start, max(outermost[-1].stop, element.stop))
            else:
                outermost.append(element)
        return outermost

    def _cut(
        self, trail: tuple[Heading, ...], first: int, last: int, below: list[Heading], lead_in: str
    ) -> Iterator[Section]:
        is_always_cut = not trail or trail[-1].level == 1
        if not (below and (is_always_cut or self._size(first, last) > MOST_BYTES)):
            yield from self._parts(trail, first, last, below, lead_in, is_leaf=True)
            return
        own = list(self._parts(trail, first, below[0].first - 1, [], lead_in, is_leaf=False))
        yield from own
        if not is_always_cut:
            lead_in = "\n\n".join(filter(None, (lead_in, *(part.body for part in own))))
        children = [0]
        for at, heading in enumerate(below):
            if at and heading.level <= below[children[-1]].level:
                children.append(at)
        for at, following in pairwise([*children, len(below)]):
            end = below[following].first - 1 if following < len(below) else last
            child = below[at]
            yield from self._cut(
                (*trail, child), child.first, end, below[at + 1 : following], lead_in
            )

    def _parts(
        self,
        trail: tuple[Heading, ...],
        first: int,
        last: int,
        inner: list[Heading],
        lead_in: str,
        *,
        is_leaf: bool,
    ) -> Iterator[Section]:
        """Yield the text under one heading: whole, or cut at gaps and between large elements."""
        top = trail[-1].last + 1 if trail else first
        edges = {gap for gap in self._gaps if top <= gap <= last}
        opening = ""
        if self._size(first, last) > MOST_BYTES:
            own = [
                e for e in self._elements if top <= e.start <= last and e.start not in self._held
            ]
            if len(own) > 1:
                # What stands between two elements may be about either, so it keeps them together.
                adjacent = (b for a, b in pairwise(own) if not self._text(a.stop, b.start - 1))
                if between := {element.start for element in adjacent}:
                    edges |= {own[0].start, *between} - {top}
                    opening = self._text(top, own[0].start - 1)
        part = 0
        for start, following in pairwise([top, *sorted(edges), last + 1]):
            filled = [n for n in range(start, following) if self._lines[n].strip()]
            is_headed = bool(trail) and start == top and not part
            # A heading with nothing under it says all that it has to say by itself.
            if filled or (is_headed and is_leaf):
                body = self._text(start, following - 1)
                led = (lead_in, opening if body != opening else "")
                yield Section(
                    trail,
                    first if is_headed else filled[0],
                    filled[-1] if filled else top - 1,
                    body,
                    part,
                    "\n\n".join(filter(None, led)),
                    tuple(heading for heading in inner if start <= heading.first < following),
                )
            part += bool(filled or trail)

    def _text(self, first: int, last: int) -> str:
        text = "\n".join(self._lines[first : last + 1])
        return re.sub(r"\A\s*\n", "", text.rstrip())

    def _size(self, first: int, last: int) -> int:
        return len(self._text(first, last).encode(errors="replace"))
