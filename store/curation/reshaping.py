"""What cutting, merging and setting keys share: whom they take, and how they write."""

from collections.abc import Sequence

from memtui.store.curation import typed_text
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Action, Status
from memtui.store.entries.naming import called, require
from memtui.store.entries.origin import FILES
from memtui.store.errors import Refusal
from memtui.store.storage.change import Change


def require_reshapable(entries: Sequence[Entry]) -> None:
    """Refuse all but the store's live entries, and proposals for such entries."""
    require(entries, Status.LIVE, Status.PROPOSED)
    for entry in entries:
        if entry.origin == FILES:
            how = f"memtui rescope {entry.id} --into-store"
            raise Refusal(
                f"{called([entry])} is read in place; move it into the store first: {how}"
            )
        if entry.action != Action.ADD:
            raise Refusal(f"{called([entry])} only asks to {entry.action} an entry")


def write_successor(change: Change, folder: str, text: str, olds: Sequence[Entry]) -> Entry:
    """Write an entry or proposal that was made of `olds`. A secret that they kept stays kept."""
    if copies := [old for old in olds if old.borrowed]:
        raise Refusal(f"{called(copies)} waits on a branch; do that once it is merged")
    if not olds[0].is_proposal:
        text = typed_text.checked(text, "".join(map(change.text, olds)))
    change.entries.append(entry := change.write(folder, text))
    return entry
