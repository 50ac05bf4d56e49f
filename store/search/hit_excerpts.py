"""Cuts a large guide that a search found to the pieces that answer the query."""

from memtui.store.entries.entry import Entry
from memtui.store.search.fts import KeywordIndex
from memtui.store.search.keywords import Keywords
from memtui.store.slices import excerpts

# A piece that scores under this share of the best one only has a word of the query by chance.
_SHARE = 0.3


def excerpt_for(entry: Entry, query: str, room: int) -> Entry:
    """Return an excerpt whose body fits in `room` bytes, or the entry if it fits or has none."""
    if len(entry.body.encode()) <= room or not excerpts.can_be_cut(entry):
        return entry
    cut = excerpts.Excerpter(entry)
    scores = Keywords(KeywordIndex.of([cut.as_entry(n) for n in cut.choices]), query).scores
    ranks = {piece: scores.get(n, 0) for n, piece in enumerate(cut.choices, 1)}
    least, has_any = _SHARE * max(ranks.values(), default=0), False
    for piece in sorted(ranks, key=lambda piece: -ranks[piece]):
        if ranks[piece] < least:
            break
        if (cost := cut.take(piece, room)) is not None:
            room, has_any = room - cost, True
        elif not has_any:  # The rest without the best piece would hide the answer.
            break
    return cut.excerpt() if has_any else entry
