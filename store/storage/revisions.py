"""The store as it was at a commit, read from git with no checkout."""

import re
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.origin import STORE, Origin, folders_of, source_at
from memtui.store.errors import Refusal
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.git import Listing
from memtui.store.repo.pathname import RepoPath, composed
from memtui.store.repo.repository import Repository
from memtui.store.storage import entry_blobs, pins
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import parse_config

_PROPOSALS = (layout.SHARED, layout.DECLINED)


class Revision(NamedTuple):
    commit: str
    date: str
    subject: str

    def __str__(self) -> str:
        return f"{self.commit[:7]} ({self.date})"


def find(repository: Repository, when: str) -> Revision:
    """Return the commit that `when` names, or for a date, this branch's last on or before it."""
    commit = git.commit_named(repository, when) or _last_commit_by(repository, when)
    about = git.run(repository, "log", "-1", "--format=%cs %s", commit)
    return Revision(commit, about[:10], about[11:])


def _last_commit_by(repository: Repository, when: str) -> str:
    from memtui.store.text import dates

    if not re.search(r"\d{4}", when):
        raise Refusal(f"{when} is neither a revision nor a date")
    try:
        instant = dates.read_instant(when)
    except ValueError as error:
        raise Refusal(f"{when} is no revision, and {error}") from None
    limit = instant if "T" in instant else f"{instant}T23:59:59Z"
    last = (
        "rev-list",
        "-1",
        "--first-parent",
        f"--before={limit}",
        "--ignore-missing",
        "HEAD",
        "--",
    )
    if commit := git.run(repository, *last):
        return commit
    raise Refusal(f"this branch has no commit as early as {instant}")


def listing(repository: Repository, commit: str, folders: Sequence[str] = ()) -> Listing:
    """List what a commit has directly in these folders, or else anywhere in `.memory/`."""
    paths = git.literal(f"{folder}/" for folder in folders) or ["-r", layout.MEMORY]
    return git.ls_tree(repository, commit, *paths)


def catalog(
    repository: Repository,
    commit: str,
    scopes: Sequence[str] = (),
    *,
    like: Catalog | None = None,
    listed: Listing | None = None,
    with_sections: bool = False,
    with_proposals: bool = False,
    with_sources: bool = True,
) -> Catalog:
    """Read the entries as they were at a commit; with `scopes`, only those scopes' own.

    A file that is the same in the work tree's catalog, `like`, is not parsed again. `listed` is the
    commit's `listing`, if that is at hand.
    """
    sources = _sources(repository, commit) if with_sources else []
    origins = (*sources, STORE)
    if listed is None:
        listed = listing(repository, commit, folders_of(origins, scopes))
    roots = tuple(f"{origin.root}/" for origin in origins)
    blobs = {}
    for mode, blob, path in listed:
        folder, _, name = path.rpartition("/")
        is_kept = path.startswith(roots) or (with_proposals and folder in _PROPOSALS)
        if is_kept and mode.startswith("100") and layout.is_entry_name(name):
            blobs[path] = blob
    _refuse_bad_config(repository, commit, is_checked_here=like is not None)
    folders: dict[str, list[Entry]] = {}
    parsed = (e for own in (like or Catalog({})).folders.values() for e in own if not e.problem)
    with closing(git.Objects(repository)) as objects:
        for path, entry in entry_blobs.read(repository, objects, blobs, parsed):
            own = folders.setdefault(pathname.parent(path), [])
            own.append(entry if isinstance(entry, Entry) else _parsed(path, entry))
        for source in sources:
            pinned = pin(objects, commit, source)
            for folder in filter(source.holds, folders):
                folders[folder] = pins.verified(folders[folder], source, pinned)
        if with_sections:
            from memtui.store.storage.documents import past

            folders[layout.DOCUMENTS] = past.sections(repository, commit, objects, scopes)
    return Catalog(folders, origins)


def _parsed(path: str, data: bytes | None) -> Entry:
    from memtui.store.entries import entry_file  # A check often has nothing to parse.

    origin = STORE if STORE.holds(path) else source_at(path)
    if data is None:
        return entry_file.withheld(path, "it is too large, or not in this clone", "", origin)
    return entry_file.read(path, data, origin)


def _refuse_bad_config(repository: Repository, commit: str, *, is_checked_here: bool) -> None:
    for data in git.blobs(repository, [f"{commit}:{layout.CONFIG}"], sys.maxsize).values():
        here = Path(repository.locate(layout.CONFIG))
        if not (is_checked_here and here.is_file() and here.read_bytes() == data):
            parse_config(layout.CONFIG, data)


def _sources(repository: Repository, commit: str) -> list[Origin]:
    listed = git.run(repository, "ls-tree", "-dz", "--name-only", commit, f"{layout.SOURCES}/")
    return [source for name in listed.split("\0") if (source := source_at(name)).root == name]


def pin(objects: git.Objects, commit: str, source: Origin) -> pins.Pin:
    data = objects.data(f"{commit}:{pins.file_of(source)}")
    return pins.MISSING if data is None else pins.parse(data)


def tree(repository: Repository, commit: str) -> Tree:
    """Return the files of a commit, without `.memory/`."""
    listed = composed(git.run(repository, "ls-tree", "-r", "-z", "--name-only", commit)).split("\0")
    return Tree(
        sorted(path for path in listed if path and not pathname.within(path, layout.MEMORY))
    )


def as_it_was(repository: Repository, commit: str, repo_path: RepoPath) -> RepoPath:
    """Return the path with `is_folder` set to what it was at the commit."""
    listed = git.run(repository, "ls-tree", commit, *git.literal([repo_path.path]))
    if not (listed and repo_path.path):
        return repo_path
    return repo_path._replace(is_folder=listed.split()[1] != "blob")


def has_memory(repository: Repository, commit: str) -> bool:
    return bool(git.run(repository, "ls-tree", commit, layout.MEMORY))
