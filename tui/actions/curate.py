"""From a key to the store: asks for what an action needs, then has the app perform it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memtui.store.curation import curate, proposals, rotation, undo
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage.change import Outcome
from memtui.store.text.plain import count, sentence
from memtui.tui.dialogs.asking import Ask, Confirm
from memtui.tui.dialogs.find import PickReplaced
from memtui.tui.dialogs.rescope import Rescope
from memtui.tui.dialogs.rotate import Rotate

if TYPE_CHECKING:
    from memtui.tui.main_screen import MainScreen

Then = Callable[[Entry], object]


class Curator:
    def __init__(self, main: "MainScreen") -> None:
        self._main, self._app, self._jobs = main, main.app, main.jobs
        self._workspace, self._store = main.workspace, main.workspace.store

    def approve(self, chosen: Sequence[Entry], *, with_quotes: bool = False) -> None:
        if len(chosen) == 1:
            curate.require(chosen, "proposed", "set-aside")
        catalog = self._workspace.catalog
        ready, held = proposals.ready(catalog, [p for p in chosen if p.is_proposal] or chosen)

        def approve(batch: Sequence[Entry], anyway: bool = False) -> Outcome:
            done = proposals.approve(
                self._store, catalog, batch, with_quotes=with_quotes, anyway=anyway
            )
            if held and not anyway:
                done.notes.append(f"{count(len(held), 'proposal')} left for a closer look.")
            return done

        if ready:
            self._jobs.perform(lambda: approve(ready), size=len(ready))
        elif len(chosen) == 1:
            question = f"{sentence(held[chosen[0].id])} Approve it all the same?"
            self._confirm("Look again", question, lambda: approve(chosen, anyway=True))
        else:
            raise Refusal("each of those needs a closer look; take them one at a time")

    def approve_as_replacing(self, chosen: Sequence[Entry]) -> None:
        proposal, catalog = only(chosen), self._workspace.catalog
        curate.require(chosen, "proposed")
        if not catalog.live:
            raise Refusal("there is no live entry to replace yet")

        def replace(old: Entry) -> None:
            self._jobs.perform(
                lambda: proposals.approve(self._store, catalog, chosen, replaces=[old])
            )

        self._app.push_screen(PickReplaced(catalog, proposal, replace))

    def reject(self, chosen: Sequence[Entry], why: str = "") -> None:
        self._jobs.perform(lambda: proposals.reject(self._store, chosen, why), size=len(chosen))

    def reject_with_reason(self, chosen: Sequence[Entry]) -> None:
        title = f"Reject {curate.called(chosen)}"
        self._app.push_screen(Ask(title, "Why? (optional)", lambda why: self.reject(chosen, why)))

    def archive(self, chosen: Sequence[Entry]) -> None:
        if all(entry.status == "proposed" for entry in chosen):
            self.reject(chosen)
        else:
            self._jobs.perform(lambda: curate.archive(self._store, chosen), size=len(chosen))

    def confirm(self, chosen: Sequence[Entry]) -> None:
        self._jobs.perform(lambda: curate.confirm(self._store, chosen), size=len(chosen))

    def restore(self, chosen: Sequence[Entry], then: Then) -> None:
        catalog = self._workspace.catalog
        self._jobs.perform(
            lambda: curate.restore(self._store, catalog, chosen),
            lambda done: then(done.entries[0]),
            size=len(chosen),
        )

    def rescope(self, chosen: Sequence[Entry], *, approve: bool = False) -> None:
        curate.require(chosen, "live", "proposed")

        def move(repo_paths: list[RepoPath]) -> Outcome:
            if approve:
                return proposals.approve(
                    self._store, self._workspace.catalog, chosen, repo_paths=repo_paths
                )
            return curate.rescope(self._store, chosen, repo_paths)

        def perform(repo_paths: list[RepoPath]) -> None:
            self._jobs.perform(lambda: move(repo_paths), size=len(chosen))

        self._app.push_screen(Rescope(self._workspace, chosen, perform))

    def rotate(self, overflow: rotation.Overflow) -> None:
        def perform(chosen: list[Entry]) -> None:
            self._jobs.perform(lambda: curate.rotate(self._store, chosen), size=len(chosen))

        self._app.push_screen(Rotate(overflow, perform))

    def replay(self, *, backwards: bool) -> None:
        step = undo.undo if backwards else undo.redo
        before = self._workspace.catalog
        try:
            done = step(self._store)
        except undo.Blocked as refusal:
            question = f"{sentence(str(refusal))} Drop that step, to reach the ones beyond it?"
            self._confirm("Not possible now", question, lambda: step(self._store, skip=True))
            return
        self._main.show_outcome(done)
        # A step puts files back, and does not know which entries they hold.
        folders, after = sorted(done.folders), self._workspace.catalog
        known = {(e.file, e.digest) for folder in folders for e in before.entries_in(folder)}
        now = (entry for folder in folders for entry in after.entries_in(folder))
        self._main.tab.point_at([e for e in now if (e.file, e.digest) not in known])

    def _confirm(self, title: str, question: str, work: Callable[[], Outcome]) -> None:
        self._app.push_screen(Confirm(title, question, lambda: self._jobs.perform(work)))


def only(chosen: Sequence[Entry]) -> Entry:
    if len(chosen) > 1:
        raise Refusal(f"that takes one entry at a time, and {len(chosen)} are selected")
    return chosen[0]
