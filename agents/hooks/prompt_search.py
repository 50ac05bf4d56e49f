"""Searches the store for a prompt. The agent did not ask, so only confident matches are sent."""

import _sqlite3 as sqlite3
from collections.abc import Callable, Sequence

from memtui.agents.hooks.delivery import EXCERPT_BYTES
from memtui.store import debug
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType
from memtui.store.errors import Refusal
from memtui.store.light import NamedTuple
from memtui.store.search.searcher import Searcher
from memtui.store.storage.store import Store
from memtui.store.text import words

_MOST, _MOST_BYTES = 5, 2500
_RANKED = 120
_INDEXING_SECONDS = 0.6
_NEW_VECTORS = 8


class Found(NamedTuple):
    """The results of searching the store for a prompt."""

    confident: Sequence[Entry] = ()
    bearing: Sequence[str] = ()
    """The ids of all that it bears on, best first."""


def find(store: Store, prompt: str, near: str, report: Callable[[str], object]) -> Found:
    if not words.terms(prompt):
        return Found()
    try:
        searcher = Searcher(store)
        if not searcher.refresh(seconds=_INDEXING_SECONDS):
            return Found()
        if searcher.has_vectors():
            searcher.use_meaning()
            searcher.fill(most=_NEW_VECTORS)
        return among(searcher, prompt, near)
    except (sqlite3.Error, Refusal) as error:
        debug.note("The search for a prompt failed", error)
        report(f"search failed: {error}")
        return Found()


def among(searcher: Searcher, prompt: str, near: str) -> Found:
    hits, bearing = searcher.search(
        prompt, limit=2 * _MOST, near=near, depth=_RANKED, is_asked=False
    )
    confident = [hit.entry for hit in hits if hit.is_confident and hit.score >= 0.7 * hits[0].score]
    kept: list[Entry] = []
    size = 0
    for entry in confident[:_MOST]:
        most = EXCERPT_BYTES if entry.type == EntryType.GUIDE else _MOST_BYTES
        size += 80 if entry.type == EntryType.SKILL else min(len(entry.body), most)
        if size <= _MOST_BYTES or not kept:
            kept.append(entry)
    return Found(kept, bearing[:_RANKED])
