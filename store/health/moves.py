"""Scopes whose code has moved or gone."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from memtui.store import git, layout
from memtui.store.entry import Entry
from memtui.store.health.fates import Fate, fate_of, is_there
from memtui.store.health.findings import Finding, Fix
from memtui.store.health.timeline import Timeline
from memtui.store.places import Place
from memtui.store.repository import Repository, Target
from memtui.store.text import count

_MOST_BRANCHES = 200


@dataclass
class _Moves:
    """All that one commit moved."""

    entries: list[Entry] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)

    def add(self, moved: Sequence[tuple[Entry, Place]], fates: dict[Target, Fate]) -> None:
        for entry, place in moved:
            self.entries.append(entry)
            self.places.append(place)
        for target, fate in fates.items():
            now = Place.of(fate.targets) if fate.targets else "deleted"
            self.lines.append(f"{target.path} → {now}")
            self.paths.append(target.path)
        self.paths += [target.path for fate in fates.values() for target in fate.targets]

    def finding(self, commit: str) -> Finding:
        first, *others = sorted(set(self.lines), key=lambda line: (len(line), line))
        message = f"{first}, and {len(others)} more" if others else first
        label = f"rescope {count(len(self.entries), 'entry')}"
        fix = Fix("rescope", label, self.entries, self.places)
        return Finding("moved", message, self.entries, [fix], others, commit, self.paths)


def find(
    repository: Repository, timeline: Timeline, objects: git.Objects, entries: Sequence[Entry]
) -> Iterator[Finding]:
    missing = _by_missing_paths(repository, timeline, entries)
    fates = {target: fate_of(timeline, target) for gone in missing for target in gone}
    tips = []
    if unknown := sorted(target.path for target, fate in fates.items() if fate is None):
        timeline.load_all(unknown)
        fates = {target: fate or fate_of(timeline, target) for target, fate in fates.items()}
        tips = _latest_branches(repository)
    by_commit: dict[str, _Moves] = {}
    for gone, own in missing.items():
        known = {target: fate for target in gone if (fate := fates[target])}
        paths = [target.path for target in known or gone]
        names = ", ".join(paths)
        if not known:
            if not any(objects.exists(f"{tip}:{path}") for tip in tips for path in paths):
                yield _never_seen(timeline, names, own)
            continue
        commit = min(step for fate in known.values() for step in fate.steps).commit
        repairs = [(entry, _repaired(entry, known)) for entry in own]
        if moved := [(entry, place) for entry, place in repairs if place]:
            by_commit.setdefault(commit, _Moves()).add(moved, known)
        if dead := [entry for entry, place in repairs if not place]:
            fix = Fix("archive", "archive", dead)
            yield Finding("deleted", f"{names} was deleted", dead, [fix], (), commit, paths)
    for commit, moves in by_commit.items():
        yield moves.finding(commit)


def _by_missing_paths(
    repository: Repository, timeline: Timeline, entries: Sequence[Entry]
) -> dict[tuple[Target, ...], list[Entry]]:
    missing: dict[tuple[Target, ...], list[Entry]] = {}
    for entry in entries:
        gone = tuple(
            target
            for target in _anchors(entry)
            if not is_there(timeline, target) and not _is_ignored(repository, timeline, target)
        )
        if gone:
            missing.setdefault(gone, []).append(entry)
    return missing


def _anchors(entry: Entry) -> list[Target]:
    return entry.place.anchors() or [Target(entry.scope, True)]


def _latest_branches(repository: Repository) -> list[str]:
    shape = (f"--count={_MOST_BRANCHES}", "--sort=-committerdate", "--format=%(refname)")
    return git.run(repository, "for-each-ref", *shape, "refs/heads", "refs/remotes").split()


def _repaired(entry: Entry, fates: dict[Target, Fate]) -> Place | None:
    targets = []
    for anchor in _anchors(entry):
        targets += fates[anchor].targets if anchor in fates else [anchor]
    if entry.match and not entry.place.anchors():  # A lone file must still fit the globs.
        targets = [
            t
            for t in targets
            if t.is_folder
            or entry.place.reaches(Target(layout.join(entry.scope, layout.name_of(t.path)), False))
        ]
    return entry.place.moved_to(targets) if targets else None


def _is_ignored(repository: Repository, timeline: Timeline, target: Target) -> bool:
    """What git ignores, such as build output, is on disk though not in the tree."""
    if timeline.whole_tree.has(target) or timeline.changed(target):
        return False
    return os.path.lexists(repository.locate(target.path))


def _never_seen(timeline: Timeline, names: str, entries: list[Entry]) -> Finding:
    if timeline.is_shallow or timeline.is_partial:
        clone = "shallow" if timeline.is_shallow else "partial"
        message = f"{names} is not here, and a {clone} clone cannot tell where it went"
        return Finding("cannot tell", message, entries)
    fixes = [Fix("choose", "rescope", entries), Fix("archive", "archive", entries)]
    message = f"{names} does not exist, and history does not have it"
    return Finding("no files", message, entries, fixes)
