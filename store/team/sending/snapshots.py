"""The files of a commit, or of the work tree, behind one way of reading them."""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Protocol

from memtui.store.repo import git, layout, unattended
from memtui.store.repo.repository import Repository
from memtui.store.storage import transaction


class Snapshot(Protocol):
    @property
    def stored(self) -> Collection[str]:
        """The paths of its files in `.memory/`."""

    def data(self, path: str) -> bytes | None:
        """A file's bytes, or None if it has no such file."""


class AtCommit:
    """A commit's files. With no commit, as on a branch that has none yet, there are none."""

    def __init__(self, repository: Repository, commit: str | None) -> None:
        self._repository, self.commit = repository, commit
        self._read: dict[str, bytes | None] = {}

    @cached_property
    def stored(self) -> dict[str, str]:
        """The hash of each file in `.memory/`."""
        return self._listed(layout.MEMORY)

    def data(self, path: str) -> bytes | None:
        if path not in self._read:
            is_stored = path.startswith(f"{layout.MEMORY}/")
            blob = (self.stored if is_stored else self._listed(path)).get(path)
            self._read[path] = unattended.blobs(self._repository, [blob])[blob] if blob else None
        return self._read[path]

    def _listed(self, path: str) -> dict[str, str]:
        if not self.commit:
            return {}
        listed = git.ls_tree(self._repository, "-r", self.commit, *git.literal([path]))
        return {path: blob for mode, blob, path in listed if mode.startswith("100")}


class OnDisk:
    """The work tree's files. Of those in `.memory/`, it lists the `known` ones and the log's."""

    def __init__(self, repository: Repository, known: Iterable[str]) -> None:
        self._repository = repository
        log = repository.locate(layout.LOG)
        names = os.listdir(log) if os.path.isdir(log) else []
        self.stored = {*known, *(f"{layout.LOG}/{n}" for n in names if n.endswith(".jsonl"))}

    def data(self, path: str) -> bytes | None:
        return transaction.current(self._repository, path)


class Overlaid:
    """Another snapshot, with some files written or removed."""

    def __init__(self, under: Snapshot, files: Mapping[str, bytes | None]) -> None:
        self._under, self._files = under, files
        self.stored = {*under.stored, *(path for path in files if path.startswith(layout.MEMORY))}

    def data(self, path: str) -> bytes | None:
        return self._files[path] if path in self._files else self._under.data(path)
