"""Writes, renames and flushes, as each system needs them done."""

import errno
import os
import sys
import time
from collections.abc import Collection
from contextlib import suppress

# Past this many, one flush of everything is quicker than one for each.
_MOST_ONE_BY_ONE = 32
_REPLACE_SECONDS = 2


def flush(paths: Collection[str]) -> None:
    """Wait until these files' contents and these folders' listings would survive a power cut."""
    if sys.platform == "linux" and len(paths) > _MOST_ONE_BY_ONE:
        os.sync()  # Elsewhere it may return before the writing is done.
        return
    for path in paths:
        is_folder = os.path.isdir(path)
        if is_folder and os.name == "nt":  # Its file system keeps listings in its own journal.
            continue
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if not (is_folder and error.errno == errno.EINVAL):  # As some network drives answer.
                raise
        finally:
            os.close(descriptor)


def replace(staged: str, path: str) -> None:
    """Rename a file into place. Windows refuses that while a reader has the old one open."""
    deadline = time.monotonic() + _REPLACE_SECONDS
    while True:
        try:
            return os.replace(staged, path)
        except PermissionError:
            if os.name != "nt" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def write(path: str, data: bytes, mode: int) -> None:
    """Put a whole file in place, so that a crash leaves either the old one or the new."""
    staged = f"{path}.tmp"
    with suppress(FileNotFoundError):  # A writer that was killed has left it.
        os.remove(staged)
    with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
    flush([staged])
    replace(staged, path)
    flush([os.path.dirname(path)])
