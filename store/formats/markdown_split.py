"""Cuts a Markdown document into points that each stand alone."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from memtui.store.formats import host_files
from memtui.store.text import titles
from memtui.store.text.plain import shorten

# A list with a lead-in stays one point up to this size, since its items lean on that lead-in.
_WHOLE_LIST = 700
_SHORT_ITEM = 80
LEANS_BACK = re.compile(
    r"(?:This|That|These|Those|It|They|Then|Or|And|But|So|Otherwise|Instead|However|Also|Both"
    r"|For example|For instance|Example|Usage|Output|Correct|Incorrect|Wrong|Good|Bad|e\.g|Where"
    r"|The (?:former|latter|above|same))\b|\W{0,4}(?:Why|Reason|Rationale|How to apply)\W{0,3}:"
)
_NAMED_THING = re.compile(
    r"\s*[-*+]\s+(?!(?i:.*\b(?:must|never|always|not|don't|should|use|avoid|prefer)\b))"
    r"(?:`[^`]+`|\*\*[^*]{1,30}\*\*|\[[^\]]+\]\(\S+\))(?:[^.]|\.\S){0,110}"
)
_HOST_FILE = "|".join(name.removesuffix(".md") for name in host_files.NESTED)
_FILE_TITLE = re.compile(rf"(?i)(?:{_HOST_FILE})(?:\.md\b.*)?")
_FILE_NAME = re.compile(rf"(?i)^(?:{_HOST_FILE})\.md\s*[-—–:]\s*")
_UNFINISHED = re.compile(
    r"(?i)\b(?:is|are|be|has|have|(?:include|contain|use|need|require|support)s?|of|to|for|with|by"
    r"|from|in|as|if|when|must|should|never|always|not|following|follows)$"
)
_FRAGMENT = re.compile(r"\s*[-*+]\s+[!-~]*[\w`]")
_DEFINITION = re.compile(r"(?m)^(\[([^\[\]\n]+)\]: +\S.*)$")
_TAG_LINE = re.compile(r"</?[A-Za-z][\w-]*>\s*")


class Point(NamedTuple):
    headings: tuple[str, ...]
    text: str
    first: int
    last: int
    """Line numbers, from 1."""


class Heading(NamedTuple):
    level: int
    text: str
    line: int
    """From 0."""


class _Block(NamedTuple):
    kind: str
    start: int
    end: int
    level: int
    """Of a heading."""
    items: list[tuple[int, int]]


def _markup(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Comments and bare wrapper tags. CommonMark's own rule swallows the text after a tag."""
    start = state.bMarks[line] + state.tShift[line]
    if state.src[start : start + 1] != "<" or state.sCount[line] - state.blkIndent >= 4:
        return False
    last = line
    if state.src.startswith("<!--", start):
        if (close := state.src.find("-->", start, start + 20_000)) < 0:
            return False
        last += state.src.count("\n", start, close)
        if last >= end or state.src[close + 3 : state.eMarks[last]].strip():
            return False
    elif not _TAG_LINE.fullmatch(state.src, start, state.eMarks[line]):
        return False
    if not silent:
        state.line = last + 1
    return True


_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "reference", "text_join"])
_PARSER.block.ruler.at("html_block", _markup, {"alt": ["paragraph"]})


def points(text: str, *, every_bullet: bool = False) -> list[Point]:
    """`every_bullet` makes each list item a point, however short, and whatever leads in to it."""
    text = re.sub(r"(?m)^( *)[・•] ?", r"\1- ", text)
    text, definitions = _take_link_definitions(text)
    lines = text.split("\n")
    blocks = _blocks(_PARSER.parse(text), lines)
    tops = [block for block in blocks if block.level == 1]
    title = tops[0] if len(tops) == 1 and tops[0] is blocks[0] else None
    found: list[Point] = []
    headings: list[tuple[_Block, str]] = []
    section: list[_Block] = []

    def close_section() -> None:
        # The document's title says no more than the scope does, once there is a heading under it.
        named = [name for block, name in headings if block is not title or len(headings) == 1]
        context = tuple(name for name in named if name and not _FILE_TITLE.fullmatch(name))
        found.extend(_Cutter(lines, context, every_bullet).cut(section))
        section.clear()

    for block in blocks:
        if not block.level:
            section.append(block)
            continue
        if headings and not section and headings[-1][0].level >= block.level:
            # A heading with nothing under it is a point if it is a whole statement.
            empty, name = headings.pop()
            if len(name.split()) > 3:
                section.append(empty._replace(kind="paragraph", level=0))
        close_section()
        while headings and headings[-1][0].level >= block.level:
            headings.pop()
        name = _heading(lines[block.start])
        # Among several titles, `AGENTS.md — billing` is all that says what a part is about.
        headings.append((block, name if block is title else _FILE_NAME.sub("", name)))
    close_section()
    return [_with_definitions(point, definitions) for point in found] if definitions else found


def _take_link_definitions(text: str) -> tuple[str, dict[str, str]]:
    """The text without the definitions that something uses, and those lines by their labels."""
    links = {label.lower(): line for line, label in _DEFINITION.findall(text)}
    if not links:
        return text, {}
    mentions = Counter(re.findall(r"\[([^\[\]\n]+)\]", text.lower()))
    used = {label: line for label, line in links.items() if mentions[label] > 1}
    return _DEFINITION.sub(lambda found: "" if found[2].lower() in used else found[0], text), used


def _with_definitions(point: Point, definitions: dict[str, str]) -> Point:
    labels = dict.fromkeys(re.findall(r"\[([^\[\]]+)\]", point.text.lower()))
    own = [definitions[label] for label in labels if label in definitions]
    if not own:
        return point
    return point._replace(text="\n".join([point.text, "", *own]))


def outline(text: str) -> list[Heading]:
    """The real headings: a `# comment` in a code block is not one."""
    lines = text.split("\n")
    return [
        Heading(block.level, _heading(lines[block.start]), block.start)
        for block in _blocks(_PARSER.parse(text), lines)
        if block.kind == "heading"
    ]


def _heading(line: str) -> str:
    return titles.plain(re.sub(r"^\s*#+|\s#+\s*$", "", line[:1000])).rstrip(":：")


def _blocks(tokens: list[Token], lines: list[str]) -> list[_Block]:
    blocks: list[_Block] = []
    for token in tokens:
        if token.map is None:
            continue
        start, end = token.map
        if token.level == 1 and token.type == "list_item_open":
            blocks[-1].items.append((start, end))
        elif token.level == 0 and token.type != "hr":
            kind = token.type.removesuffix("_open")
            level = int(token.tag[1]) if kind == "heading" else 0
            is_line = kind == "paragraph" and end == start + 1
            if is_line and re.fullmatch(r"\*\*[^*.。!]{1,40}\*\*[:：]?", lines[start].strip()):
                level = 0 if LEANS_BACK.match(lines[start].strip("* ")) else 7
            blocks.append(_Block(kind, start, end, level, []))
    return blocks


def _is_short(text: str, items: int) -> bool:
    return len(text) <= max(_WHOLE_LIST, _SHORT_ITEM * items)


class _Cutter:
    """The blocks under one heading."""

    def __init__(self, lines: list[str], context: tuple[str, ...], every_bullet: bool) -> None:
        self._lines = lines
        self._context = context
        self._every_bullet = every_bullet
        self._found: list[Point] = []
        self._parts: list[list[str]] = []

    def cut(self, blocks: list[_Block]) -> list[Point]:
        found = self._cut(blocks)
        return found if self._every_bullet else self._with_open_lists_joined(found, blocks)

    def _with_open_lists_joined(self, found: list[Point], blocks: list[_Block]) -> list[Point]:
        for lead_in, block in pairwise(blocks):
            if self._completes(lead_in, block):
                start = bisect_right(found, lead_in.start, key=attrgetter("last"))
                end = bisect_right(found, block.end, key=attrgetter("first"))
                if end - start > 1:
                    found[start:end] = [self._joined(found[start:end])]
        return found

    def _completes(self, lead_in: _Block, block: _Block) -> bool:
        """Whether a short list ends the sentence before it, which has no colon to say so."""
        if lead_in.kind != "paragraph" or block.kind != "bullet_list":
            return False
        opening = self._text(lead_in.start, lead_in.end)
        items = [self._text(start, end) for start, end in block.items]
        if "@" in opening or not _is_short("\n".join(items), len(items)):
            return False
        if _UNFINISHED.search(opening):
            return True
        return opening[-1:].isalnum() and any(map(_FRAGMENT.fullmatch, items))

    def _joined(self, own: list[Point]) -> Point:
        rest = self._text(own[0].last, own[-1].last)
        return own[0]._replace(text=f"{own[0].text}\n\n{rest}", last=own[-1].last)

    def _cut(self, blocks: list[_Block]) -> list[Point]:
        previous = None
        for block in blocks:
            text = self._text(block.start, block.end)
            after_prose = previous is not None and previous.kind == "paragraph"
            led_in = after_prose and self._parts[-1][-1].rstrip("*_ ").endswith((":", "："))
            if block.kind == "bullet_list" or (block.items and self._every_bullet):
                self._list(block, text, after_prose, led_in)
            elif block.kind == "ordered_list":  # Steps make sense only together.
                self._put(text, block.start, block.end, join=after_prose)
            elif block.kind == "paragraph":
                self._put(text, block.start, block.end, join=led_in or bool(LEANS_BACK.match(text)))
            else:  # Code, tables and quotes belong to what introduces them.
                self._put(text, block.start, block.end, join=True)
            previous = block
        return [
            point._replace(text="\n\n".join(parts))
            for point, parts in zip(self._found, self._parts, strict=True)
        ]

    def _list(self, block: _Block, text: str, after_prose: bool, led_in: bool) -> None:
        context = self._context
        if not self._every_bullet and self._is_inventory(block):
            self._put(text, block.start, block.end, join=after_prose)
            return
        if led_in:
            if _is_short(text, len(block.items)) and not self._every_bullet:
                self._put(text, block.start, block.end, join=True)
                return
            lead_in = titles.plain(self._parts[-1][-1]).rstrip(":：")
            context += (shorten(lead_in.rpartition(". ")[2], titles.HEADLINE_WIDTH),)
            if len(lead_in) <= titles.HEADLINE_WIDTH and len(self._parts[-1]) == 1:
                del self._found[-1], self._parts[-1]
            else:  # Under one heading with its items, nothing can come between them.
                self._found[-1] = self._found[-1]._replace(headings=context)
        for start, end in block.items:
            first, *rest = self._text(start, end).split("\n")
            marker = re.match(r"\s*(?:[-*+]|\d+[.)])\s*", first)
            width = marker.end() if marker else 0
            indent = re.compile(rf"^(?: {{1,{width}}}|\t)" if width else "^")
            item = "\n".join([first[width:], *(indent.sub("", line) for line in rest)]).strip()
            if item:
                self._put(item, start, end, join=False, context=context)

    def _is_inventory(self, block: _Block) -> bool:
        """Names with a few words each, such as a tech stack: one of them alone says nothing."""
        items = [self._text(start, end) for start, end in block.items]
        names = sum(bool(_NAMED_THING.fullmatch(item)) for item in items)
        return len(items) >= 3 and names >= 0.75 * len(items)

    def _text(self, start: int, end: int) -> str:
        return "\n".join(line.rstrip() for line in self._lines[start:end]).strip("\n")

    def _put(
        self, text: str, start: int, end: int, *, join: bool, context: tuple[str, ...] = ()
    ) -> None:
        while end > start + 1 and not self._lines[end - 1].strip():
            end -= 1
        if join and self._found:
            self._found[-1] = self._found[-1]._replace(last=end)
            self._parts[-1].append(text)
        else:
            self._found.append(Point(context or self._context, "", start + 1, end))
            self._parts.append([text])
