"""Times `Memory` in a process that already has it open."""

import time
from itertools import cycle

from benchmarks import stores
from benchmarks.commands import ENTRY
from benchmarks.timing import Timing, median
from memtui.store.api import Memory


def python(root):
    memory, queries = Memory.open(root), cycle(stores.QUERIES)

    def timed(call, after=lambda: None):
        began = time.perf_counter()
        call()
        timing = Timing(time.perf_counter() - began)
        after()
        return timing

    calls = {
        "slice": [lambda: memory.slice(stores.DEEP)],
        "search": [lambda: memory.search(next(queries))],
        "get": [lambda: memory.get(ENTRY)],
        "add": [lambda: memory.add("A new fact", scope="apps"), memory.undo],
        "archive": [lambda: memory.archive(ENTRY), memory.undo],
    }
    for name, steps in calls.items():
        yield f"Python: `{name}`", median(timed(*steps) for _ in range(9))
