"""Turns statements into proposals: scoped, and held against what the team already has."""

from collections import Counter
from collections.abc import Sequence

from memtui.agents.distilling.placing import place_for
from memtui.agents.distilling.statements import Statement
from memtui.store import layout, proposals, repeats, sessions
from memtui.store.change import Change
from memtui.store.claims import changes_mind, claim
from memtui.store.drafts import Draft
from memtui.store.entry import Entry
from memtui.store.places import Place
from memtui.store.sessions import Moment, Note

_ONE_SESSION = "a checklist changes only on evidence from two sessions"


class Filing:
    def __init__(self, change: Change, by: str) -> None:
        self._change, self._by = change, by
        self._live = change.catalog().live
        self.tally: Counter[str] = Counter()

    def file(self, statement: Statement, note: Note, moments: Sequence[Moment]) -> None:
        resource = f"{sessions.SOURCE}{note.id}#{statement.moment}"
        source = {"resource": resource, "quote": statement.quote}
        place = place_for(self._change.repository, statement, moments)
        fields = {"type": statement.type, "why": statement.why, "ruled_out": statement.ruled_out}
        draft = Draft(statement.text, {**fields, "sources": [source]}, place)
        candidate = Entry("", "proposed", "", "", *place, body=statement.text)
        if statement.problem:
            self._set_aside(draft, (), statement.problem)
        elif checklist := self._checklist_for(statement):
            self._add_to_checklist(checklist, statement, source)
        elif repeat := repeats.earlier(self._change, candidate, loosely=True, live=self._live):
            self._add_evidence(repeat.entry, repeat.where, source)
        else:
            self._propose(draft, statement.text, place)

    def _add_evidence(self, earlier: Entry | None, where: str, source: dict[str, str]) -> None:
        if earlier and where in ("pending", "set aside"):
            move_to = layout.INBOX if where == "set aside" else ""
            repeats.strengthen(self._change, earlier, [source], move_to)
        self.tally["added to a proposal's evidence" if where == "pending" else "already known"] += 1

    def _propose(self, draft: Draft, text: str, place: Place) -> None:
        change = self._change
        replaced = self._taken_back(text, place, self._live)
        for pending in self._taken_back(text, place, change.entries_in(layout.INBOX)):
            if any(sessions.cited(source.get("resource", "")) for source in pending.sources):
                proposals.set_aside(change, pending, f"a later session said: {text}")
        if replaced:
            draft = draft._replace(place=replaced[0].place)
        change.entries.append(proposals.file(change, draft, replaced, by=self._by))

    def _taken_back(self, text: str, place: Place, entries: Sequence[Entry]) -> list[Entry]:
        near = (
            e
            for e in entries
            if layout.within(place.scope, e.scope) or layout.within(e.scope, place.scope)
        )
        found = [
            e
            for e in near
            if e.type != "skill" and len(e.body) < 600 and changes_mind(text, e.body)
        ]
        return sorted(found, key=lambda entry: -claim(text).overlap(claim(entry.body)))[:1]

    def _checklist_for(self, statement: Statement) -> Entry | None:
        words = claim(statement.text).words
        skills = [entry for entry in self._live if entry.type == "skill"]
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
            self.tally["already known"] += 1
            return
        for folder in (layout.REJECTED, layout.INBOX, layout.SET_ASIDE):
            for other in change.entries_in(folder):
                last_step = other.body.rpartition("\n")[2]
                if checklist.id in other.supersedes and own.repeats(claim(last_step), loosely=True):
                    if folder != layout.REJECTED:
                        self._second_step(other, source)
                    return
        fields = {
            "type": "skill",
            "title": checklist.title,
            "when": checklist.when,
            "why": checklist.why,
            "sources": [source],
        }
        self._set_aside(
            Draft(f"{checklist.body}\n- {statement.text}", fields), [checklist], _ONE_SESSION
        )

    def _second_step(self, proposal: Entry, source: dict[str, str]) -> None:
        """A step that was set aside is proposed once another session has said it too."""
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
