"""Tells each borrowed copy what the default branch has done with it. It loads little, for hooks.

Git is asked again only once HEAD or the default branch has moved.
"""

import os

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Enforcement, EntryType, Priority, Status
from memtui.store.errors import GitError
from memtui.store.light import Any
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache
from memtui.store.storage.documents.reader import stamps_of


def applied(repository: Repository, entries: list[Entry]) -> list[Entry]:
    """Return a folder's entries, each copy with its fate."""
    copies = [(e, e.borrowed["onto"]) for e in entries if e.borrowed and e.borrowed["base"]]
    now = {onto: _stamps(repository, onto) for onto in {onto for _, onto in copies}}
    states = {copy.file: (copy.digest, now[onto]) for copy, onto in copies}
    known: dict[str, tuple[object, dict[str, Any]]] = cache.read(repository, "copies") or {}
    if stale := [e for e, _ in copies if known.get(e.file, [None])[0] != states[e.file]]:
        from memtui.store.storage import copy_history

        with tolerating(GitError):  # The store's entries and rules must hold without git.
            fates = copy_history.fates(repository, stale)
            known = {f: kept for f, kept in known.items() if os.path.exists(repository.locate(f))}
            known |= {file: (states[file], fate) for file, fate in fates.items()}
            cache.write(repository, "copies", known)
    return [
        _with(e, known[e.file][1]) if e.file in states and e.file in known else e for e in entries
    ]


def _stamps(repository: Repository, onto: str) -> object:
    """Return a value that changes whenever HEAD or this remote branch moves."""
    own = ("HEAD", "FETCH_HEAD", "reftable/tables.list")
    common = ["packed-refs", "reftable/tables.list", f"refs/remotes/{onto}"]
    with open(os.path.join(repository.git_dir, "HEAD"), "rb") as file:
        common.append(os.fsdecode(file.readline()).strip().removeprefix("ref: "))
    paths = [os.path.join(repository.git_dir, name) for name in own]
    return stamps_of([*paths, *(os.path.join(repository.common_dir, name) for name in common)])


def _with(copy: Entry, fate: dict[str, Any]) -> Entry:
    assert copy.borrowed
    tie = copy.borrowed | fate
    if not (words := tie["reviewed"]):
        return copy._replace(borrowed=tie, body=tie["merged_body"] or copy.body)
    return copy._replace(**words)._replace(
        borrowed=tie,
        status=Status.LIVE,
        type=EntryType(words["type"]),
        priority=Priority(words["priority"]),
        enforce=Enforcement(words["enforce"]),
    )
