"""Reads from captured sessions what counting needs. Only a new session or rule costs a reading."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from memtui.agents.calls import shell
from memtui.agents.impact import kept, offences
from memtui.store.entries.entry import Entry
from memtui.store.repo import layout
from memtui.store.storage import sessions
from memtui.store.storage.documents.reader import stamps_of
from memtui.store.storage.sessions import Edit, Moment, MomentKind, Note, Result
from memtui.store.storage.store import Store


class Doings(NamedTuple):
    """What one captured session did."""

    id: str
    host: str
    name: str
    """A digest of the host's name for it. Empty if its transcript gives none."""
    is_export: bool
    """Whether it was read from another program's copy of the host's transcript."""
    is_helper: bool
    folder: str
    started: str
    ended: str
    has_copy: bool
    opened: Mapping[str, str]
    """Each file that the host's own tools read or edited, and when first."""
    named: Sequence[str]
    """The paths that its commands name."""
    cut: int
    """How many of its commands capture cut short."""
    lacks_text: bool
    """Whether it made an edit of which not all the added text is kept."""
    has_time: bool
    """Whether its transcript says when it was."""
    matches: Sequence[tuple[str, int, str, str, bool]] = ()
    """A rule's `check_of`, then the moment, its time, the deed, and whether it surely ran."""


def check_of(rule: Entry) -> str:
    """Return what a rule checks, and where. It stays the same when a draft is accepted."""
    return repr((sorted(offences.replayable(rule).items()), *rule.place))


def read(
    store: Store, rules: Sequence[Entry], pause: Callable[[], object]
) -> tuple[list[Doings], bool]:
    """Return every captured session's doings, and whether a pattern was too slow for some."""
    repository = store.repository
    checks = {check_of(r): r._replace(id=check_of(r)) for r in rules if offences.replayable(r)}
    cached: Any = kept.read(repository, "sessions") or ((), {}, False)
    checked, before, was_slow = cached
    every = offences.Replay(store, list(checks.values()))
    added = offences.Replay(store, [rule for check, rule in checks.items() if check not in checked])
    exists = cache(lambda name: os.path.lexists(os.path.join(repository.root, name)))
    folder = repository.locate(layout.SESSIONS)
    names = sorted(
        n for n in (os.listdir(folder) if os.path.isdir(folder) else ()) if n.endswith(".json")
    )
    now = {}
    for done, (name, stamp) in enumerate(
        zip(names, stamps_of(f"{folder}/{n}" for n in names), strict=True), 1
    ):
        known, row = before.get(name, (None, None))
        if known != stamp or (row and added.rules):
            pause()
            note = sessions.note(repository, name.removesuffix(".json"))
            if not note or not (note.moments or note.parts()):
                row = None
            else:
                moments = list(sessions.moments(repository, note))
                if known != stamp:
                    edits = list(sessions.edits(repository, note))
                    row = (*_doings(note, moments, edits, every.started_in(note), exists)[:-1], [])
                own = (added if known == stamp else every).of(note, moments)
                new = [(o.rule, o.moment, o.at, o.deed, _ran(note, moments[o.moment])) for o in own]
                row = (*row[:-1], [*row[-1], *new])
        store.progress(done, len(names))
        now[name] = stamp, row and (*row[:-1], [one for one in row[-1] if one[0] in checks])
    is_slow = bool(every.too_slow or added.too_slow or (was_slow and {*checked} <= {*checks}))
    if now != before or (now and {*checked} != {*checks}):
        kept.write(repository, "sessions", (list(checks), now, is_slow))
    found = [Doings(*row) for _, row in now.values() if row]
    originals = {one.name for one in found if not one.is_export} - {""}
    return [one for one in found if not (one.is_export and one.name in originals)], is_slow


def _ran(note: Note, moment: Moment) -> bool:
    # Capture leaves out an edit that failed, but Cursor's transcripts hold no results.
    is_made = moment.kind == MomentKind.EDIT and note.host != "cursor"
    return is_made or moment.result == Result.PASSED


def _doings(
    note: Note,
    moments: Sequence[Moment],
    edits: Sequence[Edit],
    folder: str,
    exists: Callable[[str], bool],
) -> Doings:
    opened: dict[str, str] = {}
    commands = []
    for moment in moments:
        if moment.kind in (MomentKind.READ, MomentKind.EDIT):
            opened.setdefault(moment.text, moment.at or note.started)
        elif moment.kind == MomentKind.COMMAND and moment.result != Result.REFUSED:
            commands.append(moment.text)
    words = {word.removeprefix("./").rstrip("/.") for word in shell.words_in(" ".join(commands))}
    paths = {f"{at}{word}" for at in ("", folder and f"{folder}/") for word in words}
    states = [file.get("state", {}) for file in note.cursor.get("files", {}).values()]
    edited = {number for number, moment in enumerate(moments) if moment.kind == MomentKind.EDIT}
    is_told = edited <= {edit.moment for edit in edits} and all(edit.is_whole for edit in edits)
    copy_of = note.cursor.get("copy_of", "")
    return Doings(
        note.id,
        note.host,
        note.session if any(state.get("session") for state in states) else copy_of,
        bool(copy_of),
        any(state.get("is_helper") or state.get("agent") for state in states),
        folder,
        note.started,
        max([note.started, *(moment.at for moment in moments)]),
        bool(moments),
        opened,
        sorted(path for path in paths if path and not os.path.isabs(path) and exists(path)),
        sum(command.endswith("…") for command in commands),
        not is_told if moments else bool(note.files),
        not moments or any(m.at for m in moments) or any(state.get("began") for state in states),
    )
