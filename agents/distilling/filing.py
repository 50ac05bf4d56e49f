"""Files statements as proposals, once each."""

import os
from collections import Counter
from functools import cached_property

from memtui.agents.distilling.statements import Repetition, Statement
from memtui.store.curation import proposals
from memtui.store.curation.repeats import Earlier
from memtui.store.curation.steps import rewritten
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change

FAILURE = "failure:"
"""Begins the `resource` by which a proposal is known to be about one recurring failure."""


class Filing:
    """Adds proposals to one change, and counts what became of the other statements."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self.tally: Counter[str] = Counter()
        self.repetitions: list[Repetition] = []

    @cached_property
    def catalog(self) -> Catalog:
        """The store before this change, read on first use because most runs do not need it."""
        return Catalog.read(self._change.store, with_sections=True)

    def file(self, statement: Statement, by: str) -> None:
        try:
            self._file(statement, by)
        except Refusal as refusal:
            self.tally[f"could not be filed, as {refusal}"] += 1

    def _file(self, statement: Statement, by: str) -> None:
        change, sources = self._change, [quote.source for quote in statement.quotes]
        if statement.failure:
            sources.append({"resource": FAILURE + statement.failure})
            if earlier := self._by_failure.get(FAILURE + statement.failure):
                if earlier.folder == layout.INBOX:
                    rewritten(change, earlier, {"why": statement.why, "sources": sources})
                return
        fields = {"type": statement.type, "why": statement.why, "sources": sources}
        draft = Draft(statement.text, fields, self._place(statement.path), mine=statement.is_mine)
        if statement.problem:
            proposal = proposals.file(change, draft, by=by)
            proposals.set_aside(change, proposal, statement.problem)
            self.tally[f"set aside, as {statement.problem}"] += 1
            return
        replaced = self._replaced(statement)
        entry, repeat = proposals.file_once(change, draft, replaced, by=by, earlier=self._earlier)
        if not repeat:
            change.entries.append(entry)
        elif repeat.status == Status.LIVE:
            self.repetitions += (Repetition(entry.id, quote) for quote in statement.quotes)
        elif repeat.status == Status.PROPOSED:
            self.tally["added to a proposal's evidence"] += 1
        else:
            self.tally["settled before"] += 1

    @cached_property
    def _earlier(self) -> Earlier:
        return Earlier(self._change)

    @cached_property
    def _by_failure(self) -> dict[str, Entry]:
        entries = self.catalog.everything()
        return {source.get("resource", ""): entry for entry in entries for source in entry.sources}

    def _replaced(self, statement: Statement) -> list[Entry]:
        """Return the stored entry that it replaces. A section says too much for one statement."""
        if not statement.replaces or statement.is_mine:
            return []
        entry = self.catalog.by_id.get(statement.replaces)
        return [entry] if entry and entry.status == Status.LIVE and not entry.in_file else []

    def _place(self, path: str) -> Place:
        """Return the place of a path, or if that has gone, of the nearest folder above it."""
        repository = self._change.repository
        try:
            named = repository.resolve(path or ".", repository.root)
            if os.path.exists(repository.locate(named.path)):
                return Place.of([named])
            above = reversed(pathname.ancestors(named.folder))
            folder = next(f for f in above if os.path.isdir(repository.locate(f)))
            return Place.of([RepoPath(folder, True)])
        except Refusal:
            return Place()
