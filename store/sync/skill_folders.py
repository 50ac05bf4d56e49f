"""Copies the scripts and other files that lie beside an imported skill."""

import shutil
from functools import cached_property

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.repo import git, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.storage.change import Change
from memtui.store.sync.file_texts import FileTexts


class SkillFolders:
    def __init__(self, change: Change, files: FileTexts) -> None:
        self._change, self._files = change, files
        self._copies: dict[str, str] = {}

    def copy(self, skill: Entry, folder: str) -> None:
        for source, copy in self._beside(skill, folder).items():
            self._change.put(copy, self._files.data(source))
            self._copies[copy] = source

    def remove(self, skill: Entry, folder: str) -> None:
        """Remove the copies that nobody has changed."""
        for source, copy in self._beside(skill, folder).items():
            if self._files.data(copy) == self._files.data(source):
                self._change.put(copy, None)

    def copy_modes(self) -> None:
        """Make the copies of scripts executable, once they are on disk."""
        for copy, source in self._copies.items():
            shutil.copymode(*map(self._change.repository.locate, (source, copy)))

    @cached_property
    def _tree(self) -> Tree:
        return Tree(git.files(self._change.repository))

    def _beside(self, skill: Entry, folder: str) -> dict[str, str]:
        original = imported_from(skill)
        home = pathname.parent(original)
        if not (original.endswith("/SKILL.md") and self._files.data(original)):
            return {}
        pairs = (
            (path, self._files.real(pathname.join(folder, pathname.below(path, home))))
            for path in self._tree.beneath(home)
            if path != original and self._files.is_file(path)
        )
        return {path: copy for path, copy in pairs if copy and copy != self._files.real(path)}
