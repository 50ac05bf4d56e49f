"""Cuts a file that is a list of records, by its structure. In doubt, it cuts less."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from memtui.store.entries.kinds import EntryType
from memtui.store.formats import loose_front_matter
from memtui.store.formats.candidate import Candidate, dated, mentions
from memtui.store.text import front_matter, sections, titles
from memtui.store.text.sections import Block, Heading, Section

DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[./]\d\d?[./]\d{4}|\d{4}年\d\d?月\d\d?日"
DATE += r"|\w{3,9}\.? \d\d?, \d{4}|\d\d? \w{3,9} \d{4}"
NUMBER = r"(?i:ADR|DR|DEC|D|Decision|Lesson)[- #]?(\d{1,5})\b"
_STAMP = re.compile(rf"\W*+(?:{NUMBER}|{DATE})")
_ONLY_A_DATE = re.compile(rf"\W*+(?:{DATE})\W*")
_MARKER = re.compile(r"\s*+[-*+](?:\s+|$)")
# Each item repeats its lead-in. A list under a longer one than this stays whole.
_MOST_LEAD_IN = 500


class Record(NamedTuple):
    """A heading with all that is under it, an item of a list, or a row under its table's head."""

    trail: tuple[Heading, ...]
    text: str
    first: int
    last: int
    lead_in: str = ""
    """What stands between its heading and its list or table."""
    section: Section | None = None
    """None for an item or a row, which nothing names but its own words."""
    is_preamble: bool = False
    """It only stands above other records."""

    def candidate(self, type: EntryType) -> Candidate:
        headings = [heading.text for heading in self.trail]
        body = "\n\n".join(filter(None, (self.lead_in, self.text)))
        if headings and not self.section and titles.is_prose(body):
            headings.append(titles.headline(body))
        cells = self.text.rpartition("\n")[2].split("|") if self.text.startswith("|") else []
        stamps = (self.text[:40], *cells, *(heading.text for heading in reversed(self.trail)))
        day = next(filter(None, (re.match(rf"\W*+({DATE})", text) for text in stamps)), None)
        fields = {"type": type, "title": titles.CRUMB.join(headings)} | dated(day[1] if day else "")
        links = mentions(self.text)
        return Candidate(body, self.first, self.last, fields, links=links, section=self.section)


def cut(text: str, *, every_item: bool = False) -> list[Record]:
    """Return a file's records in their order.

    The items of a list under a subheading may be the parts of one record, so they are cut apart
    only if each has a date or a number of its own, or with `every_item`.
    """
    text = loose_front_matter.take(text)[1]
    return list(_RecordList(text, every_item).records())


class _RecordList:
    def __init__(self, text: str, every_item: bool) -> None:
        self._lines, self._every_item = ["", *text.split("\n")], every_item
        self._headings = sections.headings(text)
        tops = [heading for heading in self._headings if heading.level == 1]
        self._title = tuple(tops) if tops == self._headings[:1] else ()
        self._has_numbers = any(re.match(rf"\W*+{NUMBER}", h.text) for h in self._headings)

    def records(self) -> Iterator[Record]:
        last = len(self._lines) - 1
        if self._title:
            yield from self._under((), self._title[0].first - 1, [])
        yield from self._group(self._title, last, self._headings[len(self._title) :])

    def _group(
        self, trail: tuple[Heading, ...], last: int, below: list[Heading]
    ) -> Iterator[Record]:
        yield from self._under(
            trail, below[0].first - 1 if below else last, [], is_group=bool(below)
        )
        for at, following in pairwise([*_children(below), len(below)]):
            end = below[following].first - 1 if following < len(below) else last
            own, inner = (*trail, below[at]), below[at + 1 : following]
            stamped = (_STAMP.match(inner[n].text) for n in _children(inner))
            if inner and (self._every_item or (all(stamped) and not _is_one_record(own[-1]))):
                yield from self._group(own, end, inner)
            else:
                yield from self._under(own, end, inner)

    def _under(
        self, trail: tuple[Heading, ...], last: int, inner: list[Heading], *, is_group: bool = False
    ) -> Iterator[Record]:
        """Yield the text from the end of a heading to `last`: as its items or rows, or whole."""
        top = trail[-1].last + 1 if trail else 1
        blocks = sections.blocks("\n".join(self._lines[top : last + 1]), top)
        said = [block for block in blocks if not self._is_silent(block)]
        if not said and (is_group or trail in ((), self._title)):
            return
        if said and not inner and (parts := self._parts(trail, said)):
            yield from parts
            return
        end = max((n for n in range(top, last + 1) if self._lines[n].strip()), default=top - 1)
        first, body = trail[-1].first if trail else blocks[0].first, self._text(top, end)
        section = Section(trail, first, end, body, inner=tuple(inner))
        yield Record(trail, body, first, end, section=section, is_preamble=is_group)

    def _parts(self, trail: tuple[Heading, ...], said: list[Block]) -> list[Record]:
        """Return the items or rows that the blocks end in. Text after them could be about any."""
        start = len(said)
        while start and said[start - 1].kind == said[-1].kind and said[start - 1].parts:
            start -= 1
        lead_in = "\n\n".join(self._text(block.first, block.last) for block in said[:start])
        is_one = trail and _is_one_record(trail[-1]) and not self._every_item
        leads_in = len(lead_in.encode()) <= _MOST_LEAD_IN and not any(b.parts for b in said[:start])
        if is_one or start == len(said) or not leads_in:
            return []
        read: Callable[[Block, int, int], str] = self._item
        is_top = trail in ((), self._title)
        if said[-1].kind == "table":
            read = self._row
            if self._has_numbers:  # It is their index.
                return []
        parts = [
            Record(trail, text, first, last, lead_in)
            for block in said[start:]
            for first, last in block.parts
            if (text := read(block, first, last))
        ]
        is_stamped = all(_STAMP.match(self._lines[part.first]) for part in parts)
        return parts if self._every_item or is_top or is_stamped else []

    def _item(self, _list: Block, first: int, last: int) -> str:
        opening, *rest = self._text(first, last).split("\n")
        width = marker.end() if (marker := _MARKER.match(opening)) else 0
        indent = re.compile(rf"^(?: {{0,{width}}}+|\t)")
        return "\n".join([opening[width:], *(indent.sub("", line) for line in rest)]).strip()

    def _row(self, table: Block, first: int, last: int) -> str:
        return f"{self._text(table.first, table.first + 1)}\n{self._text(first, last)}"

    def _is_silent(self, block: Block) -> bool:
        is_comment = block.kind == "html_block" and self._lines[block.last].rstrip().endswith("-->")
        return is_comment or block.kind == "hr"

    def _text(self, first: int, last: int) -> str:
        return front_matter.trim("\n".join(self._lines[first : last + 1]))


def _is_one_record(heading: Heading) -> bool:
    return bool(_STAMP.match(heading.text)) and not _ONLY_A_DATE.fullmatch(heading.text)


def _children(headings: list[Heading]) -> list[int]:
    """The positions of the headings that stand under no other of them."""
    found: list[int] = []
    for at, heading in enumerate(headings):
        if not found or heading.level <= headings[found[-1]].level:
            found.append(at)
    return found
