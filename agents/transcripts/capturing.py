"""Turns transcripts into private session notes. Nothing is kept before it has been redacted."""

import os
import re
import string
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memtui.agents.transcripts import own_words, sources
from memtui.agents.transcripts.sources import Transcript
from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import sessions, transaction
from memtui.store.storage.sessions import Moment, MomentKind, Note
from memtui.store.text.plain import fold, shorten
from memtui.store.text.secrets import Redactor, redactions

_LONGEST: dict[MomentKind, int] = {
    MomentKind.PERSON: 8000,
    MomentKind.AGENT: 1500,
    MomentKind.COMMAND: 500,
    MomentKind.READ: 500,
    MomentKind.EDIT: 500,
}
# Past this much of one session, only the person's words and the files changed are kept.
_FULL_BYTES, _MOST_BYTES = 1_500_000, 6_000_000
_MOST_LISTED = 30
# Of one message or output. It is far more than is kept, and little enough for a hook to redact.
_MOST_READ = 30_000
_IN_A_WORD = string.ascii_letters + string.digits + string.punctuation
TESTS = re.compile(r"\b(?:\w*test\w*|jest|rspec|tox|nox|phpunit|mocha|check)\b")
_ERROR = re.compile(r"(?im)^.*(?:error|fail|fatal|denied|not found|cannot|no such|exception).*$")
_DECIDED = re.compile(
    r"(?i)\b(?:decided|settled on|go with|went with|we chose|switch(?:ing)? to)\b"
)
_LATER = re.compile(r"(?i)\b(?:todo|follow[- ]?up|next steps?|still needs?|remains? to|later on)\b")


class Captured(NamedTuple):
    notes: list[Note]
    """Those with something new."""
    skipped: int
    removed: str


def waiting(repository: Repository) -> int:
    """How many sessions hold something that has not been captured and distilled."""
    notes = {note.id: note for note in sessions.notes(repository)}
    new = {
        id for id, note in notes.items() if note.moments > max(note.distilled.values(), default=0)
    }
    found = sources.discover(repository, sessions.oldest_kept())
    return len(new | {t.id for t in found if _has_news(t, notes.get(t.id))})


def capture(
    repository: Repository,
    transcripts: Iterable[Transcript],
    deadline: float = float("inf"),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Captured:
    redactor, changed, skipped = Redactor(personal=True), [], 0
    transcripts = list(transcripts)
    with transaction.holding(repository, "capture-lock", min(deadline - time.monotonic(), 60)):
        for done, transcript in enumerate(transcripts, 1):
            before = sessions.note(repository, transcript.id)
            if _has_news(transcript, before):
                before = before or Note(transcript.id, transcript.reader.host)
                note = _Capture(repository, transcript, before, redactor).run(deadline)
                if note.moments > before.moments:
                    changed.append(note)
                skipped += note.skipped - before.skipped
            progress(done, len(transcripts))
        if changed and time.monotonic() < deadline:
            sessions.prune(repository)
    return Captured(changed, skipped, redactor.report())


def _has_news(transcript: Transcript, note: Note | None) -> bool:
    return (
        note is None
        or not note.cursor.get("is_done")
        or note.cursor.get("seen") != transcript.modified
    )


class _Capture:
    def __init__(
        self, repository: Repository, transcript: Transcript, note: Note, redactor: Redactor
    ) -> None:
        self._repository, self._transcript = repository, transcript
        self._note, self._redactor = note, redactor
        # A transcript from another machine names its files from its own folder.
        roots = [*sorted(repository.work_trees(), key=len, reverse=True), transcript.cwd]
        self._roots = [f"{root}/" for root in roots if root]
        self._size = note.size
        self._last = Moment(MomentKind.AGENT, "")
        self._edited: set[str] = set()

    def run(self, deadline: float) -> Note:
        note, transcript = self._note, self._transcript
        reader = transcript.reader(dict(note.cursor.get("state", {})))
        position, is_done = note.cursor.get("position", 0), True
        new: list[Moment] = []
        for record, after in transcript.records(position):
            position = after
            if record is None:
                reader.skipped += 1
            else:
                try:
                    new += filter(None, map(self._kept, reader.read(record)))
                except sources.MALFORMED:
                    reader.skipped += 1
            if time.monotonic() > deadline:
                is_done = False
                break
        cursor = {"position": position, "state": reader.state, "is_done": is_done}
        cursor |= {"seen": transcript.modified, "modified": time.time()}
        started = next((moment.at for moment in new if moment.at), "")
        fallback = sessions.in_utc(transcript.modified)
        note = note._replace(
            cursor=cursor,
            skipped=note.skipped + reader.skipped,
            started=note.started or started or fallback,
        )
        return sessions.keep(self._repository, _summarised(note, new), new)

    def _kept(self, moment: Moment) -> Moment | None:
        kind, text = moment.kind, moment.text
        if self._size > (
            _MOST_BYTES if kind in (MomentKind.PERSON, MomentKind.EDIT) else _FULL_BYTES
        ):
            return None
        if kind in (MomentKind.READ, MomentKind.EDIT):
            root = next((root for root in self._roots if text.startswith(root)), "")
            text = os.path.normpath(text.removeprefix(root)).replace(os.sep, "/")
            is_known = self._size > _FULL_BYTES and text in self._edited
            if os.path.isabs(text) or text.startswith(("..", layout.MEMORY)) or is_known:
                return None
            if kind == MomentKind.EDIT:
                self._edited.add(text)
        elif kind == MomentKind.PERSON:
            text = own_words.without_injections(text)
        failure = self._clean(moment.failure, 2000)
        failure = shorten((_ERROR.findall(failure) or [failure])[0], 240)
        kept = Moment(kind, self._clean(text, _LONGEST[kind]), sessions.in_utc(moment.at), failure)
        if not kept.text or (kind != MomentKind.COMMAND and kept[:2] == self._last[:2]):
            return None
        self._size += len(kept.text) + min(len(moment.failure), 2000) + 50
        self._last = kept
        return kept

    def _clean(self, text: str, longest: int) -> str:
        """Return the text redacted, and only then cut: half of a secret is not recognised."""
        if len(text) > _MOST_READ:
            # What is removed can bring this cut into view, so it falls between words.
            text = text[:_MOST_READ].rstrip(_IN_A_WORD) + "…"
        for root in self._roots:
            text = text.replace(root, "")
        text = self._redactor.text(text.replace(os.path.expanduser("~/"), "~/")).strip()
        if len(text) <= longest:
            return text
        cut = next((start for start, end in redactions(text) if start < longest < end), longest)
        return text[:cut].rstrip(_IN_A_WORD) + "…"


def _summarised(note: Note, new: Sequence[Moment]) -> Note:
    """Return the note with its summary (goal, files, commands and so on) updated from `new`."""

    def latest(old: Sequence[str], lines: Iterable[str]) -> list[str]:
        return list(dict.fromkeys([*old, *lines]))[-_MOST_LISTED:]

    def sentences(kind: tuple[MomentKind, ...], pattern: re.Pattern[str]) -> list[str]:
        texts = [m.text for m in new if m.kind in kind][-300:]
        found = (s for text in texts if pattern.search(text) for s in own_words.sentences(text))
        return [shorten(s, 200) for s in found if pattern.search(s) and not s.endswith("?")]

    outcomes = {shorten(m.text, 160): m.failure for m in new if m.kind == MomentKind.COMMAND}
    tests = {line.rpartition(": ")[0]: line for line in note.tests}
    tests |= {
        run: f"{run}: {'failed' if failure else 'passed'}"
        for run, failure in outcomes.items()
        if TESTS.search(run)
    }
    unresolved = [line for line in note.blockers if line.partition(" → ")[0] not in outcomes]
    return note._replace(
        goal=note.goal
        or next((shorten(fold(m.text), 300) for m in new if m.kind == MomentKind.PERSON), ""),
        files=list(
            dict.fromkeys([*note.files, *(m.text for m in new if m.kind == MomentKind.EDIT)])
        )[:300],
        commands=latest(note.commands, outcomes),
        tests=latest((), tests.values()),
        blockers=latest(
            unresolved, (f"{run} → {failure}" for run, failure in outcomes.items() if failure)
        ),
        decisions=latest(note.decisions, sentences((MomentKind.PERSON,), _DECIDED)),
        follow_ups=latest(
            note.follow_ups, sentences((MomentKind.PERSON, MomentKind.AGENT), _LATER)
        ),
    )
