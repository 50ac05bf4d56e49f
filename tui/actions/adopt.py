"""From a key to the outside formats: import, split, sync and distil."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtui.store.adopt import importer
from memtui.store.adopt.split import narrowing
from memtui.store.errors import Refusal
from memtui.store.formats import dispatch
from memtui.store.formats.discovery import Original
from memtui.store.storage import sessions
from memtui.store.storage.change import Outcome
from memtui.store.sync import sync_targets, syncing
from memtui.tui.dialogs.asking import Ask
from memtui.tui.dialogs.split import Split
from memtui.tui.dialogs.sync import SyncDialog

if TYPE_CHECKING:
    from memtui.tui.main_screen import MainScreen


class Adopter:
    def __init__(self, main: "MainScreen") -> None:
        self._main, self._jobs = main, main.jobs
        self._workspace, self._store = main.workspace, main.workspace.store

    def import_found(self) -> None:
        if not self._workspace.originals:
            raise Refusal("found no AGENTS.md or other instruction file; I imports one by name")
        self._import(self._workspace.originals)

    def import_named(self) -> None:
        repository = self._store.repository

        def named(path: str) -> None:
            self._import(
                dispatch.originals_at(
                    repository, os.path.join(repository.root, os.path.expanduser(path))
                )
            )

        self._main.app.push_screen(Ask("Import", "a file or folder, from the root", named))

    def split(self) -> None:
        catalog, tree = self._workspace.catalog, self._workspace.tree

        def show(suggestions: list[narrowing.Suggestion]) -> None:
            if not suggestions:
                raise Refusal("nothing looks safe to narrow; m rescopes an entry by hand")
            self._main.app.push_screen(Split(self._main, suggestions))

        self._jobs.wait_for(
            "Looking for narrower scopes",
            lambda: narrowing.suggest(
                self._store.repository, tree, [*catalog.live, *catalog.inbox]
            ),
            show,
        )

    def sync(self) -> None:
        def plan(chosen: Sequence[str], remove: bool, apply: bool = False) -> syncing.SyncPlan:
            return syncing.run(
                self._store, self._workspace.tree, chosen, remove_originals=remove, apply=apply
            )

        def write(chosen: Sequence[str], remove: bool) -> Outcome:
            done = plan(chosen, remove, apply=True)
            done.outcome.notes.extend(f"Not synced: {problem}" for problem in done.problems)
            return done.outcome

        def perform(chosen: Sequence[str], remove: bool) -> None:
            self._jobs.perform(lambda: write(chosen, remove), title="Syncing")

        saved = self._store.sync_targets
        chosen = sync_targets.in_use(self._workspace.originals) if saved is None else saved
        self._main.app.push_screen(SyncDialog(self._jobs, chosen, plan, perform))

    def distill(self) -> None:
        from memtui.agents.distilling import distill
        from memtui.agents.transcripts import capturing, sources

        def run() -> Outcome:
            repository = self._store.repository
            found = sources.discover(repository, sessions.oldest_kept())
            capturing.capture(repository, found, progress=self._store.progress)
            return distill.by_wording(self._store)

        self._jobs.perform(run, self._show_new, title="Reading agents' sessions")

    def _show_new(self, done: Outcome) -> None:
        if done.entries:
            self._main.app.call_next(self._main.action_tab, "Inbox")

    def _import(self, originals: Sequence[Original]) -> None:
        def run() -> Outcome:
            report = importer.run(self._store, self._workspace.tree, originals)
            report.outcome.notes.extend(f"Left out: {problem}" for problem in report.problems)
            return report.outcome

        self._jobs.perform(run, self._show_new, title="Importing")
