"""The commit action: shows memtui's changes, then commits them."""

from functools import partial

from memtui.store.curation.pending_commit import Pending
from memtui.store.errors import Refusal
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.commit import CommitDialog


class Committer:
    def __init__(self, performer: Performer) -> None:
        self._performer, self._workspace = performer, performer.workspace
        self._memory = performer.workspace.memory
        self._message = ""
        """Kept for the next try, should git refuse it."""

    def begin(self) -> None:
        self._performer.wait_for(
            "Reading the changes", self._memory.git.pending, self._review, holds_keys=True
        )

    def _review(self, pending: Pending) -> None:
        if not pending.files:
            raise Refusal("memtui has changed nothing since the last commit")
        message = self._message or pending.message
        self._performer.open(CommitDialog(pending, message, partial(self._commit, pending)))

    def _commit(self, pending: Pending, message: str) -> None:
        self._message = message
        commit = partial(self._memory.git.commit, pending, message)
        self._performer.wait_for("Committing", commit, self._committed)

    def _committed(self, hash: str) -> None:
        self._workspace.uncommitted = frozenset()
        self._performer.say(f"Committed {hash}: {self._message}", "success")
        self._message = ""
