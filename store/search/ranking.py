"""The one ranking: keywords, meaning and links, with priority, nearness and use to break ties."""

import heapq
import re
import time
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, NamedTuple

from memtui.store import layout
from memtui.store.entry import Entry, day
from memtui.store.search.index import Doc, KeywordIndex
from memtui.store.search.keywords import Keywords
from memtui.store.usage import Use

if TYPE_CHECKING:
    from memtui.store.search.meaning import Vector

# Scores are added, with the best keyword match as 1. Rank fusion measured worse.
MEANING = 2
LINK = 0.12
ORDER = 0.3
_TIE = 0.02
_FADES_AFTER_DAYS = 180
_AN_ORDER = re.compile(
    r"(?i)\b(?:must|never|always|do not|don't|avoid|only|should"
    r"|instead|required?|before)\b|必须|不要|禁止"
)


class Hit(NamedTuple):
    entry: Entry
    signals: dict[str, float]
    share: float = 0
    """Of the query's words, weighted by rarity."""
    words: tuple[str, ...] = ()
    cosine: float | None = None
    via: str = ""
    is_chat: bool = False

    @property
    def score(self) -> float:
        return sum(self.signals.values())

    @property
    def is_plausible(self) -> bool:
        """Enough for someone who asked. If no hit is, the subject is unknown."""
        matched = len(self.words)
        share = 0 if self.is_chat and matched < 2 else self.share
        if self.cosine is None:
            return matched >= 3 or share >= (0.2 if matched == 2 else 0.42)
        return share >= 0.65 or self.cosine + 0.3 * share >= (0.33 if matched else 0.38)

    @property
    def is_confident(self) -> bool:
        """Enough to push to an agent that did not ask."""
        if self.cosine is None:
            return (len(self.words) >= 2 and self.share >= 0.5) or (
                len(self.words) >= 3 and self.share >= 0.3
            )
        return self.cosine + 0.4 * self.share * (len(self.words) >= 2) >= 0.52

    def why(self) -> str:
        notes = {"keywords": f" ({', '.join(self.words)})", "link": f" ({self.via})"}
        parts = (
            f"{name} {value:+.2f}{notes.get(name, '')}"
            for name, value in self.signals.items()
            if value
        )
        return ", ".join([*parts, *[self.via] * bool(self.via and not self.signals.get("link"))])


class Candidate(NamedTuple):
    doc: Doc
    signals: dict[str, float]
    via: str = ""


def candidates(
    index: KeywordIndex,
    keywords: Keywords,
    cosines: "Vector | None",
    allowed: Collection[int] | None,
    most: int,
) -> list[Candidate]:
    """The best by keywords and meaning together, and their neighbours. Best first."""
    scores = keywords.scores
    if allowed is not None:
        scores = {n: score for n, score in scores.items() if n in allowed}
    docs = {
        doc.n: doc for doc in index.docs("n", heapq.nlargest(most, scores, key=scores.__getitem__))
    }
    usual = 0.0
    if cosines is not None and len(cosines):
        usual = float(cosines.mean())
        if allowed is not None and len(allowed) <= 20 * most:
            nearest = index.docs("n", allowed)
        else:
            wanted = min(len(cosines), most * (1 if allowed is None else 10))
            nearest = index.docs("slot", (-cosines).argpartition(wanted - 1)[:wanted].tolist())
        docs |= {doc.n: doc for doc in nearest if allowed is None or doc.n in allowed}
    best = max(scores.values(), default=1)

    def candidate(doc: Doc) -> Candidate:
        signals = {"keywords": scores.get(doc.n, 0) / best}
        if (near := cosine(cosines, doc)) is not None:
            signals["meaning"] = MEANING * (near - usual)
        return Candidate(doc, signals)

    def total(found: Candidate) -> float:
        return sum(found.signals.values())

    found = {doc.n: candidate(doc) for doc in docs.values()}
    for top in heapq.nlargest(3, found.values(), key=total):
        linked = index.neighbours(top.doc)
        for doc in index.docs("n", (n for n in linked if allowed is None or n in allowed)):
            near = found.get(doc.n) or candidate(doc)
            near.signals.setdefault(
                "link", min(LINK * total(top), max(total(top) - total(near) - 0.05, 0))
            )
            found[doc.n] = near._replace(via=near.via or f"{linked[doc.n]}, {top.doc.id}")
    return sorted(found.values(), key=total, reverse=True)


def cosine(cosines: "Vector | None", doc: Doc) -> float | None:
    if cosines is None or doc.slot is None or doc.slot >= len(cosines):
        return None
    return float(cosines[doc.slot])


def tie_breaker(uses: Mapping[str, Use], near: str | None) -> Callable[[Entry], dict[str, float]]:
    now = time.time()
    long_ago = time.strftime("%Y-%m-%d", time.gmtime(now - _FADES_AFTER_DAYS * 86400))

    def signals(entry: Entry) -> dict[str, float]:
        found = {"priority": _TIE * {"high": 2, "normal": 0, "low": -2}[entry.priority]}
        if near and entry.scope and layout.within(near, entry.scope):
            found["nearness"] = _TIE * len(entry.scope) / len(near)
        if use := uses.get(entry.id):
            found["use"] = _TIE * max(1 - 2 * (now - use.last) / 86400 / _FADES_AFTER_DAYS, -2)
        elif "" < day(entry.verified) < long_ago:
            found["use"] = -_TIE
        return found

    return signals


def order_signal(entry: Entry) -> dict[str, float]:
    """Of what bears on a task, what tells an agent to do or avoid something matters most."""
    is_order = entry.type in ("rule", "lesson") or _AN_ORDER.search(entry.body[:600])
    return {"instruction": ORDER * bool(is_order)}
