"""The repository's files as a tree. It stays one sorted list: a folder is a range of it."""

from bisect import bisect_left, bisect_right
from functools import cached_property

from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place


class Tree:
    """Answers questions about files and folders from a sorted list of file paths."""

    def __init__(self, files: list[str]) -> None:
        """Wrap a list of file paths, which must already be sorted."""
        self.files = files

    def beneath(self, folder: str) -> list[str]:
        """Return the files in the folder, at any depth."""
        return self.files[slice(*self.range(folder))]

    def count(self, folder: str) -> int:
        start, end = self.range(folder)
        return end - start

    def children(self, folder: str) -> list[RepoPath]:
        position, end = self.range(folder)
        skip = len(folder) + 1 if folder else 0
        found = []
        while position < end:
            path = self.files[position]
            cut = path.find("/", skip)
            if cut < 0:
                found.append(RepoPath(path, False))
                position = bisect_right(self.files, path, position)
            else:
                found.append(RepoPath(path[:cut], True))
                position = bisect_left(self.files, path[:cut] + "0", position)
        return found

    def has(self, repo_path: RepoPath) -> bool:
        if repo_path.is_folder:
            start, end = self.range(repo_path.path)
            return start < end or not repo_path.path
        position = bisect_left(self.files, repo_path.path)
        return self.files[position : position + 1] == [repo_path.path]

    def reached_by(self, place: Place) -> list[str]:
        """The files that an entry in this place applies to."""
        if not place.match:
            return self.beneath(place.scope)
        anchors = place.anchors()
        if len(anchors) < len(place.match):
            return [
                path for path in self.beneath(place.scope) if place.reaches(RepoPath(path, False))
            ]
        named = {anchor.path for anchor in anchors if self.has(anchor._replace(is_folder=False))}
        return sorted(named.union(*(self.beneath(anchor.path) for anchor in anchors)))

    def reaches_any(self, place: Place) -> bool:
        return any(place.reaches(RepoPath(path, False)) for path in self.beneath(place.scope))

    @cached_property
    def folders(self) -> list[str]:
        direct = {pathname.parent(path) for path in self.files}
        return sorted({above for folder in direct for above in pathname.ancestors(folder)} - {""})

    def range(self, folder: str) -> tuple[int, int]:
        """Return where the files beneath the folder start and end in `files`."""
        if not folder:
            return 0, len(self.files)
        # "0" is the character after "/".
        return bisect_left(self.files, folder + "/"), bisect_left(self.files, folder + "0")
