"""Which entries could move to a narrower scope, and what that would save."""

from collections.abc import Sequence

from memtui.store import layout, slice_text
from memtui.store.entry import Entry
from memtui.store.evidence import imported_from
from memtui.store.mentions import Resolver
from memtui.store.places import Place
from memtui.store.repository import Repository, Target
from memtui.store.scope_judge import Judge
from memtui.store.scope_judge import Suggestion as Suggestion
from memtui.store.slices import Slice
from memtui.store.tree import Tree


def suggest(repository: Repository, tree: Tree, entries: Sequence[Entry]) -> list[Suggestion]:
    """For those of the entries that seem too wide. Order is that of the files they came from."""
    open_to_it = [e for e in entries if not (e.match or e.forbid or e.problem or e.action != "add")]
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
        target.folder
        for s in suggestions
        for target in s.place.anchors()[:1] or [Target(s.place.scope, True)]
    }
    before: dict[Place, list[Entry]] = {}
    after: dict[Place, list[Entry]] = {}
    for entry in entries:
        before.setdefault(entry.place, []).append(entry)
        after.setdefault(moves.get(entry.file, entry.place), []).append(entry)

    def total(places: dict[Place, list[Entry]], folder: str) -> int:
        target = Target(folder, True)
        held = [
            entry
            for place, own in places.items()
            if layout.within(folder, place.scope) and place.reaches(target)
            for entry in own
        ]
        return slice_text.estimate(Slice(target, held, [], []))

    return [(folder, total(before, folder), total(after, folder)) for folder in sorted(folders)]
