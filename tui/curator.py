"""From a key to the store: asks for what an action needs, then has the app perform it."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from memtui.store import (
    budgets,
    commits,
    curation,
    describing,
    editor,
    proposals,
    rotation,
    transaction,
    undo,
)
from memtui.store.change import Outcome
from memtui.store.drafts import Draft
from memtui.store.entry import Entry
from memtui.store.errors import Refusal, explain
from memtui.store.health import diffs
from memtui.store.models import Forbid, validated
from memtui.store.places import Place
from memtui.store.repository import Target
from memtui.store.text import count, sentence
from memtui.tui.dialogs.asking import Ask, Confirm
from memtui.tui.dialogs.commit import Commit
from memtui.tui.dialogs.find import PickReplaced
from memtui.tui.dialogs.form import Form
from memtui.tui.dialogs.rescope import Rescope
from memtui.tui.dialogs.rotate import Rotate

if TYPE_CHECKING:
    from memtui.tui.main_screen import MainScreen

Then = Callable[[Entry], object]


class Curator:
    def __init__(self, main: "MainScreen") -> None:
        self._main, self._app, self._jobs = main, main.app, main.jobs
        self._workspace, self._store = main.workspace, main.workspace.store
        self._beside: list[str] = []
        self._message = ""
        """A commit message that git refused, kept for the next try."""

    def approve(self, chosen: Sequence[Entry], *, with_quotes: bool = False) -> None:
        curation.require(chosen[:1] if len(chosen) == 1 else [], "proposed", "set-aside")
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
        proposal, catalog = _only(chosen), self._workspace.catalog
        curation.require(chosen, "proposed")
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
        title = f"Reject {curation.named(chosen)}"
        self._app.push_screen(Ask(title, "Why? (optional)", lambda why: self.reject(chosen, why)))

    def new(self, target: Target, then: Then) -> None:
        place = Place.of([target])
        blank = Entry("", "live", "", "", place.scope, place.match)

        def add(draft: Draft) -> Outcome:
            return curation.add(
                self._store, draft._replace(place=Place(place.scope, draft.fields["match"]))
            )

        self._fill_in(f"New entry for {place}", blank, add, then)

    def edit(self, chosen: Sequence[Entry], *, approve: bool = False) -> None:
        entry = _only(chosen)
        if entry.problem:
            self.edit_file(chosen)
            return
        opened = [entry]

        def save(draft: Draft) -> Outcome:
            try:
                return self._save(opened[0], draft.changes_to(entry), approve)
            except Refusal as refusal:
                now = [e for e in self._store.entries_in(entry.folder) if e.file == entry.file]
                if not now or now[0].digest == opened[0].digest:
                    raise
                opened[:] = now
                raise Refusal(
                    "someone changed this entry while the form was open. Save again to put the "
                    "fields that you changed on top of theirs"
                ) from refusal

        self._fill_in(f"Edit{', then approve' * approve}: {entry.place}", entry, save)

    def edit_file(self, chosen: Sequence[Entry], *, approve: bool = False) -> None:
        entry = _only(chosen)
        original = transaction.current(self._store.repository, entry.file) or b""
        self._in_editor(
            entry, editor.scratch_copy(original), original, approve and not entry.problem
        )

    def supersede(self, chosen: Sequence[Entry], then: Then) -> None:
        if chosen[0].status == "proposed":
            self.approve_as_replacing(chosen)
            return
        curation.require(chosen, "live")
        old = chosen[0]
        place = Place.covering([entry.place for entry in chosen])
        start = old._replace(
            title="" if old.body_leads else old.title,
            body="\n\n".join(entry.body for entry in chosen),
            why="",
            stale_after="",
            match=place.match,
        )

        def add(draft: Draft) -> Outcome:
            draft = draft._replace(place=Place(place.scope, draft.fields["match"]))
            return curation.add(self._store, draft.under(old.context), chosen)

        self._fill_in(f"Supersede {curation.named(chosen)}", start, add, then)

    def archive(self, chosen: Sequence[Entry]) -> None:
        if all(entry.status == "proposed" for entry in chosen):
            self.reject(chosen)
        else:
            self._jobs.perform(lambda: curation.archive(self._store, chosen), size=len(chosen))

    def confirm(self, chosen: Sequence[Entry]) -> None:
        self._jobs.perform(lambda: curation.confirm(self._store, chosen), size=len(chosen))

    def restore(self, chosen: Sequence[Entry], then: Then) -> None:
        catalog = self._workspace.catalog
        self._jobs.perform(
            lambda: curation.restore(self._store, catalog, chosen),
            lambda done: then(done.entries[0]),
            size=len(chosen),
        )

    def rescope(self, chosen: Sequence[Entry], *, approve: bool = False) -> None:
        curation.require(chosen, "live", "proposed")

        def move(targets: list[Target]) -> Outcome:
            if approve:
                return proposals.approve(
                    self._store, self._workspace.catalog, chosen, targets=targets
                )
            return curation.rescope(self._store, chosen, targets)

        def perform(targets: list[Target]) -> None:
            self._jobs.perform(lambda: move(targets), size=len(chosen))

        self._app.push_screen(Rescope(self._workspace, chosen, perform))

    def rotate(self, overflow: budgets.Overflow) -> None:
        def perform(chosen: list[Entry]) -> None:
            self._jobs.perform(lambda: rotation.rotate(self._store, chosen), size=len(chosen))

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

    def commit(self) -> None:
        repository = self._store.repository

        def commit(message: str) -> None:
            self._message = message
            self._jobs.wait_for(
                "Committing", lambda: commits.commit(repository, message, self._beside), committed
            )

        def committed(hash: str) -> None:
            message, self._message, self._workspace.uncommitted = self._message, "", 0
            self._main.say(f"Committed {hash}: {message}", "success")

        def review(pending: commits.Pending) -> None:
            if not pending.files:
                raise Refusal("memtui has changed nothing since the last commit")
            self._beside = pending.beside
            self._app.push_screen(Commit(pending, self._message or pending.message, commit))

        self._jobs.wait_for("Reading the changes", lambda: commits.pending(repository), review)

    def _save(self, entry: Entry, draft: Draft, approve: bool) -> Outcome:
        if approve:
            return proposals.approve(self._store, self._workspace.catalog, [entry], draft=draft)
        return curation.edit(self._store, entry, draft)

    def _confirm(self, title: str, question: str, work: Callable[[], Outcome]) -> None:
        self._app.push_screen(Confirm(title, question, lambda: self._jobs.perform(work)))

    def _fill_in(
        self, title: str, entry: Entry, work: Callable[[Draft], Outcome], then: Then | None = None
    ) -> None:
        branch = [self._store.repository.branch()]
        rehearsed = [entry] * (entry.status == "live" and entry.enforce == "block")

        def save(draft: Draft) -> None:
            was, branch[0] = branch[0], self._store.repository.branch()
            if was != branch[0]:
                raise Refusal(f"the branch is now {branch[0]}, not {was}. Save again to save here")
            rule = entry._replace(match=draft.fields["match"], forbid=draft.fields["forbid"])
            if rule.forbid and draft.fields["enforce"] == "block" and rule not in rehearsed:
                validated(Forbid, rule.forbid)
                rehearsed.append(rule)
                if denied := diffs.rehearse(self._store.repository, rule):
                    raise Refusal(f"{describing.rehearsal(denied, 3)}\nSave again to make it block")
            done = work(draft)
            self._main.show_outcome(done)
            if then:
                then(done.entries[0])

        self._app.push_screen(Form(title, entry, save))

    def _in_editor(self, entry: Entry, path: str, original: bytes, approve: bool) -> None:
        was = self._store.repository.branch()
        try:
            draft = Draft(text=self._run_editor(path))
            if (branch := self._store.repository.branch()) != was:
                raise Refusal(f"the branch is now {branch}, not {was}")
            done = self._save(entry, draft, approve)
        except (Refusal, OSError) as error:
            if not editor.was_changed(path, original):
                os.remove(path)
                raise
            question = f"{sentence(explain(error))} Your text is kept in {path}. Edit it again?"
            self._app.push_screen(
                Confirm(
                    "Not saved", question, lambda: self._in_editor(entry, path, original, approve)
                )
            )
        else:
            os.remove(path)
            self._main.show_outcome(done)

    def _run_editor(self, path: str) -> str:
        # An exception that leaves `suspend` skips the resume, and the app would hang.
        result: str | Refusal = ""
        try:
            with self._app.suspend():
                try:
                    result = editor.edit(path)
                except (Refusal, OSError) as error:
                    result = Refusal(str(error))
        except SuspendNotSupported:  # No terminal to hand over.
            return editor.edit(path)
        if isinstance(result, Refusal):
            raise result
        return result


def _only(chosen: Sequence[Entry]) -> Entry:
    if len(chosen) > 1:
        raise Refusal(f"that takes one entry at a time, and {len(chosen)} are selected")
    return chosen[0]
