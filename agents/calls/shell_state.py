"""What a shell remembers from one command to the next: its folders and its variables."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from memtui.agents.calls.runs import UNKNOWN, locate
from memtui.store.light import TypeVar

_Branch = TypeVar("_Branch")


class ShellState:
    def __init__(self, folder: str) -> None:
        self._values: dict[str, Sequence[str]] = {"PWD": [folder]}

    @property
    def folder(self) -> str:
        return "".join(self.get("PWD")) or UNKNOWN

    def get(self, name: str) -> Sequence[str]:
        """Return a variable's values. One that the command has not set could be anything."""
        return self._values.get(name, [UNKNOWN])

    def set(self, name: str, values: Sequence[str] = (UNKNOWN,)) -> None:
        self._values[name] = values

    def enter(self, name: str) -> None:
        """Change the folder, as `cd` does."""
        path = "".join(self.get("OLDPWD")) if name == "-" else locate(self.folder, name)
        self.set("OLDPWD", [self.folder])
        self.set("PWD", [UNKNOWN if UNKNOWN in path else os.path.normpath(path)])

    def push(self, name: str) -> None:
        self.set("DIRSTACK", [self.folder, *self.get("DIRSTACK")[:100]])
        self.enter(name)

    def pop(self) -> None:
        folder, *rest = self.get("DIRSTACK") or [UNKNOWN]
        self.set("DIRSTACK", rest)
        self.enter(folder)

    @contextmanager
    def subshell(self) -> Iterator[None]:
        """Undo what the block sets."""
        before = dict(self._values)
        yield
        self._values = before

    def one_of(self, branches: Iterable[_Branch]) -> Iterator[_Branch]:
        """Start each branch from the same state, and afterwards forget what any of them set."""
        before, kept = self._values, dict(self._values)
        for branch in branches:
            self._values = dict(before)
            yield branch
            kept = {name: old for name, old in kept.items() if self.get(name) == old}
        self._values = kept

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        """Forget what the block sets, as it may not run."""
        for _ in self.one_of([None]):
            yield
