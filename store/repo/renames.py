"""The files that commits changed, from git's raw output, with the moves that git does not see."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.store.repo import pathname
from memtui.store.repo.pathname import composed

# Every folder may have one of these, so the name alone does not show a move.
_COMMON_NAMES = ("__init__", "index", "readme", "main", "mod")


class FileChange(NamedTuple):
    status: str
    """Git's letter: A, M, D or R."""
    old: str
    new: str
    blob: str
    """What the file held before."""

    @property
    def name(self) -> str:
        return pathname.name_of(self.old or self.new)


def parse(output: str) -> dict[str, list[FileChange]]:
    """The output of `--raw -z --format=%x01%H`, by commit."""
    commits: dict[str, list[FileChange]] = {}
    fields = iter(composed(output).split("\0"))
    changes: list[FileChange] = []
    for field in (field.lstrip("\n") for field in fields):
        if field.startswith("\1"):
            changes = commits[field[1:]] = []
        elif field:
            _, _, blob, _, status = field.split()
            old = next(fields)
            new = next(fields) if status[0] in "RC" else old
            status = {"C": "A", "T": "M"}.get(status[0], status[0])
            if status == "A":
                old = ""
            elif status == "D":
                new = ""
            changes.append(FileChange(status, old, new, blob))
    return commits


def with_moves(changes: Sequence[FileChange]) -> Sequence[FileChange]:
    """One commit's changes, with a deletion and an addition joined wherever they are one move."""
    if len(changes) < 2 or not any(change.status == "D" for change in changes):
        return changes
    return list(_paired_by_name(_carried_by_folder(changes)))


def _carried_by_folder(changes: Sequence[FileChange]) -> list[FileChange]:
    """A file that reappears where its folder went has moved with it, however it changed."""
    folders: dict[str, set[str]] = {}
    for status, old, new, _ in changes:
        while status == "R" and old and new and pathname.name_of(old) == pathname.name_of(new):
            old, new = pathname.parent(old), pathname.parent(new)
            folders.setdefault(old, set()).add(new)
    added = {change.new for change in changes if change.status == "A"}
    found = []
    for change in changes:
        if change.status == "D":
            places = (
                pathname.join(there, pathname.below(change.old, above))
                for above in reversed(pathname.ancestors(pathname.parent(change.old)))
                for there in sorted(folders.get(above, ()))
            )
            if new := next((path for path in places if path in added), ""):
                change = change._replace(status="R", new=new)
                added.remove(new)
        found.append(change)
    return [change for change in found if change.status != "A" or change.new in added]


def _paired_by_name(changes: Sequence[FileChange]) -> Iterator[FileChange]:
    """A file that vanishes as the only one of its name appears has moved, however it changed."""
    by_name: dict[tuple[str, str], list[FileChange]] = {}
    for change in changes:
        by_name.setdefault((change.status, change.name), []).append(change)
    for change in changes:
        came, went = by_name.get(("A", change.name), []), by_name.get(("D", change.name), [])
        is_common = change.name.lower().partition(".")[0] in _COMMON_NAMES
        if change.status not in "AD" or len(came) != 1 or len(went) != 1 or is_common:
            yield change
        elif change.status == "D":
            yield change._replace(status="R", new=came[0].new)
