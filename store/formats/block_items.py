"""The items of a synced block, and how its lines are cut into them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memtui.store.text import front_matter, meaning
from memtui.store.text.markdown import fenced_lines, without_padding
from memtui.store.text.plain import digest, fold

NO_HEADING = "More"
"""Stands over the items that have no heading, where they follow some that do."""
_MOST_TRIED = 20


class Item(NamedTuple):
    """One entry in a block: a list item under `heading`, or a section with its heading lines."""

    heading: str
    text: str
    token: str = ""
    """`id:digest:version`, or empty for what someone added by hand. 0.2.0 wrote no version."""
    is_section: bool = False

    @classmethod
    def of(cls, heading: str, text: str, *, is_section: bool = False) -> "Item":
        # Text that spelled one of our markers would end the block early.
        text = text.rstrip("\n").replace("<!-- memtui:", "<!-- memtui\\:")
        return cls("" if heading == NO_HEADING else heading, text, "", is_section)

    def signed(self, id: str, version: str) -> "Item":
        return self._replace(token=f"{id}:{self.digest}:{version}")

    @property
    def id(self) -> str:
        return self.token.partition(":")[0]

    @property
    def version(self) -> str:
        """Which wording of the entry it was written from."""
        return "".join(self.token.split(":")[2:])

    @property
    def digest(self) -> str:
        return meaning.of(f"# {self.heading}\n{self.text}")[:6]

    @property
    def early_digest(self) -> str:
        """Its digest in a block that 0.2.0 wrote."""
        return digest(fold(f"{self.heading}\n{self.text.lstrip('-*+')}").encode())[:6]

    @property
    def is_edited(self) -> bool:
        return written_digest(self.token) != (self.digest if self.version else self.early_digest)


def written_digest(token: str) -> str:
    return "".join(token.split(":")[1:2])


def section(text: str, token: str) -> list[Item]:
    """Return the section that a marker closes, after anything that was added above its heading."""
    whole = Item("", text, token, True)
    if token and whole.is_edited:
        for heading in islice(re.finditer(r"\n(?=#{1,6} )", text), _MOST_TRIED):
            rest = whole._replace(text=text[heading.end() :])
            if not rest.is_edited:
                return [*added(front_matter.trim(text[: heading.start()])), rest]
    return [whole]


def added(text: str) -> list[Item]:
    """Return the items of text that someone wrote among sections."""
    return [Item("", text, "", True)] if text else []


def listed(lines: Sequence[str], heading: str = "") -> tuple[list[Item], str]:
    """Cut lines that stand under `heading` into list items. Also return the last heading."""
    found: list[tuple[str, list[str]]] = []
    is_open = False
    # An item's own fences are indented, and one that it leaves open must not swallow the next.
    fenced = fenced_lines([line if line[:1].strip() else "" for line in lines])
    for number, line in enumerate(lines):
        at_margin = bool(line[:1].strip()) and number not in fenced
        if at_margin and (titled := re.match(r"#{1,6} +(.*)", line)):
            heading, is_open = titled[1].strip(), False
        elif line.strip() and (not is_open or at_margin):
            found.append(("" if heading == NO_HEADING else heading, [line]))
            is_open = True
        elif is_open:
            found[-1][1].append(line)
    return [Item(above, "\n".join(text).rstrip()) for above, text in found], heading


def with_tokens(items: Sequence[Item], tokens: Sequence[str]) -> Iterator[Item]:
    """Give each list item the token with its digest. A token left over gets an empty item."""
    waiting: dict[str, list[str]] = {}
    for token in tokens:
        waiting.setdefault(written_digest(token), []).append(token)
    for item in items:
        yield item if item.is_section else _with_token(item, waiting)
    yield from (Item("", "", token) for left in waiting.values() for token in left)


def _with_token(item: Item, waiting: dict[str, list[str]]) -> Item:
    if waiting.get(written := item.digest):
        return item._replace(token=waiting[written].pop(0))
    for form in (item, item._replace(text=without_padding(item.text))):
        if waiting.get(form.early_digest):
            return form._replace(token=waiting[form.early_digest].pop(0))
    return item
