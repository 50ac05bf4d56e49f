"""The types for a finding (one thing that Health reports) and its fixes."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.repo.place import Place

if TYPE_CHECKING:
    from memtui.store.entries.drafted_rule import DraftedRule
    from memtui.store.slices.waiting import Deferrable


class FindingKind(StrEnum):
    """The kind of problem that a finding reports."""

    UNREADABLE = "unreadable"
    MERGE_CONFLICT = "merge conflict"
    SECRET = "secret"
    FORK = "fork"
    CYCLE = "cycle"
    REPEATED_ID = "repeated id"
    OUT_OF_SYNC = "out of sync"
    BROKEN_RULE = "broken rule"
    ALTERED_SOURCE = "altered source"
    VOID_OVERRIDE = "void override"
    SHARED_ID = "shared id"
    WARNING = "warning"
    MOVED = "moved"
    DELETED = "deleted"
    DRIFT = "drift"
    OUTDATED_COPY = "outdated copy"
    UNCOMMITTED = "uncommitted"
    FRAGMENTS = "fragments"
    CANNOT_TELL = "cannot tell"
    NO_FILES = "no files"
    DUPLICATE = "duplicate"
    ALIKE = "alike"
    SIBLINGS = "siblings"
    CONTRADICTION = "contradiction"
    UNKNOWN_KEY = "unknown key"
    STALE = "stale"
    OVER_BUDGET = "over budget"
    UNUSED = "unused"
    ONE_TASK = "one task"
    DEAD_POINTER = "dead pointer"
    LOST = "lost"
    UNMERGED = "unmerged"
    OWNERS = "owners"
    DRAFTED_RULE = "drafted rule"
    OUTDATED_RULE = "outdated rule"


class Level(StrEnum):
    """How serious a finding is. An error fails `memtui check`; advice does not."""

    ERROR = "error"
    ADVICE = "advice"


class FixAction(StrEnum):
    """How a finding is put right."""

    ARCHIVE = "archive"
    RESCOPE = "rescope"
    CONFIRM = "confirm"
    MERGE = "merge"
    REWORD = "reword"
    SEPARATE = "separate"
    UNCYCLE = "uncycle"
    REDACT = "redact"
    KEEP_SECRET = "keep secret"
    DETACH = "detach"
    REJOIN = "rejoin"
    CORRECT_KEYS = "correct keys"
    SET_WHEN = "set when"
    KEEP_SENDING = "keep sending"
    REFILE = "refile"
    FORGET = "forget"
    SYNC = "sync"
    STOP_USING = "stop using"
    MIRROR_OWNERS = "mirror owners"
    ACCEPT_RULE = "accept rule"
    DISMISS_RULE = "dismiss rule"
    EDIT = "edit"
    """This and the next two need a person's hand."""
    CHOOSE = "choose"
    ROTATE = "rotate"


ERRORS = (
    FindingKind.UNREADABLE,
    FindingKind.MERGE_CONFLICT,
    FindingKind.SECRET,
    FindingKind.FORK,
    FindingKind.CYCLE,
    FindingKind.REPEATED_ID,
    FindingKind.OUT_OF_SYNC,
    FindingKind.BROKEN_RULE,
    FindingKind.ALTERED_SOURCE,
    FindingKind.VOID_OVERRIDE,
)
DRIFT = (FindingKind.MOVED, FindingKind.DELETED, FindingKind.DRIFT, FindingKind.OUTDATED_COPY)
UNCOMMITTED = "HEAD"
"""The `commit` of a change that is only in the work tree."""
Move = tuple[str, str]
"""A path as it was, and as it is now. Both are from the root."""


class Fix(NamedTuple):
    action: FixAction
    label: str
    entries: Sequence[Entry] = ()
    places: Sequence[Place] = ()
    """One for each entry, or one for what they are merged into."""
    moves: Sequence[Move] = ()
    """The cited paths to rewrite."""
    draft: "DraftedRule | None" = None
    parts: "Sequence[Deferrable]" = ()
    """What could wait for a command. Those with a doubt stay."""


class Finding(NamedTuple):
    kind: FindingKind
    message: str
    entries: Sequence[Entry] = ()
    fixes: Sequence[Fix] = ()
    evidence: Sequence[str] = ()
    commit: str = ""
    """The commit that caused it, or `UNCOMMITTED`."""
    paths: Sequence[str] = ()
    """What to show of that commit."""
    line: int = 0

    @property
    def is_committed(self) -> bool:
        """Whether a commit caused it."""
        return self.commit not in ("", UNCOMMITTED)

    @property
    def draft(self) -> "DraftedRule | None":
        return self.fixes[0].draft if self.fixes else None

    @property
    def level(self) -> Level:
        return Level.ERROR if self.kind in ERRORS else Level.ADVICE

    @property
    def rank(self) -> int:
        """The sort key for listing findings: errors, moves, out-of-sync files, advice, drafts.

        Moves come before syncing because what a sync should write depends on their repair.
        """
        if self.kind == FindingKind.MOVED:
            return 1
        if self.kind == FindingKind.OUT_OF_SYNC:
            return 2
        if self.kind == FindingKind.DRAFTED_RULE:
            return 4
        return 0 if self.level == Level.ERROR else 3

    @property
    def file(self) -> str:
        if self.entries and not self.line:
            return self.entries[0].path
        return self.paths[0] if self.paths else ""


def confirm_or_archive(entries: Sequence[Entry]) -> list[Fix]:
    return [
        Fix(FixAction.CONFIRM, "still true", entries),
        Fix(FixAction.ARCHIVE, "archive", entries),
    ]
