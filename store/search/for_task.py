"""A slice for a task: with the entries whose `when` it names, and cut to a budget."""

from typing import TYPE_CHECKING

from memtui.store.slices import slice_text
from memtui.store.slices.select import Slice
from memtui.store.slices.tasks import NamedTasks
from memtui.store.storage.store import Store

if TYPE_CHECKING:
    from memtui.store.search.ranking import Hit


def for_task(
    store: Store, found: Slice, prompt: str, task: str, budget: int | None
) -> tuple[Slice, dict[str, "Hit"]]:
    """The slice, cut to the budget, and how each entry ranked if the prompt had a say."""
    found = found._replace(tasks=NamedTasks().hear(f"{task} {prompt}"))
    if budget is None:
        return found, {}
    hits: dict[str, Hit] = {}
    if prompt.strip() and slice_text.size(slice_text.render(found)) > budget:
        from memtui.store.search.needs import needs

        hits = needs(store, found, prompt)
    return slice_text.fit(found, budget, {id: hit.score for id, hit in hits.items()}), hits
