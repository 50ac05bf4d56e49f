"""Makes a change to the store and shows its outcome: at once, or behind a progress bar."""

import asyncio
from collections.abc import Callable
from threading import Event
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
        holds_keys: bool = False,
    ) -> None:
        """Do slow work behind a progress bar, so that no key can overlap it. Esc calls `stop`.

        With `holds_keys`, what is typed meanwhile goes to the dialog that `then` opens.
        """
        from memtui.tui.dialogs.asking import Stoppable, Working

        dialog = Stoppable(title, stop) if stop else Working(title)
        self.workspace.memory.store.progress = dialog.report
        ended = asyncio.Event()
        dialog.keys_wait_for = ended if holds_keys else None

        def close() -> None:
            dialog.close()
            ended.set()

        self.open(dialog)
        self.jobs.in_background(work, then, always=close)

    def ask_agent(
        self,
        host: str,
        work: Callable[[Callable[[str], object], Event], Outcome],
        then: Callable[[Outcome], object],
    ) -> None:
        """Wait for an agent. `work` is given where to report a failure, and what Esc sets."""
        stop, failures = Event(), list[str]()

        def show(done: Outcome) -> None:
            self.show_outcome(done)
            then(done)
            if failures:
                self.say(f"{done.summary}, then {failures[0]}.", "error")

        self.wait_for(f"Asking {host}", lambda: work(failures.append, stop), show, stop=stop.set)

    def copy(self, text: str, what: str) -> None:
        """Put text on the clipboard, and say which routes took it."""
        from memtui.tui import clipboard

        self.app.copy_to_clipboard(text)
        self.jobs.in_background(
            lambda: clipboard.copy(text, what, sent_to_terminal=True)[1],
            lambda said: self.say(said, ""),
        )
