"""From a key to a commit of memtui's changes, once the person has seen them."""

from functools import partial
from typing import TYPE_CHECKING

from memtui.store.curation import committing
from memtui.store.errors import Refusal
from memtui.tui.dialogs.commit import CommitDialog

if TYPE_CHECKING:
    from memtui.tui.main_screen import MainScreen


class Committer:
    def __init__(self, main: "MainScreen") -> None:
        self._main, self._repository = main, main.workspace.store.repository
        self._message = ""
        """Kept for the next try, should git refuse it."""

    def begin(self) -> None:
        read = partial(committing.pending, self._repository)
        self._main.jobs.wait_for("Reading the changes", read, self._review)

    def _review(self, pending: committing.Pending) -> None:
        if not pending.files:
            raise Refusal("memtui has changed nothing since the last commit")
        message = self._message or pending.message
        self._main.app.push_screen(CommitDialog(pending, message, partial(self._commit, pending)))

    def _commit(self, pending: committing.Pending, message: str) -> None:
        self._message = message
        commit = partial(committing.commit, self._repository, message, pending.beside)
        self._main.jobs.wait_for("Committing", commit, self._committed)

    def _committed(self, hash: str) -> None:
        self._main.workspace.uncommitted = 0
        self._main.say(f"Committed {hash}: {self._message}", "success")
        self._message = ""
