"""The caches of counting. They quote sessions, so they are kept, and deleted, with those."""

import os
from typing import Any
from zlib import crc32

from memtui.store.debug import tolerating
from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache


def read(repository: Repository, name: str, state: object = None) -> Any:
    return cache.read(repository, _name(repository, name), state)


def write(repository: Repository, name: str, value: Any, state: object = None) -> None:
    with tolerating(OSError):
        os.makedirs(repository.locate(layout.SESSIONS), mode=0o700, exist_ok=True)
        cache.write(repository, _name(repository, name), value, state)


def _name(repository: Repository, name: str) -> str:
    """Each work tree has its own, as it has its own entries and history."""
    return repository.locate(f"{layout.COUNTED}/{name}{crc32(os.fsencode(repository.git_dir)):08x}")
