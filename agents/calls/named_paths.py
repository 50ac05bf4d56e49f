"""Finds the files and folders that a prompt names."""

import os
import re
from functools import lru_cache

from memtui.store.errors import Refusal
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache

_MOST = 12


def in_prompt(repository: Repository, prompt: str, cwd: str) -> list[RepoPath]:
    found: dict[RepoPath, None] = {}
    # Chinese and Japanese put no space before a path, so their letters must not join it.
    words = re.findall(r"[\w.~/\[\]$+-]++", prompt[:20_000].replace("\\", "/"), re.ASCII)
    words += [word.strip("`'\"@,.:;()") for word in prompt[:20_000].split() if not word.isascii()]
    names = [word.rstrip(".") for word in words if "/" in word or "." in word.strip(".")]
    for name in list(dict.fromkeys(names))[:60]:
        paths = [os.path.join(base, name) for base in (cwd, repository.root) if name.strip("./")]
        there = [path for path in paths if os.path.exists(path)]
        if not there:
            there = [repository.locate(path) for path in tracked(repository, name)]
        if not there and "/" in name.strip("/"):  # A file that is yet to be written.
            there = [path for path in paths if os.path.isdir(os.path.dirname(path))]
        try:
            found.update((repository.resolve(path), None) for path in there[:1])
        except Refusal:
            continue
    return list(found)[:_MOST]


def tracked(repository: Repository, name: str) -> list[str]:
    """Return a list of the one tracked file whose path ends in `name`; [] if none or several."""
    if "." not in name.rpartition("/")[2]:
        return []
    listed, ending = _tracked_files(repository), f"/{name.removeprefix('./')}\0"
    at = listed.find(ending)
    if at < 0 or listed.find(ending, at + 1) >= 0:
        return []
    return [listed[listed.rfind("\0", 0, at) + 1 : at + len(ending) - 1]]


@lru_cache(maxsize=1)
def _listed(repository: Repository, index: tuple[int, int]) -> str:
    if (listed := cache.read(repository, "files", index)) is None:
        from memtui.store.repo import git

        listed = git.run(repository, "ls-files", "-z", "--deduplicate")
        cache.write(repository, "files", listed, index)
    return str(listed)


def _tracked_files(repository: Repository) -> str:
    """Return the tracked paths, each followed by a NUL. Cached until git's index changes."""
    try:
        index = os.stat(os.path.join(repository.git_dir, "index"))
    except FileNotFoundError:
        return ""
    return _listed(repository, (index.st_mtime_ns, index.st_size))
