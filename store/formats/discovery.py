"""Finds the files that memtui can import, without reading them."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from memtui.store import layout
from memtui.store.repository import Repository

_INSTRUCTIONS = ("agents.md", "claude.md", "gemini.md")
_HOST_FOLDERS = (".claude", ".gemini")
_DOCS_MEMORY = {"docs/memory/facts.md": "facts", "docs/memory/memory-log.jsonl": "log"}
_ENDINGS = (*_INSTRUCTIONS, *_DOCS_MEMORY)


class Original(NamedTuple):
    """A file in which a team already keeps what its agents should know."""

    path: str
    kind: str
    """instructions, facts or log."""
    scope: str
    size: int = 0
    same_as: str = ""
    """The file that this one is a link to."""

    @property
    def is_loaded(self) -> bool:
        """Whether agents read it by themselves, as text of its own."""
        return self.kind == "instructions" and not self.same_as


def discover(repository: Repository, paths: Iterable[str]) -> list[Original]:
    """The originals among these paths. A link that leads out of the repository is not one."""
    found = []
    for path in paths:
        if path.lower().endswith(_ENDINGS) and (original := recognise(path)):
            on_disk = repository.locate(path)
            if os.path.isfile(on_disk) and repository.contains(on_disk):
                real = repository.target(on_disk).path
                is_twin = real != path and recognise(real) is not None
                size = os.path.getsize(on_disk)
                found.append(original._replace(size=size, same_as=real if is_twin else ""))
    return found


def recognise(path: str) -> Original | None:
    folder = layout.parent(path)
    if layout.name_of(path).lower() in _INSTRUCTIONS:
        in_host_folder = layout.name_of(folder) in _HOST_FOLDERS
        return Original(path, "instructions", layout.parent(folder) if in_host_folder else folder)
    for ending, kind in _DOCS_MEMORY.items():
        if f"/{path}".lower().endswith(f"/{ending}"):
            return Original(path, kind, path[: -len(ending)].rstrip("/"))
    return None
