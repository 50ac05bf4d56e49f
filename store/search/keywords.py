"""The keyword signal: BM25 a term at a time, which also tells how much of a query was found."""

import math
import operator
from collections.abc import Callable, Mapping

from memtui.store.light import TYPE_CHECKING, NamedTuple
from memtui.store.search.fts import KeywordIndex, WordList
from memtui.store.text import scripts, word_forms, words
from memtui.store.text.stemming import stems
from memtui.store.text.vocabulary import SYNONYMS
from memtui.store.text.words import QueryTerm, TermKind

if TYPE_CHECKING:
    from memtui.store.search.relatives import Relatives

_DERIVED, _SYNONYM, _REPAIRED = 0.6, 0.6, 0.8
_TOGETHER, _SLIGHT = 0.3, 0.3
_MOST_TERMS = 24
# In a large store, a word that this share of entries has costs much and tells little.
_COMMON, _LARGE = 0.1, 2000
# A relative counts for between these shares of the word itself, by how close it is.
_FARTHEST, _CLOSEST = 0.45, 0.95
# A word in plain letters that this many entries have needs no help from relatives.
_PLENTY = 50
_FEW_WORDS, _PHRASE = 3, 5


class Term(NamedTuple):
    """One word or word pair of a query, with its score in each entry that has it."""

    word: str
    rarity: float
    scores: dict[int, float]
    is_typed: bool
    found_as: str
    partly: Mapping[int, float] = {}
    """For each entry that has only a relative of the word, how much that counts."""
    size: float = 1
    """How much of a word it is."""
    is_optional: bool = False
    """Whether an entry loses nothing by lacking it."""


class Keywords:
    """A query's keyword scores, by each entry's row number in the index."""

    def __init__(self, index: KeywordIndex, query: str, *, is_asked: bool = False) -> None:
        """`is_asked` says that the query is a search, not a prompt, so stop words may be meant."""
        self._index, self._size = index, index.size()
        typed, in_order = words.terms(query), words.in_order(query)
        self.is_chat = words.is_chat(in_order)
        self._is_english, self._length = words.is_english({*typed, *in_order}), len(in_order)
        if is_asked:
            typed |= words.stop_terms(query)
        self._relatives: dict[WordList, Relatives] = {}
        counts = {word: index.frequency(word) for word in typed}
        known = sorted((word for word in typed if counts[word]), key=counts.__getitem__)
        if self._size > _LARGE:
            known = [w for w in known if counts[w] < _COMMON * self._size] or known[:2]
        optional = (TermKind.DERIVED, TermKind.SLIGHT)
        unknown = [word for word in typed if not counts[word] and typed[word].kind not in optional]
        self.terms = [
            self._term(word, typed[word], counts[word])
            for word in (*known[:_MOST_TERMS], *unknown[:_MOST_TERMS])
        ]
        # Words that stand together in the query count for more where they stand together.
        pairs = [
            pair for pair in words.pairs(in_order) if all(word in known for word in pair.split())
        ]
        for pair in pairs[:8]:
            self.terms.append(Term(pair, 0, index.matches(pair, _TOGETHER), False, pair))
        self.scores = _merged([term.scores for term in self.terms], operator.add)

    def found_in(self, n: int) -> tuple[str, ...]:
        """The typed words that the entry has, or what stood in for them."""
        return tuple(term.found_as for term in self.terms if term.is_typed and n in term.scores)

    def matched(self, n: int) -> float:
        """How many of the typed words the entry has."""
        found = (term for term in self.terms if term.is_typed and n in term.scores)
        return sum(term.size * term.partly.get(n, 1) for term in found)

    def share(self, n: int) -> float:
        """Return the share of the query's words that entry `n` has, weighted by rarity.

        Words that no entry has count against it.
        """
        typed = [term for term in self.terms if term.is_typed]
        typed = [term for term in typed if n in term.scores or not term.is_optional]
        found = sum(term.rarity * term.partly.get(n, 1) for term in typed if n in term.scores)
        return found / (sum(term.rarity for term in typed) or 1)

    def _term(self, word: str, term: QueryTerm, count: int) -> Term:
        if term.kind == TermKind.SLIGHT:
            rarity = self._rarity(count)
            scores = self._index.matches(word, _SLIGHT, 0.3 * rarity)
            return Term(word, rarity, scores, True, term.typed, is_optional=True)
        is_typed = term.kind != TermKind.DERIVED
        ways = {word: 1 if is_typed else _DERIVED} if count else {}
        ways |= dict.fromkeys((*_synonyms(word), *word_forms.other_number(word)), _SYNONYM)
        if not ways and term.kind == TermKind.WORD and (repaired := self._repaired(word)):
            ways[repaired] = _REPAIRED
        found = {}
        for way, weight in ways.items():
            if held_by := count if way == word else self._index.frequency(way):
                # FTS5 gives no weight to a word in half of the entries: in a small store, most.
                found[way] = self._index.matches(way, weight, 0.3 * self._rarity(held_by))
        scores = _merged(list(found.values()), max)
        found_as = term.typed if count else next(iter(found), term.typed)
        if term.kind == TermKind.PIECE:
            # Many pieces straddle two words, so that no entry has one says little.
            rarity = self._rarity(count) * (1 if count else 0.5)
            size = 1 if scripts.piece_size(word) == 2 else 1 / 3
            return Term(word, rarity, scores, True, found_as, size=size)
        relatives = self._relatives_of(word, count) if term.kind == TermKind.WORD else {}
        partly = self._add_relatives(scores, relatives)
        rarity = self._rarity(count + len(partly) if count else len(scores))
        # Only English has a list of stop words. In another language's sentence, they are short.
        is_slight = len(word) <= 3 and self._length > _PHRASE and not self._is_english
        return Term(word, rarity, scores, is_typed, found_as, partly, 1 / 3 if is_slight else 1)

    def _relatives_of(self, word: str, count: int) -> dict[str, float]:
        """In English, the stemmer knows the forms, and words that only look related are noise."""
        is_last_resort = self._length <= _FEW_WORDS and not count
        if word.isascii() and (self._is_english or count >= _PLENTY) and not is_last_resort:
            return {}
        from memtui.store.search.relatives import Relatives

        among = WordList.ALL if is_last_resort else WordList.UNSTEMMED
        found = self._relatives.setdefault(among, Relatives(self._index, among)).of(word)
        if self._length > 1:  # The other words tell a form from a chance likeness.
            return found
        return {other: found[other] for other in found if word_forms.share_a_trunk(word, other)}

    def _add_relatives(
        self, scores: dict[int, float], relatives: dict[str, float]
    ) -> dict[int, float]:
        """Score the entries that have only a relative, and return how much each one's counts.

        They are scored as one word: a rare form of a common word tells no more than that word.
        """
        partly: dict[int, float] = {}
        density: dict[int, float] = {}
        for relative, closeness in relatives.items():
            matches = self._index.matches(relative, 1)
            own_weight = max(self._bm25_weight(len(matches)), 1e-6)
            for n in matches.keys() - scores.keys():
                partly.setdefault(n, _FARTHEST + (_CLOSEST - _FARTHEST) * closeness)
                density[n] = max(density.get(n, 0), matches[n] / own_weight)
        held_by = len(scores) + len(partly)
        weight, floor = self._bm25_weight(held_by), 0.3 * self._rarity(held_by)
        scores |= {n: share * max(weight * density[n], floor) for n, share in partly.items()}
        return partly

    def _bm25_weight(self, count: int) -> float:
        """The weight that FTS5 gives to a word that so many entries have."""
        return math.log((max(self._size - count, 0) + 0.5) / (count + 0.5))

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
