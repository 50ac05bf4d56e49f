"""Lists the documents that git tracks. It runs git, so its answer is cached."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from memtui.store.formats import audience, discovery, host_text, managed_block
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.pathname import composed
from memtui.store.repo.repository import Repository

Listed = tuple[str, str, str, tuple[str, ...], str, str]
"""A document's path, kind and scope; its hosts; its blob in HEAD; and the file that includes it."""
Shelves = dict[tuple[str, bool], list[Listed]]
"""Documents by the folder that they are for, and by whether a host loads them unasked."""

ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".txt", "rules")
"""How a document's name ends. A link or an include can lead to any file, such as `.env`."""
LOADED = (FileKind.INSTRUCTIONS, FileKind.RULE_FILE, FileKind.INCLUDED)
_MOST_INCLUDED = 500
_MOST_NAMED = 100
"""More paths than this may not fit on a command line."""


class Way(NamedTuple):
    """One way in which a file is read. A file that is linked to or included can have several."""

    original: Original
    hosts: tuple[str, ...]
    includer: str = ""


def shelves(
    repository: Repository, written: Iterable[str], includes_of: Callable[[Original], list[str]]
) -> Shelves:
    """List the tracked documents, and those in `written`, which a person made in memtui."""

    def real(path: str) -> str:
        on_disk = repository.locate(path)
        path = repository.resolve(on_disk).path if repository.contains(on_disk) else ""
        return path if path in tracked else ""

    def is_teams_own(path: str) -> bool:
        return path in tracked and not managed_block.is_all_of(host_text.text_of(repository, path))

    tracked = git.tracked(repository).union(written)
    paths = sorted(path for path in tracked if not pathname.within(path, layout.MEMORY))
    found = of_originals(discovery.discover(repository, paths), is_teams_own)
    readable = list(with_includes(found, real, includes_of))
    head = git.head(repository) if readable else None
    named = {original.path for original, _, _ in readable}
    # Git may spell other letters in another normal form.
    is_few = len(named) <= _MOST_NAMED and all(map(str.isascii, named))
    committed = blobs(repository, head, named if is_few else ()) if head else {}
    listed: Shelves = {}
    for (path, kind, scope, *_), hosts, includer in readable:
        row = (path, str(kind), scope, hosts, committed.get(path, ""), includer)
        listed.setdefault((scope, kind in LOADED), []).append(row)
    return listed


def of_originals(originals: Iterable[Original], has: Callable[[str], bool]) -> list[Way]:
    """Return those that are read in place, each with its hosts. The others need an import."""
    return [
        Way(original, discovery.hosts_of(original, has))
        for original in originals
        if not os.path.isabs(original.path) and original.path.lower().endswith(ENDINGS)
    ]


def with_includes(
    found: Iterable[Way],
    real: Callable[[str], str],
    includes_of: Callable[[Original], list[str]],
) -> Iterator[Way]:
    """Yield each document under its real path, followed at last by what it includes.

    This decides what is a document, in the work tree and on a branch. `real` gives the file that a
    path leads to, or "".
    """
    waiting = list(found)
    seen, most = set(), len(waiting) + _MOST_INCLUDED
    for original, hosts, includer in waiting:
        original = original._replace(path=real(original.path))
        way = (original.path, original.scope, hosts)
        if way in seen or not original.path.lower().endswith(ENDINGS):
            continue
        seen.add(way)
        yield Way(original, hosts, includer)
        if original.kind in LOADED and len(waiting) < most:
            waiting += [
                Way(Original(path, FileKind.INCLUDED, original.scope), hosts, original.path)
                for path in includes_of(original)
            ]


def foremost(ways: Sequence[Way]) -> Way:
    """Return one way to read a file: as itself if it can be, for all its hosts in that folder."""
    first = min(ways, key=lambda way: (bool(way.includer), len(way.original.scope)))
    hosts = [way.hosts for way in ways if way.original.scope == first.original.scope]
    return first._replace(hosts=audience.union(hosts))


def blobs(repository: Repository, commit: str, paths: Iterable[str] = ()) -> dict[str, str]:
    """Return the hash of each of a commit's files, or of those at or beneath some paths."""
    listed = git.ls_tree(repository, "-r", commit, *git.literal(paths))
    return {composed(path): blob for _, blob, path in listed}
