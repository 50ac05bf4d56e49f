"""Joins Markdown texts into one, so that none comes to stand under another's heading or label."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from memtui.store.text import cuts, sections
from memtui.store.text.sections import parser


class Joinable(NamedTuple):
    """A text, and the headings that it stands under."""

    trail: tuple[str, ...]
    body: str


def join(pieces: Sequence[Joinable]) -> Joinable:
    """Join pieces under the headings that they share. Their other headings go into the text."""
    trails = [piece.trail for piece in pieces]
    shared = _common(trails)
    if len(set(trails)) > 1 and any(len(trail) == shared for trail in trails[1:]):
        shared = max(shared - 1, 0)  # A later piece needs its own heading, to end the one before.
    depth = max(map(len, trails)) - shared
    inner = [heading.level for piece in pieces for heading in sections.headings(piece.body)]
    top = max(min([*inner, 3 + depth]) - depth, 1)
    text, before = [], None
    for piece in pieces:
        if before and before.trail == piece.trail:
            text.append(_continuation(before.body, piece.body))
        else:
            start = max(_common([before.trail, piece.trail]), shared) if before else shared
            start = max(min(start, len(piece.trail) - 1), shared)
            headings = [
                f"{'#' * min(top + level - shared, 6)} {words}"
                for level, words in enumerate(piece.trail[start:], start)
            ]
            ending: list[str] = ["---"] if before and not headings else []
            text.append("\n\n".join(["", *ending, *headings, *filter(None, [piece.body])]))
        before = piece
    return Joinable(trails[0][:shared], "".join(text).lstrip("\n"))


def _common(sequences: Sequence[Sequence[str]]) -> int:
    """Count the leading items that all of the sequences share."""
    return len([*takewhile(lambda row: len(set(row)) == 1, zip(*sequences, strict=False))])


def _continuation(before: str, body: str) -> str:
    """Return what to write after `before` for `body`, less a lead-in that both have.

    A cut at the seam tells exactly what would stand over `body` there.
    """
    earlier, lines = before.split("\n"), body.split("\n")
    shared = _common([earlier, lines[:-1]])
    for skipped in dict.fromkeys((shared, max(shared - 1, 0), 0)):
        rest = "\n".join(lines[skipped:]).lstrip("\n")
        for gap in ("\n", "\n\n"):
            joined, seam = before + gap + rest, len(earlier) + len(gap) - 1
            at_seam = [cut for cut in cuts.find(joined) if cut.line == seam]
            is_spaced = at_seam and (gap == "\n\n" or at_seam[0].at == cuts.PieceKind.ITEM)
            if is_spaced and _filled(cuts.divide(joined, at_seam)[1]) == _filled(body):
                return gap + rest
    is_prose = all(token.tag in ("p", "") for token in parser().parse(f"{before}\n\n{body}"))
    return f"\n\n{body}" if is_prose else f"\n\n---\n\n{body}"


def _filled(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]
