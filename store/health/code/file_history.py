"""Reads what happened to the repository's files, with a fixed number of git processes."""

import os
import time
from bisect import bisect_left
from calendar import timegm
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.errors import GitError
from memtui.store.health.code.leftovers import without_leftovers
from memtui.store.health.finding import UNCOMMITTED
from memtui.store.repo import diffs, git, layout, pathname
from memtui.store.repo.diffs import Changed, FileChange
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath, composed
from memtui.store.repo.renames import with_moves
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache

_MAIN_LINE = ("--first-parent", "--diff-merges=first-parent")

_MOST_FOR_DOCUMENTS = 3000
"""How many commits back to look for what a document cites."""


class FileStep(NamedTuple):
    """One file's change. `age` counts commits back: 0 is the work tree, and 1 made HEAD."""

    age: int
    commit: str
    how: Changed
    old: str
    new: str
    blob: str


class FileHistory:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.documents: Sequence[str] = ()
        """The files whose sections will be asked about. Set it before asking."""
        listed = git.run(
            repository,
            "rev-list",
            "--first-parent",
            "--timestamp",
            "--ignore-missing",
            "HEAD",
            "--",
        ).split()
        self.commits, self._times = listed[1::2], [int(stamp) for stamp in listed[::2]]
        filters = (
            git.ask(repository, "config", "--get-regexp", r"remote\..*\.partialclonefilter") or ""
        )
        self.is_partial, self._has_trees = bool(filters), "tree:" not in filters
        self.is_shallow = os.path.exists(os.path.join(repository.common_dir, "shallow"))
        self._renames = "-M100%" if self.is_partial else "-M"
        self.whole_tree, untracked = _work_tree(repository)
        self.tree = without_leftovers(repository, self.whole_tree)
        self.uncommitted = (
            diffs.between(repository, self._renames, "HEAD", "--") if self.commits else []
        )
        self.uncommitted += [FileChange(Changed.ADDED, "", path) for path in untracked]
        self.ignored = git.Ignored(repository)
        """Close it after asking `ignores`."""
        self._steps: dict[str, list[FileStep]] = {}
        self._changed = Tree([])
        self.born: dict[str, int] = {}
        self._came: dict[str, tuple[int, str]] = {}

    @classmethod
    def begun(cls, repository: Repository) -> Callable[[], "FileHistory"]:
        """Have git look the work tree over meanwhile. The call that is returned waits for it."""
        thread = ThreadPoolExecutor(1)
        history = thread.submit(cls, repository)
        thread.shutdown(wait=False)
        return history.result

    def baseline(self, entry: Entry) -> int:
        """The age of the commit that the code was at when the entry was last verified."""
        if entry.in_file:
            return self._first_written.get(entry.path, 1)
        age = self.written(entry)
        if stamp := (entry.verified or entry.generated or {}).get("at"):
            instant = timegm(time.strptime((stamp + "T23:59:59")[:19], "%Y-%m-%dT%H:%M:%S"))
            age = max(age, bisect_left(self._newest_first, -instant) + 1)
        return min(age, len(self.commits))

    def written(self, entry: Entry) -> int:
        """The age of the commit that last wrote the entry, or of HEAD if none has yet."""
        age = self._entry_commits.get(pathname.name_of(entry.file), 1)
        return 1 if self.is_uncommitted(entry) else age

    def is_uncommitted(self, entry: Entry) -> bool:
        return pathname.name_of(entry.file) in self._uncommitted_entries

    def load(self, oldest: int) -> None:
        """Read every change that is younger than this age."""
        wanted = self.commits[: oldest - 1] if self._has_trees else []
        known = {
            commit: [FileChange(Changed(how), *rest) for how, *rest in rows]
            for commit, rows in cache.read(self._repository, "changes") or ()
        }
        missing = [age for age, commit in enumerate(wanted) if commit not in known]
        if missing:
            length = missing[-1] - missing[0] + 1
            known |= self._log(*_MAIN_LINE, f"--max-count={length}", wanted[missing[0]])
        commits = {commit: known.get(commit, []) for commit in wanted}
        if missing:
            plain = [
                (commit, [(str(c.how), *c[1:]) for c in changes])
                for commit, changes in commits.items()
            ]
            cache.write(self._repository, "changes", plain)
        self._index(commits)

    def load_all(self, paths: Sequence[str]) -> None:
        """Load the adds, moves and deletions of all history, if it ever had one of the paths.

        This finds paths that went before the commits that `load` read, or on a side branch.
        """
        ever = ("rev-list", "-1", "--full-history", "HEAD", "--", *git.literal(paths[:500]))
        if self.commits and self._has_trees and git.run(self._repository, *ever):
            self._index(self._log("--topo-order", "--diff-filter=ADR", "HEAD", "--"))

    def steps_of(self, path: str, younger_than: float = float("inf")) -> list[FileStep]:
        """Return the changes to the file at `path`, oldest first."""
        return [step for step in self._steps.get(path, ()) if step.age < younger_than]

    def changed(self, repo_path: RepoPath) -> Sequence[str]:
        """Return the paths at or beneath `repo_path` that were changed, moved or deleted."""
        if repo_path.is_folder:
            return self._changed.beneath(repo_path.path)
        return [repo_path.path] if repo_path.path in self._steps else []

    def follow(self, path: str, younger_than: float = float("inf")) -> list[FileStep]:
        """The moves that the file made, and last its deletion if that is how it ended."""
        steps: list[FileStep] = []
        while not self.tree.has(RepoPath(path, False)):
            leaving = [
                step
                for step in self.steps_of(path, younger_than)
                if step.how in (Changed.MOVED, Changed.DELETED)
            ]
            if not leaving:
                break
            steps.append(leaving[-1])
            path, younger_than = steps[-1].new, steps[-1].age
        return steps

    def ignores(self, repo_path: RepoPath) -> bool:
        """Whether git now ignores the path. Then it is made on each machine, and has not gone."""
        with tolerating(GitError):  # Git will not say for a path behind a link.
            return repo_path.path + "/" * repo_path.is_folder in self.ignored
        return False

    def is_beyond_git(self, path: str) -> bool:
        """Whether it is at or inside a submodule or a linked folder, which git lists as a file.

        Inside one, it must be on disk, unless that is not checked out.
        """
        locate = self._repository.locate
        for above in pathname.ancestors(path):
            if self.tree.has(RepoPath(above, False)) and os.path.isdir(locate(above)):
                return os.path.lexists(locate(path)) or not os.listdir(locate(above))
        return False

    def was_in(self, folder: str, path: str, age: int) -> bool:
        """Whether the file, under any name, was in the folder before the change of this age."""
        since = -1
        while path in self._came and since < self._came[path][0] <= age:
            since, path = self._came[path]
        return bool(path) and pathname.within(path, folder)

    def _index(self, commits: Mapping[str, list[FileChange]]) -> None:
        self._steps, self.born, self._came = {}, {}, {}
        newest_first = [(UNCOMMITTED, self.uncommitted), *commits.items()]
        for age, (commit, changes) in reversed(list(enumerate(newest_first))):
            for how, old, new, blob, *_ in with_moves(changes):
                if old:
                    step = FileStep(age, commit, how, old, new, blob)
                    self._steps.setdefault(old, []).append(step)
                if how in (Changed.ADDED, Changed.MOVED):
                    self._came[new] = age, old
                if how == Changed.ADDED:
                    self.born[new] = age
                elif how == Changed.MOVED and old in self.born:
                    self.born[new] = self.born[old]
        self._changed = Tree(sorted(self._steps))

    def _log(self, *options: str) -> dict[str, list[FileChange]]:
        try:
            return diffs.by_commit(self._repository, self._renames, *options)
        except GitError:  # Telling a move with edits reads old files, and one may be absent.
            self.is_partial, self._renames = True, "-M100%"
            return diffs.by_commit(self._repository, self._renames, *options)

    @cached_property
    def _newest_first(self) -> list[int]:
        """The commits' times, newest first, negated and forced to rise for bisection.

        Committers' clocks disagree, so the real times can be out of order.
        """
        rising: list[int] = []
        for stamp in self._times:
            rising.append(max(-stamp, rising[-1]) if rising else -stamp)
        return rising

    @cached_property
    def _first_written(self) -> dict[str, int]:
        """The age of the oldest commit that wrote each document, among the recent ones."""
        if not (self.documents and self._has_trees and self.commits):
            return {}
        ages = {commit: age for age, commit in enumerate(self.commits[:_MOST_FOR_DOCUMENTS], 1)}
        span = f"{self.commits[len(ages)]}..HEAD" if len(ages) < len(self.commits) else "HEAD"
        paths = git.literal(self.documents[:500])
        log = diffs.by_commit(self._repository, "--no-renames", *_MAIN_LINE, span, "--", *paths)
        new = {change.new for change in self.uncommitted if change.how == Changed.ADDED}
        found = {path: 1 if path in new else len(ages) for path in self.documents}
        for commit, changes in log.items():
            found |= {c.new: ages[commit] for c in changes if c.how == Changed.ADDED}
        return found

    @cached_property
    def _uncommitted_entries(self) -> set[str]:
        written = (
            change.new
            for change in with_moves(self.uncommitted)
            if change.how in (Changed.ADDED, Changed.EDITED)
        )
        return {pathname.name_of(path) for path in written if path.startswith(layout.SCOPES)}

    @cached_property
    def _entry_commits(self) -> dict[str, int]:
        """The age of the commit that last wrote each entry, by file name. Moves do not count."""
        ages = {commit: age for age, commit in enumerate(self.commits, 1)}
        log = (
            self._log(*_MAIN_LINE, "HEAD", "--", layout.SCOPES)
            if self._has_trees and self.commits
            else {}
        )
        return {
            pathname.name_of(new): ages[commit]
            for commit, changes in reversed(log.items())
            for how, _, new, *_ in changes
            if how in (Changed.ADDED, Changed.EDITED) and commit in ages
        }


def _work_tree(repository: Repository) -> tuple[Tree, list[str]]:
    """Return the tree of existing files outside `.memory/`, and the list of untracked files."""
    kinds = ("--cached", "--deleted", "--others", "--exclude-standard")
    lines = composed(git.run(repository, "ls-files", "-t", "-z", *kinds)).split("\0")[:-1]
    untracked = [line[2:] for line in lines if line[0] == "?"]
    # Not from the diff: that never names a file that was moved in the index and then deleted.
    gone = {line[2:] for line in lines if line[0] == "R"}
    files = {line[2:].rstrip("/") for line in lines if not line.startswith(f"{layout.MEMORY}/", 2)}
    return Tree(sorted(files - gone)), untracked
