"""Files statements as scoped proposals, after comparing them with what the store has."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from memtui.agents.distilling.placing import place_for
from memtui.agents.distilling.related import Related
from memtui.agents.distilling.statements import Statement
from memtui.store.curation import proposals, repeats
from memtui.store.curation.repeats import Repeat
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.repo import layout, pathname
from memtui.store.repo.place import Place
from memtui.store.storage import sessions
from memtui.store.storage.change import Change
from memtui.store.storage.sessions import Moment, Note
from memtui.store.text.plain import shorten
from memtui.store.text.similarity import changes_mind, claim

_MOST_NAMED = 3
_ONE_SESSION = "a checklist changes only on evidence from two sessions"


class Filing:
    def __init__(self, change: Change, by: str) -> None:
        self._change, self._by = change, by
        self.tally: Counter[str] = Counter()
        self.known: list[str] = []

    @cached_property
    def _live(self) -> list[Entry]:
        """The live entries, read on first use because most runs have nothing to file."""
        return self._change.catalog().live

    @cached_property
    def _related(self) -> Related:
        return Related(self._live)

    def notes(self) -> list[str]:
        """What became of the statements that made no proposal."""
        notes = [f"{number} {what}." for what, number in self.tally.items()]
        notes += self.known[:_MOST_NAMED]
        if len(self.known) > _MOST_NAMED:
            notes.append(f"{len(self.known) - _MOST_NAMED} more already known.")
        return notes

    def file(self, statement: Statement, note: Note, moments: Sequence[Moment]) -> None:
        resource = f"{sessions.SOURCE}{note.id}#{statement.moment}"
        source = {"resource": resource, "quote": statement.quote}
        place = place_for(self._change.repository, statement, moments)
        fields = {"type": statement.type, "why": statement.why, "ruled_out": statement.ruled_out}
        draft = Draft(statement.text, {**fields, "sources": [source]}, place)
        candidate = Entry("", "", "", *place, status=Status.PROPOSED, body=statement.text)
        change = self._change
        # The quote keeps the words, such as "scratch that", that the statement leaves out.
        replaced = _taken_back(statement.quote, place, self._related.to(statement.quote))
        withdrawn = _taken_back(statement.quote, place, self._said_before())
        if statement.only_takes_back and not (replaced or withdrawn):
            return
        if statement.problem:
            self._set_aside(draft, (), statement.problem)
        elif checklist := self._checklist_for(statement):
            self._add_to_checklist(checklist, statement, source)
        elif repeat := repeats.earlier(
            change, candidate, loosely=not statement.is_exact, live=self._related.to(statement.text)
        ):
            self._add_evidence(repeat, statement, source)
        else:
            for pending in withdrawn:
                proposals.set_aside(change, pending, f"it was taken back: {statement.text}")
                self.tally["set aside, as it was taken back"] += 1
            if earlier := replaced or withdrawn:
                draft = draft._replace(place=earlier[0].place)
            change.entries.append(proposals.file(change, draft, replaced, by=self._by))

    def _said_before(self) -> list[Entry]:
        """Return the pending proposals that came from a session.

        Only those can be withdrawn by a later statement without a person's say.
        """
        return [
            proposal
            for proposal in self._change.entries_in(layout.INBOX)
            if any(sessions.cited(source.get("resource", "")) for source in proposal.sources)
        ]

    def _add_evidence(self, repeat: Repeat, statement: Statement, source: dict[str, str]) -> None:
        if repeat.entry and repeat.status in (Status.PROPOSED, Status.SET_ASIDE):
            move_to = layout.INBOX if repeat.status == Status.SET_ASIDE else ""
            repeats.strengthen(self._change, repeat.entry, [source], move_to)
            self.tally["added to a proposal's evidence"] += 1
        else:
            self.known.append(f"Already known ({repeat}): {shorten(statement.text, 60)}")

    def _checklist_for(self, statement: Statement) -> Entry | None:
        words = claim(statement.text).words
        skills = [entry for entry in self._live if entry.type == EntryType.SKILL]
        named = []
        for skill in skills:
            name = claim(skill.headline).words - {"checklist"}
            if name and name <= words:
                named.append(skill)
        if named and words & {"checklist", "step", "procedur"}:
            return named[0]
        if "checklist" in words:
            return next((skill for skill in skills if "checklist" in skill.label.lower()), None)
        return None

    def _add_to_checklist(
        self, checklist: Entry, statement: Statement, source: dict[str, str]
    ) -> None:
        change, own = self._change, claim(statement.text)
        if any(own.repeats(claim(line), loosely=True) for line in checklist.body.split("\n")):
            self._add_evidence(Repeat(checklist), statement, source)
            return
        for folder in (layout.REJECTED, layout.INBOX, layout.SET_ASIDE):
            for other in change.entries_in(folder):
                last_step = other.body.rpartition("\n")[2]
                if checklist.id in other.supersedes and own.repeats(claim(last_step), loosely=True):
                    if folder != layout.REJECTED:
                        self._second_step(other, source)
                    return
        fields = {
            "type": EntryType.SKILL,
            "title": checklist.title,
            "when": checklist.when,
            "why": checklist.why,
            "sources": [source],
        }
        self._set_aside(
            Draft(f"{checklist.body}\n- {statement.text}", fields), [checklist], _ONE_SESSION
        )

    def _second_step(self, proposal: Entry, source: dict[str, str]) -> None:
        """Add a source to a proposed checklist step; with two sessions, move it to the Inbox."""
        said_in = {s.get("resource", "").partition("#")[0] for s in (*proposal.sources, source)}
        if proposal.folder == layout.SET_ASIDE and len(said_in) > 1:
            due = repeats.strengthen(self._change, proposal, [source], layout.INBOX)
            self._change.entries.append(due)
        else:
            repeats.strengthen(self._change, proposal, [source], "")

    def _set_aside(self, draft: Draft, affects: Sequence[Entry], reason: str) -> None:
        proposals.set_aside(
            self._change, proposals.file(self._change, draft, affects, by=self._by), reason
        )
        self.tally[f"set aside, as {reason}"] += 1


def _taken_back(text: str, place: Place, entries: Sequence[Entry]) -> list[Entry]:
    """The one entry, if any, that these words reverse."""
    found = [
        entry
        for entry in entries
        if pathname.within(place.scope, entry.scope) or pathname.within(entry.scope, place.scope)
        if entry.type != EntryType.SKILL
        and len(entry.body) < 600
        and changes_mind(text, entry.body)
    ]
    return sorted(found, key=lambda entry: -claim(text).overlap(claim(entry.body)))[:1]
