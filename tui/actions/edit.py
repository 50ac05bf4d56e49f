"""The actions that write or edit an entry, in the form or in the person's own editor."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from textual.app import SuspendNotSupported

from memtui.store.curation import describing, editor
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Enforcement, Status
from memtui.store.entries.naming import called
from memtui.store.entries.schema import Forbid, validated
from memtui.store.errors import HoldsSecret, NeedsStore, Refusal, explain
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.storage.outcome import Outcome
from memtui.store.text.plain import sentence
from memtui.tui.actions.applying import only
from memtui.tui.actions.curate import Curator, Then
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.asking import Confirm
from memtui.tui.dialogs.form import Form


class Editing:
    def __init__(self, performer: Performer) -> None:
        self._performer, self._workspace = performer, performer.workspace
        self._memory = performer.workspace.memory

    def new(self, repo_path: RepoPath, then: Then) -> None:
        place = Place.of([repo_path])
        blank = Entry("", "", "", place.scope, place.match)

        def add(draft: Draft) -> Outcome:
            return self._memory.add(draft._replace(place=Place(place.scope, draft.fields["match"])))

        self._fill_in(f"New entry for {place}", blank, add, then)

    def from_session(self, start: Entry) -> None:
        """Write a new entry, beginning with the text and source of `start`."""

        def add(draft: Draft) -> Outcome:
            fields = {**draft.fields, "sources": list(start.sources)}
            return self._memory.add(draft._replace(fields=fields, place=Place("", fields["match"])))

        self._fill_in("New entry for the whole repository; m in Browse narrows it", start, add)

    def edit(self, chosen: Sequence[Entry], *, approve: bool = False) -> None:
        entry = only(chosen)
        if entry.problem:
            self.edit_file(chosen)
            return
        opened = entry

        def save(draft: Draft) -> Outcome:
            nonlocal opened
            try:
                return self._save(opened, draft.changes_to(entry), approve)
            except Refusal as refusal:
                catalog = self._memory.reread(self._workspace.catalog, [entry.folder])
                now = [e for e in catalog.entries_in(entry.folder) if e.id == entry.id]
                if not now or now[0].digest == opened.digest:
                    raise
                opened = now[0]
                raise Refusal(
                    "someone changed this entry while the form was open. Save again to put the "
                    "fields that you changed on top of theirs"
                ) from refusal

        verb = "Edit, then approve" if approve else "Edit"
        self._fill_in(f"{verb}: {entry.place}", entry, save)

    def edit_file(self, chosen: Sequence[Entry], *, approve: bool = False) -> None:
        entry = only(chosen)
        original = self._memory.text(entry)
        self._in_editor(
            entry, editor.scratch_copy(original), original, approve and not entry.problem
        )

    def supersede(self, chosen: Sequence[Entry], then: Then) -> None:
        if chosen[0].status == Status.PROPOSED:
            Curator(self._performer).approve_as_replacing(chosen)
            return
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
            return self._memory.add(draft.under(old.context), supersedes=chosen)

        self._fill_in(f"Supersede {called(chosen)}", start, add, then)

    def _save(self, entry: Entry, draft: Draft, approve: bool) -> Outcome:
        if approve:
            return self._memory.approve(entry, edits=draft)
        return self._memory.edit(entry, draft)

    def _fill_in(
        self, title: str, entry: Entry, work: Callable[[Draft], Outcome], then: Then | None = None
    ) -> None:
        branch = self._memory.repository.branch()
        rehearsed = (
            [entry] if entry.status == Status.LIVE and entry.enforce == Enforcement.BLOCK else []
        )

        with_secret: list[Draft] = []
        for_the_store: list[Draft] = []

        def save(draft: Draft) -> None:
            nonlocal branch
            was, branch = branch, self._memory.repository.branch()
            if was != branch:
                raise Refusal(f"the branch is now {branch}, not {was}. Save again to save here")
            rule = entry._replace(match=draft.fields["match"], forbid=draft.fields["forbid"])
            if (
                rule.forbid
                and draft.fields["enforce"] == Enforcement.BLOCK
                and rule not in rehearsed
            ):
                validated(Forbid, rule.forbid)
                rehearsed.append(rule)
                if denied := self._memory.health.rehearse(rule):
                    raise Refusal(f"{describing.rehearsal(denied, 3)}\nSave again to make it block")
            try:
                done = work(
                    draft._replace(
                        keep_secret=draft in with_secret, into_store=draft in for_the_store
                    )
                )
            except NeedsStore as refusal:
                for_the_store.append(draft)
                raise Refusal(f"{refusal}. Save again to move it there") from None
            except HoldsSecret as refusal:
                with_secret.append(draft)
                raise Refusal(f"{refusal}. Take it out, or save again to keep it") from None
            self._performer.show_outcome(done)
            if then:
                then(done.entries[0])

        self._performer.open(Form(title, entry, save))

    def _in_editor(
        self,
        entry: Entry,
        path: str,
        original: bytes,
        approve: bool,
        with_secret: str | None = None,
    ) -> None:
        """Edit the file and save it. `with_secret` is a text that was refused for one."""
        was = self._memory.repository.branch()
        try:
            text = self._run_editor(path)
            draft = Draft(text=text, keep_secret=text == with_secret)
            if (branch := self._memory.repository.branch()) != was:
                raise Refusal(f"the branch is now {branch}, not {was}")
            done = self._save(entry, draft, approve)
        except (Refusal, OSError) as error:
            if not editor.was_changed(path, original):
                os.remove(path)
                raise
            question = f"{sentence(explain(error))} Your text is kept in {path}. Edit it again?"
            if isinstance(error, HoldsSecret):
                with_secret = text
                question += " Leave it unchanged to keep the secret."
            again = partial(self._in_editor, entry, path, original, approve, with_secret)
            self._performer.open(Confirm("Not saved", question, again))
        else:
            os.remove(path)
            self._performer.show_outcome(done)

    def _run_editor(self, path: str) -> str:
        # An exception that leaves `suspend` skips the resume, and the app would hang.
        result: str | Refusal = ""
        try:
            with self._performer.app.suspend():
                try:
                    result = editor.edit(path)
                except (Refusal, OSError) as error:
                    result = Refusal(str(error))
        except SuspendNotSupported:  # No terminal to hand over.
            return editor.edit(path)
        if isinstance(result, Refusal):
            raise result
        return result
