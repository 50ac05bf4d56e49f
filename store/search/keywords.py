"""The keyword signal: BM25 a term at a time, which also tells how much of a query was found."""

import math
import operator
from collections.abc import Callable
from typing import NamedTuple

from memtui.store.search.fts import KeywordIndex
from memtui.store.text import words
from memtui.store.text.stemming import stems
from memtui.store.text.vocabulary import SYNONYMS

_DERIVED, _SYNONYM, _REPAIRED = 0.6, 0.6, 0.8
_TOGETHER = 0.3
_MOST_TERMS = 24
# In a large store, a word that this share of entries has costs much and tells little.
_COMMON, _LARGE = 0.1, 2000


class Term(NamedTuple):
    """One word or word pair of a query, with its score in each entry that has it."""

    word: str
    rarity: float
    scores: dict[int, float]
    is_typed: bool
    found_as: str


class Keywords:
    """A query's keyword scores, by each entry's row number in the index."""

    def __init__(self, index: KeywordIndex, query: str) -> None:
        self._index, self._size = index, index.size()
        typed = words.terms(query)
        self.is_chat = words.is_chat(query)
        counts = {word: index.frequency(word) for word in typed}
        known = sorted((word for word in typed if counts[word]), key=counts.__getitem__)
        if self._size > _LARGE:
            known = [w for w in known if counts[w] < _COMMON * self._size] or known[:2]
        unknown = [word for word in typed if not counts[word] and typed[word]]
        self.terms = [
            self._term(word, typed[word], counts[word])
            for word in (*known[:_MOST_TERMS], *unknown[:_MOST_TERMS])
        ]
        # Words that stand together in the query count for more where they stand together.
        pairs = [pair for pair in words.pairs(query) if all(word in known for word in pair.split())]
        for pair in pairs[:8]:
            self.terms.append(Term(pair, 0, index.matches(pair, _TOGETHER), False, pair))
        self.scores = _merged([term.scores for term in self.terms], operator.add)

    def found_in(self, n: int) -> tuple[str, ...]:
        """The typed words that the entry has, as the index spells them."""
        return tuple(term.found_as for term in self.terms if term.is_typed and n in term.scores)

    def share(self, n: int) -> float:
        """Return the share of the query's words that entry `n` has, weighted by rarity.

        Words that no entry has count against it.
        """
        typed = [term for term in self.terms if term.is_typed]
        found = sum(term.rarity for term in typed if n in term.scores)
        return found / (sum(term.rarity for term in typed) or 1)

    def _term(self, word: str, is_typed: bool, count: int) -> Term:
        ways = {word: 1 if is_typed else _DERIVED} if count else {}
        others = _synonyms(word)
        ways |= dict.fromkeys(others, _SYNONYM)
        if not ways and (repaired := self._repaired(word)):
            ways[repaired] = _REPAIRED
        found = {}
        for way, weight in ways.items():
            if held_by := count if way == word else self._index.frequency(way):
                # FTS5 gives no weight to a word in half of the entries: in a small store, most.
                found[way] = self._index.matches(way, weight, 0.3 * self._rarity(held_by))
        scores = _merged(list(found.values()), max)
        return Term(
            word, self._rarity(count or len(scores)), scores, is_typed, next(iter(found), "")
        )

    def _rarity(self, count: int) -> float:
        return math.log(1 + (self._size + 1) / (max(count, 1) + 0.5))

    def _repaired(self, word: str) -> str:
        if len(word) < 5 or not (word.isascii() and word.isalpha()):
            return ""
        letters = set(word)
        near = [
            w for w in self._index.spellings_near(word) if len(letters.symmetric_difference(w)) < 3
        ]
        if not near:
            return ""
        from rapidfuzz.distance import OSA

        # One wrong letter in a short word makes another word as often as it makes a typo.
        return next(
            (
                other
                for other in near
                if OSA.distance(word, other, score_cutoff=1) == 1
                and (len(word) > 6 or len(other) > len(word) or sorted(other) == sorted(word))
            ),
            "",
        )


def _synonyms(word: str) -> tuple[str, ...]:
    if word in SYNONYMS:
        return SYNONYMS[word]
    # Stemming keeps a word's first letters, and most words have no listed one that starts so.
    if not (alike := [listed for listed in SYNONYMS if word.startswith(listed[:4])]):
        return ()
    own, *others = stems([word, *alike])
    return SYNONYMS[alike[others.index(own)]] if own in others else ()


def _merged(
    parts: list[dict[int, float]], combine: Callable[[float, float], float]
) -> dict[int, float]:
    merged: dict[int, float] = {}
    for part in parts:
        # Few entries are in both, and the rest are copied without a loop.
        both = {n: combine(merged[n], part[n]) for n in merged.keys() & part.keys()}
        merged |= part
        merged |= both
    return merged
