"""One thing that Health found."""

from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.health.code.path_fix import Move
from memtui.store.repo.place import Place

ERRORS = ("unreadable", "secret", "fork", "cycle", "repeated id", "out of sync", "broken rule")
DRIFT = ("moved", "deleted", "drift")


class Fix(NamedTuple):
    action: str
    """One of `fixing.ACTIONS`, or `edit` or `rotate`, which need a person's hand."""
    label: str
    entries: Sequence[Entry] = ()
    places: Sequence[Place] = ()
    """One for each entry, or one for what they are merged into."""
    moves: Sequence[Move] = ()
    """The cited paths to rewrite."""


class Finding(NamedTuple):
    kind: str
    message: str
    entries: Sequence[Entry] = ()
    fixes: Sequence[Fix] = ()
    evidence: Sequence[str] = ()
    commit: str = ""
    """The commit that caused it; `HEAD` for a change that is not committed."""
    paths: Sequence[str] = ()
    """What to show of that commit."""
    line: int = 0

    @property
    def level(self) -> str:
        return "error" if self.kind in ERRORS else "advice"

    @property
    def rank(self) -> int:
        """Errors come first, but what a sync should write depends on the repair of moves."""
        if self.kind == "moved":
            return 1
        if self.kind == "out of sync":
            return 2
        return 0 if self.level == "error" else 3

    @property
    def file(self) -> str:
        if self.entries and not self.line:
            return self.entries[0].file
        return self.paths[0] if self.paths else ""


def confirm_or_archive(entries: Sequence[Entry]) -> list[Fix]:
    return [Fix("confirm", "still true", entries), Fix("archive", "archive", entries)]
