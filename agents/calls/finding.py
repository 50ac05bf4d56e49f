"""Works out which paths a `find` command would print, delete, or hand to another command."""

import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from memtui.agents.calls.runs import UNKNOWN, Word, locate

EXECUTES = ("-exec", "-execdir", "-ok", "-okdir")
_SECONDS = 1.5
_ALWAYS = ("-depth", "-xdev", "-mount", "-true", "-ls", "-follow")
_BARE = ("-empty", "-readable", "-writable", "-executable", "-false", "-quit")
_Test = Callable[[str, str], bool | None]
"""Takes a path as `find` spells it, and as it is on disk. None is "cannot tell"."""


class FindAction:
    """A `-print`, `-delete` or `-exec`, with the paths that reach it."""

    def __init__(self, name: str, words: Sequence[Word] = ()) -> None:
        self.name, self.words = name, words
        self.paths: list[str] = []

    def __call__(self, name: str, _path: str) -> bool | None:
        self.paths.append(name)
        return None if self.name in EXECUTES else True


class FindCommand:
    def __init__(self, words: Sequence[Word], folder: str) -> None:
        self._folder = folder
        self._words = deque(word for word in words if word.value not in ("-H", "-L", "-P", "-E"))
        self._starts: list[str] = []
        has_start = False
        while self._words and not self._words[0].value.startswith(("-", "(", "!")):
            has_start = True
            self._starts += (word.value for word in self._words.popleft().expanded(folder))
        self._starts += [] if has_start else ["."]
        self._depths = {"-mindepth": 0, "-maxdepth": 10_000}
        self._pruned = FindAction("-prune")
        self._is_exact = True
        self.actions: list[FindAction] = []
        self._test = self._either()
        if not self.actions:
            self.actions.append(FindAction("-print"))
            self._test = _chain([self._test, self.actions[0]], goes_on=True)

    def search(self) -> None:
        """Give each action its paths. Those that are left open have an `UNKNOWN` name."""
        deadline = time.monotonic() + _SECONDS
        waiting = deque((start, 0) for start in self._starts if start)
        while waiting and time.monotonic() < deadline:
            name, depth = waiting.popleft()
            if UNKNOWN in (path := locate(self._folder, name)) or not os.path.lexists(path):
                self._is_exact = False
                continue
            if depth >= self._depths["-mindepth"]:
                self._test(name, path)
            is_closed = self._pruned.paths[-1:] == [name] or os.path.basename(name) == ".git"
            if not is_closed and depth < self._depths["-maxdepth"] and _is_folder(path):
                children: list[str] = []
                with suppress(OSError):  # Nor can `find` look into it.
                    children = os.listdir(path)
                waiting += ((f"{name.rstrip('/')}/{child}", depth + 1) for child in children)
        if waiting or not self._is_exact:
            for action in self.actions:
                action.paths += (f"{start}/{UNKNOWN}" for start in self._starts)

    def _either(self) -> _Test:
        choices: list[list[_Test]] = [[]]
        while self._words and (word := self._take()) != ")":
            if word in ("-o", "-or"):
                choices.append([])
            elif word not in ("-a", "-and"):
                choices[-1].append(self._one(word))
        return _chain([_chain(tests, goes_on=True) for tests in choices], goes_on=False)

    def _one(self, word: str) -> _Test:
        if word == "(":
            return self._either()
        if word in ("!", "-not"):
            test = self._one(self._take())
            return lambda name, path: None if (is_met := test(name, path)) is None else not is_met
        if word == "-prune":
            return self._pruned
        if word in ("-print", "-print0", "-delete", *EXECUTES):
            command = []
            while word in EXECUTES and self._words:
                if (part := self._words.popleft()).value in (";", "+"):
                    break
                command.append(part)
            self.actions.append(FindAction(word, command))
            return self.actions[-1]
        if word in _ALWAYS:
            return lambda name, path: True
        value = UNKNOWN if word in _BARE else self._take()
        if word in self._depths and value.isdecimal():
            self._depths[word] = int(value[:6])
            return lambda name, path: True
        if word == "-type" and value in ("f", "d"):
            return lambda name, path: (
                not os.path.islink(path) and os.path.isdir(path) == (value == "d")
            )
        if word in ("-name", "-iname", "-path", "-ipath", "-wholename") and UNKNOWN not in value:
            fold = str.lower if word.startswith("-i") else str
            part_of = os.path.basename if word in ("-name", "-iname") else str
            return lambda name, path: fnmatchcase(fold(part_of(name)), fold(value))
        self._is_exact = False
        return lambda name, path: None

    def _take(self) -> str:
        return self._words.popleft().value if self._words else UNKNOWN


def _chain(tests: Sequence[_Test], *, goes_on: bool) -> _Test:
    """Join tests with "and" or with "or": each runs only if the last one gave `goes_on`."""

    def chained(name: str, path: str) -> bool | None:
        for test in tests:
            if (is_met := test(name, path)) is not goes_on:
                return is_met
        return goes_on

    return chained


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
