"""Finds what points to a file, so that sync does not delete it."""

import re
from collections.abc import Iterable

from memtui.store.entries.entry import Entry
from memtui.store.formats import host_text
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.text import links


def to(repository: Repository, path: str, entries: Iterable[Entry]) -> str:
    """Return a file or an entry that names this file or links to it, or "" if none does."""
    name = pathname.name_of(path)
    options = ("-lIFz", "--untracked", "--no-color", "-e", name)
    listed = git.ask(repository, "grep", *options, "--", f":(exclude){layout.MEMORY}") or ""
    for other in filter(None, listed.split("\0")):
        text = host_text.text_of(repository, other)
        is_ignore_list = pathname.name_of(other).endswith("ignore")
        if other != path and not is_ignore_list and _names(text, pathname.parent(other), path):
            return other
    return next((e.file for e in entries if name in e.body and _names(e.body, e.scope, path)), "")


def _names(text: str, folder: str, path: str) -> bool:
    spellings = {path, pathname.below(path, folder)} if pathname.within(path, folder) else {path}
    named = "|".join(map(re.escape, spellings))
    is_named = re.search(rf"(?<![\w/.-])(?:\.?/)?(?:{named})(?![\w-])", text)
    return bool(is_named) or path in links.targets(text, folder)
