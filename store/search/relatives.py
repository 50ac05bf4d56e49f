"""Finds the indexed words that are other forms of a query's word, hold it, or are parts of it."""

from collections.abc import Iterator

from memtui.store.search.fts import KeywordIndex, WordList
from memtui.store.text import word_forms

_MOST = 40
_LONGEST = 40


class Relatives:
    """Looks for relatives in one of an index's word lists."""

    def __init__(self, index: KeywordIndex, among: WordList) -> None:
        self._index, self._among = index, among
        self._all: str | None = None

    def of(self, word: str) -> dict[str, float]:
        """Return the word's closest relatives, each with its closeness from 0 to 1."""
        if not word_forms.SHORTEST <= len(word) <= _LONGEST or any(map(str.isdigit, word)):
            return {}
        starts = [
            word[: word_forms.SHORTEST],
            *(word[at : at + 4] for at in range(1, len(word) - 3)),
        ]
        near = {other for start in starts for other in self._index.words_from(self._among, start)}
        near.update(other for core in word_forms.cores(word) for other in self._holding(core))
        scored = sorted((word_forms.closeness(word, other), other) for other in near - {word})
        return {other: closeness for closeness, other in reversed(scored[-_MOST:]) if closeness}

    def _holding(self, core: str) -> Iterator[str]:
        # One text for all of a query's words is many times faster than a table scan for each.
        if self._all is None:
            self._all = f" {self._index.all_words(self._among)} "
        text, end = self._all, 0
        while (at := text.find(core, end)) >= 0:
            end = text.index(" ", at)
            yield text[text.rindex(" ", 0, at) + 1 : end]
