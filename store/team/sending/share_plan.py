"""`SharePlan`: what sharing one entry would push, and where."""

from collections.abc import Iterator
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.origin import STORE
from memtui.store.repo import layout
from memtui.store.storage.edits import Edits, unified
from memtui.store.storage.outcome import Outcome
from memtui.store.team.publishing import Base
from memtui.store.team.sending.outgoing import Subject

SAFE = "Your change is safe here, and you can share it again."


class SharePlan(NamedTuple):
    entry: Entry
    subject: Subject
    base: Base
    branch: str
    replacing: str
    """The person's own earlier commit on that branch, if there is one."""
    edits: Edits
    """What the commit changes on the default branch."""
    message: str
    seen: object
    """What the work tree had of the subject. Nothing is taken out of it unless it still has."""
    notes: list[str]
    set_up: list[str]
    """The files that start a store, if HEAD has none and the default branch is to bring them."""

    @property
    def destination(self) -> str:
        how = "updating" if self.replacing else "a new branch,"
        return f"{how} {self.branch} on {self.base.remote}, to be merged into {self.base.branch}"

    def diff(self) -> Iterator[str]:
        """The lines of a unified diff, with what a person wrote first."""

        def rank(path: str) -> int:
            is_entry = STORE.holds(path) or path.startswith(f"{layout.SHARED}/")
            return 0 if is_entry else 2 if path.startswith(layout.MEMORY) else 1

        for path in sorted(self.edits, key=lambda path: (rank(path), path)):
            yield from unified({path: self.edits[path]})


class Shared(NamedTuple):
    """A share that has been pushed."""

    branch: str
    link: str
    """The link that opens the pull request, or for an unknown forge a command."""
    outcome: Outcome
