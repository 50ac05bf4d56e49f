"""The curation actions: approve, reject, archive, restore, rescope, rotate, undo and redo."""

from collections.abc import Callable, Sequence
from functools import partial

from memtui.store.curation import readiness, rotation
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import called
from memtui.store.errors import Blocked, HoldsSecret, HostLoses, NeedsStore, Refusal
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage.outcome import Outcome
from memtui.store.text.plain import count, sentence
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.asking import AskToStore, Confirm
from memtui.tui.dialogs.find import PickReplaced, PickSection
from memtui.tui.dialogs.rescope import Rescope
from memtui.tui.dialogs.rotate import Rotate

Then = Callable[[Entry], object]


class Curator:
    def __init__(self, performer: Performer) -> None:
        self._performer, self._workspace = performer, performer.workspace
        self._memory = performer.workspace.memory

    def approve(
        self, chosen: Sequence[Entry], *, with_quotes: bool = False, mine: bool | None = None
    ) -> None:
        if all(entry.is_uncommitted for entry in chosen):
            self.confirm(chosen)
            return
        catalog = self._workspace.catalog
        ready, held = readiness.ready(
            catalog, [p for p in chosen if p.is_proposal] or chosen, mine=mine
        )

        def approve(batch: Sequence[Entry], anyway: bool = False) -> Outcome:
            done = self._memory.approve(*batch, with_quotes=with_quotes, anyway=anyway, mine=mine)
            if held and not anyway:
                done.notes.append(f"{count(len(held), 'proposal')} left for a closer look.")
            return done

        if ready:
            self._performer.perform(lambda: approve(ready), size=len(ready))
        elif len(chosen) == 1:
            question = f"{sentence(held[chosen[0].id])} Approve it all the same?"
            self._confirm("Look again", question, lambda: approve(chosen, anyway=True))
        else:
            raise Refusal("each of those needs a closer look; take them one at a time")

    def give(self, chosen: Sequence[Entry], then: Then, *, mine: bool) -> None:
        """Make entries mine or the team's. Proposals are approved as such."""
        if all(entry.is_proposal for entry in chosen):
            self.approve(chosen, mine=mine)
            return
        try:
            done = self._memory.withdraw(*chosen) if mine else self._memory.offer(*chosen)
        except HoldsSecret as refusal:
            question = f"{sentence(str(refusal))} Offer it all the same?"
            self._confirm(
                "A secret", question, partial(self._memory.offer, *chosen, keep_secret=True)
            )
            return
        self._performer.show_outcome(done)
        then(done.entries[0])

    def approve_as_replacing(self, chosen: Sequence[Entry]) -> None:
        proposal, catalog = chosen[0], self._workspace.catalog

        def replace(old: Entry) -> None:
            self._performer.perform(lambda: self._memory.approve(proposal, supersedes=[old]))

        self._performer.open(PickReplaced(catalog, proposal, replace))

    def approve_under(self, chosen: Sequence[Entry]) -> None:
        sections = [s for s in self._workspace.catalog.sections if not s.is_on_request]
        if not sections:
            raise Refusal("git tracks no AGENTS.md or other instruction file here")
        scope = chosen[0].scope
        sections.sort(key=lambda s: -len(s.scope) if pathname.within(scope, s.scope) else 1)

        def place(section: Entry) -> None:
            self._performer.perform(lambda: self._memory.approve(*chosen, under=section))

        self._performer.open(PickSection(sections, place))

    def reject(self, chosen: Sequence[Entry], why: str = "", keep_secret: bool = False) -> None:
        self._performer.perform(
            lambda: self._memory.reject(*chosen, why=why, keep_secret=keep_secret), size=len(chosen)
        )

    def reject_with_reason(self, chosen: Sequence[Entry]) -> None:
        title = f"Reject {called(chosen)}"
        self._performer.open(AskToStore(title, "Why? (optional)", partial(self.reject, chosen)))

    def archive(self, chosen: Sequence[Entry]) -> None:
        if all(entry.status == Status.PROPOSED for entry in chosen):
            self.reject(chosen)
        else:
            self._performer.perform(lambda: self._memory.archive(*chosen), size=len(chosen))

    def confirm(self, chosen: Sequence[Entry]) -> None:
        self._performer.perform(lambda: self._memory.confirm(*chosen), size=len(chosen))

    def restore(self, chosen: Sequence[Entry], then: Then) -> None:
        self._performer.perform(
            lambda: self._memory.restore(*chosen),
            lambda done: then(done.entries[0]),
            size=len(chosen),
        )

    def rescope(self, chosen: Sequence[Entry], *, approve: bool = False) -> None:
        def move(repo_paths: list[RepoPath]) -> Outcome:
            if approve:
                return self._memory.approve(*chosen, scope=repo_paths)
            return self._memory.rescope(*chosen, to=repo_paths)

        def move_sections(repo_paths: list[RepoPath]) -> None:
            rescope = partial(self._memory.rescope, *chosen, to=repo_paths)
            try:
                self._performer.show_outcome(rescope())
            except (NeedsStore, HostLoses) as refusal:
                question = f"{sentence(str(refusal))} Move it into the store instead?"
                self._confirm("Not in a file", question, partial(rescope, into_store=True))

        def perform(repo_paths: list[RepoPath]) -> None:
            if any(entry.in_file for entry in chosen):
                with self._performer.jobs.reporting():
                    move_sections(repo_paths)
            else:
                self._performer.perform(lambda: move(repo_paths), size=len(chosen))

        self._performer.open(Rescope(self._workspace.tree, self._memory.resolve, chosen, perform))

    def rotate(self, overflow: rotation.Overflow) -> None:
        def perform(chosen: list[Entry]) -> None:
            self._performer.perform(lambda: self._memory.rotate(*chosen), size=len(chosen))

        self._performer.open(Rotate(overflow, perform))

    def replay(self, then: Callable[[list[Entry]], object], *, backwards: bool) -> None:
        """Undo or redo a step. `then` is given the entries that it changed."""
        step = self._memory.undo if backwards else self._memory.redo
        before = self._workspace.catalog
        try:
            done = step()
        except Blocked as refusal:
            question = f"{sentence(str(refusal))} Drop that step, to reach the ones beyond it?"
            self._confirm("Not possible now", question, lambda: step(skip=True))
            return
        self._performer.show_outcome(done)
        # A step puts files back, and does not know which entries they hold.
        folders, after = sorted(done.folders), self._workspace.catalog
        known = {(e.file, e.digest) for folder in folders for e in before.entries_in(folder)}
        now = (entry for folder in folders for entry in after.entries_in(folder))
        then([e for e in now if (e.file, e.digest) not in known])

    def _confirm(self, title: str, question: str, work: Callable[[], Outcome]) -> None:
        self._performer.open(Confirm(title, question, lambda: self._performer.perform(work)))
