"""The steps that curating actions share. Each adds its edits and log line to a `Change`."""

from collections.abc import Mapping

from memtui.store.curation import following
from memtui.store.entries import entry_file, events, overrides
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import EventType, Verb
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import called, require
from memtui.store.errors import HostLoses, NeedsStore, Refusal
from memtui.store.repo import git, globs, layout, pathname
from memtui.store.repo.place import Place
from memtui.store.storage.change import Change


def renamed(change: Change, entry: Entry) -> Entry:
    """Name an entry's file for its present words, unless a person chose the name."""
    if not entry.file.endswith(f"-{entry.id}.md"):
        return entry
    text = change.text(entry)
    change.put(entry.file, None)
    return change.write(entry.folder, text)


def is_name_committed(change: Change, entry: Entry) -> bool:
    """Return whether HEAD has a file of the entry's name, by which its history is followed."""
    repository = change.repository
    if not (entry.file.startswith(layout.MEMORY) and git.head(repository)):
        return False
    anywhere = f":(glob){layout.MEMORY}/**/{globs.escape(pathname.name_of(entry.file))}"
    return bool(
        git.committed(repository, [entry.file])
        or git.ask(repository, "grep", "--files-with-matches", "-e", "", "HEAD", "--", anywhere)
    )


def rewritten(
    change: Change, entry: Entry, fields: Mapping[str, object], folder: str = ""
) -> Entry:
    """Rewrite an entry's file with these keys set, in `folder` if given, and return the entry."""
    text = entry_file.rewrite(change.text(entry), fields)
    change.put(entry.file, None)
    return change.write(folder or entry.folder, text, name=pathname.name_of(entry.file))


def retire(change: Change, entry: Entry, verb: Verb, **about: str) -> Entry:
    """Move a live entry to its scope's archive. Who, when and why go to the log, not the file."""
    require([entry], Status.LIVE)
    if entry.in_file:
        from memtui.store.curation.in_place import archiving

        archived = archiving.archive(change, entry)
    else:
        archived = to_archive(change, entry)
    record(change, verb, archived, **about)
    return archived


def supersede(change: Change, old: Entry, new: Entry) -> None:
    """Archive `old` as replaced by `new`, with a note if that ends a rule's enforcement."""
    if not old.is_from_source:
        retire(change, old, Verb.SUPERSEDED, successor=new.id)
    elif reason := overrides.obstacle(new, old):
        raise Refusal(reason)
    else:  # Its file stays as it is.
        record(change, Verb.SUPERSEDED, old, successor=new.id)
    if old.forbid and not new.forbid:
        change.notes.append(f"{called([old])} was enforced by hooks; what replaces it is not.")


def relocate(change: Change, entry: Entry, place: Place) -> Entry:
    """Move an entry or a proposal to another place, and return it as it is there."""
    if not entry.is_proposal:
        take_rules_along(change, entry, place)
    if entry.in_file:
        from memtui.store.curation.in_place import archiving, moving

        try:
            return moving.move(change, entry, place)
        except (NeedsStore, HostLoses) as reason:
            change.notes.append(f"{called([entry])} went into the store: {reason}.")
            return archiving.into_store(change, entry, place)
    fields: dict[str, object] = {"id": entry.id}
    if place.match != entry.match:
        fields["match"] = place.match
    if entry.is_proposal:
        return rewritten(change, entry, fields | {"scope": place.scope or "."})
    moved = rewritten(
        change, entry, fields, change.store.origin_at(entry.folder).live_folder(place.scope)
    )
    record(change, Verb.RESCOPED, moved, was=str(entry.place), now=str(place))
    return moved


def take_rules_along(change: Change, entry: Entry, place: Place) -> None:
    """Move the rules that were drafted from an entry, as that moves to a place."""
    for rule, there in following.followers(change, entry, place):
        relocate(change, rule, there)


def record(change: Change, verb: Verb, entry: Entry, *, drift: str = "", **about: str) -> None:
    """Log what was done to an entry. `about` holds an `Event`'s other keys.

    The line names the entry by id alone, since its words may yet be taken back.
    """
    type = EventType.FACT_ARCHIVE if verb == Verb.ROTATED else EventType.CURATION
    summary = events.summary(verb, entry.id, **about)
    about = {"scope": entry.scope, "id": entry.id, "did": verb, "drift": drift, **about}
    change.log(type, summary, entry.is_mine, **about)


def to_archive(change: Change, entry: Entry) -> Entry:
    return change.move(entry, change.store.origin_at(entry.folder).archive_folder(entry.scope))
