"""Tells whether a session touched a path that an entry names or reaches."""

from collections.abc import Sequence
from functools import cache, cached_property

from memtui.store.entries.entry import Entry
from memtui.store.repo import git, pathname, references
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository

_ancestors = cache(pathname.ancestors)


class Touched:
    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths
        self.with_folders = {above for path in paths for above in _ancestors(path)}


class Subjects:
    """What each entry is about: its place, or for one on the root, the paths that it names."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._named: dict[str, frozenset[str]] = {}
        self._reaches = cache(Place.reaches)

    def has_one(self, entry: Entry) -> bool:
        return bool(entry.scope or entry.match or self._named_by(entry))

    def is_touched(self, entry: Entry, touched: Touched) -> bool:
        if entry.match:
            return any(self._reaches(entry.place, RepoPath(p, False)) for p in touched.paths)
        if entry.scope:
            return entry.scope in touched.with_folders
        return not self._named_by(entry).isdisjoint(touched.with_folders)

    def _named_by(self, entry: Entry) -> frozenset[str]:
        """A document that it names is further reading, and not what it is about."""
        if entry.id not in self._named:
            names = references.path_names(f"{entry.headline}\n{entry.body}")
            paths = (path for name in names for path in self._resolver.ending_in(name))
            self._named[entry.id] = frozenset(filter(references.is_code, paths))
        return self._named[entry.id]

    @cached_property
    def _resolver(self) -> references.Resolver:
        return references.Resolver(self._repository, Tree(sorted(git.tracked(self._repository))))
