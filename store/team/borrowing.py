"""Keeps what a branch says as a personal copy, until it arrives by a merge.

A copy is an entry of `mine` with the key `borrowed`. `entries/borrowed.py` reads that key.
"""

from collections.abc import Iterable, Sequence

from memtui.store.entries import borrowed, entry_file, keys
from memtui.store.entries.entry import Entry
from memtui.store.entries.keys import Role
from memtui.store.storage.change import Change
from memtui.store.storage.store import Store
from memtui.store.text.plain import decode

_OF_A_SECTION = ("type", "title", "match", "when", "agents", "why")


def borrow(
    change: Change,
    branch: str,
    entry: Entry,
    data: bytes | None,
    over: Sequence[Entry] = (),
    *,
    is_own: bool = False,
) -> Entry:
    """Keep an entry, a proposal or a section as a branch has it, and return the copy.

    `branch` is like `origin/fix`. `data` is the file's bytes, or None for a section. `over` is the
    team's entries that it changes or replaces, as the work tree has them once this change is done.
    """
    if data is None:
        fields = {key: getattr(entry, key) for key in _OF_A_SECTION}
        text = entry_file.rewrite("", fields | {"type": str(entry.type)}, entry.body)
    else:
        text = decode(data)
    give_back(change, [copy for copy in _copies_near(change, entry, over) if is_of(copy, entry.id)])
    # A slice reads only its own scopes, so each scope must tell what is shadowed in it.
    # An override holds only where both entries reach, and there a slice has the copy itself.
    for target in over:
        if target.scope != entry.scope and not target.is_from_source:
            _shadow(change, branch, entry, target)
    # The team's version is still there, and an id names one entry.
    is_taken = any(target.id == entry.id for target in over)
    fields = dict.fromkeys((*keys.having(Role.PROPOSAL), "status")) | {
        "id": entry_file.derived_id(f"borrowed {entry.id}") if is_taken else entry.id,
        "borrowed": _tie(change, branch, entry, over) | ({"is_own": True} if is_own else {}),
    }
    folder = change.store.mine().live_folder(entry.scope)
    return change.write(folder, entry_file.rewrite(text, fields))


def borrow_retirement(change: Change, branch: str, target: Entry) -> Entry:
    """Keep one of the team's entries from this person's agents, as a branch retires it."""
    give_back(change, [c for c in _copies_near(change, target, ()) if is_of(c, target.id)])
    return _shadow(change, branch, target, target)


def copies(store: Store) -> list[Entry]:
    """Every copy on disk, those that have arrived included."""
    folders = store.walk(store.mine().root) if store.my_origins else ()
    return [entry for _, own in folders for entry in own if entry.borrowed]


def is_of(copy: Entry, id: str) -> bool:
    return bool(copy.borrowed and copy.borrowed["id"] == id)


def give_back(change: Change, copies: Iterable[Entry]) -> None:
    for copy in copies:
        change.put(copy.file, None)


def _copies_near(change: Change, entry: Entry, over: Sequence[Entry]) -> list[Entry]:
    mine = change.store.mine()
    scopes = {entry.scope, *(target.scope for target in over)}
    just_made = [e for scope in scopes for e in change.entries_in(mine.live_folder(scope))]
    return [*(c for c in copies(change.store) if c.file not in change.edits), *just_made]


def _shadow(change: Change, branch: str, cause: Entry, target: Entry) -> Entry:
    """Write a copy that says nothing itself, and only shadows its target."""
    fields = {
        "id": entry_file.derived_id(f"shadow of {cause.id} on {target.id}"),
        "title": target.headline,
        "borrowed": _tie(change, branch, cause, [target]) | {"retires": "true"},
    }
    text = entry_file.rewrite("", fields, f"A branch retires {target.id} from here.")
    return change.write(change.store.mine().live_folder(target.scope), text)


def _tie(change: Change, branch: str, entry: Entry, over: Sequence[Entry]) -> dict[str, object]:
    tie = {"id": entry.id, "version": entry.version, "branch": branch, "at": change.stamp()["at"]}
    return (
        {**tie, "over": {target.id: borrowed.state(target) for target in over}} if over else {**tie}
    )
