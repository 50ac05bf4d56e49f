"""Reads the files chosen for an import, and groups files into the sources that a person chooses."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memtui.store.adopt.passages import Passage, passages
from memtui.store.formats import discovery, dispatch, host_homes
from memtui.store.formats.candidate import Reading
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import git, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.repository import Repository
from memtui.store.text.secrets import Redactor

_OF_HOSTS = (FileKind.INSTRUCTIONS, FileKind.RULE_FILE)
_FOLDER = {
    FileKind.SKILL: r"(?i)(?:.*?/)??skills/",
    FileKind.NOTEBOOK: r"(?i).*?(?:memories|memory-bank)/",
    FileKind.RULE_FILE: ".*/",
    FileKind.RECORD: ".*/",
    FileKind.AUTO_MEMORY: ".*/",
    FileKind.MULCH: ".*/",
}


class ImportSource(NamedTuple):
    """A file, or a folder of files of one kind, with what importing it would file."""

    name: str
    originals: list[Original]
    new: list[Passage]

    @property
    def size(self) -> int:
        return sum(len(passage.candidate.body.encode(errors="replace")) for passage in self.new)


@dataclass
class Harvest:
    """All that the chosen files hold."""

    redactor: Redactor
    passages: list[Passage] = field(default_factory=list)
    events: list[dict[str, str]] = field(default_factory=list)
    my_events: list[dict[str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: int = 0
    failed: bool = False
    """A whole file could not be read."""


def read(repository: Repository, tree: Tree, chosen: Sequence[Original]) -> Harvest:
    """Read the chosen files and their includes.

    The hosts' other files are read too, since they tell whom these are for and what is a copy.
    """
    harvest = Harvest(Redactor(keep_lines=True))
    brought_by = {original.path: original.path for original in chosen}
    others = []
    if any(original.kind in _OF_HOSTS for original in chosen):
        found = discovery.discover(repository, tree.files)
        others = [o for o in found if o.kind in _OF_HOSTS and o.path not in brought_by]
    readings = list(dispatch.read_all(repository, tree, [*chosen, *others], harvest.redactor))
    _follow(repository, brought_by, readings)
    for original, reading in readings:
        if original.path not in brought_by:
            continue
        if isinstance(reading, str):
            harvest.problems.append(f"{original.path}: {reading}")
            harvest.failed = True
            continue
        harvest.files += 1
        is_mine = _is_mine(repository, tree, original)
        (harvest.my_events if is_mine else harvest.events).extend(reading.events)
        harvest.problems += [f"{original.path}, {problem}" for problem in reading.problems]
        if reading.is_generated:
            harvest.notes.append(f"{original.path} is generated; what it copies is counted once.")
        for passage in passages(original, reading.candidates):
            passage.brought_by = brought_by[original.path]
            passage.is_mine = is_mine
            harvest.passages.append(passage)
    return harvest


def _is_mine(repository: Repository, tree: Tree, original: Original) -> bool:
    """Whether a file is in the home folder or a host's own, or is one that git ignores."""
    path = dispatch.real_path(repository, original.path)
    if not repository.contains(path):
        homes = tuple(os.path.join(home, "") for home in host_homes.chosen())
        paths = (path, original.path)
        return original.kind == FileKind.AUTO_MEMORY or any(p.startswith(homes) for p in paths)
    file = repository.resolve(path)
    if tree.has(file) or repository.inner_repository(file.folder):
        return False
    return git.is_ignored(repository, file.path)


def _follow(
    repository: Repository,
    brought_by: dict[str, str],
    readings: Sequence[tuple[Original, Reading | str]],
) -> None:
    """Add each file that a chosen one includes or is a link to."""
    includes = {o.path: found.includes for o, found in readings if isinstance(found, Reading)}
    read_as = {dispatch.real_path(repository, path): path for path in reversed(includes)}
    waiting = list(brought_by)
    while waiting:
        path = waiting.pop()
        same = read_as.get(dispatch.real_path(repository, path), path)
        for other in includes.get(path, [same]):
            if other not in brought_by:
                brought_by[other] = brought_by[path]
                waiting.append(other)


def grouped(originals: Sequence[Original], new: Sequence[Passage]) -> list[ImportSource]:
    """Return the sources, outermost instruction files first. A copy counts for each that has it."""
    kinds = list(FileKind)
    by_name: dict[str, ImportSource] = {}
    by_path: dict[str, ImportSource] = {}
    for original in sorted(
        originals, key=lambda o: (kinds.index(o.kind), len(pathname.ancestors(o.scope)), o.path)
    ):
        folder = re.match(_FOLDER.get(original.kind, ".*"), original.path)
        name = folder[0] if folder else original.path
        by_path[original.path] = by_name.setdefault(name, ImportSource(name, [], []))
        by_path[original.path].originals.append(original)
    for passage in new:
        for name in {by_path[copy.brought_by].name for copy in (passage, *passage.copies)}:
            by_name[name].new.append(passage)
    return list(by_name.values())
