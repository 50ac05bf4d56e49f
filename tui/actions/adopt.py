"""The actions that import, split and sync."""

import os
from collections.abc import Callable, Sequence

from memtui.store.adopt.sources import ImportSource
from memtui.store.adopt.split.narrowing import Suggestion
from memtui.store.errors import Refusal
from memtui.store.formats.discovery import Original
from memtui.store.storage.outcome import Outcome
from memtui.store.sync import sync_targets
from memtui.store.sync.plan import SyncPlan
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.asking import Ask
from memtui.tui.dialogs.importing import ImportDialog
from memtui.tui.dialogs.split import SplitDialog
from memtui.tui.dialogs.sync import SyncDialog

Filed = Callable[[Outcome], object]
"""Called once proposals have been filed."""


class Adopter:
    def __init__(self, performer: Performer) -> None:
        self._performer, self._workspace = performer, performer.workspace
        self._files = performer.workspace.memory.files

    def import_found(self, then: Filed) -> None:
        originals, tree = self._workspace.originals, self._workspace.tree

        def show(sources: list[ImportSource]) -> None:
            self._performer.open(ImportDialog(sources, lambda chosen: self._import(chosen, then)))

        self._performer.wait_for(
            "Reading files", lambda: self._files.sources(originals, tree), show
        )

    def import_named(self, then: Filed) -> None:
        def chosen(path: str) -> None:
            on_disk = os.path.join(self._workspace.repository.root, os.path.expanduser(path))
            self._import(self._files.at(on_disk), then)

        self._performer.open(Ask("Import", "a file or folder, from the root", chosen))

    def split(self) -> None:
        def accept(chosen: list[Suggestion], then: Callable[[Outcome], object]) -> None:
            self._performer.perform(lambda: self._files.narrow(chosen), then, size=len(chosen))

        def show(suggestions: list[Suggestion]) -> None:
            if not suggestions:
                raise Refusal("nothing looks safe to narrow; m rescopes an entry by hand")
            catalog = self._workspace.memory.catalog
            self._performer.open(SplitDialog(suggestions, tree, catalog, accept))

        tree = self._workspace.tree
        self._performer.wait_for(
            "Looking for narrower scopes", lambda: self._files.narrower_scopes(tree), show
        )

    def sync(self) -> None:
        def plan(chosen: Sequence[str], remove: bool) -> SyncPlan:
            pause = self._performer.jobs.end_if_unwanted
            return self._files.sync_preview(chosen, remove, self._workspace.tree, pause)

        def write(chosen: Sequence[str], remove: bool) -> Outcome:
            done = self._files.sync(chosen, remove_originals=remove, tree=self._workspace.tree)
            done.outcome.notes.extend(f"Not synced: {problem}" for problem in done.problems)
            return done.outcome

        def perform(chosen: Sequence[str], remove: bool) -> None:
            self._performer.perform(lambda: write(chosen, remove), title="Syncing")

        saved = self._files.sync_targets
        chosen = sync_targets.in_use(self._workspace.originals) if saved is None else saved
        self._performer.open(SyncDialog(self._performer.jobs, chosen, plan, perform))

    def _import(self, originals: Sequence[Original], then: Filed) -> None:
        def run() -> Outcome:
            report = self._files.bring_in(originals, tree=self._workspace.tree)
            report.outcome.notes.extend(f"Left out: {problem}" for problem in report.problems)
            return report.outcome

        self._performer.perform(run, then, title="Importing")
