"""Files statements as scoped proposals, after comparing them with what the store has."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from memtui.agents.distilling.placing import place_for
from memtui.agents.distilling.related import Related
from memtui.agents.distilling.statements import Statement
from memtui.agents.distilling.taking_back import changes_mind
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
from memtui.store.text.similarity import claim, same

_MOST_NAMED = 3
_NOT_LASTING = "it sounds like a change of mind, but about nothing in memory"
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
        # The quote keeps the words, such as "scratch that", that the statement leaves out.
        replaced = _taken_back(statement, place, self._related.to(statement.quote))
        withdrawn = _taken_back(statement, place, self._said_before())
        if statement.problem:
            self._set_aside(draft, (), statement.problem)
        elif statement.only_takes_back and not (replaced or withdrawn):
            self._set_aside(draft, (), _NOT_LASTING)
        elif checklist := self._checklist_for(statement):
            self._add_to_checklist(checklist, statement, source)
        else:
            draft = draft._replace(place=replaced[0].place) if replaced else draft
            entry, repeat = proposals.file_once(self._change, draft, replaced, by=self._by)
            if repeat:
                self._note_repeat(repeat, statement)
                return
            self._change.entries.append(entry)
            for pending in withdrawn:
                self._change.notes.append(
                    f"{entry.id} may take back {pending.id}; both are pending."
                )

    def _said_before(self) -> list[Entry]:
        """Return the pending proposals that came from a session."""
        return [
            proposal
            for proposal in self._change.entries_in(layout.INBOX)
            if any(sessions.cited(source.get("resource", "")) for source in proposal.sources)
        ]

    def _note_repeat(self, repeat: Repeat, statement: Statement) -> None:
        if repeat.status == Status.PROPOSED:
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
        steps = (line.lstrip("-*+ ") for line in checklist.body.split("\n"))
        if any(same(statement.text, step) for step in steps):
            self._note_repeat(Repeat(checklist), statement)
            return
        for folder in (layout.REJECTED, layout.INBOX, layout.SET_ASIDE):
            for other in self._change.entries_in(folder):
                last_step = other.body.rpartition("\n- ")[2]
                if checklist.id in other.supersedes and same(statement.text, last_step):
                    if folder == layout.REJECTED:
                        self._note_repeat(Repeat(other), statement)
                    else:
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


def _taken_back(statement: Statement, place: Place, entries: Sequence[Entry]) -> list[Entry]:
    """The one entry, if any, that the statement seems to reverse."""
    text = statement.quote
    found = [
        entry
        for entry in entries
        if pathname.within(place.scope, entry.scope) or pathname.within(entry.scope, place.scope)
        if entry.type != EntryType.SKILL
        and len(entry.body) < 600
        and changes_mind(text, entry.body)
        and not same(statement.text, entry.body)
    ]
    return sorted(found, key=lambda entry: -claim(text).likeness(claim(entry.body)))[:1]
