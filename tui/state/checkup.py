"""Runs Health's checks in the background after each change, and looks for news."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from memtui.agents.setup import no_hooks
from memtui.tui.state.jobs import Jobs
from memtui.tui.state.workspace import Workspace

if TYPE_CHECKING:
    from memtui.store.health.finding import Finding
    from memtui.store.team.receiving.offer import Offer


class Checkup:
    def __init__(
        self,
        workspace: Workspace,
        jobs: Jobs,
        *,
        later: Callable[..., object],
        show_findings: Callable[[], object],
        show_sessions: Callable[[], object],
        show_offers: Callable[[], object],
    ) -> None:
        """Set up the checks. `later` must run a call on the screen's thread."""
        self._workspace, self._jobs, self._later = workspace, jobs, later
        self._show_findings, self._show_sessions = show_findings, show_sessions
        self._show_offers, self._look = show_offers, 0
        self._thread = ThreadPoolExecutor(1)  # So that each round reuses the memory of the last.
        self._round = 0
        self._count = 0

    def stop(self) -> None:
        """End the check that is under way."""
        self._round += 1

    def again(self) -> None:
        workspace = self._workspace
        if workspace.at or not workspace.is_complete:
            return
        self.read_offers()
        self._round += 1
        number, catalog = self._round, workspace.catalog
        health = workspace.memory.using(lambda: catalog).health
        self._drop_outdated()
        workspace.is_checking = True
        found: list[Finding] = []

        def is_wanted() -> bool:
            return number == self._round

        def run() -> None:
            for finding in no_hooks.noted(
                workspace.repository, health.findings(self._jobs.give_way)
            ):
                found.append(finding)
                # Shown each time the number doubles, since each showing redraws the tab.
                if len(found) > len(workspace.findings) and len(found).bit_count() == 1:
                    self._later(show, False)

        def show(is_done: bool) -> None:
            if is_wanted() and (is_done or workspace.is_checking):
                workspace.findings, workspace.is_checking = list(found), not is_done
                workspace.drift_notes = health.drift_notes()
                self._show_findings()

        self._jobs.in_background(
            run, lambda _: show(True), wanted=is_wanted, pause=0.3, thread=self._thread
        )

    def read_offers(self) -> None:
        """Read what the branches that are already fetched offer."""
        workspace, catalog = self._workspace, self._workspace.catalog

        def show(offers: "list[Offer]") -> None:
            was = workspace.waiting_offers
            workspace.take_offers(offers)
            if workspace.waiting_offers != was:
                self._show_offers()

        self._look += 1
        turn = self._look

        def read() -> "list[Offer]":
            self._jobs.give_way()
            return workspace.memory.using(lambda: catalog).team.every()

        self._jobs.in_background(
            read,
            show,
            wanted=lambda: turn == self._look and workspace.is_complete and not workspace.at,
            pause=0.15,
        )

    def count_sessions(self) -> None:
        def count() -> int:
            from memtui.agents.transcripts.capturing import waiting

            return waiting(self._workspace.repository)

        def show(number: int) -> None:
            self._workspace.new_sessions = number
            self._show_sessions()

        self._count += 1
        turn = self._count
        self._jobs.in_background(count, show, wanted=lambda: turn == self._count, pause=0.3)

    def _drop_outdated(self) -> None:
        """Drop the findings about entries that have changed, since their fixes cannot work."""
        workspace = self._workspace
        if workspace.findings:
            cited = {entry.folder for finding in workspace.findings for entry in finding.entries}
            entries = (e for folder in cited for e in workspace.catalog.entries_in(folder))
            current = {entry.file: entry.digest for entry in entries}
            workspace.findings = [
                finding
                for finding in workspace.findings
                if all(current.get(entry.file) == entry.digest for entry in finding.entries)
            ]
