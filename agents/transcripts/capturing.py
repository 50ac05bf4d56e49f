"""Turns transcripts into private session notes, taking in each record once however it is copied."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from hashlib import blake2b
from typing import Any, NamedTuple

from memtui.agents.transcripts import outcomes, sources
from memtui.agents.transcripts.folders import Folders
from memtui.agents.transcripts.reader import Reader
from memtui.agents.transcripts.sources import Transcript
from memtui.agents.transcripts.trimming import Trimmer
from memtui.store.debug import tolerating
from memtui.store.errors import GitError, Refusal
from memtui.store.repo import git
from memtui.store.repo.repository import Repository
from memtui.store.storage import sessions, transaction
from memtui.store.storage.sessions import Moment, MomentKind, Note, Result
from memtui.store.text.plain import shorten
from memtui.store.text.secrets import Redactor

_MOST_LISTED = 30
# How many records back the next capture may start, to find the call that a result belongs to.
_MOST_READ_AGAIN = 500


class Captured(NamedTuple):
    notes: list[Note]
    """Those with something new."""
    skipped: int
    removed: str


def waiting(repository: Repository) -> int:
    """How many sessions hold something that has not been captured and distilled."""
    notes = sessions.every_note(repository)
    new = {n.id for n in notes if n.moments > max(n.distilled.values(), default=0)}
    by_name = _by_name(notes)
    for transcript in sources.discover(repository, sessions.oldest_kept()):
        note = _note_for(transcript, by_name)
        if _has_news(transcript, note):
            new.add(note.id)
    return len(new)


def finished(notes: Iterable[Note]) -> set[str]:
    """Return the transcript files that were read to their end."""
    files = (item for note in notes for item in note.cursor.get("files", {}).items())
    return {file for file, cursor in files if cursor["is_done"]}


def capture(
    repository: Repository,
    transcripts: Iterable[Transcript],
    deadline: float = float("inf"),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Captured:
    """Capture what is new in the transcripts. If time runs out, the next capture goes on."""
    # An original comes before its copies, so that a session's moments stay together and in order.
    transcripts = sorted(transcripts, key=lambda one: (one.began, one.modified))
    changed: dict[str, Note] = {}
    skipped = 0
    with (
        transaction.holding(repository, "capture-lock", min(deadline - time.monotonic(), 60)),
        closing(git.Ignored(repository)) as ignored,
    ):
        notes = sessions.every_note(repository)
        by_name, run = _by_name(notes), _CaptureRun(repository, notes, deadline, ignored)
        for done, transcript in enumerate(transcripts, 1):
            before = _note_for(transcript, by_name)
            if _has_news(transcript, before) or "files" not in before.cursor:
                with tolerating(Refusal):  # A file that is being written anew is read next time.
                    note = run.take_in(transcript, before)
                    by_name |= _by_name([note])
                    skipped += note.skipped - before.skipped
                    if note.moments > before.moments or note.id in changed:
                        changed[note.id] = note
            progress(done, len(transcripts))
        if changed and time.monotonic() < deadline:
            sessions.prune(repository)
    return Captured(list(changed.values()), skipped, run.redactor.report())


def _by_name(notes: Iterable[Note]) -> dict[str, Note]:
    return {name: note for note in notes for name in (note.session, note.id)}


def _note_for(transcript: Transcript, by_name: dict[str, Note]) -> Note:
    known = by_name.get(transcript.id) or by_name.get(transcript.session)
    return known or Note(transcript.id, transcript.host)


def _cursor(transcript: Transcript, note: Note) -> dict[str, Any]:
    if "files" in note.cursor:
        return dict(note.cursor["files"].get(transcript.file, {}))
    # A note of memtui 0.2.0 has no marks: what it holds is read again, only to mark it.
    cursor = {key: note.cursor.get(key) for key in ("is_done", "seen")}
    return cursor | {"kept": note.cursor.get("position", 0), "skipped_again": note.skipped}


def _has_news(transcript: Transcript, note: Note) -> bool:
    cursor = _cursor(transcript, note)
    return not cursor.get("is_done") or cursor.get("seen") != transcript.modified


class _CaptureRun:
    def __init__(
        self, repository: Repository, notes: list[Note], deadline: float, ignored: git.Ignored
    ) -> None:
        self._repository, self._notes, self._deadline = repository, notes, deadline
        self._work_trees = repository.work_trees()
        self._marks: set[int] | None = None
        self._ignored, self._is_ignored = ignored, cache(self._ask_git)
        self.redactor = Redactor(personal=True)

    def _ask_git(self, path: str) -> bool:
        """Whether a file is one that git would not take into this repository."""
        try:
            return "\0" in path or ".git" in path.split("/") or path in self._ignored
        except (GitError, UnicodeError):  # It is behind a link, or no file can have its name.
            return True

    def take_in(self, transcript: Transcript, note: Note) -> Note:
        """Add to the note what no note has yet of the transcript, and save it."""
        if self._marks is None:
            self._marks = sessions.marks(self._repository, self._notes)
        folders = Folders(self._work_trees, transcript.cwd, note.cursor.get("roots", ()))
        trimmer, marks = Trimmer(folders, self.redactor, note, self._is_ignored), {}
        cursor = _cursor(transcript, note)
        skipped_before = cursor.get("skipped", 0) + cursor.get("skipped_again", 0)
        for mark, moment in self._moments(transcript, cursor):
            if moment is None:
                marks[mark] = True
            elif not moment.text:
                trimmer.add(moment)
            elif mark not in self._marks and mark not in marks:
                marks[mark] = True
                trimmer.add(moment)
        new = trimmer.finish()
        files = note.cursor.get("files", {}) | {transcript.file: cursor}
        started = next((moment.at for moment in new if moment.at), "")
        skipped = cursor["skipped"] + cursor["skipped_again"] - skipped_before
        note = note._replace(
            cursor={"files": files, "roots": folders.found, "modified": time.time()}
            | ({"copy_of": transcript.copy_of} if transcript.copy_of else {}),
            skipped=note.skipped + max(skipped, 0),
            started=note.started
            or started
            or sessions.in_utc(transcript.began)
            or sessions.in_utc(transcript.modified or time.time()),
            cwd=note.cwd or transcript.cwd or "".join(folders.found[:1]),
            session=transcript.session,
        )
        note = _summarised(note, new)
        note = sessions.keep(self._repository, note, new, list(marks), trimmer.edits)
        self._marks.update(marks)
        return note

    def _moments(
        self, transcript: Transcript, cursor: dict[str, Any]
    ) -> Iterator[tuple[int, Moment | None]]:
        """Yield each mark from the cursor on, with its moment unless that is kept already."""
        reader = transcript.reader(dict(cursor.get("state", {})))
        start = cursor.get("position", 0)
        skipped, held, last, nth = cursor.setdefault("skipped", 0), 0, start, 0
        cursor |= {"seen": transcript.modified, "is_done": True}
        for record, position in transcript.records(start):
            has_moved, last = position != last, position
            nth = 0 if has_moved else nth + 1
            try:
                if record is None:
                    skipped += 1
                else:
                    place = f"{transcript.id} {position} {nth}"
                    for mark, moment in _marked(reader, record, place):
                        yield mark, None if 0 < position <= cursor.get("kept", 0) else moment
            except sources.MALFORMED:
                skipped += 1
            held += 1
            if has_moved and (held > _MOST_READ_AGAIN or not reader.is_waiting()):
                cursor |= {"position": position, "state": dict(reader.state), "skipped": skipped}
                held = 0
            if time.monotonic() > self._deadline:
                cursor["is_done"] = False
                break
        cursor["skipped_again"] = skipped - cursor["skipped"]


def _marked(reader: Reader, record: dict[str, Any], place: str) -> Iterator[tuple[int, Moment]]:
    """Yield a record's moments, marked by its identity, its time and contents, or its place."""
    reader.identity = ""
    numbers: dict[str, int] = {}
    for moment in reader.read(record):
        if not isinstance(moment.text, str) or not isinstance(moment.failure, str):
            raise TypeError("a record has something else in the place of text")
        name = reader.identity or (repr(record) if record.get("timestamp") else place)
        name = f"{name} {moment.kind}"
        numbers[name] = numbers.get(name, 0) + 1
        named = f"{name} {numbers[name]}".encode(errors="surrogatepass")
        yield int.from_bytes(blake2b(named, digest_size=8).digest()), moment


def _summarised(note: Note, new: Sequence[Moment]) -> Note:
    """Return the note with its summary (goal, files, commands and so on) updated from `new`."""

    def latest(old: Sequence[str], lines: Iterable[str]) -> list[str]:
        return list(dict.fromkeys([*old, *lines]))[-_MOST_LISTED:]

    commands = (m for m in new if m.kind == MomentKind.COMMAND and m.result != Result.REFUSED)
    runs = {shorten(moment.text, 160): moment for moment in commands}
    tests = {line.rpartition(": ")[0]: line for line in note.tests}
    tests |= {
        run: f"{run}: {moment.result or 'unknown'}"
        for run, moment in runs.items()
        if outcomes.is_test_run(moment.text)
    }
    unresolved = [line for line in note.blockers if line.partition(" → ")[0] not in runs]
    blockers = (f"{run} → {shorten(m.failure, 240)}" for run, m in runs.items() if m.failure)
    edited = (moment.text for moment in new if moment.kind == MomentKind.EDIT)
    return note._replace(
        goal=note.goal
        or next((shorten(m.text, 300) for m in new if m.kind == MomentKind.PERSON), ""),
        files=list(dict.fromkeys([*note.files, *edited]))[:300],
        commands=latest(note.commands, runs),
        tests=latest((), tests.values()),
        blockers=latest(unresolved, blockers),
    )
