"""Suggests moving a document's sections to narrower places, and says what each move changes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memtui.store.adopt.split.judge import Judge
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import ON_DEMAND, Action, EntryType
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
        if entry.action == Action.ADD and entry.type not in ON_DEMAND:
            documents.setdefault((entry.scope, _document(entry)), []).append(entry)
    headed = (entry for document in documents.values() for entry in document if _trail(entry))
    resolver = Resolver(repository, tree, (entry.body for entry in headed))
    judges = {scope: Judge(resolver, tree, scope) for scope, _ in documents}
    return [
        suggestion
        for (scope, _), document in documents.items()
        for suggestion in _under(judges[scope], document, 1 if _has_title(document) else 0)
    ]


def _under(judge: Judge, entries: Sequence[Entry], depth: int) -> Iterator[Suggestion]:
    """Judge each heading at this depth, and then those under a heading that has no text."""
    parts: dict[tuple[str, ...], list[Entry]] = {}
    for trail, run in groupby(entries, key=lambda entry: _trail(entry)[: depth + 1]):
        if len(trail) > depth:
            parts.setdefault(trail, []).extend(run)
    steps = Counter(_numbering(trail[-1]) for trail in parts)
    for trail, part in parts.items():
        if (numbering := _numbering(trail[-1])) is not None and steps[numbering] > 1:
            continue  # A step of a procedure moves only with the heading over all the steps.
        is_free = not any(entry.match or entry.forbid or entry.problem for entry in part)
        found = is_free and judge.narrower(trail[-1], "\n\n".join(entry.body for entry in part))
        if found and found.place != part[0].place:
            yield from (Suggestion(e, found.place, CRUMB.join(trail), found.evidence) for e in part)
        elif all(_trail(entry) != trail for entry in part):
            yield from _under(judge, part, depth + 1)


def _has_title(document: Sequence[Entry]) -> bool:
    """Whether one heading stands over all the others. It names the file, and not a part of it."""
    trails = [trail for entry in document if (trail := _trail(entry))]
    return len({trail[0] for trail in trails}) == 1 and any(len(trail) > 1 for trail in trails)


def _numbering(heading: str) -> str | None:
    found = _NUMBERED.match(heading)
    return found[1].lower() if found else None


def _trail(entry: Entry) -> tuple[str, ...]:
    headings = entry.title if entry.type == EntryType.GUIDE else entry.context
    return tuple(headings.split(CRUMB)) if headings else ()


def _document(entry: Entry) -> str:
    return imported_from(entry) or entry.file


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
    """The bytes that each affected folder's slice holds before and after, as Browse counts."""
    moves = {suggestion.entry.id: suggestion.place for suggestion in suggestions}
    folders = {s.entry.scope for s in suggestions} | {
        repo_path.folder
        for s in suggestions
        for repo_path in s.place.anchors()[:1] or [RepoPath(s.place.scope, True)]
    }
    before: dict[Place, list[Entry]] = {}
    after: dict[Place, list[Entry]] = {}
    for entry in entries:
        before.setdefault(entry.place, []).append(entry)
        after.setdefault(moves.get(entry.id, entry.place), []).append(entry)

    def total(places: dict[Place, list[Entry]], folder: str) -> int:
        repo_path = RepoPath(folder, True)
        held = [
            entry
            for place, own in places.items()
            if pathname.within(folder, place.scope) and place.reaches(repo_path)
            for entry in own
        ]
        return slice_text.estimate(Slice(repo_path, held, [], []))

    return [(folder, total(before, folder), total(after, folder)) for folder in sorted(folders)]
