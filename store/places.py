"""Where an entry applies: a scope folder, perhaps narrowed by globs."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from memtui.store import globs, layout
from memtui.store.errors import Refusal
from memtui.store.repository import Target


class Place(NamedTuple):
    scope: str = ""
    match: tuple[str, ...] = ()

    @classmethod
    def of(cls, targets: Sequence[Target], narrowing: Sequence[str] = ()) -> "Place":
        """The place that reaches these files, and what fits `narrowing` in these folders."""
        if any(".git" in target.path.lower().split("/") for target in targets):
            raise Refusal("nothing inside .git can be a scope")
        folders = {target.path for target in targets if target.is_folder}
        targets = sorted(
            target
            for target in set(targets)
            if not target.path or folders.isdisjoint(layout.ancestors(layout.parent(target.path)))
        )
        common = posixpath.commonpath([target.folder for target in targets] or [""])
        # A repository's own `.archive` folder would be mistaken for the scope's archive.
        scope = next(
            s for s in reversed(layout.ancestors(common)) if not layout.is_archive(f"/{s}")
        )
        if targets in ([], [Target(scope, True)]):
            return cls(scope, tuple(narrowing))
        match: list[str] = []
        for target in targets:
            anchor = "/" + globs.escape(layout.below(target.path, scope))
            if not target.is_folder:
                match.append(anchor)
                continue
            if all(glob.startswith("!") for glob in narrowing):
                match.append(anchor + "/")
            match += [_beneath(anchor, glob) for glob in narrowing]
        return cls(scope, tuple(match))

    @classmethod
    def covering(cls, places: Sequence["Place"]) -> "Place":
        """A place that reaches all that these do."""
        if len(set(places)) == 1:
            return places[0]
        targets: list[Target] = []
        for place in places:
            is_named = place.match and len(place.anchors()) == len(place.match)
            targets += place.anchors() if is_named else [Target(place.scope, True)]
        return cls.of(targets)

    def moved_to(self, targets: Sequence[Target]) -> "Place":
        """Replace the path anchors and keep the other globs."""
        kept = [rest for glob in self.match if (rest := _without_anchor(glob))]
        return Place.of(targets, list(dict.fromkeys(kept)))

    def reaches(self, target: Target) -> bool:
        """Whether it applies to the file, or to anything at or beneath the folder's own level."""
        return layout.within(target.path, self.scope) and (
            not self.match
            or globs.fits(
                self.match, layout.below(target.path, self.scope), is_folder=target.is_folder
            )
        )

    def anchors(self) -> list[Target]:
        """The files and folders that the globs name outright."""
        return [
            Target(layout.join(self.scope, path.strip("/")), path.endswith("/"))
            for glob in self.match
            if glob.startswith("/") and (path := globs.literal(glob))
        ]

    def __str__(self) -> str:
        anchors = self.anchors()
        if anchors and len(anchors) == len(self.match):
            return ", ".join(target.path for target in anchors)
        where = self.scope or "the root"
        return f"{where} ({', '.join(self.match)})" if self.match else where


def _beneath(anchor: str, glob: str) -> str:
    sign, glob = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    at_any_depth = "/" not in glob.rstrip("/")
    return f"{sign}{anchor}/{'**/' if at_any_depth else ''}{glob.lstrip('/')}"


def _without_anchor(glob: str) -> str:
    """Undo `_beneath`: nothing is left of a bare anchor, and other globs stay as they are."""
    if glob.startswith("/") and globs.literal(glob):
        return ""
    sign = "!" if glob.startswith("!") else ""
    anchor, found, rest = glob.removeprefix("!").partition("/**/")
    if found and anchor.startswith("/") and globs.literal(anchor) and "/" not in rest.rstrip("/"):
        return sign + rest
    return glob
