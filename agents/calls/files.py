"""Collects the writes of one shell command, and remembers them for its later parts."""

import os
from collections import deque
from collections.abc import Sequence

from memtui.agents.calls.call import Touch
from memtui.agents.calls.runs import UNKNOWN

_MOST_READ = 1024 * 1024


class Files:
    def __init__(self) -> None:
        self.touches: list[Touch] = []
        self._texts: dict[str, str] = {}
        self._folders: set[str] = set()
        self._parents: set[str] = set()
        self.are_in_doubt = False
        """Whether a program has run whose writes are not known."""
        self._read: deque[str] = deque(maxlen=20)

    def is_folder(self, path: str) -> bool:
        return os.path.normpath(path) in self._folders or os.path.isdir(path)

    def make_folder(self, path: str) -> None:
        path = os.path.normpath(path)
        while path not in self._folders:
            self._folders.add(path)
            path = os.path.dirname(path)

    def may_have_changed(self, path: str) -> bool:
        """Whether an earlier part of the command may have made or removed this path."""
        path = os.path.normpath(path)
        if self.are_in_doubt or path in self._folders or path in self._parents:
            return True
        while path not in self._texts and path != os.path.dirname(path):
            path = os.path.dirname(path)
        return path in self._texts

    def written(self, path: str) -> str | None:
        """Return what an earlier part of the command left in a file, or None if none wrote it."""
        return self._texts.get(os.path.normpath(path))

    def read(self, path: str) -> str:
        """Return a file's text, which the command may go on to write elsewhere."""
        self._read.append(os.path.normpath(path))
        return self.text_of(path)

    def text_of(self, path: str) -> str:
        if (text := self.written(path)) is not None:
            return text
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return UNKNOWN
        with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
            return file.read(_MOST_READ) + (UNKNOWN if file.read(1) else "")

    def write(self, path: str, text: str = UNKNOWN, *, append: bool = False) -> None:
        """Note that a file is given this text."""
        if not self.is_folder(path):
            before = self.written(path) if append else ""
            others = () if append else (p for p in self._read if p != os.path.normpath(path))
            added, removed = text if text.strip(UNKNOWN) else "", "" if append else None
            self._note(Touch(path, True, added, removed, drawn_from=tuple(others)))
            if len(before or "") < _MOST_READ:
                self._texts[os.path.normpath(path)] = (UNKNOWN if before is None else before) + text

    def replace(self, path: str, text: str) -> None:
        """Note that a file is replaced by one with this text, unless that is what it holds."""
        if UNKNOWN in text or text != self.text_of(path):
            self.write(path, text)

    def edit(self, path: str, added: str = "", removed: str | None = "") -> None:
        """Note that a file changes, or something unknown inside a folder."""
        self._note(Touch(path, True, added if added.strip(UNKNOWN) else "", removed))

    def remove(self, path: str, *, recursive: bool) -> None:
        if recursive or not self.is_folder(path) or os.path.islink(path):
            self._note(Touch(path, True, goes=True))

    def destinations(self, sources: Sequence[str], target: str) -> list[str]:
        """Return where each source lands: inside the target if that is a folder, else on it."""
        if len(sources) > 1 or target.endswith(("/", os.sep)) or self.is_folder(target):
            return [os.path.join(target, os.path.basename(s.rstrip("/" + os.sep))) for s in sources]
        return [target] * len(sources)

    def copy(self, source: str, destination: str, *, recursive: bool) -> None:
        if self.is_folder(source) and not recursive:
            return
        text = UNKNOWN if UNKNOWN in source else self.written(source)
        if text is not None:
            self.replace(destination, text)
        else:
            self._note(Touch(destination, True, "", None, source=source))

    def move(self, source: str, destination: str) -> None:
        self.copy(source, destination, recursive=True)
        self.remove(source, recursive=True)

    def _note(self, touch: Touch) -> None:
        self._texts[os.path.normpath(touch.path)] = UNKNOWN
        self._parents.add(os.path.dirname(os.path.normpath(touch.path)))
        known, is_open, rest = touch.path.partition(UNKNOWN)
        self.are_in_doubt |= bool(is_open)
        if is_open:  # Of `generated/$name`, the folder is all that is known.
            touch = Touch(os.path.dirname(known), True)
            if ".." in rest or not os.path.isdir(touch.path):
                return
        self.touches.append(touch._replace(by_shell=True))
