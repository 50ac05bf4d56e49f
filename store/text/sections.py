"""Cuts a Markdown document into sections, by its structure alone. No word is changed or lost."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from memtui.store.text import titles

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

MOST_BYTES = 4000
"""A part over this size is cut again, where it has subheadings or elements."""
_Cuts = dict[tuple[str, str], bool]
"""Whether the text under an anchor is cut for its size: at its headings, and at its elements."""
_PARTS = (("bullet_list", "list_item_open", 1), ("table", "tr_open", 2))
_COMMENTS = re.compile(r"(?s)(?:\s*+(?><!--.*?-->))++\s*+")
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


class Element(NamedTuple):
    """An HTML or XML element that holds headings, and is in no other element or block."""

    tag: str
    ordinal: int
    """How many earlier ones of the file have the same tag."""
    lines: range
    level: int
    """That of its highest heading."""

    @property
    def anchor(self) -> str:
        return f"<{self.tag}>\n{self.ordinal}\n"

    @property
    def anchor_below(self) -> str:
        """The anchor of the text that follows it."""
        return f"/{self.anchor}"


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
    tag: str = ""
    """The name of the element that it is, if that outranks the heading above it."""
    own_anchor: str = ""
    """Set for such an element and for the text after it, which no heading opens."""

    @property
    def title(self) -> str:
        return titles.CRUMB.join(filter(None, (*(h.text for h in self.trail), self.tag)))

    @property
    def heading(self) -> Heading | None:
        """The heading line that it begins with, if it has one."""
        return self.trail[-1] if self.trail and not (self.part or self.own_anchor) else None

    @property
    def anchor(self) -> str:
        """What tells it from every other section of its file, whatever its body says."""
        own = self.trail[-1].anchor if self.trail else ""
        return self.own_anchor or (f"{own}\n{self.part}" if self.part else own)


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


def less_closing_comments(text: str) -> str:
    """Return the text without the blocks at its end that are only HTML comments."""
    if not text.endswith("-->"):
        return text
    lines = text.split("\n")
    for kind, first, _, _ in reversed(blocks(text)):
        if kind != "html_block" or not _COMMENTS.fullmatch("\n".join(lines[first - 1 :])):
            break
        del lines[first - 1 :]
    return "\n".join(lines).rstrip()


def comments(text: str) -> list[tuple[str, range]]:
    """Return each block that is only HTML comments, with its lines, counted from 0."""
    lines, found = text.split("\n"), blocks(text, 0) if "<!--" in text else []
    spans = (range(block.first, block.last + 1) for block in found if block.kind == "html_block")
    texts = (("\n".join(lines[span.start : span.stop]).strip(), span) for span in spans)
    return [pair for pair in texts if _COMMENTS.fullmatch(pair[0])]


def with_closing_comments(text: str, of: str) -> str:
    """Return the text, ending in the comments that `of` ends in, wherever it had them itself."""
    own = less_closing_comments(of := of.rstrip())
    if own == of:
        return text
    closing, lines, found = of[len(own) :], text.split("\n"), comments(text)
    spare = Counter(said for said, _ in found) - Counter(said for said, _ in comments(own))
    spare &= Counter(said for said, _ in comments(closing))
    for said, span in reversed(found):
        if spare[said]:
            spare[said] -= 1
            is_spaced = not "".join(lines[span.start - 1 : span.start] + lines[span.stop :][:1])
            del lines[span.start : span.stop + is_spaced]
    return "\n".join(lines).rstrip() + "\n" * (not own) + closing + "\n" * text.endswith("\n")


def cut(
    text: str, gaps: Sequence[range] = (), down_to: str | None = None, like: str = ""
) -> list[Section]:
    """Return the sections in their order. None takes in a line of `gaps`, which must be blank.

    A document is cut at each H1 and at the headings directly under it, and never inside a list, a
    table, a code block, a quote or an HTML or XML element. An element whose headings are as high
    as the one above it is a section of its own. With `down_to`, size does not count: every part is
    cut again, unless that is its body. `like` is another version of the text, to compare it with:
    a heading that both have is cut as it is there, whatever its size here.
    """
    return list(_Headings(text, gaps, down_to, _cuts_in(like) if like else {}).sections())


@lru_cache(maxsize=8)
def _cuts_in(text: str) -> _Cuts:
    read = _Headings(text, ())
    list(read.sections())
    return read.cuts


def headings(text: str) -> list[Heading]:
    """Return the headings at which a document could be cut."""
    return _Headings(text, ()).headings


def elements(text: str) -> list[Element]:
    """Return the elements that could be sections of their own."""
    return _Headings(text, ()).headed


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
    def __init__(
        self,
        text: str,
        gaps: Sequence[range],
        down_to: str | None = None,
        like: _Cuts | None = None,
    ) -> None:
        self._down_to, self.cuts = down_to, dict(like or {})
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
        self.headed: list[Element] = []
        for lines in self._elements:
            levels = [level for level, _, a, b in found if lines.start < a and b < lines.stop]
            if levels and lines.start not in self._held:
                tag = next(filter(None, (t["opened"] for t in self._tags(lines.start))))
                stop = lines.stop
                while stop in self._held or stop in inside:  # Such as a list that it ends in.
                    stop += 1
                ordinal = sum(other.tag == tag for other in self.headed)
                self.headed.append(Element(tag, ordinal, range(lines.start, stop), min(levels)))

    def sections(self) -> Iterator[Section]:
        return self._cut((), 1, len(self._lines) - 1, self.headings, "")

    def _tags(self, number: int) -> Iterator[re.Match[str]]:
        return TAG.finditer(re.sub("`[^`]*`", "", self._lines[number]).strip())

    def _outermost_elements(self, literal: set[int]) -> list[range]:
        """Return the lines of each element that opens a line, is closed, and is in no other."""
        opened: dict[str, list[int]] = {}
        closed: list[range] = []
        for number, line in enumerate(self._lines):
            if "<" not in line or number in literal:
                continue
            for tag in self._tags(number):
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
        is_cut = bool(below) and (
            is_always_cut
            or self._only_wraps(trail[-1], below)
            or self._is_large(trail, first, last)
        )
        is_cut = self._decided(trail, "headings", is_cut=is_cut) or is_always_cut
        if not (below and is_cut):
            yield from self._parts(trail, first, last, below, lead_in, is_leaf=True)
            return
        own = list(self._parts(trail, first, below[0].first - 1, [], lead_in, is_leaf=False))
        yield from own
        if not is_always_cut:
            lead_in = "\n\n".join(filter(None, (lead_in, *(p.body for p in own if not p.tag))))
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

    def _decided(self, trail: tuple[Heading, ...], at: str, *, is_cut: bool) -> bool:
        """Return whether to cut here: as in the other version, if that has this heading."""
        return self.cuts.setdefault((trail[-1].anchor if trail else "", at), is_cut)

    def _only_wraps(self, heading: Heading, below: list[Heading]) -> bool:
        """Whether all that it has is one subheading, which then names the text better."""
        is_alone = all(other.level > below[0].level for other in below[1:])
        is_bare = not self._text(heading.last + 1, below[0].first - 1)
        return is_alone and is_bare and self._down_to is None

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
        if self._decided(trail, "elements", is_cut=self._is_large(trail, first, last)):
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
            filled = self._filled(start, following - 1)
            is_headed = bool(trail) and start == top and not part
            # A heading with nothing under it says all that it has to say by itself.
            if filled or (is_headed and is_leaf):
                body = self._text(start, following - 1)
                led = (lead_in, opening if body != opening else "")
                whole = Section(
                    trail,
                    first if is_headed else filled[0],
                    filled[-1] if filled else top - 1,
                    body,
                    part,
                    "\n\n".join(filter(None, led)),
                    tuple(heading for heading in inner if start <= heading.first < following),
                )
                yield from self._around_elements(whole, lead_in)
            part += bool(filled or trail)

    def _around_elements(self, whole: Section, lead_in: str) -> Iterator[Section]:
        """Yield a section in pieces, if it has elements that do not stand under its heading."""
        level = whole.trail[-1].level if whole.trail else 0
        top = whole.heading.last + 1 if whole.heading else whole.first
        anchor = ""
        for element in self.headed:
            lines = self._filled(element.lines.start, element.lines.stop - 1)
            if element.level > level or lines[0] < top or lines[-1] > whole.last:
                continue
            yield from self._piece(whole, top, lines[0] - 1, anchor)
            trail = tuple(heading for heading in whole.trail if heading.level < element.level)
            yield Section(
                trail,
                lines[0],
                lines[-1],
                self._text(lines[0], lines[-1]),
                lead_in=lead_in if trail == whole.trail[:-1] else "",
                tag=element.tag,
                own_anchor=element.anchor,
            )
            top, anchor = lines[-1] + 1, element.anchor_below
        yield from self._piece(whole, top, whole.last, anchor) if anchor else [whole]

    def _piece(self, whole: Section, top: int, last: int, anchor: str) -> Iterator[Section]:
        """Yield these lines of a section. Without an anchor of their own, they keep its heading."""
        filled, is_headed = self._filled(top, last), whole.heading and not anchor
        if filled or is_headed:
            yield whole._replace(
                first=whole.first if is_headed else filled[0],
                last=filled[-1] if filled else top - 1,
                body=self._text(top, last),
                inner=tuple(heading for heading in whole.inner if top <= heading.first <= last),
                own_anchor=anchor,
            )

    def _filled(self, first: int, last: int) -> list[int]:
        return [n for n in range(first, last + 1) if self._lines[n].strip()]

    def _text(self, first: int, last: int) -> str:
        text = "\n".join(self._lines[first : last + 1])
        return re.sub(r"\A\s*\n", "", text.rstrip())

    def _is_large(self, trail: tuple[Heading, ...], first: int, last: int) -> bool:
        if self._down_to is not None:
            return self._text(trail[-1].last + 1 if trail else first, last) != self._down_to
        return len(self._text(first, last).encode(errors="replace")) > MOST_BYTES
