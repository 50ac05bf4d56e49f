"""Cuts a large guide to some of its pieces, each with all that stands over it."""

from typing import TYPE_CHECKING

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType
from memtui.store.text.plain import visible

if TYPE_CHECKING:
    from memtui.store.text.pieces import Piece

OMISSION = "[…]"
_OMISSION_BYTES = len(f"{OMISSION}\n\n".encode())
# Below this, the marks and the pointer to the rest would take most of what a cut saves.
_SMALLEST = 300
LEAST_ROOM = 150
"""With fewer bytes than this, an excerpt would be little but its heading and its marks."""


def can_be_cut(entry: Entry) -> bool:
    return entry.type == EntryType.GUIDE and len(entry.body) > _SMALLEST and "\n" in entry.body


def key(entry: Entry, piece: int) -> str:
    """The name under which one piece of a guide is ranked."""
    return f"{entry.id}#{piece}"


class Excerpter:
    """Builds one guide's excerpt, a piece at a time. Making one loads the Markdown parser."""

    def __init__(self, entry: Entry) -> None:
        from memtui.store.text.pieces import pieces

        self._entry, self._lines = entry, entry.body.split("\n")
        self.pieces: list[Piece] = pieces(entry.body)
        self.choices = [n for n, piece in enumerate(self.pieces) if not piece.is_frame]
        """The pieces that say something by themselves."""
        filled = [n for n, line in enumerate(self._lines) if line.strip()]
        self._next = dict(zip(filled, [*filled[1:], len(self._lines)], strict=False))
        self._previous = {after: n for n, after in self._next.items()}
        self._omitted = set(filled)
        self._taken: set[int] = set()
        self._taken_bytes = 0
        self._sizes = [sum(map(self._size, piece.lines)) for piece in self.pieces]
        self._over: list[int] = []
        for _, under, _ in self.pieces:
            self._over.append(0 if under is None else self._over[under] + self._sizes[under])

    def text(self, piece: int) -> str:
        return "\n".join(self._lines[n] for n in self.pieces[piece].lines)

    def as_entry(self, piece: int) -> Entry:
        """A piece as an entry to rank, with the line that it stands under in its title."""
        under = self.pieces[piece].under
        label = "" if under is None else self._lines[self.pieces[under].lines[0]][:100]
        title = f"{self._entry.title} {label}"
        return self._entry._replace(title=title, body=self.text(piece), body_leads=False)

    def lead_in_bytes(self, piece: int) -> int:
        return self._over[piece]

    def take(self, piece: int, room: int) -> int | None:
        """Add a piece and what stands over it, and return the bytes added. None if too many."""
        cost = 0 if self._taken else len(_pointer(self._entry)) + _OMISSION_BYTES
        if self._over[piece] + self._sizes[piece] - self._taken_bytes > room + _OMISSION_BYTES:
            return None  # Known without walking up a long chain of paragraphs.
        new: list[int] = []
        at: int | None = piece
        while at is not None and at not in self._taken:
            new.append(at)
            cost += self._sizes[at]
            if cost > room + _OMISSION_BYTES:
                return None
            at = self.pieces[at].under
        lines = self._omitted.intersection(n for at in new for n in self.pieces[at].lines)
        for n in lines:
            # A line splits an omission in two, shortens it, or ends it.
            beside = (self._previous.get(n), self._next[n])
            cost += _OMISSION_BYTES * (sum(other in self._omitted for other in beside) - 1)
            self._omitted.remove(n)
        if cost > room:
            self._omitted |= lines
            return None
        self._taken.update(new)
        self._taken_bytes += sum(self._sizes[at] for at in new)
        return cost

    def excerpt(self) -> Entry:
        """The guide with only the pieces taken, or the guide itself if that is no longer."""
        lines: list[str] = []
        for n, after in self._next.items():
            if n not in self._omitted:
                lines += self._lines[n:after]
            elif after not in self._omitted:
                lines += [OMISSION, ""] if after > n + 1 else [OMISSION]
        body = "\n".join(lines).rstrip() + _pointer(self._entry)
        is_shorter = len(visible(body).encode()) < len(visible(self._entry.body).encode())
        return self._entry._replace(body=body) if is_shorter else self._entry

    def _size(self, line: int) -> int:
        """The bytes of a line with the blank lines after it."""
        text = "\n".join(self._lines[line : self._next.get(line, line)])
        return len(visible(text).encode()) + 1


def _pointer(entry: Entry) -> str:
    return f"\n\n(The rest: `memtui show {entry.id}`)"
