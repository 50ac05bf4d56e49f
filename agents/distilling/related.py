"""Finds the entries that a statement could take back."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from memtui.store.entries.entry import Entry
from memtui.store.text.similarity import claim


class Related:
    """Finds the entries that share enough words with a text to be taken back by it."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._sizes = []
        self._holding: dict[str, list[int]] = {}
        for number, entry in enumerate(entries):
            words = claim(entry.body).words
            self._sizes.append(len(words))
            for word in words:
                self._holding.setdefault(word, []).append(number)

    def to(self, text: str) -> list[Entry]:
        words = claim(text).words
        shared = Counter(chain.from_iterable(self._holding.get(word, ()) for word in words))
        return [
            self._entries[number]
            for number in sorted(shared)
            if shared[number] >= 0.25 * min(len(words), self._sizes[number])
        ]
