"""Suggests moving a document's sections to narrower places, and says what each move changes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from memtui.store.adopt.split.judge import Judge
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import Action, EntryType
from memtui.store.formats import host_files
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.references import Resolver
from memtui.store.repo.repository import Repository
from memtui.store.slices import slice_text
from memtui.store.slices.select import Slice
from memtui.store.text.titles import CRUMB

# "2. Build", "Step 2: Build", "第2步": a number with at most one word before it.
_NUMBERED = re.compile(r"\W*([^\W\d]*)\W*\d")


class Suggestion(NamedTuple):
    """A narrower place for one entry. Those that share a `move` must be accepted together."""

    entry: Entry
    place: Place
    section: str
    """The trail of the heading that moves, with all that is under it."""
    evidence: list[str]

    @property
    def move(self) -> tuple[str, str, str]:
        return self.entry.scope, _document(self.entry), self.section


def suggest(repository: Repository, tree: Tree, entries: Sequence[Entry]) -> list[Suggestion]:
    """Return a narrower place for each section that seems too wide, in its document's order."""
    documents: dict[tuple[str, str], list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry.order[1:]):
        # What is offered by name costs one line, and is asked for from anywhere.
        if entry.action == Action.ADD and not entry.is_on_request:
            documents.setdefault((entry.scope, _document(entry)), []).append(entry)
    headed = (entry for document in documents.values() for entry in document if _trail(entry))
    resolver = Resolver(repository, tree, (entry.body for entry in headed))
    judges = {scope: Judge(resolver, tree, scope) for scope, _ in documents}
    return [
        suggestion
        for (scope, _), document in documents.items()
        for suggestion in _in_document(judges[scope], document)
    ]


def _in_document(judge: Judge, document: Sequence[Entry]) -> Iterator[Suggestion]:
    """Judge a file's headings, but not its title: a first heading with others under it."""
    trails = [trail for entry in document if (trail := _trail(entry))]
    title = next((trail[:1] for trail in trails if trail[0] == trails[0][0] and trail[1:]), None)
    if all(trail[:1] == title for trail in trails):
        return _under(judge, document, 1)
    is_opened_by_it = _trail(document[0])[:1] == title
    return _under(judge, document, 0, title if is_opened_by_it else None)


def _under(
    judge: Judge, entries: Sequence[Entry], depth: int, title: tuple[str, ...] | None = None
) -> Iterator[Suggestion]:
    """Judge each heading at this depth, and then those under a heading that has no text."""
    parts: dict[tuple[str, ...], list[Entry]] = {}
    for trail, run in groupby(entries, key=lambda entry: _trail(entry)[: depth + 1]):
        if len(trail) > depth:
            parts.setdefault(trail, []).extend(run)
    steps = Counter(_numbering(trail[-1]) for trail in parts)
    for trail, part in parts.items():
        if (numbering := _numbering(trail[-1])) is not None and steps[numbering] > 1:
            continue  # A step of a procedure moves only with the heading over all the steps.
        is_free = trail != title and not any(
            entry.match or entry.forbid or entry.problem for entry in part
        )
        found = is_free and judge.narrower(trail[-1], "\n\n".join(entry.body for entry in part))
        if found and found.place != part[0].place:
            yield from (Suggestion(e, found.place, CRUMB.join(trail), found.evidence) for e in part)
        elif all(_trail(entry) != trail for entry in part):
            yield from _under(judge, part, depth + 1)


def _numbering(heading: str) -> str | None:
    found = _NUMBERED.match(heading)
    return found[1].lower() if found else None


def _trail(entry: Entry) -> tuple[str, ...]:
    headings = entry.title if entry.type == EntryType.GUIDE else entry.context
    return tuple(headings.split(CRUMB)) if headings else ()


def _document(entry: Entry) -> str:
    return entry.path if entry.in_file else imported_from(entry) or entry.file


def files_losing(tree: Tree, suggestion: Suggestion) -> list[str]:
    """Return the files that the entry applies to now, and would not after the move."""
    keeping = set(tree.reached_by(suggestion.place))
    return [path for path in tree.reached_by(suggestion.entry.place) if path not in keeping]


def hosts_losing(suggestion: Suggestion) -> list[str]:
    """Return the hosts that, without hooks, do not load the new place's text on touching a file."""
    return [
        host
        for host, reads in host_files.READS.items()
        if host in (suggestion.entry.agents or host_files.READS)
        and not (reads.rule_folders if suggestion.place.match else reads.nested_after)
    ]


def savings(
    entries: Sequence[Entry], suggestions: Sequence[Suggestion]
) -> list[tuple[str, int, int]]:
    """Name the paths that a move bears on, with their slices' bytes before and after.

    They are the scope that it leaves, and each folder or kind of file that it goes to.
    """
    everything = {entry.id: entry for entry in (*entries, *(s.entry for s in suggestions))}
    moves = {suggestion.entry.id: suggestion.place for suggestion in suggestions}
    paths: dict[str, RepoPath] = {}
    for entry, place, *_ in suggestions:
        # A folder's slice holds whatever could match in it, so a file stands for the rest.
        paths[f"elsewhere in {entry.scope or 'the root'}"] = _file_in(entry.scope, "_")
        folders = [anchor.path for anchor in place.anchors() if anchor.is_folder]
        for folder in folders[:3] if place.match else [place.scope]:
            paths[folder] = _file_in(folder, "_")
        for glob in place.match if not folders else ():
            paths[glob] = _file_in(place.scope, glob.replace("*", "_") + "_" * glob.endswith("/"))

    def total(repo_path: RepoPath, moved: Mapping[str, Place]) -> int:
        held = [e for e in everything.values() if moved.get(e.id, e.place).reaches(repo_path)]
        return slice_text.estimate(Slice(repo_path, held, [], []))

    return [(name, total(path, {}), total(path, moves)) for name, path in paths.items()]


def _file_in(folder: str, name: str) -> RepoPath:
    return RepoPath(pathname.join(folder, name), False)
