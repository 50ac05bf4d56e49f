"""The files and folders that a prompt names."""

import os
import re

from memtui.store.errors import Refusal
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
    """The one tracked file whose path ends like this, if there is just one.

    Starting git would cost more than the whole hook, but its index holds each path in plain text,
    after two bytes that end in the path's length.
    """
    if "." not in name.rpartition("/")[2]:
        return []
    import mmap

    ending = os.fsencode(f"/{name.removeprefix('./')}\0")
    try:
        with (
            open(os.path.join(repository.git_dir, "index"), "rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as index,
        ):
            at = index.find(ending)
            if at < 0 or index.find(ending, at + 1) >= 0:
                return []
            end = at + len(ending) - 1
            for start in range(at, max(at - 1000, 2), -1):
                if int.from_bytes(index[start - 2 : start]) & 0xFFF == end - start:
                    return [os.fsdecode(index[start:end])]
    except (OSError, ValueError):
        pass
    return []
