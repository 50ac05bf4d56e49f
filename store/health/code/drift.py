"""Finds drift: what an entry cites has gone or changed since the entry was last verified."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import chain, pairwise
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, cited_lines, is_import
from memtui.store.health.code import path_fix
from memtui.store.health.code.fates import fate_of, is_there
from memtui.store.health.code.file_history import FileHistory, FileStep
from memtui.store.health.code.merged_branches import MergedBranches, Steps
from memtui.store.health.decided import drift_key
from memtui.store.health.finding import (
    Finding,
    FindingKind,
    Fix,
    FixAction,
    Move,
    confirm_or_archive,
)
from memtui.store.repo import git, layout, pathname, references
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository

_KEPT_OF_LINES, _KEPT_OF_FILE = 0.5, 0.3
_MOST_OLD_FILES = 6000
_IS_TEST = re.compile(r"(?i)(?:^|[/_.])(?:tests?|specs?)[/_.]")


class _Sign(NamedTuple):
    reason: str
    step: FileStep
    move: Move | None = None
    guesses: Sequence[str] = ()
    """Where a deleted file may have gone. No fix rests on these."""


class Drift:
    """Finds entries whose cited paths, identifiers or code have gone or changed."""

    def __init__(
        self,
        repository: Repository,
        history: FileHistory,
        objects: git.Objects,
        confirmed: Set[str],
    ) -> None:
        """`confirmed` holds the `drift_key` of each sign that a person has dismissed."""
        self._confirmed = confirmed
        self._repository, self._history, self._objects = repository, history, objects
        self._resolver = references.Resolver(repository, history.tree)
        self._wanted: set[bytes] = set()
        self._named: dict[str, Set[bytes]] = {}
        self._left: dict[str, list[str]] = {}
        for path in history.changed(RepoPath("", True)):
            if not history.tree.has(RepoPath(path, False)) and not path.startswith(layout.MEMORY):
                for above in pathname.ancestors(path)[1:]:
                    self._left.setdefault(pathname.name_of(above), []).append(above)

    def find(self, entries: Sequence[Entry], pause: Callable[[], object]) -> Iterator[Finding]:
        names = []
        for entry in entries:
            pause()
            names.append(tuple(references.identifiers(entry.body)))
        gone = self._unused(set(chain.from_iterable(names)), pause)
        self._wanted = {name.encode() for name in gone}
        found = []
        for entry, own in zip(entries, names, strict=True):
            pause()
            age, missing = self._history.baseline(entry), gone.intersection(own)
            missing -= _forbidden_in(entry, references.identifiers) if missing else set()
            signs = [
                *self._paths(entry, age),
                *self._identifiers(entry, age, missing),
                *(() if entry.in_file else self._code(entry, age)),
            ]
            found.append((entry, signs, missing))
        # Branches come second, as only so many old files are read.
        unexplained = [entry for entry, _, missing in found if missing]
        branches = MergedBranches(self._repository, self._history, unexplained)
        for entry, signs, missing in found:
            for steps in branches.since_written(entry) if missing else ():
                pause()
                signs += self._on_branch(entry, steps, missing)
            if unseen := [sign for sign in signs if not self._is_known(entry, sign)]:
                yield _finding(entry, *unseen)

    def _unused(self, names: set[str], pause: Callable[[], object]) -> set[str]:
        sparse = os.path.join(self._repository.git_dir, "info", "sparse-checkout")
        if os.path.exists(sparse) or self._history.is_partial:
            return set()  # What is not checked out cannot be searched.
        return (
            names - references.users_of(self._repository, self._history.tree, names, pause).keys()
        )

    def _paths(self, entry: Entry, age: int) -> Iterator[_Sign]:
        cited = map(cited_file, _evidence(entry))
        for name in dict.fromkeys([*references.path_names(entry.body), *cited]):
            if not (path := self._former_path(name, entry.scope)):
                continue
            repo_path = RepoPath(path, not self._history.steps_of(path))
            # A new file is often committed along with the entry that names it.
            ages = (age, self._history.written(entry))
            then = (f"{self._history.commits[at - 1]}:{path}" for at in ages)
            # A section may have been written at any time since its file was.
            was_there = entry.in_file or any(map(self._objects.kind, then))
            if is_there(self._history, repo_path) or not was_there:
                continue
            if not (fate := fate_of(self._history, repo_path)) or self._history.ignores(repo_path):
                continue
            if not fate.repo_paths and name in _forbidden_in(entry, references.path_names):
                continue
            move, where = None, "was deleted"
            if len(fate.repo_paths) > 1:
                where = f"is gone, and its files are in {len(fate.repo_paths)} places"
            elif fate.repo_paths:
                now, where = fate.repo_paths[0].path, f"moved to {Place.of(fate.repo_paths)}"
                if f"/{now}".endswith(f"/{name}") and name != path:
                    continue  # As the entry spells it, it is still right.
                if fate.repo_paths[0].is_folder == repo_path.is_folder:
                    move = path, now
            last = fate.steps[-1]
            guesses = () if fate.repo_paths or repo_path.is_folder else self._namesakes(last)
            yield _Sign(f"{path} {where}", last, move, guesses)

    def _namesakes(self, deletion: FileStep) -> list[str]:
        """Return the files that the same commit added, whose paths differ only in their ending."""
        stem = os.path.splitext(deletion.old)[0]
        added = (path for path, age in self._history.born.items() if age == deletion.age)
        alike = (RepoPath(path, False) for path in added if os.path.splitext(path)[0] == stem)
        return [new.path for new in alike if self._history.tree.has(new)]

    def _former_path(self, name: str, scope: str) -> str:
        """Return the vanished path that `name` meant, or "" if none or it means an existing one."""
        near = [pathname.join(above, name) for above in pathname.ancestors(scope)]

        def is_meant(path: str) -> bool:
            """Whether the name could mean this path: one in the scope, or from a folder above."""
            return path in near or pathname.within(path, scope)

        left = self._left.get(pathname.name_of(name), ())
        former = [path for path in left if f"/{path}".endswith(f"/{name}") and is_meant(path)]
        if not former:
            return ""
        here = filter(is_meant, self._resolver.ending_in(name))
        if any("/" not in name or name not in former or path in near for path in here):
            return ""
        return min(former, key=lambda path: (path not in near, len(path)))

    def _identifiers(self, entry: Entry, age: int, gone: set[str]) -> Iterator[_Sign]:
        """Yield a sign for each name that the main line once had, and take it out of `gone`."""
        if not gone:
            return
        for path in self._changed_code(entry, self._history.changed):
            steps = self._history.steps_of(path, age)
            if not steps or (self._history.born.get(path, age) < age and not entry.in_file):
                continue
            was_there = self._named_in(steps[0].blob)
            names = sorted(name for name in gone if name.encode() in was_there)
            if not names or self._history.ignores(RepoPath(path, False)):
                continue
            for name in names:
                gone.remove(name)
                last = next(s for s in reversed(steps) if name.encode() in self._named_in(s.blob))
                yield _Sign(f"`{name}` is gone from {path}", last)
            if not gone:
                return

    def _on_branch(self, entry: Entry, steps: Steps, gone: set[str]) -> Iterator[_Sign]:
        """Do the same for the names that a merged branch had, and removed again."""
        files = Tree(sorted(steps))

        def changed(repo_path: RepoPath) -> Sequence[str]:
            if repo_path.is_folder:
                return files.beneath(repo_path.path)
            return [repo_path.path] * (repo_path.path in steps)

        for path in self._changed_code(entry, changed):
            if not gone:
                return
            was_there = self._named_in(steps[path][0][0].blob)
            for name in sorted(name for name in gone if name.encode() in was_there):
                holding = (
                    s for s in steps[path][::-1] if name.encode() in self._named_in(s[0].blob)
                )
                last, left = next(holding)
                is_kept = left and name.encode() in self._named_in(left)
                if not (is_kept or self._history.ignores(RepoPath(path, False))):
                    gone.remove(name)
                    yield _Sign(f"`{name}` is gone from {path}", last)

    def _changed_code(
        self, entry: Entry, changed: Callable[[RepoPath], Sequence[str]]
    ) -> Iterator[str]:
        """Yield the changed code files that the entry names, then those in its scope."""
        names = references.path_names(entry.body)
        cited = [RepoPath(p, False) for name in names for p in self._resolver.ending_in(name)[:3]]
        is_about_tests = _IS_TEST.search(entry.scope + "/")
        for repo_path in (*cited, RepoPath(entry.scope, True)):
            for path in changed(repo_path):
                # A name that only a test had was an example, not something to rely on.
                if references.is_code(path) and (is_about_tests or not _IS_TEST.search(path)):
                    yield path

    def _code(self, entry: Entry, age: int) -> Iterator[_Sign]:
        if self._history.is_partial:
            return
        resources = _evidence(entry)
        resources += [anchor.path for anchor in entry.place.anchors()[:3]]
        resources += [name for name in references.path_names(entry.body) if "/" in name]
        for resource in dict.fromkeys(resources):
            path, span = cited_file(resource), cited_lines(resource)
            steps = self._history.steps_of(path, age)
            if not steps or not references.is_code(path):
                continue
            on_disk = self._repository.locate(path)
            if not os.path.isfile(on_disk) or os.path.islink(on_disk):
                continue
            before = self._objects.data(steps[0].blob) or b""
            if span:
                before = b"\n".join(before.split(b"\n")[span[0] - 1 : span[1]])
            with open(on_disk, "rb") as file:
                kept = _kept(before, file.read(references.MAX_CODE_BYTES))
            has_changed = kept < (_KEPT_OF_LINES if span else _KEPT_OF_FILE)
            if has_changed and not self._history.ignores(RepoPath(path, False)):
                yield _Sign(f"{1 - kept:.0%} of {resource} has changed", steps[-1])

    def _named_in(self, blob: str) -> Set[bytes]:
        if blob not in self._named and len(self._named) < _MOST_OLD_FILES:
            self._named[blob] = references.named_in(self._objects.data(blob) or b"", self._wanted)
        return self._named.get(blob, set())

    def _is_known(self, entry: Entry, sign: _Sign) -> bool:
        """Whether whoever confirmed the entry has already seen the change.

        For a section the log says so. An entry was then written after an uncommitted change.
        """
        if entry.in_file:
            return drift_key(entry, sign.reason) in self._confirmed
        if (step := sign.step).age or not self._history.is_uncommitted(entry):
            return False
        places = (
            self._repository.locate(above) for above in reversed(pathname.ancestors(step.old))
        )
        changed = os.lstat(next(filter(os.path.lexists, places))).st_mtime_ns
        return os.lstat(self._repository.locate(entry.file)).st_mtime_ns > changed


def _finding(entry: Entry, first: _Sign, *others: _Sign) -> Finding:
    fixes = confirm_or_archive([entry])
    if entry.in_file:  # `a` confirms it.
        fixes[0] = Fix(FixAction.EDIT, "edit", [entry])
    moves = [sign.move for sign in (first, *others) if sign.move]
    evidence = [sign.reason for sign in others]
    guesses = (path for sign in (first, *others) for path in sign.guesses)
    evidence += [
        f"{path} was added in the same change, and may be the new name." for path in guesses
    ]
    if first.move and (words := [*path_fix.preview(entry, moves)]):
        fixes.insert(0, Fix(FixAction.REWORD, "update the path", [entry], moves=moves))
        evidence += words
    paths = [path for path in (first.step.old, first.step.new) if path]
    return Finding(
        FindingKind.DRIFT, first.reason, [entry], fixes, evidence, first.step.commit, paths
    )


def _forbidden_in(entry: Entry, names_in: Callable[[str], Iterable[str]]) -> set[str]:
    """Return the identifiers or paths that an entry forbids. If gone, it has been obeyed."""
    from memtui.store.health.drafting import passages, prohibitions

    return {
        own
        for passage in passages.passages(entry.body, [entry.title])
        for code in prohibitions.negated_in(passage)
        for own in names_in(f"`{code}`")
    }


def _evidence(entry: Entry) -> list[str]:
    """Return the resources that the entry cites, except the file that it was imported from."""
    return [source.get("resource", "") for source in entry.sources if not is_import(source)]


def _kept(before: bytes, after: bytes) -> float:
    """Return the share of `before`, from 0 to 1, that is still in `after`.

    It counts pairs of words, which reformatting and moving code within the file leave alone.
    """
    old, new = (
        Counter(pairwise(re.findall(rb"\w+", text[: references.MAX_CODE_BYTES])))
        for text in (before, after)
    )
    return (old & new).total() / old.total() if old.total() >= 3 else 1
