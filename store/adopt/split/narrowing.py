"""Finds the entries that could move to a narrower scope, and what that would save."""

from collections.abc import Sequence

from memtui.store.adopt.split.judge import Judge
from memtui.store.adopt.split.judge import Suggestion as Suggestion
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import Action
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.references import Resolver
from memtui.store.repo.repository import Repository
from memtui.store.slices import slice_text
from memtui.store.slices.select import Slice


def suggest(repository: Repository, tree: Tree, entries: Sequence[Entry]) -> list[Suggestion]:
    """Return a narrower place for each entry that seems too wide, in its original's order."""
    open_to_it = [
        e for e in entries if not (e.match or e.forbid or e.problem or e.action != Action.ADD)
    ]
    resolver = Resolver(repository, tree, (entry.body for entry in open_to_it))
    documents: dict[tuple[str, str], list[Entry]] = {}
    for entry in sorted(open_to_it, key=lambda entry: entry.order[1:]):
        file = imported_from(entry)
        documents.setdefault((entry.scope, file), []).append(entry)
    return [
        suggestion
        for (scope, _), document in documents.items()
        for suggestion in Judge(resolver, tree, scope, document).suggestions()
    ]


def savings(
    entries: Sequence[Entry], suggestions: Sequence[Suggestion]
) -> list[tuple[str, int, int]]:
    """The bytes that each affected folder's slice holds before and after, as Browse counts."""
    moves = {suggestion.entry.file: suggestion.place for suggestion in suggestions}
    folders = {s.entry.scope for s in suggestions} | {
        repo_path.folder
        for s in suggestions
        for repo_path in s.place.anchors()[:1] or [RepoPath(s.place.scope, True)]
    }
    before: dict[Place, list[Entry]] = {}
    after: dict[Place, list[Entry]] = {}
    for entry in entries:
        before.setdefault(entry.place, []).append(entry)
        after.setdefault(moves.get(entry.file, entry.place), []).append(entry)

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
