"""Fits a slice to a task: spells out entries whose `when` it names, and cuts it to a budget."""

from memtui.store.slices import slice_text
from memtui.store.slices.select import Slice
from memtui.store.slices.tasks import NamedTasks
from memtui.store.storage.store import Store


def for_task(store: Store, found: Slice, prompt: str, task: str, budget: int | None) -> Slice:
    """The slice with the entries of the named tasks spelled out, cut to the budget."""
    found = found._replace(tasks=NamedTasks().hear(f"{task} {prompt}"))
    if budget is None:
        return found
    hits = {}
    if prompt.strip() and slice_text.size(slice_text.render(found)) > budget:
        from memtui.store.search.needs import needs

        hits = needs(store, found, prompt)
    fitted = slice_text.fit(found, budget, {id: hit.score for id, hit in hits.items()})
    return fitted._replace(ranks={id: hit.why() or "no signal" for id, hit in hits.items()})
