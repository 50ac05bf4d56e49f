"""Finds errors in entry files as they are staged or committed, where the work tree differs."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing

from memtui.store.entries.entry import Entry
from memtui.store.health import housekeeping
from memtui.store.health.finding import Finding, FindingKind
from memtui.store.repo import diffs, git, layout, pathname
from memtui.store.repo.git import Listing
from memtui.store.repo.repository import Repository
from memtui.store.storage import entry_blobs
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import decode

_FOLDERS = (f"{layout.SCOPES}/", f"{layout.SHARED}/")


def errors(
    repository: Repository, commit: str | None, now: Catalog, listing: Callable[[str], Listing]
) -> Iterator[Finding]:
    """Yield a finding for each file that is unreadable or holds a secret. None means the index.

    They have no fixes, since a fix changes only the work tree.
    """
    where = f"as committed in {commit[:7]}" if commit else "as staged"
    checked = (*now.entries, *now.entries_in(layout.SHARED))
    files = _committed(listing(commit)) if commit else _staged(repository)
    blobs = {path: blob for path, blob in files if layout.is_entry_name(pathname.name_of(path))}
    with closing(git.Objects(repository)) as objects:
        for path, data in entry_blobs.read(repository, objects, blobs, checked):
            if isinstance(data, Entry):
                continue
            from memtui.store.entries import entry_file  # Often there is nothing to parse.

            if data is None:
                data, entry = b"", entry_file.withheld(path, "it is too large, or not here")
            else:
                entry = entry_file.read(path, data)
            if entry.problem:
                message = f"{entry.file}, {where}: {entry.problem}"
                yield Finding(FindingKind.UNREADABLE, message, [entry])
            elif found := housekeeping.secret_in(entry, decode(data)):
                yield found._replace(message=f"{where}, {found.message}", fixes=())


def _committed(listed: Listing) -> Iterator[tuple[str, str]]:
    for mode, blob, path in listed:
        if mode != "160000" and path.startswith(_FOLDERS):  # That mode is a submodule's.
            yield pathname.composed(path), blob


def _staged(repository: Repository) -> Iterator[tuple[str, str]]:
    nothing = git.run(repository, "hash-object", "-t", "tree", os.devnull)
    changes = diffs.between(repository, "--cached", nothing, "--", *_FOLDERS)
    return ((change.new, change.new_blob) for change in changes if change.new_blob)
