"""Makes a change to the store and shows its outcome: at once, or behind a progress bar."""

from collections.abc import Callable
from typing import TypeVar

from textual.app import App

from memtui.store.storage.outcome import Outcome
from memtui.tui.dialogs.dialog import Dialog
from memtui.tui.state.jobs import Jobs
from memtui.tui.state.workspace import Workspace

T = TypeVar("T")
# More entries than this are written off the screen's thread.
_AT_ONCE = 40


class Performer:
    """Runs actions' work, opens their dialogs, and shows their outcomes."""

    def __init__(
        self,
        app: App[int],
        workspace: Workspace,
        jobs: Jobs,
        *,
        show_outcome: Callable[[Outcome], object],
        say: Callable[[str, str], object],
    ) -> None:
        self.app, self.workspace, self.jobs = app, workspace, jobs
        self.show_outcome, self.say = show_outcome, say

    def open(self, dialog: Dialog) -> None:
        self.app.push_screen(dialog)

    def perform(
        self,
        work: Callable[[], Outcome],
        then: Callable[[Outcome], object] = lambda done: None,
        *,
        size: int = 1,
        title: str = "",
    ) -> None:
        """Change the store, and show the result. Work with a title is always waited for."""

        def finish(done: Outcome) -> None:
            self.show_outcome(done)
            then(done)

        if title or size > _AT_ONCE:
            self.wait_for(title or "Writing", work, finish)
        else:
            with self.jobs.reporting():
                finish(work())

    def wait_for(
        self,
        title: str,
        work: Callable[[], T],
        then: Callable[[T], object],
        *,
        stop: Callable[[], object] | None = None,
    ) -> None:
        """Do slow work behind a progress bar, so that no key can overlap it. Esc calls `stop`."""
        from memtui.tui.dialogs.asking import Stoppable, Working

        dialog = Stoppable(title, stop) if stop else Working(title)
        self.workspace.memory.store.progress = dialog.report
        self.open(dialog)
        self.jobs.in_background(work, then, always=dialog.close)

    def copy(self, text: str, what: str) -> None:
        """Put text on the clipboard, and say which routes took it."""
        from memtui.tui import clipboard

        self.app.copy_to_clipboard(text)
        self.jobs.in_background(
            lambda: clipboard.copy(text, what, sent_to_terminal=True)[1],
            lambda said: self.say(said, ""),
        )
