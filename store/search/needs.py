"""How much a task needs each entry of a slice, for when a budget cannot hold them all.

The signals are log-odds that the entry is the one that the task depends on, so their sum, less the
logarithm of its size, is its worth for each byte. docs/benchmarks.md says how they were weighed.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType
from memtui.store.repo import pathname
from memtui.store.search.fts import KeywordIndex
from memtui.store.search.keywords import Keywords
from memtui.store.search.ranking import Hit
from memtui.store.search.searcher import Searcher
from memtui.store.slices import excerpts, slice_text
from memtui.store.slices.select import Slice
from memtui.store.storage.store import Store

_KEYWORDS, _PATH, _MEANING, _NEARNESS = 0.4, 0.6, 7, 1.1
# Meaning says much of what keywords do, so beside it they count for less.
_BESIDE_MEANING = 0.7
_ORDERS = re.compile(
    r"(?i)\b(?:must|never|always|do not|don't|avoid|only|should|instead|required?|before)\b"
    r"|必须|不要|禁止"
)
_FORBIDS = re.compile(r"(?i)\b(?:never|don't|avoid|not|no)\b|不要|禁止")
_CONDITION = re.compile(r"(?i)\b(?:when|if|whenever|before|after|new|every|all|any)\b")
# Under 1, because a longer text also says more things.
_LENGTH = 0.7
_USUAL_BYTES, _MARKS_BYTES = 200, 45
# A piece is charged this share of what leads in to it, since its neighbours may need that too.
_LEAD_IN = 0.5


class _Ranked(NamedTuple):
    """An entry, or one piece of it."""

    key: str
    entry: Entry
    text: Entry
    """What it is judged by."""
    size: float


def needs(store: Store, found: Slice, prompt: str) -> dict[str, Hit]:
    """Score how much the prompt needs each entry of the slice, and each piece of a large guide.

    The hits are by id and by `excerpts.key`. Such a guide's own hit is that of its best piece.
    """
    units = [unit for entry in found.entries for unit in _units(found, entry)]
    index = KeywordIndex.of([unit.text for unit in units])
    nearest = max((entry.scope for entry in found.entries), key=len, default="")
    by_path = Keywords(index, pathname.below(found.repo_path.path, nearest)).scores
    by_prompt = Keywords(index, prompt)
    cosines = _cosines(store, index, f"{prompt[:2000]} {pathname.name_of(found.repo_path.path)}")
    usual = sum(cosines.values()) / (len(cosines) or 1)
    by_words = _BESIDE_MEANING if cosines else 1
    depths = sorted({_depth(entry) for entry in found.entries})
    hits: dict[str, Hit] = {}
    for n, (key, entry, text, size) in enumerate(units, 1):
        signals = {
            "keywords": by_words * _KEYWORDS * by_prompt.scores.get(n, 0),
            "path": by_words * _PATH * math.log1p(by_path.get(n, 0)),
            "meaning": _MEANING * (cosines.get(n, usual) - usual),
            "instruction": 0 if found.is_offered(entry) else _instruction(text),
            "nearness": _NEARNESS * depths.index(_depth(entry)) / max(len(depths) - 1, 1),
            # Each also brings a share of the headings.
            "length": -_LENGTH * math.log((size + 15) / _USUAL_BYTES),
        }
        hits[key] = hit = Hit(entry, signals, words=by_prompt.found_in(n))
        if hit.score > hits.setdefault(entry.id, hit).score:
            hits[entry.id] = hit
    return hits


def _units(found: Slice, entry: Entry) -> Iterator[_Ranked]:
    is_offered = found.is_offered(entry)
    cut = excerpts.Excerpter(entry) if excerpts.can_be_cut(entry) and not is_offered else None
    if not cut or len(cut.choices) < 2:
        size: float = slice_text.size(slice_text.item(entry, is_offered))
        # What is only named is judged by its name: a long skill has a little of every subject.
        yield _Ranked(entry.id, entry, _named(entry) if is_offered else entry, size)
        return
    heading = slice_text.size(slice_text.item(entry._replace(body=""))) + _MARKS_BYTES
    for n in cut.choices:
        size = slice_text.size(cut.text(n)) + _LEAD_IN * (cut.lead_in_bytes(n) + heading)
        yield _Ranked(excerpts.key(entry, n), entry, cut.as_entry(n), size)


def _named(entry: Entry) -> Entry:
    return entry._replace(body=entry.headline, context="", body_leads=True)


def _cosines(store: Store, index: KeywordIndex, text: str) -> dict[int, float]:
    searcher = Searcher(store)
    searcher.use_meaning()
    if searcher.vectors is None:
        return {}
    searcher.fill(index=index)
    cosines = searcher.vectors.similarities(text)
    slots = index.db.execute("SELECT n, slot FROM docs WHERE slot < ?", (len(cosines),))
    return {n: float(cosines[slot]) for n, slot in slots}


def _instruction(entry: Entry) -> float:
    """Score how strongly an entry tells an agent to do or avoid something."""
    text = entry.body[:1000]
    is_order = entry.type in (EntryType.RULE, EntryType.LESSON) or bool(_ORDERS.search(text))
    signs = ((1.15, is_order), (0.55, _FORBIDS.search(text)), (0.4, _CONDITION.search(text)))
    return sum(weight for weight, is_there in signs if is_there)


def _depth(entry: Entry) -> int:
    return len(entry.scope) + bool(entry.match)
