"""Runs and parses git's diffs: what changed between commits, git's index and the work tree."""

import os
import re
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from memtui.store.repo import git, pathname
from memtui.store.repo.pathname import composed

_SHAPE = (
    *("--raw", "-z", "--no-abbrev", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--no-relative", "--submodule=short", "--ignore-submodules=dirty", f"-O{os.devnull}"),
)
# Paths come from the raw records, which are never quoted. The patches follow in the same order.
_PART = re.compile(
    r"\x01(?P<commit>[^\0]*+)\0"
    r"|:+(?P<mode>\d+) (?P<new_mode>\d+) (?P<blob>\w+) (?P<new_blob>\w+) "
    r"(?:(?P<pair>[RC])\d*\0(?P<source>[^\0]*+)|(?P<letter>\w)\d*)"
    r"\0(?P<path>[^\0]*+)\0"
    r"|(?P<patch>diff --git [^\n]*+(?:\n(?!diff --git |\x01|\* Unmerged)[^\n]*+)*+)"
    r"|\* Unmerged[^\n]*+"
)


class Changed(StrEnum):
    """How a file changed, by git's letter for it."""

    ADDED = "A"
    EDITED = "M"
    DELETED = "D"
    MOVED = "R"


_BY_LETTER = {**{str(how): how for how in Changed}, "C": Changed.ADDED}


class FileChange(NamedTuple):
    """One file's change in a diff: how it changed, its paths before and after, and its patch."""

    how: Changed
    old: str
    """Its path before. Empty if it was added."""
    new: str
    """Its path after. Empty if it was deleted."""
    blob: str = ""
    """The hash of what the file held before."""
    new_blob: str = ""
    """The hash of what it holds after. Empty if that is only in the work tree."""
    patch: str = ""
    is_link: bool = False

    @property
    def path(self) -> str:
        return self.new or self.old

    @property
    def name(self) -> str:
        return pathname.name_of(self.old or self.new)

    def lines(self) -> list[str]:
        """The patch's hunks, each line with its sign."""
        hunks = re.findall(r"(?m)^@@ .*(?:\n[-+ \\].*)*", self.patch)
        return [line for hunk in hunks for line in hunk.split("\n")]


def between(
    repository: git.WorkTree, *arguments: str, env: Mapping[str, str] = {}
) -> list[FileChange]:
    """Run `git diff` with these arguments and return its changes, with patches if given `-p`."""
    return _parse(git.run(repository, "diff", *_SHAPE, *arguments, env=env))[""]


def by_commit(
    repository: git.WorkTree, *arguments: str, header: str = "%H", input: bytes = b""
) -> dict[str, list[FileChange]]:
    """Run `git log` with these arguments and return each commit's changes, keyed by `header`."""
    shape = (*_SHAPE, f"--format=%x01{header}")
    commits = _parse(git.run(repository, "log", *shape, *arguments, input=input))
    del commits[""]
    return commits


def of_pairs(
    repository: git.WorkTree, bases: Mapping[str, str], *arguments: str
) -> dict[str, list[FileChange]]:
    """Return how each commit differs from its base, in one process. A move is two changes."""
    pairs = "".join(f"{commit} {base}\n" for commit, base in bases.items()).encode()
    shape = (*_SHAPE, "--stdin", "-r", "--no-renames", "--format=%x01%H")
    commits = _parse(git.run(repository, "diff-tree", *shape, *arguments, input=pairs))
    del commits[""]
    return commits


def _parse(output: str) -> dict[str, list[FileChange]]:
    changes: list[FileChange] = []
    commits = {"": changes}
    awaited: list[int] = []
    patched = 0
    for part in _PART.finditer(output):
        if part["commit"] is not None:
            changes = commits[part["commit"]] = []
            awaited, patched = [], 0
        elif part["path"]:
            letter, path = part["pair"] or part["letter"], composed(part["path"])
            how = _BY_LETTER.get(letter, Changed.EDITED)
            old = "" if letter in "AC" else composed(part["source"] or path)
            # A change of type is printed as a deletion and an addition, and a conflict not at all.
            awaited += [len(changes)] * {"T": 2, "U": 0}.get(letter, 1)
            changes.append(
                FileChange(
                    how,
                    old,
                    "" if letter == "D" else path,
                    _blob(part["mode"], part["blob"]),
                    _blob(part["new_mode"], part["new_blob"]),
                    is_link="120000" in (part["mode"], part["new_mode"]),
                )
            )
        elif part["patch"]:
            at, patched = awaited[patched], patched + 1
            changes[at] = changes[at]._replace(patch=f"{changes[at].patch}{part['patch']}\n")
    return commits


def _blob(mode: str, hash: str) -> str:
    """Return the hash of one side's contents. A submodule has none here, nor has a missing side."""
    return hash if mode != "160000" and hash.strip("0") else ""
