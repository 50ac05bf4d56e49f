"""Reads what happened on the branches that entries were written on, before they were merged.

The main line shows a branch as one change, so it never has code that came and went on the branch.
"""

from collections.abc import Sequence
from functools import cache

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.errors import GitError
from memtui.store.health.code.file_history import FileHistory, FileStep
from memtui.store.repo import diffs, git, pathname
from memtui.store.repo.diffs import Changed
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache as caches

_MOST_MERGES, _MOST_COMMITS = 20, 500

Steps = dict[str, list[tuple[FileStep, str]]]
"""Each file's changes, oldest first, each with the hash of what it left in the file."""
_Rows = list[tuple[str, str, str, str, str, str]]
"""A branch's changes, oldest first: the commit, how, both paths and both hashes."""


class MergedBranches:
    def __init__(
        self, repository: Repository, history: FileHistory, entries: Sequence[Entry]
    ) -> None:
        """Read the branches of the latest merges that wrote these entries."""
        self._repository, self._history = repository, history
        self._since = cache(self._read_steps)
        ages = sorted({age for entry in entries for age in self._writes(entry)})
        latest = {history.commits[age - 1]: age for age in ages[:500]}
        listing = ("rev-list", "--merges", "--no-walk=unsorted", *latest, "--")
        merges = git.run(repository, *listing).split()[:_MOST_MERGES] if latest else []
        kept = caches.read(repository, "merged") or {}
        read = {merge: kept[merge] if merge in kept else self._log(merge) for merge in merges}
        if read.keys() - kept.keys():
            caches.write(repository, "merged", read)
        self._rows: dict[int, _Rows] = {latest[merge]: rows for merge, rows in read.items()}

    def since_written(self, entry: Entry) -> list[Steps]:
        """Return, for each branch that wrote the entry, the changes that followed there."""
        ages = sorted(self._writes(entry) & self._rows.keys())
        return [self._since(age, entry.path, bool(entry.in_file)) for age in ages]

    def _writes(self, entry: Entry) -> set[int]:
        """The ages of the main line's commits that may have brought the entry's words."""
        history = self._history
        if not entry.in_file:
            return set() if history.is_uncommitted(entry) else {history.written(entry)}
        return {history.baseline(entry), *(s.age for s in history.steps_of(entry.path))} - {0}

    def _read_steps(self, age: int, file: str, is_document: bool) -> Steps:
        rows, name = self._rows[age], pathname.name_of(file)
        # A stored entry keeps its file's name when it moves, and is verified by each write.
        writes = [
            commit
            for commit, _, _, new, *_ in rows
            if (new == file if is_document else pathname.name_of(new) == name)
        ]
        if not writes:
            return {}
        written = writes[0 if is_document else -1]
        start = max(at for at, row in enumerate(rows) if row[0] == written) + 1
        steps: Steps = {}
        born = set()
        for commit, how, old, new, blob, new_blob in rows[start:]:
            if not old and not is_document:
                born.add(new)
            elif old and old not in born:
                step = FileStep(age, commit, Changed(how), old, new, blob)
                steps.setdefault(old, []).append((step, new_blob))
        return steps

    def _log(self, merge: str) -> _Rows:
        shape = ("--no-renames", "--no-merges", "--topo-order", f"--max-count={_MOST_COMMITS}")
        with tolerating(GitError):  # The clone may lack some of the branch.
            log = diffs.by_commit(self._repository, *shape, f"{merge}^..{merge}", "--")
            return [
                (commit, str(c.how), c.old, c.new, c.blob, c.new_blob)
                for commit, changes in reversed(log.items())
                for c in changes
            ]
        return []
