"""Makes a reader's moments fit to keep: redacted, cut to length, and with relative paths."""

import string
from collections.abc import Callable

from memtui.agents.transcripts import changes, outcomes
from memtui.agents.transcripts.folders import Folders
from memtui.store.storage import sessions
from memtui.store.storage.sessions import Edit, Moment, MomentKind, Note
from memtui.store.text.secrets import Redactor, redactions

_PERSON, _CLOSING, _CHATTER, _COMMAND, _FAILURE = 200_000, 4000, 300, 500, 400
# Past this much of one session, only the person's words, closing replies and edits are kept.
_FULL_BYTES, _MOST_BYTES = 1_500_000, 6_000_000
# The text of edits has room of its own, so that it pushes out nothing that was said.
_EDIT, _EDITS_BYTES = 40_000, 1_500_000
# How far past a cut the redactor reads, and how much of a failed command's output.
_MARGIN, _MOST_OUTPUT = 4000, 30_000
_IN_A_WORD = string.ascii_letters + string.digits + string.punctuation


class Trimmer:
    """Collects one session's new moments."""

    def __init__(
        self, folders: Folders, redactor: Redactor, note: Note, is_ignored: Callable[[str], bool]
    ) -> None:
        self._folders, self._redactor, self._is_ignored = folders, redactor, is_ignored
        self._size, self._edits_size, self._first = note.size, note.edits_size, note.moments
        self.edits: list[Edit] = []
        self._kept: list[Moment] = []
        self._reply: Moment | None = None
        """The agent's last words. Only the next moment shows whether they closed its turn."""
        self._edited: dict[str, int] = {}
        """The number of each file's latest edit."""

    def add(self, moment: Moment) -> None:
        self._settle(is_closing=moment.kind in (MomentKind.PERSON, MomentKind.AGENT))
        if moment.kind == MomentKind.AGENT:
            self._reply = moment
        elif self._size > _MOST_BYTES:
            return
        elif moment.kind == MomentKind.PERSON:
            self._keep(moment, self._clean(moment.text, _PERSON, is_verbatim=True))
        elif moment.kind == MomentKind.EDIT or self._size <= _FULL_BYTES:
            (self._command if moment.kind == MomentKind.COMMAND else self._file)(moment)

    def finish(self) -> list[Moment]:
        self._settle(is_closing=True)
        return self._kept

    def _settle(self, *, is_closing: bool) -> None:
        reply, self._reply = self._reply, None
        if reply and self._size <= (_MOST_BYTES if is_closing else _FULL_BYTES):
            self._keep(reply, self._clean(reply.text, _CLOSING if is_closing else _CHATTER))

    def _command(self, moment: Moment) -> None:
        result, has_error = outcomes.known(moment.text, moment.result, moment.failure)
        failure = ""
        if has_error:
            output = moment.failure
            if len(output) > _MOST_OUTPUT:
                output = output[-_MOST_OUTPUT:].lstrip(_IN_A_WORD)
            # Lines are picked after redaction, since a secret can be known by the line before it.
            named = outcomes.failure_in(Redactor(personal=True).text(output))
            failure = self._clean(named, _FAILURE)
        self._keep(
            moment._replace(failure=failure, result=result), self._clean(moment.text, _COMMAND)
        )

    def _file(self, moment: Moment) -> None:
        path = self._folders.relative(moment.text)
        if self._size <= _FULL_BYTES or path not in self._edited:
            if not (name := self._clean(path, _COMMAND, is_verbatim=True)):
                return
            if not self._kept or self._kept[-1][:2] != (moment.kind, name):
                self._keep(moment._replace(change=None), name)
            if moment.kind == MomentKind.EDIT:
                self._edited[path] = self._first + len(self._kept) - 1
        if moment.kind == MomentKind.EDIT:
            self.edits.append(edit := self._edit(moment, path))
            self._edits_size += len(edit.before) + len(edit.after) + 50

    def _edit(self, moment: Moment, path: str) -> Edit:
        edit = Edit(self._edited[path], sessions.in_utc(moment.at))
        if self._is_ignored(path):
            return edit
        if not moment.change or self._edits_size > _EDITS_BYTES:
            return edit._replace(is_whole=False)
        before, after = changes.narrowed(moment.change)
        if len(before) > _EDIT:  # Without all that was there, nothing is known to be new.
            return edit._replace(is_whole=False)
        if len(after) > _EDIT:
            # By whole lines, since half of one can match where all of it does not.
            after = self._clean(after, _EDIT, is_verbatim=True).rpartition("\n")[0]
            return edit._replace(before=self._redactor.text(before), after=after, is_whole=False)
        return edit._replace(before=self._redactor.text(before), after=self._redactor.text(after))

    def _keep(self, moment: Moment, text: str) -> None:
        if text:
            self._kept.append(moment._replace(text=text, at=sessions.in_utc(moment.at)))
            self._size += len(text) + len(moment.failure) + 50

    def _clean(self, text: str, longest: int, *, is_verbatim: bool = False) -> str:
        """Return the text redacted, and only then cut: half of a secret is not recognised."""
        if len(text) > longest + _MARGIN:
            # What is removed can bring this cut into view, so it falls between words.
            text = text[: longest + _MARGIN].rstrip(_IN_A_WORD) + "…"
        text = self._redactor.text(text if is_verbatim else self._folders.shortened(text)).strip()
        if len(text) <= longest:
            return text
        cut = next((start for start, end in redactions(text) if start < longest < end), longest)
        return text[:cut].rstrip(_IN_A_WORD) + "…"
