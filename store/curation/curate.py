"""What a person does to approved entries. Each operation is one step that can be undone."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from memtui.store.curation import typed_text
from memtui.store.curation.steps import (
    is_name_committed,
    record,
    relocate,
    renamed,
    retire,
    rewritten,
    supersede,
    take_rules_along,
)
from memtui.store.entries import entry_file
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import called, require
from memtui.store.entries.origin import STORE, Origin
from memtui.store.errors import Refusal
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text.plain import count, decode, fold, today
from memtui.store.text.secrets import Redactor

_AGAIN_AFTER_DAYS = 180


def add(store: Store, draft: Draft, replaces: Sequence[Entry] = ()) -> Outcome:
    """Add an approved entry. What it replaces moves to the archive in the same step."""
    with changing(store) as change:
        return add_in(change, draft, replaces)


def add_in(change: Change, draft: Draft, replaces: Sequence[Entry] = ()) -> Outcome:
    """Like `add`, for a caller that has looked at something under the same lock."""
    draft = typed_text.without_private_spans(change, draft)
    mine = draft.mine or any(old.is_mine for old in replaces)
    origin = origin_for(change.store, replaces, mine=mine, everywhere=draft.everywhere)
    if len(replaces) == 1 and (new := supersede_in_file(change, replaces[0], draft)):
        return change.finish(f"Superseded {called(replaces)} in {new.path}")
    entry = _create(change, origin, draft, "", replaces)
    if replaces:
        return change.finish(f"Superseded {called(replaces)} with {called([entry])}")
    record(change, Verb.ADDED, entry)
    return change.finish(f"Added {called([entry])} to {entry.place}{as_mine([entry])}")


def origin_for(store: Store, affects: Sequence[Entry], *, mine: bool, everywhere: bool) -> Origin:
    """Return where a new entry goes. A personal one may change none of the team's."""
    if not (mine or everywhere):
        return STORE
    if theirs := [old for old in affects if not old.is_mine]:
        raise Refusal(f"what is mine cannot replace or change the team's {called(theirs)}")
    return store.mine(is_everywhere=everywhere or any(old.is_everywhere for old in affects))


def as_mine(entries: Sequence[Entry], of: int = 0) -> str:
    """Return the end of a summary, which says that some of the entries are personal."""
    number, total = sum(entry.is_mine for entry in entries), of or len(entries)
    return f", {number} as mine" if 0 < number < total else ", as mine" * bool(number)


def supersede_in_file(change: Change, old: Entry, draft: Draft) -> Entry | None:
    """Give a section its new text, if that is all that changes. `why` goes to the log."""
    if not old.in_file:
        return None
    from memtui.store.curation.in_place import archiving, editing

    fields = {key: value for key, value in draft.fields.items() if value and key != "why"}
    changes = draft._replace(fields=fields).changes_to(old)
    if not editing.fits_in_file(old, changes):
        return None
    new, archived = archiving.supersede(change, old, changes)
    why = fold(typed_text.for_the_log(change, draft.fields.get("why") or ""))
    record(change, Verb.SUPERSEDED, archived, successor=new.id, why=why)
    change.entries.append(new)
    return new


def edit(store: Store, entry: Entry, draft: Draft) -> Outcome:
    """Change an entry or a proposal where it is. A withheld file can be mended as a whole text."""
    with changing(store) as change:
        if entry.in_file:
            from memtui.store.curation.in_place import archiving, editing

            changes = typed_text.without_private_spans(change, draft.changes_to(entry))
            if changes.is_empty:
                return change.finish("Nothing changed")
            if not draft.into_store or editing.fits_in_file(entry, changes):
                change.entries.append(editing.edit(change, entry, changes))
                return change.finish(f"Edited {called(change.entries)} in {entry.path}")
            entry, draft = archiving.into_store(change, entry, entry.place), changes
        data = change.data(entry)
        draft = typed_text.without_private_spans(change, draft.changes_to(entry))
        text = change.text(entry) if draft.text is None else ""
        if draft.is_empty or (entry.status != Status.WITHHELD and draft.text == decode(data)):
            return change.finish("Nothing changed")
        fixed: dict[str, object] = {} if entry.status == Status.WITHHELD else {"id": entry.id}
        folder = entry.folder
        if entry.is_proposal:
            if draft.place:
                fixed["scope"] = draft.place.scope or "."
        else:
            fixed["verified"] = change.stamp()
            if draft.place:
                require([entry], Status.LIVE)
                folder = change.store.origin_at(folder).live_folder(draft.place.scope)
        before = data.decode(errors="replace")
        text = typed_text.checked(draft.applied_to(text, **fixed), before, keep=draft.keep_secret)
        change.put(entry.file, None)
        edited = change.write(folder, text, name=pathname.name_of(entry.file))
        if edited.headline != entry.headline and not is_name_committed(change, entry):
            edited = renamed(change, edited)
        change.entries.append(edited)
        if not entry.is_proposal:
            record(change, Verb.EDITED, edited)
        return change.finish(f"Edited {called([edited])}")


def confirm(store: Store, entries: Sequence[Entry], drift: Mapping[str, str]) -> Outcome:
    """Stamp entries as still true now. A `stale_after` that has passed is set 180 days ahead.

    A section has no place for a stamp, so the log gets its `drift`, which is given by its digest.
    """
    require(entries, Status.LIVE)
    with changing(store) as change:
        for entry in change.each(entries):
            if entry.in_file:
                from memtui.store.curation.in_place import editing

                change.entries.append(editing.accept(change, entry))
                if entry.digest in drift:
                    record(change, Verb.CONFIRMED, entry, drift=drift[entry.digest])
                continue
            fields: dict[str, object] = {"id": entry.id, "verified": change.stamp()}
            if entry.is_stale(today()):
                fields["stale_after"] = str((change.now + timedelta(_AGAIN_AFTER_DAYS)).date())
            change.entries.append(rewritten(change, entry, fields))
            record(change, Verb.CONFIRMED, entry)
        if all(entry.is_uncommitted for entry in entries):
            return change.finish(f"Accepted {called(entries)}")
        return change.finish(f"Confirmed {called(entries)} as still true")


def archive(
    store: Store, entries: Sequence[Entry], why: str = "", *, keep_secret: bool = False
) -> Outcome:
    with changing(store) as change:
        why = fold(typed_text.for_the_log(change, why, keep=keep_secret))
        for entry in change.each(entries):
            change.entries.append(retire(change, entry, Verb.ARCHIVED, why=why))
        if any(entry.in_file or entry.sources for entry in entries):
            from memtui.store.curation import imported_copies

            imported_copies.archive_too(change, entries, why)
        files = (path for e in entries if e.in_file for path, _, _ in e.in_file.spans)
        for path in filter(change.edits.__contains__, dict.fromkeys(files)):
            before, after = (len((data or b"").splitlines()) for data in change.edits[path])
            change.notes.append(f"{count(before - after, 'line')} went from {path}.")
        return change.finish(f"Archived {called(entries)}")


def restore(store: Store, catalog: Catalog, entries: Sequence[Entry]) -> Outcome:
    """Bring archived entries back. A superseded one returns as its chain's newest version."""
    require(entries, Status.ARCHIVED)
    with changing(store) as change:
        chains: set[str] = set()
        for entry in {entry.id: entry for entry in entries}.values():
            if entry.borrowed and entry.borrowed["retires"]:  # What it kept back returns.
                change.put(entry.file, None)
                over = map(catalog.by_id.get, entry.borrowed["over"])
                change.entries.append(next(filter(None, over), entry))
                continue
            heads = catalog.lineage.heads(entry.id)
            if not chains.isdisjoint([entry.id, *heads]):
                raise Refusal("two of those are versions of one entry; restore only one of them")
            chains.update([entry.id, *heads])
            if catalog.lineage.is_superseded(entry.id):
                live = [head for id in heads if (head := catalog.by_id[id]).status == Status.LIVE]
                draft = Draft(fields={"supersedes": heads, "status": None}, place=entry.place)
                _create(
                    change, change.store.origin_at(entry.folder), draft, change.text(entry), live
                )
            else:
                from memtui.store.curation.in_place import archiving

                back = archiving.restore(change, entry) or _unarchive(change, catalog, entry)
                change.entries.append(back)
            record(change, Verb.RESTORED, change.entries[-1])
        return change.finish(f"Restored {called(entries)}")


def rescope(
    store: Store,
    entries: Sequence[Entry],
    repo_paths: Sequence[RepoPath],
    *,
    into_store: bool = False,
    anyway: bool = False,
) -> Outcome:
    """Move entries, or pending proposals, to other paths.

    A section goes to the same kind of file there, or with `into_store` becomes a stored entry.
    """
    require(entries, Status.LIVE, Status.PROPOSED)
    with changing(store) as change:
        places = {e.file: e.place.moved_to(repo_paths) if repo_paths else e.place for e in entries}
        moved = [e for e in entries if places[e.file] != e.place or (into_store and e.in_file)]
        # Rules first, or one that was named too would be gone with its words by its turn.
        for entry in change.each(sorted(moved, key=lambda entry: not entry.drafted_words)):
            if not entry.in_file:
                change.entries.append(relocate(change, entry, places[entry.file]))
                continue
            from memtui.store.curation.in_place import archiving, moving

            take_rules_along(change, entry, places[entry.file])
            if into_store:
                change.entries.append(archiving.into_store(change, entry, places[entry.file]))
            else:
                change.entries.append(moving.move(change, entry, places[entry.file], anyway=anyway))
        if not repo_paths:
            return change.finish(
                f"Moved {called(moved)} into the store" if moved else "Nothing changed"
            )
        if not moved:
            return change.finish(f"Already at {Place.of(repo_paths)}")
        return change.finish(f"Rescoped {called(moved)} to {Place.of(repo_paths)}")


def move_each(store: Store, moves: Sequence[tuple[Entry, Place]], verb: str) -> Outcome:
    """Give each entry or proposal a place of its own, as one step."""
    with changing(store) as change:
        moves = sorted(moves, key=lambda move: not move[0].drafted_words)
        change.entries += [relocate(change, entry, place) for entry, place in change.each(moves)]
        return change.finish(f"{verb} {called(change.entries)}")


def _create(
    change: Change, origin: Origin, draft: Draft, text: str, replaces: Sequence[Entry]
) -> Entry:
    place = draft.place or (replaces[0].place if replaces else Place())
    supersedes = dict.fromkeys([*draft.fields.get("supersedes", ()), *(e.id for e in replaces)])
    before = text + "".join(
        old.body if old.in_file or old.is_from_source else change.text(old) for old in replaces
    )
    text = draft._replace(place=place).applied_to(
        text, id=entry_file.new_id(), supersedes=list(supersedes), verified=change.stamp()
    )
    if copy := next((old for old in replaces if old.borrowed), None):
        # It takes the copy's place, also on the branch if it is shared.
        text = entry_file.rewrite(text, {"borrowed": entry_file.tie_as_written(copy)})
    text = typed_text.checked(text, before, keep=draft.keep_secret)
    entry = change.write(origin.live_folder(place.scope), text)
    change.entries.append(entry)
    for old in replaces:
        supersede(change, old, entry)
    return entry


def _unarchive(change: Change, catalog: Catalog, entry: Entry) -> Entry:
    folder, archived = change.store.origin_at(entry.folder).folders_of(entry.scope)
    copies = [e for e in catalog.entries_in(archived) if e.id == entry.id]
    twins = [e for e in catalog.entries_in(folder) if e.id == entry.id]
    restored = entry._replace(status=Status.LIVE)
    if twins:  # A squash merge left it in both places.
        restored = twins[0]
    elif entry.retired:
        restored = rewritten(change, entry, {"id": entry.id, "status": None}, folder)
    else:
        restored = change.move(entry, folder)
    # While a copy with this id lies in the archive, the entry counts as archived.
    for copy in copies:
        if change.content(copy.file) is not None:
            text = entry_file.rewrite(change.text(copy), {"id": entry_file.new_id()})
            change.put(copy.file, None)
            if copy.digest != restored.digest:
                change.write(copy.folder, text)
    return restored


def rotate(store: Store, entries: Sequence[Entry]) -> Outcome:
    """Archive facts, each with a `fact-archive` line by which a search of the log finds it."""
    with changing(store) as change:
        change.entries += [retire(change, entry, Verb.ROTATED) for entry in entries]
        return change.finish(f"Rotated {called(entries)} to the archive")


def log(
    store: Store, text: str, type: str, scope: str, *, by: str = "", keep_secret: bool = False
) -> Outcome:
    """Append an event to the log. If it is `by` an agent it is redacted."""
    with changing(store) as change:
        note(change, text, type, scope, by=by, keep_secret=keep_secret)
        return change.finish("Logged", undoable=False)


def note(
    change: Change, text: str, type: str, scope: str, *, by: str = "", keep_secret: bool = False
) -> None:
    """Check an event's text, and add it to a change."""
    from memtui.store.storage.event_log import MAX_SUMMARY

    if not text.strip():
        raise Refusal("the event has no text")
    if len(text) > MAX_SUMMARY:
        raise Refusal(f"an event can hold at most {MAX_SUMMARY:,} characters")
    if by:
        change.redactor = Redactor(personal=True)
        text = change.redactor.text(text)
    else:
        text = typed_text.for_the_log(change, text, keep=keep_secret)
    change.log(type, text.strip(), scope=scope, by=by)
