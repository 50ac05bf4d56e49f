"""Divides Markdown into portions that can each be taken out, leaving the rest as it is."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memtui.store.text import cuts, sections, titles
from memtui.store.text.pieces import ends_in_colon, pieces

_NEED_THEIR_PARAGRAPH = ("fence", "code_block", "ordered_list", "table")


class Caption(NamedTuple):
    """A subheading, or the label of a list. It goes once all that it stands over has gone."""

    lines: range
    words: str
    level: int
    """That of a heading, or 0 for a label."""


class Portion(NamedTuple):
    """A top-level list item, or a paragraph with the code, steps or table that it leads in to."""

    lines: range
    """Counted from 0."""
    text: str
    over: tuple[Caption, ...]


def find(text: str) -> list[Portion]:
    """Return the portions in order. Rules, comments and links' definitions are in none."""
    lines, spans = text.split("\n"), _spans(text)
    found: list[Portion] = []
    over: tuple[Caption, ...] = ()
    for (kind, span), (following, _) in zip(spans, [*spans[1:], ("", None)], strict=False):
        own = "\n".join(lines[span.start : span.stop])
        if kind != "item":
            over = tuple(caption for caption in over if caption.level)
        if kind == "heading" and (headings := sections.headings(own)):
            caption = Caption(span, headings[0].text, headings[0].level)
            over = (*(outer for outer in over if outer.level < caption.level), caption)
        elif (kind, following) == ("paragraph", "item") and ends_in_colon(own):
            over += (Caption(span, titles.plain(own), 0),)
        elif kind not in ("hr", "html_block"):
            found.append(Portion(span, own, over))
    return found


def excerpt(text: str, chosen: Sequence[Portion], below: Caption | None = None) -> str:
    """Return the chosen portions under their captions, less `below` and those above it."""
    spans = [span for one in chosen for span in (one.lines, *(h.lines for h in one.over))]
    start = below.lines.stop if below else 0
    return cuts.excerpt(text, {n for span in spans for n in span if n >= start})


def going(text: str, chosen: Sequence[Portion], below: Caption | None = None) -> set[int]:
    """Return the lines that go with the chosen portions. `below` and what is above it stay."""
    lines, start = text.split("\n"), below.lines.stop if below else 0
    needed = {caption for one in find(text) if one not in chosen for caption in one.over}
    idle = {h for one in chosen for h in one.over if h not in needed and h.lines.start >= start}
    gone = {n for span in (*(one.lines for one in chosen), *(h.lines for h in idle)) for n in span}
    is_after_gap, has_taken = True, False
    for n, line in enumerate(lines):  # Of the blank lines around what goes, one set stays.
        if n in gone:
            has_taken = True
        elif line.strip():
            is_after_gap = has_taken = False
        elif is_after_gap and has_taken:
            gone.add(n)
        else:
            is_after_gap, has_taken = True, False
    last = max((n for n, line in enumerate(lines) if line.strip() and n not in gone), default=-1)
    return gone | {*range(last + 1, len(lines))}


def _spans(text: str) -> list[tuple[str, range]]:
    """Return the kind and lines of each block or item, joining those that must stay together."""
    lines, found = text.split("\n"), pieces(text)
    blocks = list(_blocks(text))
    items = {first for kind, first, _ in blocks if kind == "item"}
    # Nothing is taken out of an element, or from under an item that is its label.
    held = {n for one in found if one.is_frame for n in range(one.lines[0] + 1, one.lines[-1] + 1)}
    free = (one for one in found if one.under is None or found[one.under].lines[0] not in items)
    starts: Collection[int] = {one.lines[0] for one in free} - held
    spans: list[tuple[str, range]] = []
    for kind, first, last in blocks:
        while last > first and not lines[last].strip():
            last -= 1
        is_led_in = spans and spans[-1][0] == "paragraph" and kind in _NEED_THEIR_PARAGRAPH
        if spans and (is_led_in or first not in starts):
            spans[-1] = ("joined", range(spans[-1][1].start, last + 1))
        else:
            spans.append((kind, range(first, last + 1)))
    return spans


def _blocks(text: str) -> Iterator[tuple[str, int, int]]:
    for block in sections.blocks(text.replace("\r", " "), 0):
        if block.kind == "bullet_list":
            yield from (("item", first, last) for first, last in block.parts)
        else:
            yield block.kind, block.first, block.last
