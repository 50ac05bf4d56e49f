"""Works out where a missing file or folder went, without including files already there."""

from functools import cache
from typing import NamedTuple

from memtui.store.health.code.file_history import FileHistory, FileStep
from memtui.store.repo import pathname
from memtui.store.repo.diffs import Changed
from memtui.store.repo.pathname import RepoPath


class Fate(NamedTuple):
    repo_paths: list[RepoPath]
    """Where it is now. None of them, if it was deleted."""
    steps: list[FileStep]


def is_there(history: FileHistory, repo_path: RepoPath) -> bool:
    is_listed = history.tree.has(repo_path) or history.tree.has(repo_path._replace(is_folder=True))
    return is_listed or history.is_beyond_git(repo_path.path)


def fate_of(history: FileHistory, repo_path: RepoPath) -> Fate | None:
    """Return where the path's files are now, or None if history does not show them going."""
    trails = {path: history.follow(path) for path in history.changed(repo_path)}
    trails = {path: trail for path, trail in trails.items() if trail}
    if not trails:
        return None
    arrived = {
        path: trail[-1].new
        for path, trail in trails.items()
        if history.tree.has(RepoPath(trail[-1].new, False))
    }
    by_commit = {step.commit: step for trail in trails.values() for step in trail}
    steps = sorted(by_commit.values(), reverse=True)
    if not repo_path.is_folder:
        return Fate([RepoPath(path, False) for path in arrived.values()], steps)
    # It may have shrunk long before it moved, or have been emptied bit by bit.
    emptied_at = min(trail[0].age for trail in trails.values())
    last = [trail for trail in trails.values() if trail[0].age == emptied_at]
    if not (_mostly_moved(history, last) or _mostly_moved(history, list(trails.values()))):
        return Fate([], steps)
    left_at = max((trails[path][0].age for path in arrived), default=0)
    if home := _one_home(history, repo_path.path, arrived, left_at):
        return Fate([RepoPath(home, True)], steps)
    return Fate(_scattered(history, repo_path.path, arrived, left_at), steps)


def _mostly_moved(history: FileHistory, trails: list[list[FileStep]]) -> bool:
    """Whether most of these files went to a folder that is still there."""
    moves = ([step.new for step in trail if step.how == Changed.MOVED] for trail in trails)
    folders = (pathname.parent(paths[-1]) for paths in moves if paths)
    return 2 * sum(not f or history.tree.has(RepoPath(f, True)) for f in folders) > len(trails)


def _one_home(history: FileHistory, folder: str, arrived: dict[str, str], left_at: int) -> str:
    """Return the single folder that `folder` moved to, or "" if there is none.

    It must have held no other files before the move. Files deleted or added since are ignored.
    """
    ours = set(arrived.values())
    homes = {_home(pathname.below(old, folder), new) for old, new in arrived.items()} - {""}
    for home in homes:
        if pathname.within(folder, home) or not all(pathname.within(path, home) for path in ours):
            continue
        if any(pathname.within(home, other) for other in homes - {home}):
            continue
        strangers = (path for path in history.tree.beneath(home) if path not in ours)
        if not any(history.was_in(home, path, left_at) for path in strangers):
            return home
    return ""


def _home(inside: str, new: str) -> str:
    """Return `new` without the trailing path `inside`, or "" if it does not end with that."""
    return new.removesuffix(f"/{inside}") if new.endswith(f"/{inside}") else ""


def _scattered(
    history: FileHistory, folder: str, arrived: dict[str, str], left_at: int
) -> list[RepoPath]:
    """Return the paths that now cover the files of a folder that was split up.

    For each file, that is the widest folder around it with no unrelated files, or else the file.
    """
    ours = set(arrived.values())

    @cache
    def is_ours(other: str) -> bool:
        """Whether every file in `other` came from `folder`, or was created afterwards."""
        return not pathname.within(folder, other) and all(
            path in ours or history.born.get(path, left_at + 1) <= left_at
            for path in history.tree.beneath(other)
        )

    found = set()
    for old, new in arrived.items():
        # No higher than what stands where the folder stood.
        levels = pathname.below(old, folder).count("/") + 1
        widest = next(filter(is_ours, pathname.ancestors(pathname.parent(new))[-levels:]), None)
        found.add(RepoPath(new, False) if widest is None else RepoPath(widest, True))
    return sorted(found)
