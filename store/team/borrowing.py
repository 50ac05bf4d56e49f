"""Keeps what a branch says as a personal copy, until the team has settled it.

A copy is an entry of `mine` with the key `borrowed`. `entries/borrowed.py` describes its life.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memtui.store.entries import borrowed, entry_file, keys
from memtui.store.entries.entry import Entry
from memtui.store.entries.keys import Role
from memtui.store.entries.naming import called
from memtui.store.formats.pointers import for_all_its_readers
from memtui.store.storage.change import Change
from memtui.store.storage.store import Store
from memtui.store.text.plain import decode

_OF_A_SECTION = ("type", "title", "match", "when", "agents", "why")


class Loan(NamedTuple):
    """Where a copy comes from, and where its fate is decided."""

    branch: str
    onto: str
    """The default branch. Both are like `origin/fix`."""
    base: str
    """A commit of the default branch that has not settled it yet."""
    is_own: bool = False
    proposal: str = ""


def borrow(
    change: Change, loan: Loan, entry: Entry, data: bytes | None, over: Sequence[Entry] = ()
) -> Entry:
    """Keep an entry, a proposal or a section as a branch has it, and return the copy.

    `data` is the file's bytes, or None for a section. `over` is the team's entries that it changes
    or replaces, as the work tree has them once this change is done.
    """
    if data is None:
        section = for_all_its_readers(change.repository, entry)
        fields = {key: getattr(section, key) for key in _OF_A_SECTION}
        text = entry_file.rewrite("", fields | {"type": str(entry.type)}, entry.body)
    else:
        text = decode(data)
    give_back(change, [copy for copy in _copies_near(change, entry, over) if is_of(copy, entry.id)])
    # A slice reads only its own scopes, so each scope must tell what is shadowed in it.
    # An override holds only where both entries reach, and there a slice has the copy itself.
    for target in over:
        if target.scope != entry.scope and not target.is_from_source:
            _shadow(change, loan, entry, target)
    # The team's version is still there, and an id names one entry.
    is_taken = any(target.id == entry.id for target in over)
    fields = dict.fromkeys((*keys.having(Role.PROPOSAL), "status", "borrowed"))
    fields["id"] = entry_file.derived_id(f"borrowed {entry.id}") if is_taken else entry.id
    text, mine = entry_file.rewrite(text, fields), change.store.mine()
    folder = mine.live_folder(entry.scope)
    tie = _tie(change, loan, entry, over)
    tie["copied"] = entry_file.as_copied(entry_file.parse(f"{folder}/", text, origin=mine))
    return change.write(folder, entry_file.rewrite(text, {"borrowed": tie}))


def borrow_retirement(change: Change, loan: Loan, target: Entry) -> Entry:
    """Keep one of the team's entries from this person's agents, as a branch retires it."""
    give_back(change, [c for c in _copies_near(change, target, ()) if is_of(c, target.id)])
    return _shadow(change, loan, target, target)


def renew(change: Change, loan: Loan, copy: Entry, version: str) -> None:
    """Tie a copy to the branch that has just been given its words, as this `version`."""
    tie = entry_file.tie_as_written(copy) | {key: v for key, v in loan._asdict().items() if v}
    tie |= {"version": version, "copied": entry_file.as_copied(copy)}
    # Its body may have taken in the team's changes, which are no longer news after this.
    text = entry_file.rewrite(change.text(copy), {"borrowed": tie}, copy.body)
    change.put(copy.file, text.encode())


def copies(store: Store) -> list[Entry]:
    """Every copy on disk, those that have ended included."""
    folders = store.walk(store.mine().root) if store.my_origins else ()
    return [entry for _, own in folders for entry in own if entry.borrowed]


def is_of(copy: Entry, id: str) -> bool:
    return bool(copy.borrowed and copy.borrowed["id"] == id)


def give_back(change: Change, copies: Iterable[Entry]) -> None:
    """Delete copies. One that the person has edited becomes a plain personal entry."""
    for copy in copies:
        if copy.borrowed and copy.borrowed["is_edited"]:
            fields = {"id": entry_file.new_id(), "borrowed": None, "supersedes": None}
            kept = change.write(copy.folder, entry_file.rewrite(change.text(copy), fields))
            change.notes.append(f"Your own wording stays as mine: {called([kept])}.")
        change.put(copy.file, None)


def _copies_near(change: Change, entry: Entry, over: Sequence[Entry]) -> list[Entry]:
    mine = change.store.mine()
    scopes = {entry.scope, *(target.scope for target in over)}
    near = (e for scope in scopes for e in change.entries_in(mine.live_folder(scope)))
    just_made = [e for e in near if e.file in change.edits]
    return [*(c for c in copies(change.store) if c.file not in change.edits), *just_made]


def _shadow(change: Change, loan: Loan, cause: Entry, target: Entry) -> Entry:
    """Write a copy that says nothing itself, and only shadows its target."""
    fields = {
        "id": entry_file.derived_id(f"shadow of {cause.id} on {target.id}"),
        "title": f"Retires: {target.headline}",
        "borrowed": _tie(change, loan, cause, [target]) | {"retires": "true"},
    }
    text = entry_file.rewrite("", fields, f"My agents do not get {target.id} here.")
    return change.write(change.store.mine().live_folder(target.scope), text)


def _tie(change: Change, loan: Loan, entry: Entry, over: Sequence[Entry]) -> dict[str, object]:
    tie = {"id": entry.id, "version": entry.version, **loan._asdict(), "at": change.stamp()["at"]}
    tie["over"] = {target.id: borrowed.state(target) for target in over}
    tie["paths"] = sorted({e.path for e in (entry, *over) if not e.is_mine})
    tie["line"] = entry.line
    return {key: value for key, value in tie.items() if value}
