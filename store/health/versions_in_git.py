"""Finds errors in entry files as they are staged or committed, where the work tree differs."""

import os
from collections.abc import Iterator
from contextlib import closing

from memtui.store.entries import entry_file
from memtui.store.health import housekeeping
from memtui.store.health.finding import Finding, FindingKind
from memtui.store.repo import diffs, git, layout
from memtui.store.repo.repository import Repository
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.parse_cache import MAX_FILE_BYTES
from memtui.store.text.plain import decode, digest


def errors(repository: Repository, commit: str | None, now: Catalog) -> Iterator[Finding]:
    """Yield a finding for each file that is unreadable or holds a secret. None means the index.

    They have no fixes, since a fix changes only the work tree.
    """
    nothing = git.run(repository, "hash-object", "-t", "tree", os.devnull)
    sides = (nothing, commit) if commit else ("--cached", nothing)
    where = f"as committed in {commit[:7]}" if commit else "as staged"
    checked = {(e.file, e.digest) for e in (*now.entries, *now.entries_in(layout.SHARED))}
    listed = diffs.between(repository, *sides, "--", layout.SCOPES, layout.SHARED)
    files = [file for file in listed if file.new_blob and layout.is_entry_name(file.name)]
    with closing(git.Objects(repository)) as objects:
        for file, data in zip(files, objects.each([file.new_blob for file in files]), strict=True):
            if data is None or len(data) > MAX_FILE_BYTES:
                data, entry = b"", entry_file.withheld(file.new, "it is too large, or not here")
            elif (file.new, digest(data)) in checked:
                continue
            else:
                entry = entry_file.read(file.new, data)
            if entry.problem:
                message = f"{entry.file}, {where}: {entry.problem}"
                yield Finding(FindingKind.UNREADABLE, message, [entry])
            elif found := housekeeping.secret_in(entry, decode(data)):
                yield found._replace(message=f"{where}, {found.message}", fixes=())
