"""`Offer`: one thing that a fetched branch has and my own lacks."""

from enum import StrEnum
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Enforcement
from memtui.store.text.plain import digest

IDLE_DAYS = 30


class OfferKind(StrEnum):
    NEW = "new"
    CHANGE = "change"
    RETIREMENT = "retirement"
    PROPOSAL = "proposal"


class Offer(NamedTuple):
    kind: OfferKind
    entry: Entry
    """The entry, proposal or section as the branch has it. For a retirement, as I have it."""
    over: tuple[Entry, ...]
    """The team's entries in my work tree that it would change, replace or retire."""
    blob: str
    branches: tuple[str, ...]
    """Those that have it: the default branch, or else the newest, first."""
    author: str
    """As git says, which proves nothing."""
    date: str
    is_merged: bool
    """The default branch has it."""
    is_idle: bool
    """None of its branches has moved in the `IDLE_DAYS` before the newest fetched commit."""
    owners: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """Its id with a digest of what it says, which names it however the branch moves on."""
        entry = self.entry
        said = (entry.body, entry.place) if entry.in_file else (entry.version, entry.affects)
        return f"{entry.id}@{digest(ascii((self.kind == OfferKind.RETIREMENT, said)).encode())[:8]}"

    def details(self) -> list[tuple[str, str]]:
        """Where it comes from and what using it would do, as labelled lines."""
        first, *others = self.branches
        more = f" and {len(others) - 3:,} more" if others[3:] else ""
        enforced = [old for old in self.over if old.forbid]
        is_softened = self.entry.forbid and self.entry.enforce == Enforcement.BLOCK
        left = {str(old.place) for old in self.over if old.place != self.entry.place}
        is_move = left and self.kind == OfferKind.CHANGE
        lines = [
            ("Moves", f"from {', '.join(sorted(left))} to {self.entry.place}" if is_move else ""),
            ("From", f"{self.author} (as git says), {self.date}"),
            ("Branch", first + (", merged" if self.is_merged else ", not merged")),
            ("Also on", ", ".join(others[:3]) + more),
            ("Owners", " ".join(self.owners)),
            ("File", self.entry.path),
            ("If used", "what it changes is still enforced" if enforced else ""),
            (
                "If used",
                "it only warns" if is_softened and self.kind != OfferKind.RETIREMENT else "",
            ),
        ]
        return [(label, value) for label, value in lines if value]
