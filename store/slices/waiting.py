"""Says what would wait for a commit, a pull request or a release, and what that would spare."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from memtui.store.entries import milestones
from memtui.store.entries.entry import Entry
from memtui.store.entries.milestones import Milestone
from memtui.store.slices import slice_text
from memtui.store.text import portions, titles
from memtui.store.text.portions import Caption, Portion


class Deferrable(NamedTuple):
    """A part of an entry or a section that could wait for a command."""

    entry: Entry
    portion: Portion
    below: Caption | None
    """The subheading that is about the command, if the entry's own title is not."""
    when: frozenset[Milestone]
    doubt: str = ""
    """Why it may be needed earlier."""


class Share(NamedTuple):
    """What waits of one entry."""

    entry: Entry
    chosen: list[Portion]
    below: Caption | None

    @property
    def going(self) -> set[int]:
        return portions.going(self.entry.body, self.chosen, self.below)

    @property
    def rest(self) -> str:
        going = self.going
        return "\n".join(s for n, s in enumerate(self.entry.body.split("\n")) if n not in going)

    @property
    def waiting(self) -> Entry:
        """The entry with only the words that wait."""
        entry, below = self.entry, self.below
        body = portions.excerpt(entry.body, self.chosen, below)
        if below:
            title = titles.CRUMB.join(filter(None, (entry.title, below.words)))
            entry = entry._replace(title=title, headline=below.words)
        return entry._replace(body=body)


def when_of(parts: Sequence[Deferrable]) -> list[Milestone]:
    return sorted({milestone for part in parts for milestone in part.when})


def spared(parts: Sequence[Deferrable]) -> int:
    """Return the bytes that would go, less the lines that would name them instead."""
    shares, when = shares_of(parts), tuple(when_of(parts))
    named = [slice_text.item(s.waiting._replace(when=when), offered=True) for s in shares]
    named += [milestones.pointer(when)] if shares and shares[0].entry.in_file else []
    gone = sum(slice_text.size(s.entry.body) - slice_text.size(s.rest) for s in shares)
    return gone - slice_text.size("".join(named))


def shares_of(parts: Sequence[Deferrable]) -> list[Share]:
    groups = ([*own] for _, own in groupby(parts, lambda part: part.entry.id))
    return [Share(own[0].entry, [part.portion for part in own], own[0].below) for own in groups]
