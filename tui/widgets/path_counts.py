"""Counts the entries at or below each path. Only the paths on screen are ever counted."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage.catalog import Catalog


class Tally:
    """The number of entries at or below a path, as `tally[path]`.

    The scopes are kept sorted, so a folder's count is the sum of a range.
    """

    def __init__(self, held: Mapping[str, int], entries: Iterable[Entry] = ()) -> None:
        """`held` counts each scope's own. `entries` must include those whose globs name paths."""
        self._scopes = Tree(sorted([scope + "/" for scope in held]))
        self._before = [0, *accumulate([held[scope[:-1]] for scope in self._scopes.files])]
        self._on_the_way: Counter[str] = Counter()
        self.anchors: set[RepoPath] = set()
        for entry in entries:
            if _names_paths(entry):
                anchors = entry.place.anchors()
                self.anchors.update(anchors)
                paths = {up for anchor in anchors for up in pathname.ancestors(anchor.path)}
                self._on_the_way.update(paths.difference(pathname.ancestors(entry.scope)))

    def __getitem__(self, path: str) -> int:
        start, end = self._scopes.range(path)
        return self._before[end] - self._before[start] + self._on_the_way[path]

    def folders_in(self, folder: str) -> list[RepoPath]:
        return [child for child in self._scopes.children(folder) if child.is_folder and child.path]


class TreeCounts:
    def __init__(self, catalog: Catalog, originals: Sequence[str]) -> None:
        sections = (section for section in catalog.sections if not section.is_on_request)
        self.live = Tally(catalog.live_in, [*catalog.picked(_live_naming_paths), *sections])
        proposed = [proposal for proposal in catalog.inbox if not proposal.problem]
        self.proposed = Tally(Counter(proposal.scope for proposal in proposed), proposed)
        self.troubled = Tally(Counter(entry.scope for entry in catalog.picked(_troubled)))
        self.originals = Counter(up for path in originals for up in pathname.ancestors(path))
        files = (RepoPath(path, False) for path in originals)
        self._named = _by_parent([*self.live.anchors, *self.proposed.anchors, *files])

    def children(self, folder: str) -> set[RepoPath]:
        """The paths in the folder that have memory. They may not be in the work tree."""
        tallies = (self.live, self.proposed, self.troubled)
        folders = {child for tally in tallies for child in tally.folders_in(folder)}
        return folders | self._named.get(folder, set())


def _names_paths(entry: Entry) -> bool:
    return bool(entry.match) and any(glob[0] == "/" for glob in entry.match)


def _live_naming_paths(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if _names_paths(entry) and entry.status == Status.LIVE]


def _troubled(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.problem or entry.conflicts]


def _by_parent(repo_paths: Iterable[RepoPath]) -> dict[str, set[RepoPath]]:
    children: dict[str, set[RepoPath]] = {}
    for repo_path in repo_paths:
        while repo_path.path:
            parent = pathname.parent(repo_path.path)
            children.setdefault(parent, set()).add(repo_path)
            repo_path = RepoPath(parent, True)
    return children
