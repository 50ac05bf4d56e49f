"""A slice for a task: with the entries whose `when` it names, and cut to a budget."""

import re
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from memtui.store import slice_text
from memtui.store.slices import Slice
from memtui.store.store import Store

if TYPE_CHECKING:
    from memtui.store.search.ranking import Hit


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
    store: Store, found: Slice, prompt: str, task: str, budget: int | None
) -> tuple[Slice, dict[str, "Hit"]]:
    """The slice, cut to the budget, and how each entry ranked if the prompt had a say."""
    found = found._replace(tasks=Named().hear(f"{task} {prompt}"))
    if budget is None:
        return found, {}
    hits: dict[str, Hit] = {}
    if prompt.strip() and slice_text.size(slice_text.render(found)) > budget:
        from memtui.store.search.needs import needs

        hits = needs(store, found, prompt)
    return slice_text.fit(found, budget, {id: hit.score for id, hit in hits.items()}), hits
