"""A slice for a task: its entries in order of what a prompt needs, cut to a budget."""

import re
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from memtui.store import slice_text
from memtui.store.entry import Entry
from memtui.store.slices import Slice
from memtui.store.store import Store

if TYPE_CHECKING:
    from memtui.store.search.ranking import Hit

# What 1,000 characters cost an entry, since it takes the room of several short ones.
LENGTH = 0.4
# What the nearest scope adds over the root: it was written for exactly this code.
NEARNESS = 0.25


class Named:
    """The tasks that prompts have named. It keeps only digests of words, so it can be stored."""

    def __init__(self, digests: Iterable[int] = ()) -> None:
        self.digests = set(digests)

    def hear(self, prompt: str) -> "Named":
        self.digests.update(_digests(prompt[:4000]))
        return self

    def __contains__(self, task: object) -> bool:
        wanted = _digests(str(task))
        return bool(wanted) and self.digests.issuperset(wanted)


def _digests(text: str) -> list[int]:
    """`reviewing`, `reviewed` and `reviews` all name `review`."""
    words = re.findall(r"[a-z0-9]+|[^\W\x00-\x7f]", text.lower())
    stems = (re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word) for word in words)
    return [zlib.crc32(stem.encode()) for stem in stems]


def for_task(
    store: Store,
    found: Slice,
    prompt: str,
    task: str,
    budget: int | None,
) -> tuple[Slice, dict[str, "Hit"]]:
    """Also returns how each entry ranked, if the prompt had a say."""
    found = found._replace(tasks=Named().hear(f"{task} {prompt}"))
    if budget is None:
        return found, {}
    hits: dict[str, Hit] = {}
    if prompt.strip() and slice_text.size(slice_text.render(found)) > budget:
        from memtui.store.search.searcher import Searcher

        searcher = Searcher(store)
        searcher.use_meaning()
        hits = {
            hit.entry.id: hit for hit in searcher.rank(prompt, found.entries, found.target.folder)
        }
    return slice_text.fit(found, budget, relevance(found, hits) if hits else {}), hits


def relevance(found: Slice, hits: dict[str, "Hit"]) -> dict[str, float]:
    from memtui.store.search.ranking import Hit, order_signal

    scores = {}
    depths = sorted({_depth(entry) for entry in found.entries})
    for entry in found.entries:
        hit = hits.setdefault(entry.id, Hit(entry, {}))
        hit.signals.update(order_signal(entry))
        hit.signals["length"] = -LENGTH * len(entry.body) / 1000
        hit.signals["nearness"] = NEARNESS * depths.index(_depth(entry)) / max(len(depths) - 1, 1)
        scores[entry.id] = hit.score
    return scores


def _depth(entry: Entry) -> int:
    return len(entry.scope) + bool(entry.match)
