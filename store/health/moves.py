"""Scopes whose code has moved or gone. A repair takes in no file that was there before."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.store import git, layout
from memtui.store.entry import Entry
from memtui.store.health.findings import Finding, Fix
from memtui.store.health.timeline import Step, Timeline
from memtui.store.places import Place
from memtui.store.repository import Repository, Target
from memtui.store.text import count

_MOST_BRANCHES = 200


class Fate(NamedTuple):
    targets: list[Target]
    """Where it is now. None of them, if it was deleted."""
    steps: list[Step]


def fate(timeline: Timeline, target: Target) -> Fate | None:
    """None if history does not show the path going."""
    trails = {path: timeline.follow(path) for path in timeline.changed(target)}
    trails = {path: trail for path, trail in trails.items() if trail}
    if not trails:
        return None
    arrived = {
        path: trail[-1].new
        for path, trail in trails.items()
        if timeline.tree.has(Target(trail[-1].new, False))
    }
    steps = sorted(
        {step.commit: step for trail in trails.values() for step in trail}.values(), reverse=True
    )
    if not target.is_folder:
        return Fate([Target(path, False) for path in arrived.values()], steps)
    ours, left_at = set(arrived.values()), max((trails[path][0].age for path in arrived), default=0)
    verdicts: dict[str, bool] = {}

    def is_ours(folder: str) -> bool:
        """Everything in it came from the target, or was written there afterwards."""
        if folder not in verdicts:
            files = timeline.tree.beneath(folder)
            verdicts[folder] = not layout.within(target.path, folder) and all(
                path in ours or timeline.born.get(path, left_at + 1) <= left_at for path in files
            )
        return verdicts[folder]

    # With one destination, what was deleted on the way or moved in since makes no difference.
    homes = {_home(layout.below(old, target.path), new) for old, new in arrived.items()}
    for home in homes - {""}:
        if (
            not layout.within(target.path, home)
            and all(layout.within(path, home) for path in ours)
            and not any(
                path not in ours and timeline.was_in(home, path, left_at)
                for path in timeline.tree.beneath(home)
            )
            and not any(other != home and other and layout.within(home, other) for other in homes)
        ):
            return Fate([Target(home, True)], steps)
    found = set()
    for old, new in arrived.items():
        # No higher than what stands where the folder stood.
        above = layout.ancestors(layout.parent(new))[
            -(layout.below(old, target.path).count("/") + 1) :
        ]
        found.add(
            next((Target(folder, True) for folder in above if is_ours(folder)), Target(new, False))
        )
    return Fate(sorted(found), steps)


def _home(inside: str, new: str) -> str:
    """The folder in which a moved file has the path that it had inside its old one."""
    return new.removesuffix(f"/{inside}") if new.endswith(f"/{inside}") else ""


def anchors_of(entry: Entry) -> list[Target]:
    return entry.place.anchors() or [Target(entry.scope, True)]


def is_there(timeline: Timeline, target: Target) -> bool:
    return timeline.tree.has(target) or timeline.tree.has(target._replace(is_folder=True))


def find(
    repository: Repository, timeline: Timeline, objects: git.Objects, entries: Sequence[Entry]
) -> Iterator[Finding]:
    missing: dict[tuple[Target, ...], list[Entry]] = {}
    for entry in entries:
        # What git ignores, such as build output, is on disk though not in the tree.
        gone = tuple(
            t
            for t in anchors_of(entry)
            if not is_there(timeline, t) and not _is_ignored(repository, timeline, t)
        )
        if gone:
            missing.setdefault(gone, []).append(entry)
    targets = {target for gone in missing for target in gone}
    fates = {target: fate(timeline, target) for target in targets}
    if unknown := sorted(target.path for target in targets if fates[target] is None):
        timeline.load_all(unknown)
        fates = {target: found or fate(timeline, target) for target, found in fates.items()}
    tips = (
        git.run(
            repository,
            "for-each-ref",
            f"--count={_MOST_BRANCHES}",
            "--sort=-committerdate",
            "--format=%(refname)",
            "refs/heads",
            "refs/remotes",
        ).split()
        if unknown
        else []
    )
    batch: dict[str, tuple[list[Entry], list[Place], list[str], list[str]]] = {}
    for gone, own in missing.items():
        known = {target: found for target in gone if (found := fates[target])}
        names = ", ".join(target.path for target in (known or gone))
        if not known:
            if not any(objects.exists(f"{tip}:{target.path}") for tip in tips for target in gone):
                yield _never_seen(timeline, names, own)
            continue
        last = min(step for found in known.values() for step in found.steps)
        paths = [target.path for target in known]
        now = {entry.file: _repaired(entry, known) for entry in own}
        if moved := [entry for entry in own if now[entry.file]]:
            entries_, places, lines, shown = batch.setdefault(last.commit, ([], [], [], []))
            entries_ += moved
            places += [place for entry in moved if (place := now[entry.file])]
            lines += [
                f"{t.path} → {Place.of(f.targets) if f.targets else 'deleted'}"
                for t, f in known.items()
            ]
            shown += [*paths, *(t.path for found in known.values() for t in found.targets)]
        if dead := [entry for entry in own if not now[entry.file]]:
            yield Finding(
                "deleted",
                f"{names} was deleted",
                dead,
                [Fix("archive", "archive", dead)],
                (),
                last.commit,
                paths,
            )
    for commit, (moved, places, lines, shown) in batch.items():
        lines = sorted(set(lines), key=len)
        fix = Fix("rescope", f"rescope {count(len(moved), 'entry')}", moved, places)
        yield Finding(
            "moved",
            lines[0] + f", and {len(lines) - 1} more" * (len(lines) > 1),
            moved,
            [fix],
            lines[1:],
            commit,
            shown,
        )


def _repaired(entry: Entry, fates: dict[Target, Fate]) -> Place | None:
    targets = []
    for anchor in anchors_of(entry):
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
    return os.path.lexists(repository.locate(target.path)) and not timeline.changed(target)


def _never_seen(timeline: Timeline, names: str, entries: list[Entry]) -> Finding:
    if timeline.is_shallow or timeline.is_partial:
        clone = "shallow" if timeline.is_shallow else "partial"
        return Finding(
            "cannot tell",
            f"{names} is not here, and a {clone} clone cannot tell where it went",
            entries,
        )
    fixes = [Fix("choose", "rescope", entries), Fix("archive", "archive", entries)]
    return Finding(
        "no files", f"{names} does not exist, and history does not have it", entries, fixes
    )
