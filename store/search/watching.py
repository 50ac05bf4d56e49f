"""Watches the disk to tell which folders of entries have changed, without looking at every file."""

import os
import secrets
import sys
import time
from collections.abc import Sequence

from watchfiles import watch

from memtui.store.repo import layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache

IS_RELIABLE = sys.platform == "linux"
"""Only inotify keeps the events of all watched folders in one order, which a `Watch` needs."""
_PATIENCE_SECONDS = 0.1


class Lost(Exception):
    """Raised when a watch may have missed changes, and has to be replaced."""


class Watch:
    """A file-system watch on the folders of entries."""

    def __init__(self, repository: Repository, roots: Sequence[str]) -> None:
        self._tops = {repository.locate(root): root for root in roots}
        self._pings = os.path.join(cache.folder(repository), "pings")
        os.makedirs(self._pings, exist_ok=True)
        self._inodes = self._inodes_now()
        # Events gather by themselves, and each step collects them.
        self._events = watch(
            *(*filter(os.path.isdir, self._tops), self._pings),
            watch_filter=None,
            force_polling=False,
            debounce=0,
            step=0,
            rust_timeout=1,
            yield_on_timeout=True,
        )
        next(self._events)

    def changed(self) -> list[str] | None:
        """Return the folders changed since the last call, or None if all must be looked at."""
        if self._inodes_now() != self._inodes:
            raise Lost
        paths = [path for path in self._until_now() if not path.startswith(self._pings)]
        # A folder that came or went takes its contents along, with no event for them.
        if not all(path.endswith((".md", ".tmp", layout.KEEP)) for path in paths):
            return None
        names = (
            root + path[len(top) :].replace(os.sep, "/")
            for path in paths
            for top, root in self._tops.items()
            if path.startswith(top)
        )
        return list({pathname.parent(name) for name in names})

    def _inodes_now(self) -> list[int]:
        return [os.stat(top).st_ino if os.path.isdir(top) else 0 for top in self._tops]

    def _until_now(self) -> set[str]:
        """Return the paths of all events so far, by touching a ping file and awaiting its event.

        Events come late but in order, so once that one has come, every earlier one has.
        """
        ping = os.path.join(self._pings, secrets.token_hex(4))
        os.close(os.open(ping, os.O_CREAT | os.O_WRONLY))
        os.remove(ping)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        paths: set[str] = set()
        while ping not in paths:
            events = next(self._events, None)
            if events is None or time.monotonic() > deadline:
                raise Lost
            paths.update(path for _, path in events)
        return paths
