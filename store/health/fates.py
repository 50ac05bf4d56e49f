"""Where a path went. The answer takes in no file that was there before."""

from functools import cache
from typing import NamedTuple

from memtui.store import layout
from memtui.store.health.timeline import Step, Timeline
from memtui.store.repository import Target


class Fate(NamedTuple):
    targets: list[Target]
    """Where it is now. None of them, if it was deleted."""
    steps: list[Step]


def is_there(timeline: Timeline, target: Target) -> bool:
    return timeline.tree.has(target) or timeline.tree.has(target._replace(is_folder=True))


def fate_of(timeline: Timeline, target: Target) -> Fate | None:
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
    by_commit = {step.commit: step for trail in trails.values() for step in trail}
    steps = sorted(by_commit.values(), reverse=True)
    if not target.is_folder:
        return Fate([Target(path, False) for path in arrived.values()], steps)
    left_at = max((trails[path][0].age for path in arrived), default=0)
    if home := _one_home(timeline, target.path, arrived, left_at):
        return Fate([Target(home, True)], steps)
    return Fate(_scattered(timeline, target.path, arrived, left_at), steps)


def _one_home(timeline: Timeline, folder: str, arrived: dict[str, str], left_at: int) -> str:
    """With one destination, what was deleted on the way or moved in since makes no difference."""
    ours = set(arrived.values())
    homes = {_home(layout.below(old, folder), new) for old, new in arrived.items()} - {""}
    for home in homes:
        if layout.within(folder, home) or not all(layout.within(path, home) for path in ours):
            continue
        if any(layout.within(home, other) for other in homes - {home}):
            continue
        strangers = (path for path in timeline.tree.beneath(home) if path not in ours)
        if not any(timeline.was_in(home, path, left_at) for path in strangers):
            return home
    return ""


def _home(inside: str, new: str) -> str:
    """The folder in which a moved file has the path that it had inside its old one."""
    return new.removesuffix(f"/{inside}") if new.endswith(f"/{inside}") else ""


def _scattered(
    timeline: Timeline, folder: str, arrived: dict[str, str], left_at: int
) -> list[Target]:
    """For each file, the widest folder around it that holds no stranger, or else the file."""
    ours = set(arrived.values())

    @cache
    def is_ours(other: str) -> bool:
        """Everything in it came from the folder, or was written there afterwards."""
        return not layout.within(folder, other) and all(
            path in ours or timeline.born.get(path, left_at + 1) <= left_at
            for path in timeline.tree.beneath(other)
        )

    found = set()
    for old, new in arrived.items():
        # No higher than what stands where the folder stood.
        levels = layout.below(old, folder).count("/") + 1
        widest = next(filter(is_ours, layout.ancestors(layout.parent(new))[-levels:]), None)
        found.add(Target(new, False) if widest is None else Target(widest, True))
    return sorted(found)
