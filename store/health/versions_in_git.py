"""Finds errors in entry files as they are staged or committed, where the work tree differs."""

import os
from collections.abc import Iterator
from contextlib import closing

from memtui.store.entries import entry_file
from memtui.store.health import housekeeping
from memtui.store.health.finding import Finding, FindingKind
from memtui.store.repo import diffs, git, layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import entry_blobs
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import decode


def errors(repository: Repository, commit: str | None, now: Catalog) -> Iterator[Finding]:
    """Yield a finding for each file that is unreadable or holds a secret. None means the index.

    They have no fixes, since a fix changes only the work tree.
    """
    nothing = git.run(repository, "hash-object", "-t", "tree", os.devnull)
    sides = (nothing, commit) if commit else ("--cached", nothing)
    where = f"as committed in {commit[:7]}" if commit else "as staged"
    checked = (*now.entries, *now.entries_in(layout.SHARED))
    listed = diffs.between(repository, *sides, "--", layout.SCOPES, layout.SHARED)
    blobs = {f.new: f.new_blob for f in listed if f.new_blob and layout.is_entry_name(f.name)}
    with closing(git.Objects(repository)) as objects:
        for path, data in entry_blobs.read(repository, objects, blobs, checked):
            if data is None:
                data, entry = b"", entry_file.withheld(path, "it is too large, or not here")
            elif isinstance(data, bytes):
                entry = entry_file.read(path, data)
            else:
                continue
            if entry.problem:
                message = f"{entry.file}, {where}: {entry.problem}"
                yield Finding(FindingKind.UNREADABLE, message, [entry])
            elif found := housekeeping.secret_in(entry, decode(data)):
                yield found._replace(message=f"{where}, {found.message}", fixes=())
