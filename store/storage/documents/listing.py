"""Lists the documents that git tracks. It runs git, so its answer is cached."""

import os
from collections.abc import Callable, Iterable, Iterator

from memtui.store.formats import discovery
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.pathname import composed
from memtui.store.repo.repository import Repository

Listed = tuple[str, str, str, tuple[str, ...], str, str]
"""A document's path, kind and scope; its hosts; its blob in HEAD; and the file that includes it."""
Shelves = dict[tuple[str, bool], list[Listed]]
"""Documents by the folder that they are for, and by whether a host loads them unasked."""

_LOADED = (FileKind.INSTRUCTIONS, FileKind.RULE_FILE, FileKind.INCLUDED)
_MOST_INCLUDED = 500


def shelves(
    repository: Repository, written: Iterable[str], includes_of: Callable[[Original], list[str]]
) -> Shelves:
    """List the tracked documents, and those in `written`, which a person made in memtui."""
    tracked = git.tracked(repository).union(written)
    paths = sorted(path for path in tracked if not pathname.within(path, layout.MEMORY))
    found = [
        (original, discovery.hosts_of(original, tracked.__contains__), "")
        for original in discovery.discover(repository, paths)
        if not (os.path.isabs(original.path) or original.path.lower().endswith((".json", ".jsonl")))
    ]
    readable = list(_with_includes(repository, found, tracked, includes_of))
    head = git.head(repository) if readable else None
    committed = blobs(repository, head) if head else {}
    listed: Shelves = {}
    for (path, kind, scope, *_), hosts, includer in readable:
        row = (path, str(kind), scope, hosts, committed.get(path, ""), includer)
        listed.setdefault((scope, kind in _LOADED), []).append(row)
    return listed


def _with_includes(
    repository: Repository,
    waiting: list[tuple[Original, tuple[str, ...], str]],
    tracked: set[str],
    includes_of: Callable[[Original], list[str]],
) -> Iterator[tuple[Original, tuple[str, ...], str]]:
    """Yield each document under its real path, followed at last by what it includes."""
    seen, most = set(), len(waiting) + _MOST_INCLUDED
    for original, hosts, includer in waiting:
        on_disk = repository.locate(original.path)
        if not repository.contains(on_disk):
            continue
        original = original._replace(path=repository.resolve(on_disk).path)
        if original.path not in tracked or (original.path, original.scope, hosts) in seen:
            continue
        if not original.path.lower().endswith(
            (".md", ".mdc", ".mdx", ".markdown", ".txt", "rules")
        ):
            continue  # Such as `AGENTS.md -> .env`.
        seen.add((original.path, original.scope, hosts))
        yield original, hosts, includer
        if original.kind in _LOADED and len(waiting) < most:
            waiting += [
                (Original(path, FileKind.INCLUDED, original.scope), hosts, original.path)
                for path in includes_of(original)
            ]


def blobs(repository: Repository, commit: str, paths: Iterable[str] = ()) -> dict[str, str]:
    """Return the hash of each of a commit's files, or of those at or beneath some paths."""
    listed = git.run(repository, "ls-tree", "-r", "-z", commit, *git.literal(paths))
    lines = composed(listed).split("\0")[:-1]
    return {path: about[12:] for about, _, path in (line.partition("\t") for line in lines)}
