"""The caches in the work tree's git folder. Any of them can be deleted at any time."""

import marshal
import os
from zlib import crc32

from memtui.store.debug import tolerating
from memtui.store.light import Any
from memtui.store.repo.repository import Repository

VERSION = 19
"""Part of every cache's name. Raise it whenever the same input would give another content."""


def folder(repository: Repository) -> str:
    return os.path.join(repository.git_dir, "memtui")


def path(repository: Repository, name: str, suffix: str = "") -> str:
    return os.path.join(folder(repository), f"{name}-{VERSION}{suffix}")


def make_room(file: str) -> None:
    """Get ready to create a cache: make its folder, and delete its other versions."""
    if os.path.exists(file):
        return
    at, name = os.path.split(file)
    os.makedirs(at, exist_ok=True)
    stem, _, rest = name.rpartition("-")
    for other in os.listdir(at):
        if other.startswith((f"{stem}-", f"{stem}.")) and not other.startswith(f"{stem}-{rest}"):
            with tolerating(OSError):
                os.remove(os.path.join(at, other))


def read(repository: Repository, name: str, state: object = None) -> Any:
    """Return the value cached under this name, or None unless it was written with this `state`."""
    with tolerating(OSError), open(path(repository, name, ".cache"), "rb") as file:
        if (kept := unpack(file.read())) and kept[0] == state:
            return kept[1]
    return None


def write(repository: Repository, name: str, value: Any, state: object = None) -> None:
    """Cache plain data under this name and `state`. Do nothing if the folder cannot be written."""
    final = path(repository, name, ".cache")
    staged = f"{final}.{os.getpid()}.{id(value)}"
    with tolerating(OSError):
        make_room(final)
        try:
            with open(staged, "wb") as file:
                file.write(pack((state, value)))
            os.replace(staged, final)
        finally:
            with tolerating(FileNotFoundError):
                os.remove(staged)


def pack(value: Any) -> bytes:
    """Serialise plain data to bytes that every supported Python reads, with a checksum in front."""
    data = marshal.dumps(value, 4)
    return crc32(data).to_bytes(4) + data


def unpack(packed: bytes) -> Any:
    """Return the value that `pack` serialised, or None if the checksum shows damage."""
    data = memoryview(packed)[4:]
    return marshal.loads(data) if data and crc32(data).to_bytes(4) == packed[:4] else None
