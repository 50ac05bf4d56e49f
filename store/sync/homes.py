"""Says which targets sync may write at all, and in which folder a scope's entries go."""

import os
from collections.abc import Container, Sequence
from functools import cached_property

from memtui.store.formats import discovery, host_text
from memtui.store.formats.safe_folders import SafeFolders
from memtui.store.repo import git, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.sync import sync_targets
from memtui.store.sync.file_texts import FileTexts


class Homes:
    def __init__(
        self, files: FileTexts, targets: Sequence[str], tree: Tree | None, ignored: git.Ignored
    ) -> None:
        self.files, self._repository, self._given_tree = files, files.repository, tree
        self._ignored = ignored
        paths = {name: path for name, (path, _) in sync_targets.LISTS.items()}
        paths |= sync_targets.NESTED | {n: f"{f}/" for n, f in sync_targets.RULES.items()}
        self.closed = {n: why for n in targets if n in paths and (why := self.obstacle(paths[n]))}
        """The targets that cannot be written, each with the reason."""
        self.targets = [name for name in targets if name not in self.closed]
        self._names = [file for name, file in sync_targets.NESTED.items() if name in self.targets]
        self._homes = {"": ""}

    def obstacle(self, path: str) -> str:
        """Return why sync must not write this file, or "" if it may."""
        text = self.files.text(path)
        if host_text.BEGIN in text:
            return ""
        if discovery.is_generated(text):
            return f"{path} is generated, so sync does not write it."
        if (
            self.files.real(path)
            and path in self._ignored
            and not discovery.other_case(self._repository, path)
        ):
            return f"Git ignores {path}, so sync does not write it."
        return ""

    def of(self, scope: str) -> str:
        """Return the scope whose instruction files hold this one's entries."""
        if scope not in self._homes:
            self._homes[scope] = scope if self._can_hold(scope) else self.of(pathname.parent(scope))
        return self._homes[scope]

    def among(self, homes: Container[str], scope: str) -> str | None:
        """Return the scope's home if it is one of these homes. It looks at few folders."""
        way = pathname.ancestors(scope)
        for at in reversed(range(len(way))):
            if way[at] in homes:
                is_its = all(self.of(folder) == way[at] for folder in way[at + 1 :])
                return way[at] if is_its else None
        return None

    def is_folder(self, scope: str) -> bool:
        return os.path.isdir(self._repository.locate(self._repository.spellings(scope)[0]))

    def _can_hold(self, scope: str) -> bool:
        paths = [pathname.join(scope, name) for name in self._names]
        if all(map(self.files.is_synced, paths)):
            return True
        # The writer says why a missing folder, or another repository's, gets no file.
        if not self.is_folder(scope) or self.files.why_not_ours(paths[0]):
            return True
        if self.files.real(scope) != scope:  # Git says nothing about a path through a link.
            return True
        if any(map(self.obstacle, paths)):
            return False
        has_file = any(map(self.files.is_file, paths))
        return has_file or scope in self._safe_folders

    @cached_property
    def _safe_folders(self) -> SafeFolders:
        return SafeFolders(self._given_tree or Tree(git.files(self._repository)))
