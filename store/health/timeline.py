"""What happened to the repository's files, from a fixed number of git processes."""

import marshal
import os
import time
from bisect import bisect_left
from calendar import timegm
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from memtui.store import git, layout
from memtui.store.entry import Entry
from memtui.store.repository import Repository, Target, composed
from memtui.store.tree import Tree

UNCOMMITTED = "HEAD"
Raw = tuple[str, str, str, str]
"""A status letter, the path before, the path after, and the blob before."""


class Step(NamedTuple):
    """One file's change. `age` counts commits back: 0 is the work tree, and 1 made HEAD."""

    age: int
    commit: str
    status: str
    old: str
    new: str
    blob: str


class Timeline:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        listed = git.run(
            repository, "rev-list", "--first-parent", "--timestamp", "HEAD", check=False
        ).split()
        self.commits, self._times = listed[1::2], [int(stamp) for stamp in listed[::2]]
        filters = git.run(
            repository, "config", "--get-regexp", r"remote\..*\.partialclonefilter", check=False
        )
        self.is_partial, self._has_trees = bool(filters), "tree:" not in filters
        self.is_shallow = os.path.exists(os.path.join(repository.common_dir, "shallow"))
        self._renames = "-M100%" if self.is_partial else "-M"
        raw = git.run(
            repository, "diff", "HEAD", "--raw", "-z", "--no-abbrev", self._renames, check=False
        )
        changes = _parsed(f"\1{UNCOMMITTED}\0{raw}")[UNCOMMITTED]
        untracked = composed(
            git.run(repository, "ls-files", "-z", "--others", "--exclude-standard")
        )
        self.uncommitted = [
            *changes,
            *(("A", "", path, "") for path in untracked.split("\0") if path),
        ]
        # Not from the diff: that never names a file that was moved in the index and then deleted.
        gone = set(composed(git.run(repository, "ls-files", "-z", "--deleted")).split("\0"))
        self.tree = Tree([path for path in git.files(repository) if path not in gone])
        self._steps: dict[str, list[Step]] = {}
        self._paths: list[str] = []
        self.born: dict[str, int] = {}
        self._came: dict[str, tuple[int, str]] = {}

    def baseline(self, entry: Entry) -> int:
        """The age of the commit that the code was at when the entry was last verified."""
        age = self._entry_commits.get(layout.name_of(entry.file), 1)
        if self.is_uncommitted(entry):
            age = 1
        if stamp := (entry.verified or entry.generated or {}).get("at"):
            moment = timegm(time.strptime((stamp + "T23:59:59")[:19], "%Y-%m-%dT%H:%M:%S"))
            age = max(age, bisect_left(self._newest_first, -moment) + 1)
        return min(age, len(self.commits))

    def is_uncommitted(self, entry: Entry) -> bool:
        return layout.name_of(entry.file) in self._uncommitted_entries

    def load(self, oldest: int) -> None:
        """Read every change that is younger than this age."""
        wanted = self.commits[: oldest - 1] if self._has_trees else []
        path = os.path.join(self._repository.git_dir, "memtui", "changes.cache")
        known: dict[str, list[Raw]] = {}
        with suppress(OSError, ValueError, EOFError, TypeError), open(path, "rb") as file:
            known = dict(marshal.loads(file.read()))
        missing = [age for age, commit in enumerate(wanted) if commit not in known]
        if missing:
            span = (f"--max-count={missing[-1] - missing[0] + 1}", wanted[missing[0]])
            known |= self._log("--first-parent", "--diff-merges=first-parent", *span)
            with suppress(OSError), open(path, "wb") as file:
                file.write(marshal.dumps({commit: known.get(commit, []) for commit in wanted}))
        self._index([(UNCOMMITTED, self.uncommitted), *((c, known.get(c, [])) for c in wanted)])

    def load_all(self, paths: Sequence[str]) -> None:
        """For paths that went earlier, or on a side branch: all history, if it ever had them."""
        literal = [f":(literal){path}" for path in paths[:500]]
        ever = ("rev-list", "-1", "--full-history", "HEAD", "--", *literal)
        if self._has_trees and git.run(self._repository, *ever, check=False):
            self._index(
                [
                    (UNCOMMITTED, self.uncommitted),
                    *self._log("--topo-order", "--diff-filter=ADR", "HEAD").items(),
                ]
            )

    def steps_of(self, path: str, younger_than: float = float("inf")) -> list[Step]:
        """Oldest first."""
        return [step for step in self._steps.get(path, ()) if step.age < younger_than]

    def changed(self, target: Target) -> Sequence[str]:
        """The paths at or beneath the target that were changed, moved or deleted."""
        return (
            Tree(self._paths).beneath(target.path)
            if target.is_folder
            else [target.path] * (target.path in self._steps)
        )

    def follow(self, path: str, younger_than: float = float("inf")) -> list[Step]:
        """The moves that the file made, and last its deletion if that is how it ended."""
        steps: list[Step] = []
        while leaving := [
            step for step in self.steps_of(path, younger_than) if step.status in "RD"
        ]:
            if self.tree.has(Target(path, False)):
                break
            steps.append(leaving[-1])
            path, younger_than = steps[-1].new, steps[-1].age
        return steps

    def was_in(self, folder: str, path: str, age: int) -> bool:
        """Whether the file, under any name, was in the folder before the change of this age."""
        since = -1
        while path in self._came and since < self._came[path][0] <= age:
            since, path = self._came[path]
        return bool(path) and layout.within(path, folder)

    def _index(self, commits: Sequence[tuple[str, list[Raw]]]) -> None:
        self._steps, self.born, self._came = {}, {}, {}
        for age, (commit, changes) in reversed(list(enumerate(commits))):
            for status, old, new, blob in _paired(changes):
                if old:
                    self._steps.setdefault(old, []).append(
                        Step(age, commit, status, old, new, blob)
                    )
                if status in "AR":
                    self._came[new] = age, old
                if status == "A":
                    self.born[new] = age
                elif status == "R" and old in self.born:
                    self.born[new] = self.born[old]
        self._paths = sorted(self._steps)

    def _log(self, *options: str) -> dict[str, list[Raw]]:
        shape = (
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-show-signature",
            "--format=%x01%H",
            self._renames,
        )
        return _parsed(git.run(self._repository, "log", *shape, *options, check=False))

    @cached_property
    def _newest_first(self) -> list[int]:
        """Negated and made to rise, for bisection, since clocks disagree."""
        rising: list[int] = []
        for stamp in self._times:
            rising.append(max(-stamp, rising[-1]) if rising else -stamp)
        return rising

    @cached_property
    def _uncommitted_entries(self) -> set[str]:
        changes = (change for change in _paired(self.uncommitted) if change[0] in "AM")
        return {layout.name_of(new) for _, _, new, _ in changes if new.startswith(layout.SCOPES)}

    @cached_property
    def _entry_commits(self) -> dict[str, int]:
        """By file name, the age of the commit that last wrote it. A move is no writing."""
        ages = {commit: age for age, commit in enumerate(self.commits, 1)}
        log = (
            self._log("--first-parent", "--diff-merges=first-parent", "HEAD", "--", layout.SCOPES)
            if self._has_trees
            else {}
        )
        return {
            layout.name_of(new): ages[commit]
            for commit, changes in reversed(log.items())
            for status, _, new, _ in changes
            if status in "AM" and commit in ages
        }


def _parsed(output: str) -> dict[str, list[Raw]]:
    commits: dict[str, list[Raw]] = {}
    fields = iter(composed(output).split("\0"))
    changes: list[Raw] = []
    for field in (field.lstrip("\n") for field in fields):
        if field.startswith("\1"):
            changes = commits[field[1:]] = []
        elif field:
            _, _, blob, _, status = field.split()
            first = next(fields)
            second = next(fields) if status[0] in "RC" else first
            status = {"C": "A", "T": "M"}.get(status[0], status[0])
            changes.append((status, first * (status != "A"), second * (status != "D"), blob))
    return commits


def _carried(changes: Sequence[Raw]) -> list[Raw]:
    """A file that reappears where its folder went has moved with it, however it changed."""
    folders: dict[str, set[str]] = {}
    for status, old, new, _ in changes:
        while status == "R" and old and new and layout.name_of(old) == layout.name_of(new):
            old, new = layout.parent(old), layout.parent(new)
            folders.setdefault(old, set()).add(new)
    added = {new for status, _, new, _ in changes if status == "A"}
    found = []
    for status, old, new, blob in changes:
        if status == "D":
            places = (
                layout.join(there, layout.below(old, above))
                for above in reversed(layout.ancestors(layout.parent(old)))
                for there in sorted(folders.get(above, ()))
            )
            if new := next((path for path in places if path in added), ""):
                status = "R"
                added.remove(new)
        found.append((status, old, new, blob))
    return [change for change in found if change[0] != "A" or change[2] in added]


def _paired(changes: Sequence[Raw]) -> Iterator[Raw]:
    """A file that vanishes as the only one of its name appears has moved, however it changed."""
    if len(changes) < 2 or not any(change[0] == "D" for change in changes):
        yield from changes
        return
    changes = _carried(changes)
    by_name: dict[tuple[str, str], list[str]] = {}
    for status, old, new, _ in changes:
        by_name.setdefault((status, layout.name_of(old or new)), []).append(old or new)
    for status, old, new, blob in changes:
        came, went = (by_name.get((kind, layout.name_of(old or new)), []) for kind in "AD")
        is_plain = layout.name_of(old or new).lower().partition(".")[0] in (
            "__init__",
            "index",
            "readme",
            "main",
            "mod",
        )
        if status not in "AD" or len(came) != 1 or len(went) != 1 or is_plain:
            yield status, old, new, blob
        elif status == "D":
            yield "R", old, came[0], blob
