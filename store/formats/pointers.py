"""Finds the hosts whose own file sends them to another in words, as "Follow AGENTS.md" does."""

import os
import re

from memtui.store.entries.entry import Entry
from memtui.store.formats import audience, host_files, host_text
from memtui.store.repo import pathname
from memtui.store.repo.repository import Repository


def names(repository: Repository, path: str, other: str) -> bool:
    """Whether a file has this path in it, and not as the end of a longer one.

    What it says of that file is not judged.
    """
    whole = rf"(?<![\w/.-])(?:\.{{0,2}}/)*{re.escape(other)}"
    return bool(re.search(whole, host_text.text_of(repository, path)))


def for_all_its_readers(repository: Repository, entry: Entry) -> Entry:
    """Return a section that is to leave its file, also for the hosts that may be sent to that."""
    if not (entry.in_file and entry.agents):
        return entry

    def has(path: str) -> bool:
        return os.path.isfile(repository.locate(path))

    sent = [
        audience.of_file(entry.scope, name, has)
        for name in host_files.FILES
        for path, _, _ in entry.in_file.spans
        if (own := pathname.join(entry.scope, name)) != path
        and names(repository, own, path.removeprefix(f"{entry.scope}/"))
    ]
    return entry._replace(agents=audience.union([entry.agents, *sent]))
