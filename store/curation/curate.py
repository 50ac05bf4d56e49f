"""What a person does to approved entries. Each operation is one step that can be undone."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from memtui.store.entries import entry_file
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change, Outcome, changing
from memtui.store.storage.store import Store
from memtui.store.text.plain import count, decode, fold, shorten, today

_AGAIN_AFTER_DAYS = 180


def add(store: Store, draft: Draft, replaces: Sequence[Entry] = ()) -> Outcome:
    """A new approved entry. What it replaces moves to the archive in the same step."""
    with changing(store) as change:
        entry = _create(change, draft, "", replaces)
        if replaces:
            return change.finish(f"Superseded {called(replaces)} with {called([entry])}")
        record(change, f"Added {called([entry])}", entry)
        return change.finish(f"Added {called([entry])} to {entry.place}")


def edit(store: Store, entry: Entry, draft: Draft) -> Outcome:
    """Change an entry or a proposal where it is. A withheld file can be mended as a whole text."""
    with changing(store) as change:
        data = change.data(entry)
        draft = draft.changes_to(entry)
        text = change.text(entry) if draft.text is None else ""
        if draft.is_empty or (entry.status != "withheld" and draft.text == decode(data)):
            return change.finish("Nothing changed")
        fixed: dict[str, object] = {} if entry.status == "withheld" else {"id": entry.id}
        folder = entry.folder
        if entry.is_proposal:
            if draft.place:
                fixed["scope"] = draft.place.scope or "."
        else:
            fixed["verified"] = change.stamp()
            if draft.place:
                require([entry], "live")
                folder = layout.live_folder(draft.place.scope)
        change.put(entry.file, None)
        name = pathname.name_of(entry.file)
        edited = change.write(folder, draft.applied_to(text, **fixed), name=name)
        change.entries.append(edited)
        if not entry.is_proposal:
            record(change, f"Edited {called([edited])}", edited)
        return change.finish(f"Edited {called([edited])}")


def confirm(store: Store, entries: Sequence[Entry]) -> Outcome:
    """Say that entries are still true, as of now. A date to look again that has passed moves on."""
    require(entries, "live")
    with changing(store) as change:
        for entry in change.each(entries):
            fields: dict[str, object] = {"id": entry.id, "verified": change.stamp()}
            if entry.is_stale(today()):
                fields["stale_after"] = str((change.now + timedelta(_AGAIN_AFTER_DAYS)).date())
            change.entries.append(rewritten(change, entry, fields))
            record(change, f"Confirmed {called([entry])} as still true", entry)
        return change.finish(f"Confirmed {called(entries)} as still true")


def rewritten(
    change: Change, entry: Entry, fields: Mapping[str, object], folder: str = ""
) -> Entry:
    """The entry with these keys set, under the same name, in its own folder or another."""
    text = entry_file.rewrite(change.text(entry), fields)
    change.put(entry.file, None)
    return change.write(folder or entry.folder, text, name=pathname.name_of(entry.file))


def archive(store: Store, entries: Sequence[Entry], why: str = "") -> Outcome:
    with changing(store) as change:
        for entry in change.each(entries):
            change.entries.append(retire(change, entry, "Archived", why))
        return change.finish(f"Archived {called(entries)}")


def restore(store: Store, catalog: Catalog, entries: Sequence[Entry]) -> Outcome:
    """Bring archived entries back. A superseded one returns as its chain's newest version."""
    require(entries, "archived")
    with changing(store) as change:
        chains: set[str] = set()
        for entry in {entry.id: entry for entry in entries}.values():
            heads = catalog.lineage.heads(entry.id)
            if not chains.isdisjoint([entry.id, *heads]):
                raise Refusal("two of those are versions of one entry; restore only one of them")
            chains.update([entry.id, *heads])
            if catalog.lineage.is_superseded(entry.id):
                live = [head for id in heads if (head := catalog.by_id[id]).status == "live"]
                draft = Draft(fields={"supersedes": heads, "status": None}, place=entry.place)
                _create(change, draft, change.text(entry), live)
            else:
                change.entries.append(_unarchive(change, catalog, entry))
            record(change, f"Restored {called([entry])}", change.entries[-1])
        return change.finish(f"Restored {called(entries)}")


def rescope(store: Store, entries: Sequence[Entry], repo_paths: Sequence[RepoPath]) -> Outcome:
    """Move entries, or pending proposals, to other paths."""
    require(entries, "live", "proposed")
    with changing(store) as change:
        moved = [entry for entry in entries if entry.place.moved_to(repo_paths) != entry.place]
        for entry in change.each(moved):
            change.entries.append(relocate(change, entry, entry.place.moved_to(repo_paths)))
        if not moved:
            return change.finish(f"Already at {Place.of(repo_paths)}")
        return change.finish(f"Rescoped {called(moved)} to {Place.of(repo_paths)}")


def move_each(store: Store, moves: Sequence[tuple[Entry, Place]], verb: str) -> Outcome:
    """Give each entry or proposal a place of its own, as one step."""
    with changing(store) as change:
        change.entries += [relocate(change, entry, place) for entry, place in change.each(moves)]
        return change.finish(f"{verb} {called(change.entries)}")


def retire(change: Change, entry: Entry, verb: str, why: str = "") -> Entry:
    """Move a live entry to its scope's archive. Who, when and why go to the log, not the file."""
    require([entry], "live")
    record(change, f"{verb} {called([entry])}" + (f": {fold(why)}" if why else ""), entry)
    return change.move(entry, layout.archive_folder(entry.scope))


def supersede(change: Change, old: Entry, new: Entry) -> None:
    retire(change, old, "Superseded", f"now {called([new])} ({new.id})")
    if old.forbid and not new.forbid:
        change.notes.append(f"{called([old])} was enforced by hooks; what replaces it is not.")


def relocate(change: Change, entry: Entry, place: Place) -> Entry:
    fields: dict[str, object] = {"id": entry.id}
    if place.match != entry.match:
        fields["match"] = place.match
    if entry.is_proposal:
        return rewritten(change, entry, fields | {"scope": place.scope or "."})
    moved = rewritten(change, entry, fields, layout.live_folder(place.scope))
    change.has_rescoped = True
    record(change, f"Rescoped {called([entry])} from {entry.place} to {place}", moved)
    return moved


def record(change: Change, summary: str, entry: Entry) -> None:
    change.log("curation", summary, scope=entry.scope, id=entry.id)


def require(entries: Sequence[Entry], *statuses: str) -> None:
    for entry in entries:
        if entry.status == "withheld":
            raise Refusal(f"{entry.file} cannot be read: {entry.problem}")
        if entry.status not in statuses:
            raise Refusal(f"{called([entry])} is {entry.status}, not {' or '.join(statuses)}")


def called(entries: Sequence[Entry]) -> str:
    """One entry by its headline, several by their number."""
    if len(entries) == 1:
        return f"“{shorten(entries[0].headline, 60)}”"
    return count(len(entries), "proposal" if all(e.is_proposal for e in entries) else "entry")


def _create(change: Change, draft: Draft, text: str, replaces: Sequence[Entry]) -> Entry:
    place = draft.place or (replaces[0].place if replaces else Place())
    supersedes = dict.fromkeys([*draft.fields.get("supersedes", ()), *(e.id for e in replaces)])
    text = draft._replace(place=place).applied_to(
        text, id=entry_file.new_id(), supersedes=list(supersedes), verified=change.stamp()
    )
    entry = change.write(layout.live_folder(place.scope), text)
    change.entries.append(entry)
    for old in replaces:
        supersede(change, old, entry)
    return entry


def _unarchive(change: Change, catalog: Catalog, entry: Entry) -> Entry:
    folder = layout.live_folder(entry.scope)
    copies = [e for e in catalog.entries_in(layout.archive_folder(entry.scope)) if e.id == entry.id]
    twins = [e for e in catalog.entries_in(folder) if e.id == entry.id]
    restored = entry._replace(status="live")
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
    """Archive facts, each with a `fact-archive` line that keeps its words searchable."""
    require(entries, "live")
    with changing(store) as change:
        for entry in entries:
            change.entries.append(change.move(entry, layout.archive_folder(entry.scope)))
            words = entry.body if entry.body_leads else f"{entry.headline}: {entry.body}"
            change.log(
                "fact-archive", fold(words).removesuffix(":"), scope=entry.scope, id=entry.id
            )
        return change.finish(f"Rotated {called(entries)} to the archive")
