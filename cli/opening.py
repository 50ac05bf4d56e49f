"""Opens the `Memory` for a command, and resolves the paths that were typed."""

import os
from collections.abc import Iterable

from memtui.cli import printing
from memtui.store.api import Memory
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository


def memory_here(path: str = ".", *, mine: bool = True) -> Memory:
    """Open the memory of the current folder, with its progress and its messages on stderr."""
    memory = Memory.open(path, tell=printing.message, mine=mine)
    memory.store.progress = printing.Progress()
    return memory


def memory_at(path: str | None) -> tuple[Memory, RepoPath]:
    """Open the `Memory` of the nearest repository that holds the path, and resolve the path.

    None means the current repository's root. A submodule with no store has its superproject's.
    """
    try:
        nearest = Repository.holding(path or ".")
    except Refusal:  # Perhaps a link that leads out of this one.
        nearest = Repository.holding(".")
    with_stores = (
        repository
        for repository in nearest.with_superprojects()
        if os.path.isdir(repository.locate(layout.MEMORY))
    )
    repository = next(with_stores, nearest)
    return memory_here(repository.root), repository.resolve(nearest.root if path is None else path)


def typed_paths(memory: Memory, paths: Iterable[str]) -> list[RepoPath]:
    """Resolve paths from the command line, which are relative to the current folder."""
    return [memory.repository.resolve(path) for path in paths]
