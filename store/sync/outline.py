"""Lays guides out as their author had them: under real headings, each shared one written once."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.formats import loose_front_matter
from memtui.store.formats.block_items import NO_HEADING, Item
from memtui.store.text import markdown, sections, titles
from memtui.store.text.plain import visible

Trail = tuple[str, ...]


class SpelledHeading(NamedTuple):
    """A heading as a file has it. A title keeps neither its level nor its markup."""

    trail: Trail
    level: int
    words: str


def spelled(text: str) -> Iterator[list[SpelledHeading]]:
    """Yield, for each heading of a document, the headings that are open after it."""
    text = loose_front_matter.blanked(text)
    lines = text.split("\n")
    above: list[SpelledHeading] = []
    for heading in sections.headings(text):
        own = lines[heading.first - 1 : heading.last]
        words = " ".join(own[:-1]) or re.sub(r"^\s*#+|\s#+\s*$", "", own[0])
        above = [other for other in above if other.level < heading.level]
        trail = (*(above[-1].trail if above else ()), heading.text)
        above.append(SpelledHeading(trail, heading.level, words.strip()))
        yield above


class DocumentOutline:
    """The headings that are open as a block is written, from top to bottom."""

    def __init__(self, above: str, documents: Iterable[str]) -> None:
        """`above` is the text before the block. `documents` show how headings were spelled."""
        self._open = [[], *spelled(above)][-1]
        self._written = Counter(heading.trail for heading in self._open)
        self._known: dict[Trail, list[SpelledHeading]] = {}
        for text in documents:
            own: dict[Trail, list[SpelledHeading]] = {}
            for *_, heading in spelled(text):
                own.setdefault(heading.trail, []).append(heading)
            self._known = own | self._known

    def pass_list_heading(self) -> None:
        self._open = [h for h in self._open if h.level < 3] + [SpelledHeading((), 3, "")]

    def section(self, entry: Entry, globs: Sequence[str], *, is_from_here: bool) -> Item:
        """Return the next section. Hidden characters are spelled out, unless the file had them."""
        only = "(only " + ", ".join(f"`{glob}`" for glob in globs) + ")" if globs else ""
        reasons = [f"Why: {entry.why}"] if entry.why else []
        if entry.ruled_out:
            reasons.append(f"Ruled out: {'; '.join(entry.ruled_out)}")
        source = f"(from {entry.origin})" * entry.is_from_source
        blocks = (*self._headings(entry), source, only, _closed(entry.body), *reasons)
        text = "\n\n".join(filter(None, blocks))
        return Item.of("", text if is_from_here else visible(text), is_section=True)

    def _headings(self, entry: Entry) -> Iterator[str]:
        trail = self._trail(entry)
        shared = sum(h.trail == trail[: n + 1] for n, h in enumerate(self._open[: len(trail)]))
        comes_again = self._written[trail] < len(self._known.get(trail, ()))
        if trail and shared == len(trail) and (len(self._open) > shared or comes_again):
            shared -= 1
        for depth in range(shared, len(trail)):
            heading = self._spelling(trail[: depth + 1], len(trail) - depth, entry.body)
            # It must close the heading that stood in its place, and stay under its parent.
            level = min([heading.level, *(other.level for other in self._open[depth:])])
            level = min(max(level, self._open[depth - 1].level + 1 if depth else 1), 6)
            self._open[depth:] = [heading._replace(level=level)]
            self._written[heading.trail] += 1
            yield f"{'#' * level} {heading.words}"

    def _trail(self, entry: Entry) -> Trail:
        if not entry.title:
            return (NO_HEADING,) if self._open else ()
        trail = tuple(entry.title.split(titles.CRUMB))
        if trail in self._known:
            return trail
        # A heading may itself hold the sign that joins a title's headings.
        return next((t for t in self._known if titles.CRUMB.join(t) == entry.title), trail)

    def _spelling(self, trail: Trail, steps_to_body: int, body: str) -> SpelledHeading:
        if known := self._known.get(trail):
            return known[min(self._written[trail], len(known) - 1)]
        inner = [heading.level - steps_to_body for heading in sections.headings(body)]
        return SpelledHeading(trail, min([len(trail) + 1, *inner]), trail[-1])


def _closed(body: str) -> str:
    """Close a code block that runs to the end of the body: it would take in what follows."""
    lines = body.split("\n")
    fenced = markdown.fenced_lines([*lines, ""])
    if len(lines) not in fenced:
        return body
    fences = re.findall(r"(?m)^ *(`{3,}|~{3,})", body)
    closings = (f"{body}\n{fence}" for fence in dict.fromkeys(fences))
    return next((t for t in closings if markdown.without_blocks(f"{t}\n.").endswith(".")), body)
