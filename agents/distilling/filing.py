"""Turns statements into proposals: scoped, and held against what the team already has."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from memtui.agents import named_paths
from memtui.agents.distilling.statements import Statement
from memtui.store import layout, proposals, repeats, sessions
from memtui.store.change import Change
from memtui.store.claims import changes_mind, claim
from memtui.store.drafts import Draft
from memtui.store.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.places import Place
from memtui.store.repository import Repository, Target
from memtui.store.sessions import Moment, Note

_EVERYWHERE = re.compile(
    r"(?i)\b(?:repo\w*|project|code ?base|everywhere|anywhere|team|company|all (?:our "
    r"|the )?(?:services|packages)"
    r"|commits?|branch\w*|prs?|main|merge\w*|push\w*|ci|prod\w*|staging|dependenc\w+|install|uv"
    r"|pip|p?npm|yarn)\b"
)
_NEARBY = 30
_ONE_SESSION = "a checklist changes only on evidence from two sessions"


class Filing:
    def __init__(self, change: Change, by: str) -> None:
        self._change, self._by = change, by
        self._live = change.catalog().live
        self.tally: Counter[str] = Counter()

    def file(self, statement: Statement, note: Note, moments: Sequence[Moment]) -> None:
        change = self._change
        source = {
            "resource": f"{sessions.SOURCE}{note.id}#{statement.moment}",
            "quote": statement.quote,
        }
        place = place_for(change.repository, statement, moments)
        fields = {
            "type": statement.type,
            "why": statement.why,
            "ruled_out": statement.ruled_out,
            "sources": [source],
        }
        draft = Draft(statement.text, fields, place)
        if statement.problem:
            self._set_aside(draft, (), statement.problem)
        elif checklist := self._checklist_for(statement):
            self._add_to_checklist(checklist, statement, source)
        elif repeat := repeats.earlier(
            change,
            Entry("", "proposed", "", "", *place, body=statement.text),
            loosely=True,
            live=self._live,
        ):
            if repeat.entry and repeat.where in ("pending", "set aside"):
                repeats.strengthen(
                    change, repeat.entry, [source], layout.INBOX * (repeat.where == "set aside")
                )
            self.tally[
                "added to a proposal's evidence" if repeat.where == "pending" else "already known"
            ] += 1
        else:
            old = self._taken_back(statement.text, place, self._live)
            for pending in self._taken_back(statement.text, place, change.entries_in(layout.INBOX)):
                if any(sessions.cited(s.get("resource", "")) for s in pending.sources):
                    proposals.set_aside(change, pending, f"a later session said: {statement.text}")
            draft = draft._replace(place=old[0].place) if old else draft
            change.entries.append(proposals.file(change, draft, old, by=self._by))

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
        is_named = {
            skill.id: bool(own := claim(skill.headline).words - {"checklist"}) and own <= words
            for skill in skills
        }
        if "checklist" in words and not any(is_named.values()):
            return next((s for s in skills if "checklist" in s.label.lower()), None)
        return next(
            (s for s in skills if is_named[s.id] and words & {"checklist", "step", "procedur"}),
            None,
        )

    def _add_to_checklist(
        self, checklist: Entry, statement: Statement, source: dict[str, str]
    ) -> None:
        change, own = self._change, claim(statement.text)
        if any(own.repeats(claim(line), loosely=True) for line in checklist.body.split("\n")):
            self.tally["already known"] += 1
            return
        for folder in (layout.REJECTED, layout.INBOX, layout.SET_ASIDE):
            for other in change.entries_in(folder):
                if checklist.id in other.supersedes and own.repeats(
                    claim(other.body.rpartition("\n")[2]), loosely=True
                ):
                    said_in = {
                        s.get("resource", "").partition("#")[0] for s in (*other.sources, source)
                    }
                    is_due = folder == layout.SET_ASIDE and len(said_in) > 1
                    if folder != layout.REJECTED:
                        stronger = repeats.strengthen(
                            change, other, [source], layout.INBOX * is_due
                        )
                        change.entries += [stronger] * is_due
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

    def _set_aside(self, draft: Draft, affects: Sequence[Entry], reason: str) -> None:
        proposals.set_aside(
            self._change, proposals.file(self._change, draft, affects, by=self._by), reason
        )
        self.tally[f"set aside, as {reason}"] += 1


def place_for(repository: Repository, statement: Statement, moments: Sequence[Moment]) -> Place:
    """The paths that it names, or else the part of the repository that was being worked on."""
    for path in filter(None, statement.paths):
        with suppress(Refusal):
            if os.path.exists(
                repository.locate((target := repository.target(path, repository.root)).path)
            ):
                return Place.of([target])
    named = named_paths.in_prompt(repository, statement.text, repository.root)
    # "Fixes go in patches/" is needed by someone who is not there yet.
    if named and not re.search(
        r"(?i)\b(?:go(?:es)?|lives?|belongs?|put|from|use|see|run) (?:\w+ ){0,2}`?[\w.-]*[/.]\w*",
        statement.text,
    ):
        with suppress(Refusal):
            return Place.of([Target(target.folder, True) for target in named])
    if _EVERYWHERE.search(statement.text) or statement.paths or statement.text.startswith("Run `"):
        return Place()
    before = moments[max(statement.moment - _NEARBY, 0) : statement.moment]
    after = moments[statement.moment : statement.moment + _NEARBY]
    worked_on = (
        [m.text for m in part if m.kind == kind]
        for kind in ("edit", "read")
        for part in (before, after)
    )
    folders = [layout.parent(path) for path in next(filter(None, worked_on), [])]
    # No deeper than a package: what holds for one file usually holds for those around it.
    shared = layout.ancestors(posixpath.commonpath(folders or [""]))[:3]
    return Place(next(f for f in reversed(shared) if os.path.isdir(repository.locate(f))))
