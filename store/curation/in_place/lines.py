"""Changes some lines of a Markdown file, and leaves every other byte as it is."""

import codecs
from collections import Counter
from collections.abc import Sequence

from memtui.store.errors import Refusal
from memtui.store.formats import loose_front_matter, managed_block
from memtui.store.text import merge_conflicts, sections
from memtui.store.text.plain import decode
from memtui.store.text.sections import Element, Heading


class FileLines:
    """A file's lines, counted from 1. Text goes in and comes out with Unix line ends."""

    def __init__(self, data: bytes) -> None:
        self._mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self._lines = data.removeprefix(self._mark).splitlines(keepends=True)
        self._end = b"\r\n" if data.count(b"\r\n") * 2 > data.count(b"\n") else b"\n"
        self._is_open = bool(self._lines) and not data.endswith((b"\n", b"\r"))
        if self._is_open:
            self._lines[-1] += self._end

    def __bytes__(self) -> bytes:
        data = self._mark + b"".join(self._lines)
        return data.rstrip(b"\r\n") if self._is_open else data

    def __len__(self) -> int:
        return len(self._lines)

    def text(self, first: int = 1, last: int | None = None) -> str:
        return decode(b"".join(self._lines[first - 1 : last]))

    def headings(self) -> list[Heading]:
        return sections.headings(self._own_text())

    def elements(self) -> list[Element]:
        return sections.elements(self._own_text())

    def comments(self) -> Counter[str]:
        return Counter(said for said, _ in sections.comments(self._own_text()))

    def last_own(self, first: int, last: int) -> int:
        """Return the last of these lines that is neither blank nor a comment at their end."""
        own = sections.less_closing_comments(self.text(first, last).rstrip())
        return first + own.count("\n") - (not own)

    def _own_text(self) -> str:
        return loose_front_matter.blanked(managed_block.blanked(self.text()))

    def require_merged(self, name: str) -> None:
        """Refuse a file with a merge conflict, whose markers a change could part or carry along."""
        for markers in managed_block.conflicts_outside(self.text()):
            raise Refusal(f"{name}, {merge_conflicts.problem(markers[0])}")

    def replace(self, first: int, last: int, text: str) -> None:
        """Put text in place of these lines. With `last` one less than `first`, it is inserted."""
        ends = {line.rstrip(b"\r\n"): line for line in self._lines[first - 1 : last]}
        new = (line.encode() for line in text.split("\n")[:-1])
        self._lines[first - 1 : last] = [ends.get(line, line + self._end) for line in new]

    def remove(self, first: int, last: int) -> None:
        """Remove these lines, with the blank ones that set them apart from what follows."""
        while last < len(self) and self._is_blank(last + 1):
            last += 1
        while last == len(self) and first > 1 and self._is_blank(first - 1):
            first -= 1
        self.replace(first, last, "")

    def insert(self, under: str, text: str, *, is_headed: bool, before: Heading | None) -> int:
        """Insert text under a trail of headings, adding those that are missing. Return its line.

        Text that `is_headed` goes before the heading `before` if that is in the same part, and else
        at the part's end. Other text must come before any subheading.
        """
        headings, trail = self.headings(), sections.headings(under)
        found, at = _deepest(headings[: headings.index(before) if before else None], trail)
        missing = self.missing(under, before.first if before else len(self) + 1)
        following = headings[at + 1 :]
        if missing or is_headed:
            level = headings[at].level if found else 0
            end = next((n for n, h in enumerate(following) if h.level <= level), len(following))
            following = [before] if before and before in following[: end + 1] else following[end:]
        if following:
            line = following[0].first
            above = "\n".join(self._own_text().split("\n")[: line - 1]).rstrip()
            if not before and (own := sections.less_closing_comments(above)) != above:
                # Below them, it would stand in the block that the last of them opens.
                line = own.count("\n") + 1 + bool(own)
                self.replace(line, line - 1, "\n" + missing + text)
                return line + 1 + missing.count("\n")
            is_spaced = line == 1 or self._is_blank(line - 1) or not (missing or is_headed)
            lead = "" if line == 1 or self._is_blank(line - 1) or not is_spaced else "\n"
            self.replace(line, line - 1, lead + missing + text + "\n" * is_spaced)
        else:
            line = len(self) + 1
            lead = "\n" if self._lines and not self._is_blank(len(self)) else ""
            self.replace(line, line - 1, lead + missing + text)
        return line + (lead + missing).count("\n")

    def missing(self, under: str, line: int) -> str:
        """Return the text of those of a trail's headings that the file lacks above a line."""
        trail, raw = sections.headings(under), under.split("\n")
        found = _deepest([heading for heading in self.headings() if heading.first < line], trail)[0]
        return "".join("\n".join(raw[h.first - 1 : h.last]) + "\n\n" for h in trail[found:])

    def repeats(self, trail: Sequence[Heading]) -> bool:
        """Whether the file has the same trail of headings further up."""
        earlier = [heading for heading in self.headings() if heading.first < trail[-1].first]
        return _deepest(earlier, trail)[0] == len(trail)

    def _is_blank(self, line: int) -> bool:
        return not self._lines[line - 1].strip()


def _deepest(headings: Sequence[Heading], trail: Sequence[Heading]) -> tuple[int, int]:
    """Return how many of the trail's headings the file has, and the index of the last, or -1.

    Of equal trails, the latest counts.
    """
    best, above = (0, -1), list[Heading]()
    for at, heading in enumerate(headings):
        above = [*(h for h in above if h.level < heading.level), heading]
        if len(above) >= best[0] and [h.text for h in above] == [
            h.text for h in trail[: len(above)]
        ]:
            best = len(above), at
    return best
