"""Opens the `Memory` for a command, and resolves the paths that were typed."""

from collections.abc import Iterable

from memtui.cli import printing
from memtui.store.api import Memory
from memtui.store.errors import Refusal
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.repo.repository import Repository


def memory_here(path: str = ".") -> Memory:
    """Open the memory of the current folder, with its progress and its messages on stderr."""
    memory = Memory.open(path, tell=printing.message)
    memory.store.progress = printing.Progress()
    return memory


def memory_at(path: str | None) -> tuple[Memory, RepoPath]:
    """Open the `Memory` of the nearest repository that holds the path, and resolve the path.

    None means the current repository's root.
    """
    if path is None:
        return memory_here(), ROOT
    try:
        repository = Repository.holding(path)
    except Refusal:  # Perhaps a link that leads out of this one.
        repository = Repository.holding(".")
    return memory_here(repository.root), repository.resolve(path)


def typed_paths(memory: Memory, paths: Iterable[str]) -> list[RepoPath]:
    """Resolve paths from the command line, which are relative to the current folder."""
    return [memory.repository.resolve(path) for path in paths]
