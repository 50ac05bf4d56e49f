"""Finds the files and folders that a prompt names."""

import os
import re

from memtui.store.errors import Refusal
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository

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
    """Return the one tracked file whose path ends like this, if there is just one."""
    name = name.removeprefix("./")
    if "." not in pathname.name_of(name):
        return []
    from memtui.store.storage import tracked_files

    named = tracked_files.named(repository, pathname.name_of(name))
    found = [path for path in named if path.endswith(f"/{name}")]
    return found if len(found) == 1 else []
