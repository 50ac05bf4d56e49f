"""Where an entry applies: a scope folder, perhaps narrowed by globs."""

import posixpath
from collections.abc import Sequence

from memtui.store.errors import Refusal
from memtui.store.light import NamedTuple
from memtui.store.repo import globs, layout, pathname
from memtui.store.repo.pathname import RepoPath

NOT_DOCUMENTS = ("!*.md", "!*.mdx", "!*.mdc", "!*.rst", "!*.txt", "!.*rules")
"""The globs that keep a rule on code from the files that may state it."""


class Place(NamedTuple):
    """A scope, and the globs that narrow it."""

    scope: str = ""
    match: tuple[str, ...] = ()

    @classmethod
    def of(cls, repo_paths: Sequence[RepoPath], narrowing: Sequence[str] = ()) -> "Place":
        """Return the place that covers these paths, with `narrowing` globs applied to folders."""
        if any(".git" in repo_path.path.lower().split("/") for repo_path in repo_paths):
            raise Refusal("nothing inside .git can be a scope")
        folders = {repo_path.path for repo_path in repo_paths if repo_path.is_folder}
        repo_paths = sorted(
            repo_path
            for repo_path in set(repo_paths)
            if not repo_path.path
            or folders.isdisjoint(pathname.ancestors(pathname.parent(repo_path.path)))
        )
        common = posixpath.commonpath([repo_path.folder for repo_path in repo_paths] or [""])
        # A repository's own `.archive` folder would be mistaken for the scope's archive.
        scope = next(
            s for s in reversed(pathname.ancestors(common)) if not layout.is_archive(f"/{s}")
        )
        if repo_paths in ([], [RepoPath(scope, True)]):
            return cls(scope, tuple(narrowing))
        match: list[str] = []
        for repo_path in repo_paths:
            anchor = "/" + globs.escape(pathname.below(repo_path.path, scope))
            if not repo_path.is_folder:
                match.append(anchor)
                continue
            if all(glob.startswith("!") for glob in narrowing):
                match.append(anchor + "/")
            match += [_beneath(anchor, glob) for glob in narrowing]
        return cls(scope, tuple(match))

    @classmethod
    def covering(cls, places: Sequence["Place"]) -> "Place":
        """Return one place that applies wherever any of these does."""
        if len(set(places)) == 1:
            return places[0]
        repo_paths: list[RepoPath] = []
        for place in places:
            is_named = place.match and len(place.anchors()) == len(place.match)
            repo_paths += place.anchors() if is_named else [RepoPath(place.scope, True)]
        return cls.of(repo_paths)

    def moved_to(self, repo_paths: Sequence[RepoPath]) -> "Place":
        """Return this place moved to other paths, keeping the globs that name no fixed path."""
        kept = [rest for glob in self.match if (rest := _without_anchor(glob))]
        if len(repo_paths) == 1 and pathname.within(folder := repo_paths[0].path, self.scope):
            kept = [_from_inside(pathname.below(folder, self.scope), glob) for glob in kept]
        return Place.of(repo_paths, list(dict.fromkeys(kept)))

    def reaches(self, repo_path: RepoPath) -> bool:
        """Whether it applies to the file, or for a folder in its scope, could apply inside it."""
        return pathname.within(repo_path.path, self.scope) and (
            not self.match
            or globs.fits(
                self.match,
                pathname.below(repo_path.path, self.scope),
                is_folder=repo_path.is_folder,
            )
        )

    def anchors(self) -> list[RepoPath]:
        """Return the files and folders that the globs name exactly, with no wildcard."""
        return [
            RepoPath(pathname.join(self.scope, path.strip("/")), path.endswith("/"))
            for glob in self.match
            if glob.startswith("/") and (path := globs.literal(glob))
        ]

    def __str__(self) -> str:
        anchors = self.anchors()
        if anchors and len(anchors) == len(self.match):
            return ", ".join(repo_path.path for repo_path in anchors)
        where = self.scope or "the root"
        listed = ", ".join(self.match).replace(", ".join(NOT_DOCUMENTS), "not documents")
        return f"{where} ({listed})" if self.match else where


def _beneath(anchor: str, glob: str) -> str:
    sign, glob = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    at_any_depth = "/" not in glob.rstrip("/")
    return f"{sign}{anchor}/{'**/' if at_any_depth else ''}{glob.lstrip('/')}"


def _from_inside(folder: str, glob: str) -> str:
    """Return a glob that leads through the folder as it reads from there. Any other stays."""
    sign = "!" if glob.startswith("!") else ""
    path, way = glob.removeprefix("!").lstrip("/"), globs.escape(folder) + "/"
    return f"{sign}/{path.removeprefix(way) or '**'}" if path.startswith(way) else glob


def _without_anchor(glob: str) -> str:
    """Strip the fixed path that `_beneath` put before a glob. A bare path gives ""."""
    if glob.startswith("/") and globs.literal(glob):
        return ""
    sign = "!" if glob.startswith("!") else ""
    anchor, found, rest = glob.removeprefix("!").partition("/**/")
    if found and anchor.startswith("/") and globs.literal(anchor) and "/" not in rest.rstrip("/"):
        return sign + rest
    return glob
