"""Finds entries whose scope or anchored paths have been moved or deleted."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memtui.store.entries.entry import Entry
from memtui.store.health.code.fates import Fate, fate_of, is_there
from memtui.store.health.code.file_history import FileHistory
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.repo import git, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository
from memtui.store.text.plain import count

_MOST_BRANCHES = 200


@dataclass
class _Moves:
    """Collects the entries whose paths one commit moved, to report them as one finding."""

    entries: list[Entry] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)

    def add(self, moved: Sequence[tuple[Entry, Place]], fates: dict[RepoPath, Fate]) -> None:
        for entry, place in moved:
            self.entries.append(entry)
            self.places.append(place)
        for repo_path, fate in fates.items():
            now = Place.of(fate.repo_paths) if fate.repo_paths else "deleted"
            self.lines.append(f"{repo_path.path} → {now}")
            self.paths.append(repo_path.path)
        self.paths += [repo_path.path for fate in fates.values() for repo_path in fate.repo_paths]

    def finding(self, commit: str) -> Finding:
        first, *others = sorted(set(self.lines), key=lambda line: (len(line), line))
        message = f"{first}, and {len(others)} more" if others else first
        label = f"rescope {count(len(self.entries), 'entry')}"
        fix = Fix(FixAction.RESCOPE, label, self.entries, self.places)
        return Finding(FindingKind.MOVED, message, self.entries, [fix], others, commit, self.paths)


def find(
    repository: Repository, history: FileHistory, objects: git.Objects, entries: Sequence[Entry]
) -> Iterator[Finding]:
    """Yield findings for the entries whose scope or anchored paths no longer exist."""
    missing = _by_missing_paths(repository, history, entries)
    fates = {repo_path: fate_of(history, repo_path) for gone in missing for repo_path in gone}
    tips = []
    if unknown := sorted(repo_path.path for repo_path, fate in fates.items() if fate is None):
        history.load_all(unknown)
        fates = {
            repo_path: fate or fate_of(history, repo_path) for repo_path, fate in fates.items()
        }
        tips = _latest_branches(repository)
    by_commit: dict[str, _Moves] = {}
    for gone, own in missing.items():
        known = {repo_path: fate for repo_path in gone if (fate := fates[repo_path])}
        paths = [repo_path.path for repo_path in known or gone]
        names = ", ".join(paths)
        if not known:
            if not any(objects.kind(f"{tip}:{path}") for tip in tips for path in paths):
                yield _never_seen(history, names, own)
            continue
        commit = min(step for fate in known.values() for step in fate.steps).commit
        repairs = [(entry, _repaired(entry, known)) for entry in own]
        if moved := [(entry, place) for entry, place in repairs if place]:
            by_commit.setdefault(commit, _Moves()).add(moved, known)
        dead = [entry for entry, place in repairs if not place]
        if dead and not any(map(history.ignores, known)):
            fix = Fix(FixAction.ARCHIVE, "archive", dead)
            yield Finding(
                FindingKind.DELETED, f"{names} was deleted", dead, [fix], (), commit, paths
            )
    for commit, moves in by_commit.items():
        yield moves.finding(commit)


def _by_missing_paths(
    repository: Repository, history: FileHistory, entries: Sequence[Entry]
) -> dict[tuple[RepoPath, ...], list[Entry]]:
    missing: dict[tuple[RepoPath, ...], list[Entry]] = {}
    for entry in entries:
        gone = tuple(
            repo_path
            for repo_path in _anchors(entry)
            if not is_there(history, repo_path) and not _is_ignored(repository, history, repo_path)
        )
        if gone:
            missing.setdefault(gone, []).append(entry)
    return missing


def _anchors(entry: Entry) -> list[RepoPath]:
    return entry.place.anchors() or [RepoPath(entry.scope, True)]


def _latest_branches(repository: Repository) -> list[str]:
    shape = (f"--count={_MOST_BRANCHES}", "--sort=-committerdate", "--format=%(refname)")
    return git.run(repository, "for-each-ref", *shape, "refs/heads", "refs/remotes").split()


def _repaired(entry: Entry, fates: dict[RepoPath, Fate]) -> Place | None:
    repo_paths = []
    for anchor in _anchors(entry):
        repo_paths += fates[anchor].repo_paths if anchor in fates else [anchor]
    if entry.match and not entry.place.anchors():  # A lone file must still fit the globs.
        repo_paths = [
            t
            for t in repo_paths
            if t.is_folder
            or entry.place.reaches(
                RepoPath(pathname.join(entry.scope, pathname.name_of(t.path)), False)
            )
        ]
    return entry.place.moved_to(repo_paths) if repo_paths else None


def _is_ignored(repository: Repository, history: FileHistory, repo_path: RepoPath) -> bool:
    """Whether the path is on disk but unknown to git, as ignored build output is."""
    if history.whole_tree.has(repo_path) or history.changed(repo_path):
        return False
    return os.path.lexists(repository.locate(repo_path.path))


def _never_seen(history: FileHistory, names: str, entries: list[Entry]) -> Finding:
    if history.is_shallow or history.is_partial:
        clone = "shallow" if history.is_shallow else "partial"
        message = f"{names} is not here, and a {clone} clone cannot tell where it went"
        return Finding(FindingKind.CANNOT_TELL, message, entries)
    fixes = [Fix(FixAction.CHOOSE, "rescope", entries), Fix(FixAction.ARCHIVE, "archive", entries)]
    message = f"{names} does not exist, and history does not have it"
    return Finding(FindingKind.NO_FILES, message, entries, fixes)
