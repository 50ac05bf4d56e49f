"""Makes a reader's moments fit to keep: redacted, cut to length, and with relative paths."""

import string

from memtui.agents.transcripts import outcomes
from memtui.agents.transcripts.folders import Folders
from memtui.store.storage import sessions
from memtui.store.storage.sessions import Moment, MomentKind
from memtui.store.text.secrets import Redactor, redactions

_PERSON, _CLOSING, _CHATTER, _COMMAND, _FAILURE = 200_000, 4000, 300, 500, 400
# Past this much of one session, only the person's words, closing replies and edits are kept.
_FULL_BYTES, _MOST_BYTES = 1_500_000, 6_000_000
# How far past a cut the redactor reads, and how much of a failed command's output.
_MARGIN, _MOST_OUTPUT = 4000, 30_000
_IN_A_WORD = string.ascii_letters + string.digits + string.punctuation


class Trimmer:
    """Collects one session's new moments."""

    def __init__(self, folders: Folders, redactor: Redactor, size: int) -> None:
        self._folders, self._redactor, self._size = folders, redactor, size
        self._kept: list[Moment] = []
        self._reply: Moment | None = None
        """The agent's last words. Only the next moment shows whether they closed its turn."""
        self._edited: set[str] = set()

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
        if self._size > _FULL_BYTES and path in self._edited:
            return
        if moment.kind == MomentKind.EDIT:
            self._edited.add(path)
        path = self._clean(path, _COMMAND, is_verbatim=True)
        if not self._kept or self._kept[-1][:2] != (moment.kind, path):
            self._keep(moment, path)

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
