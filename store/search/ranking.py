"""Ranks entries by keywords, meaning and links, with priority, nearness and use to break ties."""

import heapq
import time
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter

from memtui.store.entries.entry import Entry, day
from memtui.store.entries.kinds import Priority
from memtui.store.light import TYPE_CHECKING, NamedTuple
from memtui.store.repo import pathname
from memtui.store.repo.repository import Repository
from memtui.store.search.fts import Doc, KeywordIndex
from memtui.store.search.keywords import Keywords
from memtui.store.storage import usage
from memtui.store.text.plain import fold

if TYPE_CHECKING:
    from memtui.store.search.semantic.inference import Vector
    from memtui.store.search.vectors import Vectors

# Scores are added, with the best keyword match as 1. Rank fusion measured worse.
MEANING = 2
LINK = 0.12
RERANKER = 0.12
HEADING = 1
_TIE = 0.02
_PRIORITY = {Priority.HIGH: 2, Priority.NORMAL: 0, Priority.LOW: -2}
_FADES_AFTER_DAYS = 180


class Hit(NamedTuple):
    """An entry that a search found, with the signals that add up to its score."""

    entry: Entry
    signals: dict[str, float]
    share: float = 0
    """The share of the query's words that the entry has, weighted by rarity."""
    words: tuple[str, ...] = ()
    cosine: float | None = None
    via: str = ""
    is_chat: bool = False
    matched: float = 0
    """How many of the query's words it has. A piece of a word counts for less than one."""

    @property
    def score(self) -> float:
        return sum(self.signals.values())

    @property
    def is_plausible(self) -> bool:
        """Whether the match is good enough to show to someone who searched."""
        matched = self.matched
        share = 0 if self.is_chat and matched < 2 else self.share
        if self.cosine is None:
            return matched >= 3 or share >= (0.2 if matched >= 2 else 0.42)
        return share >= 0.65 or self.cosine + 0.3 * share >= (0.33 if matched else 0.38)

    @property
    def is_confident(self) -> bool:
        """Whether the match is good enough to push to an agent that did not ask."""
        if self.cosine is None:
            return (self.matched >= 2 and self.share >= 0.5) or (
                self.matched >= 3 and self.share >= 0.3
            )
        return self.cosine + 0.4 * self.share * (self.matched >= 2) >= 0.52

    def why(self) -> str:
        """Describe the signals behind the score, on one line."""
        notes = {"keywords": f" ({', '.join(self.words)})", "link": f" ({self.via})"}
        parts = [
            f"{name} {value:+.2f}{notes.get(name, '')}"
            for name, value in self.signals.items()
            if value
        ]
        if self.via and not self.signals.get("link"):
            parts.append(self.via)
        return ", ".join(parts)


class Contender(NamedTuple):
    """A row of the index that may become a hit, with its signals so far."""

    doc: Doc
    signals: dict[str, float]
    via: str = ""

    @property
    def score(self) -> float:
        return sum(self.signals.values())


class Question:
    """Scores the entries of one index against one query."""

    def __init__(
        self,
        index: KeywordIndex,
        query: str,
        vectors: "Vectors | None" = None,
        *,
        is_asked: bool = True,
    ) -> None:
        self._index, self._as_heading = index, fold(query).casefold()
        self.keywords = Keywords(index, query, is_asked=is_asked)
        self._cosines: Vector | None = None
        self._usual = 0.0
        if vectors and self.keywords.terms and len(cosines := vectors.similarities(query[:2000])):
            self._cosines, self._usual = cosines, float(cosines.mean())

    def candidates(self, most: int, allowed: Collection[int] | None = None) -> list[Contender]:
        """Return the best rows by keywords and meaning, and their neighbours, best first."""
        scores = self.keywords.scores
        if allowed is not None:
            scores = {n: score for n, score in scores.items() if n in allowed}
        best = max(scores.values(), default=1)

        def candidate(doc: Doc) -> Contender:
            signals = {"keywords": scores.get(doc.n, 0) / best}
            if (cosine := self.cosine(doc)) is not None:
                signals["meaning"] = MEANING * (cosine - self._usual)
            return Contender(doc, signals)

        by_keywords = self._index.docs("n", heapq.nlargest(most, scores, key=scores.__getitem__))
        found = {doc.n: candidate(doc) for doc in (*by_keywords, *self._nearest(most, allowed))}
        for top in heapq.nlargest(3, found.values(), key=_score):
            linked = self._index.neighbours(top.doc)
            for doc in self._index.docs("n", _among(linked, allowed)):
                near = found.get(doc.n) or candidate(doc)
                # A neighbour never overtakes the entry that brought it in.
                room = max(top.score - near.score - 0.05, 0)
                near.signals.setdefault("link", min(LINK * top.score, room))
                found[doc.n] = near._replace(via=near.via or f"{linked[doc.n]}, {top.doc.id}")
        return sorted(found.values(), key=_score, reverse=True)

    def hit(self, entry: Entry, candidate: Contender) -> Hit:
        doc, signals, via = candidate
        if entry.title and entry.headline.casefold() == self._as_heading:
            signals = signals | {"heading": HEADING}
        keywords = self.keywords
        share, words = keywords.share(doc.n), keywords.found_in(doc.n)
        cosine, matched = self.cosine(doc), keywords.matched(doc.n)
        return Hit(entry, dict(signals), share, words, cosine, via, keywords.is_chat, matched)

    def cosine(self, doc: Doc) -> float | None:
        if self._cosines is None or doc.slot is None or doc.slot >= len(self._cosines):
            return None
        return float(self._cosines[doc.slot])

    def _nearest(self, most: int, allowed: Collection[int] | None) -> list[Doc]:
        if self._cosines is None:
            return []
        if allowed is not None and len(allowed) <= 20 * most:
            return self._index.docs("n", allowed)
        wanted = min(len(self._cosines), most if allowed is None else 10 * most)
        slots = (-self._cosines).argpartition(wanted - 1)[:wanted].tolist()
        nearest = self._index.docs("slot", slots)
        return [doc for doc in nearest if allowed is None or doc.n in allowed]


_score = attrgetter("score")


def _among(numbers: Iterable[int], allowed: Collection[int] | None) -> list[int]:
    return [n for n in numbers if allowed is None or n in allowed]


def in_order(repository: Repository | None, hits: Sequence[Hit], near: str | None) -> list[Hit]:
    """Add the tie-breakers to the hits and sort them, best first. `near` is the asker's folder.

    Without a repository, neither use nor age counts.
    """
    uses = usage.uses(repository, (hit.entry.id for hit in hits)) if repository else {}
    now = time.time()
    long_ago = time.strftime("%Y-%m-%d", time.gmtime(now - _FADES_AFTER_DAYS * 86400))
    for entry, signals, *_ in hits:
        signals["priority"] = _TIE * _PRIORITY[entry.priority]
        if near and entry.scope and pathname.within(near, entry.scope):
            signals["nearness"] = _TIE * len(entry.scope) / len(near)
        if use := uses.get(entry.id):
            signals["use"] = _TIE * max(1 - 2 * (now - use.last) / 86400 / _FADES_AFTER_DAYS, -2)
        elif repository and "" < day(entry.verified) < long_ago:
            signals["use"] = -_TIE
    return sorted(hits, key=lambda hit: (-hit.score, hit.entry.id))
