"""Moves an entry from a person's own to the team's store, and back."""

from collections.abc import Sequence

from memtui.store.curation import typed_text
from memtui.store.curation.readiness import without_session_quotes
from memtui.store.curation.steps import record, rewritten
from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import called, require
from memtui.store.entries.origin import MINE, STORE
from memtui.store.errors import Refusal
from memtui.store.repo import git, layout
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store


def offer(store: Store, entries: Sequence[Entry], *, keep_secret: bool = False) -> Outcome:
    """Move personal entries into the store. Their earlier versions and quotes stay behind."""
    require(entries, Status.LIVE)
    with changing(store) as change:
        change.my_ids -= {entry.id for entry in entries}
        for entry in change.each(entries):
            if not entry.is_mine:
                raise Refusal(f"{called([entry])} is the team's already")
            change.entries.append(as_the_teams(change, entry, keep_secret=keep_secret))
        return change.finish(f"Moved {called(entries)} into the team's store")


def as_the_teams(change: Change, entry: Entry, *, keep_secret: bool) -> Entry:
    """Move one personal entry into the store, and return it as it is there."""
    folders = STORE.folders_of(entry.scope)
    is_taken = any(e.id == entry.id for own in folders for e in change.store.entries_in(own))
    fields = {
        "id": entry_file.new_id() if is_taken else entry.id,
        "sources": without_session_quotes(entry.sources),
        "verified": change.stamp(),
        # A part is named for its whole, and a secret was kept only for this person.
        **dict.fromkeys(("supersedes", "part", "kept_secrets", "borrowed")),
    }
    text = entry_file.rewrite(change.text(entry), fields)
    change.put(entry.file, None)
    offered = change.write(folders[0], typed_text.checked(text, keep=keep_secret))
    record(change, Verb.ADDED, offered)
    return offered


def withdraw(store: Store, entries: Sequence[Entry]) -> Outcome:
    """Move entries out of the store, to be personal. Each gets an id that git has never seen."""
    require(entries, Status.LIVE)
    with changing(store) as change:
        for entry in change.each(entries):
            if entry.is_mine:
                raise Refusal(f"{called([entry])} is mine already")
            if entry.forbid:
                raise Refusal(f"{called([entry])} is enforced for the team, so it stays theirs")
            fields = {"id": entry_file.new_id(), "supersedes": None}
            text = entry_file.rewrite(change.text(entry), fields)
            change.put(entry.file, None)
            change.entries.append(change.write(store.mine().live_folder(entry.scope), text))
            record(change, Verb.ADDED, change.entries[-1])
        ids = {entry.id for entry in entries}
        for copy in store.entries_in(layout.APPROVED):
            if copy.id in ids:  # Or Health would take it for an approval that got lost.
                rewritten(change, copy, {"id": copy.id, "origin": MINE.name})
        if git.committed(store.repository, [entry.file for entry in entries]):
            change.notes.append("Git's history keeps it. The team loses it once this is merged.")
        return change.finish(f"Made {called(entries)} mine")
