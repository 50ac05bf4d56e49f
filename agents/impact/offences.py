"""Holds rules, saved or drafted, against what captured sessions ran and edited."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from memtui.agents.calls import reading
from memtui.agents.calls.call import CommandLine, Touch
from memtui.agents.hooks.at_stake import Stakes
from memtui.agents.hooks.enforcing import Rules
from memtui.agents.impact import content
from memtui.agents.impact.results import Offence
from memtui.store.entries.entry import Entry
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.rules import TooSlow
from memtui.store.slices.select import Slice
from memtui.store.storage import sessions
from memtui.store.storage.sessions import Edit, Moment, MomentKind, Note, Result
from memtui.store.storage.store import Store

_UNQUOTED = str.maketrans("", "", "'\"\\")
_CLOSED = re.compile(r"""(?s)(?:[^'"\\]|\\.|'[^']*+'|"(?:[^"\\]|\\.)*+")*+""")
_LOOKS_FAR_AHEAD = re.compile(r"\(\?![^)]*[*+]")


def find(
    store: Store, rules: Sequence[Entry], pause: Callable[[], object] = lambda: None
) -> list[Offence]:
    """Return each captured call that one of the rules matches, newest first, whatever its age.

    `pause` is called between sessions.
    """
    replay, found = Replay(store, rules), list[Offence]()
    hosts = {rule.id: rule.agents for rule in rules}
    for note in sessions.notes(store.repository) if replay.rules else ():
        pause()
        own = replay.of(note, list(sessions.moments(store.repository, note)))
        found += (one for one in own if note.host in (hosts[one.rule] or [note.host]))
    return sorted(found, key=lambda offence: (offence.at, offence.moment), reverse=True)


def replayable(rule: Entry) -> dict[str, Any]:
    """Return the part of `forbid` that a captured session can be held against."""
    return {kind: how for kind, how in (rule.forbid or {}).items() if how}


class Replay(Rules):
    """The hooks' own check, for these rules alone. Nothing is run."""

    def __init__(self, store: Store, rules: Sequence[Entry]) -> None:
        self.rules = [rule._replace(forbid=own) for rule in rules if (own := replayable(rule))]
        self.too_slow: list[str] = []
        super().__init__(store, self._slice, self._place, self.too_slow.append)
        self._root, self._work_trees = store.repository.root, store.repository.work_trees()
        self._at = cache(self._at)  # type: ignore[method-assign]
        self._matching = cache(self._match)
        self._freezes = any("edit" in replayable(rule) for rule in self.rules)
        self._patterns = {r.id: p for r in self.rules if (p := replayable(r).get("command"))}
        self._needed = {word for pattern in self._patterns.values() for word in _needed(pattern)}
        self._on_content = {
            rule.id: _needed(own["content"])
            for rule in self.rules
            if "content" in (own := replayable(rule)) and "edit" not in own
        }

    def of(self, note: Note, moments: Sequence[Moment]) -> Iterator[Offence]:
        """Yield the offences of one session. A call that was refused did not happen."""
        folder = self.started_in(note)
        for number, moment in enumerate(moments if self.rules else ()):
            is_deed = moment.kind in (MomentKind.EDIT, MomentKind.COMMAND)
            if is_deed and moment.result != Result.REFUSED:
                for rule, deed in self._matching(moment.kind, moment.text, folder):
                    yield Offence(rule, note.id, number, moment.at or note.started, deed)
        for edit in sessions.edits(self._store.repository, note) if self._on_content else ():
            if edit.after and edit.moment < len(moments):
                for rule, deed in self._added(moments[edit.moment].text, edit):
                    yield Offence(rule, note.id, edit.moment, edit.at or note.started, deed)

    def _added(self, path: str, edit: Edit) -> Iterator[tuple[str, str]]:
        plain = edit.after.lower()
        for rule in self._at(RepoPath(path, False)):
            try:
                may_match = any(word in plain for word in self._on_content.get(rule.id, ()))
                if may_match and (deed := content.deed(rule, path, edit)):
                    yield rule.id, deed
            except TooSlow:
                self.too_slow.append(rule.id)
                del self._on_content[rule.id]

    def started_in(self, note: Note) -> str:
        """Return the session's folder, from the root. It is the root unless a file showed more."""
        cwd = note.cwd.replace("\\", "/")
        roots = (r.replace("\\", "/") for r in (*self._work_trees, *note.cursor.get("roots", ())))
        return min(
            (pathname.below(cwd, r) for r in roots if pathname.within(cwd, r)), key=len, default=""
        )

    def _match(self, kind: MomentKind, text: str, folder: str) -> list[tuple[str, str]]:
        if kind == MomentKind.EDIT:
            writes = [(Touch(text, True), RepoPath(text, False))] if self._freezes else []
            return [(breach.rule.id, breach.deed) for breach in self.broken_by(writes, ())]
        plain = text.lower().translate(_UNQUOTED)
        may_match = any(word in plain for word in self._needed)
        may_write = self._freezes and Stakes(self._store, text, self._slice).may_write
        if not (may_match or may_write):
            return []
        is_cut = text.endswith("…")
        start = os.path.join(self._root, folder)
        script = reading.read(CommandLine(text, start), may_write=False)
        # A quotation that capture cut open is a syntax error, which hides its whole statement.
        if is_cut and (closed := _CLOSED.match(text[:-1].partition("<<")[0])):
            script.read(CommandLine(f"{closed[0]}…", start))
        # What a wildcard or git finds today may not have been there, so only named paths count.
        # Nor can a command's text be compared with what its file held then.
        writes = [
            (touch._replace(source="", added=""), path)
            for touch in (script.files.touches if may_write else ())
            if touch.writes and (path := self._place(touch.path)) and path.path
            if pathname.name_of(path.path) in text
        ]
        return [
            (breach.rule.id, text)
            for breach in self.broken_by(writes, script.runs if may_match else ())
            # What excuses a command may be in the part that capture cut off.
            if not (
                breach.is_guess
                or (is_cut and _LOOKS_FAR_AHEAD.search(self._patterns.get(breach.rule.id, "")))
            )
        ]

    def _slice(self, folder: RepoPath) -> Slice:
        above = [rule for rule in self.rules if pathname.within(folder.path, rule.scope)]
        return Slice(folder, above, [], [])

    def _within(self, folder: RepoPath) -> list[Entry]:
        return [rule for rule in self.rules if pathname.within(rule.scope, folder.path)] + list(
            self._slice(folder).entries
        )

    def _place(self, path: str) -> RepoPath | None:
        inside = os.path.normpath(path) + os.sep
        if not inside.startswith(os.path.join(self._root, "")):
            return None
        name = inside[len(self._root) :].strip(os.sep).replace(os.sep, "/")
        return RepoPath(name, path.endswith(os.sep) or os.path.isdir(path))


def _needed(pattern: str) -> set[str]:
    """Return words of which any match holds one, so that most commands and edits need no check."""
    return _needed_by(re._parser.parse(pattern))  # type: ignore[attr-defined]


def _needed_by(parts: Iterable[tuple[Any, Any]]) -> set[str]:
    choices, spelled = [{""}], ""
    for operation, value in parts:
        spelled += chr(value) if operation.name == "LITERAL" else " "
        if operation.name == "SUBPATTERN":
            choices.append(_needed_by(value[-1]))
        elif operation.name == "BRANCH":
            choices.append({word for branch in value[1] for word in _needed_by(branch)})
    spelled = re.sub(r"(?<!\S)-\S*", "", spelled)  # An option may have been typed otherwise.
    choices += ({word} for word in re.findall(r"[a-z0-9]+", spelled.lower()))
    return max(choices, key=lambda words: min(map(len, words)))
