"""Runs Health's checks in the background, again after each change. The screen never waits."""

import time
from typing import TYPE_CHECKING

from memtui.store import marks
from memtui.store.store import Store

if TYPE_CHECKING:
    from memtui.store.health.findings import Finding
    from memtui.tui.main_screen import MainScreen

_QUIET_SECONDS = 0.4


class Checkup:
    def __init__(self, main: "MainScreen") -> None:
        self._main, self._workspace = main, main.workspace
        # A store of its own, so that checking moves no progress bar.
        self._store = Store(main.workspace.store.repository)
        self._round = 0
        self.last_key = 0.0

    def again(self) -> None:
        workspace = self._workspace
        if workspace.at or not workspace.is_complete:
            return
        self._round += 1
        number, catalog = self._round, workspace.catalog
        # A finding about a file that has changed since would offer a fix that cannot work.
        current = (
            {(e.file, e.digest) for entries in catalog.folders.values() for e in entries}
            if workspace.findings
            else set()
        )
        workspace.findings = [
            f for f in workspace.findings if all((e.file, e.digest) in current for e in f.entries)
        ]
        workspace.is_checking = True
        found: list[Finding] = []

        def is_wanted() -> bool:
            return number == self._round and self._main.is_running

        def pause() -> None:
            """Python runs one thread at a time, so checking gives way while keys are coming."""
            while is_wanted() and time.monotonic() - self.last_key < _QUIET_SECONDS:
                time.sleep(0.05)
            if not is_wanted():
                raise _Overtaken

        def run() -> None:
            from memtui.store.health import checking

            try:
                self._store.check()
                for finding in checking.findings(self._store, catalog, pause):
                    found.append(finding)
                    if len(found) > len(workspace.findings) and len(found) & (len(found) - 1) == 0:
                        self._main.call_later(show, False)
            except _Overtaken:
                pass

        def show(is_done: bool) -> None:
            if is_wanted() and (is_done or workspace.is_checking):
                workspace.findings, workspace.is_checking = list(found), not is_done
                workspace.marks = marks.read(self._store.repository)
                self._main.show_findings()

        self._main.jobs.in_background(run, lambda _: show(True), wanted=is_wanted, pause=0.3)


class _Overtaken(Exception):
    """A newer check has begun, or the app is closing."""
