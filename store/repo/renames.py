"""Finds the moves that git does not see, because the file changed too much on the way."""

from collections.abc import Iterator, Sequence

from memtui.store.repo import pathname
from memtui.store.repo.diffs import Changed, FileChange

# Every folder may have one of these, so the name alone does not show a move.
_COMMON_NAMES = ("__init__", "index", "readme", "main", "mod")


def with_moves(changes: Sequence[FileChange]) -> Sequence[FileChange]:
    """Return one commit's changes, with each deletion and addition that are one move joined."""
    if len(changes) < 2 or not any(change.how == Changed.DELETED for change in changes):
        return changes
    return list(_paired_by_name(_carried_by_folder(changes)))


def _carried_by_folder(changes: Sequence[FileChange]) -> list[FileChange]:
    """Join a deletion and an addition into a move if the file reappears where its folder went."""
    folders: dict[str, set[str]] = {}
    for how, old, new, *_ in changes:
        while (
            how == Changed.MOVED and old and new and pathname.name_of(old) == pathname.name_of(new)
        ):
            old, new = pathname.parent(old), pathname.parent(new)
            folders.setdefault(old, set()).add(new)
    added = {change.new for change in changes if change.how == Changed.ADDED}
    found = []
    for change in changes:
        if change.how == Changed.DELETED:
            places = (
                pathname.join(there, pathname.below(change.old, above))
                for above in reversed(pathname.ancestors(pathname.parent(change.old)))
                for there in sorted(folders.get(above, ()))
            )
            if new := next((path for path in places if path in added), ""):
                change = change._replace(how=Changed.MOVED, new=new)
                added.remove(new)
        found.append(change)
    return [change for change in found if change.how != Changed.ADDED or change.new in added]


def _paired_by_name(changes: Sequence[FileChange]) -> Iterator[FileChange]:
    """Join a deletion and an addition into a move if they are the only ones of that file name."""
    by_name: dict[tuple[Changed, str], list[FileChange]] = {}
    for change in changes:
        by_name.setdefault((change.how, change.name), []).append(change)
    for change in changes:
        came, went = (
            by_name.get((Changed.ADDED, change.name), []),
            by_name.get((Changed.DELETED, change.name), []),
        )
        is_common = change.name.lower().partition(".")[0] in _COMMON_NAMES
        if (
            change.how not in (Changed.ADDED, Changed.DELETED)
            or len(came) != 1
            or len(went) != 1
            or is_common
        ):
            yield change
        elif change.how == Changed.DELETED:
            yield change._replace(how=Changed.MOVED, new=came[0].new)
