"""What Health has worked out before, kept in the work tree's git folder."""

import marshal
import os
from contextlib import suppress
from typing import Any

from memtui.store.repo.repository import Repository
from memtui.store.text.plain import digest


def read(repository: Repository, name: str, state: object = None) -> Any:
    """What was written for this state, or None."""
    path = _path(repository, name)
    with suppress(OSError, ValueError, EOFError, TypeError), open(path, "rb") as file:
        key, value = marshal.loads(file.read())
        if key == _key(state):
            return value
    return None


def write(repository: Repository, name: str, value: Any, state: object = None) -> None:
    with suppress(OSError), open(_path(repository, name), "wb") as file:
        file.write(marshal.dumps((_key(state), value)))


def _key(state: object) -> str:
    # Another version may judge otherwise. Installing one rewrites this file, and asking for its
    # time is far quicker than importing `importlib.metadata`.
    installed = __file__, os.stat(__file__).st_mtime_ns
    return digest(repr((installed, state)).encode(errors="replace"))


def _path(repository: Repository, name: str) -> str:
    return repository.cache(f"{name}.cache")
