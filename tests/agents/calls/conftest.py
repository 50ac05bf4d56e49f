import os

import pytest

from memtui.agents.calls import reading
from memtui.agents.calls.call import CommandLine, Dialect


class Shell:
    """Reads commands as if they were typed at the root of a repository."""

    def __init__(self, root, dialect):
        self.root, self.dialect = str(root), dialect

    def read(self, text):
        return reading.read(CommandLine(text, self.root, self.dialect))

    def added(self, text):
        found = {}
        for touch in self.read(text).files.touches:
            name = os.path.relpath(touch.path, self.root).replace(os.sep, "/")
            found[name] = found.get(name, "") + touch.added
        return {name: added for name, added in found.items() if not name.startswith("..")}

    def written(self, text):
        return " ".join(sorted(self.added(text)))

    def lines(self, text, with_text=False):
        runs = self.read(text).runs
        return [n for run in runs for n, _ in run.lines(with_text=with_text, across=["|"])]


@pytest.fixture
def small(repo):
    for name in ("gen/a.py", "gen/b.txt", "docs/a.md"):
        repo.write(name, "x\n")
    repo.commit()
    return repo


@pytest.fixture
def bash(small):
    return Shell(small.root, Dialect.BASH)


@pytest.fixture
def powershell(small):
    return Shell(small.root, Dialect.POWERSHELL)
