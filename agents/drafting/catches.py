"""Says what rules would have caught: in the latest commits, the files and captured sessions."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memtui.agents.impact import content, offences
from memtui.agents.impact.results import Offence
from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.entries.patterns import TooSlow
from memtui.store.health.diff_rules import REHEARSED
from memtui.store.health.drafting import trial
from memtui.store.health.drafting.trial import Trial
from memtui.store.repo.repository import Repository
from memtui.store.slices.rules import COMMENTS_TOO, spares_mentions
from memtui.store.storage import cache, sessions
from memtui.store.storage.store import Store
from memtui.store.text.plain import count, digest, fold, shorten


class Catches(NamedTuple):
    rule: Entry
    trial: Trial
    calls: Sequence[Offence]
    sessions: int
    """How many captured sessions it was tried on."""

    def lines(self, most: int, quoting: Repository | None = None) -> list[str]:
        """Return each count, with `most` examples. Only `quoting` shows a session's own text."""
        parts = [*self._in_git()]
        if offences.replayable(self.rule) and not self.sessions:
            parts.append(("No session is captured to try it on", ()))
        elif offences.replayable(self.rule):
            hit, calls = len({call.session for call in self.calls}), count(len(self.calls), "call")
            said = f"Would have caught {calls}, in {hit} of {count(self.sessions, 'session')}"
            parts.append((said, [_shown(self.rule, call, quoting) for call in self.calls[:most]]))
        return [line for said, own in parts for line in (said, *(f"  {one}" for one in own[:most]))]

    def _in_git(self) -> Iterator[tuple[str, Sequence[str]]]:
        forbid, (commits, files, problem, *_) = self.rule.forbid or {}, self.trial
        if not (forbid.get("edit") or forbid.get("content")):
            return
        if problem:
            yield f"Not tried on commits: {problem}", ()
        else:
            yield f"Would have caught {len(commits)} of the last {REHEARSED} commits", commits
        if forbid.get("edit") and files:
            yield f"Guards {count(len(files), 'file')}", ()
        elif forbid.get("content") and (files or not problem):
            yield f"Is in {count(len(files), 'file')} today", files
        if spares_mentions(self.rule):
            yield self._spared(), ()

    def _spared(self) -> str:
        said = "Passes over comments that only mention it"
        commits, files = self.trial.spared_commits, self.trial.spared_files
        if not (commits or files):
            return said if self.trial.problem else f"{said}, which leaves out nothing here"
        return (
            f"{said}, which leaves out {count(commits, 'commit')} and {count(files, 'file')}. "
            f"To catch those, end the pattern with {COMMENTS_TOO}"
        )

    def record(self) -> dict[str, object]:
        return {
            **self.trial._asdict(),
            "calls": [*map(_moment, self.calls)],
            "sessions_tried": self.sessions,
        }


def of(
    store: Store, rules: Sequence[Entry], pause: Callable[[], object] = lambda: None
) -> dict[str, Catches]:
    """Return what each rule would have caught, by id."""
    repository = store.repository
    trials, notes = trial.of(repository, rules, pause), sessions.notes(repository)
    state = digest(repr([(note.id, note.moments, note.edits_size) for note in notes]).encode())
    kept = cache.read(repository, "session-trials", state) or {}
    new = [r for r in rules if trial.key(r) not in kept and offences.replayable(r)]
    if new and notes:
        found = offences.find(store, new, pause)
        # Deeds stay in the sessions' notes, so that they go when those do.
        rows = [tuple(offence._replace(deed="")) for offence in found]
        kept |= {trial.key(r): [row for row in rows if row[0] == r.id] for r in new}
        cache.write(repository, "session-trials", kept, state)
    calls = {r.id: [Offence(*row) for row in kept.get(trial.key(r), ())] for r in rules}
    return {r.id: Catches(r, trials[r.id], calls[r.id], len(notes)) for r in rules}


def _moment(call: Offence) -> str:
    return f"session:{call.session}#{call.moment}"


def _shown(rule: Entry, call: Offence, quoting: Repository | None) -> str:
    note = quoting and sessions.note(quoting, call.session)
    moments = sessions.moments(quoting, note) if quoting and note else ()
    moment = next(islice(moments, call.moment, None), None)
    if not (quoting and note and moment):
        return f"{call.at[:10]} {_moment(call)}"
    edits = sessions.edits(quoting, note) if (rule.forbid or {}).get("content") else ()
    own = (e for e in edits if (e.moment, e.at or note.started) == (call.moment, call.at))
    said = moment.text
    with tolerating(TooSlow):
        said = next(filter(None, (content.deed(rule, moment.text, edit) for edit in own)), said)
    return f"{call.at[:10]} {shorten(fold(said), 100)}"
