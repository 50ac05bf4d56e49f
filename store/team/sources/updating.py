"""Adds, updates and removes sources. Fetching comes first, and writing is one step."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.store.debug import tolerating
from memtui.store.entries import origin, overrides
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import EventType
from memtui.store.entries.origin import Origin
from memtui.store.errors import Refusal
from memtui.store.repo import layout, pathname
from memtui.store.storage import pins
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.parse_cache import MAX_FILE_BYTES
from memtui.store.storage.pins import Pin
from memtui.store.storage.store import Store
from memtui.store.team.sources import copying, fetching, review
from memtui.store.team.sources.review import Changes
from memtui.store.text.plain import count, digest


class Update(NamedTuple):
    """What a source would become. Nothing has been written yet."""

    name: str
    old: Pin
    new: Pin
    changes: Changes
    notes: list[str]
    files: dict[str, bytes]
    is_needed: bool

    def diff(self) -> Iterator[str]:
        state = self.changes if self.is_needed else "up to date"
        yield f"{self.name}, {review.moved(self.old, self.new)}: {state}"
        yield from self.changes.diff()


def named(store: Store, name: str) -> Origin:
    for source in store.sources:
        if source.name == name:
            return source
    known = ", ".join(source.name for source in store.sources)
    raise Refusal(f"no source is called {name}" + f"; there are {known}" * bool(known))


def refuse_name(store: Store, name: str) -> None:
    """Refuse a name that a new source cannot have."""
    if reason := origin.why_no_source(name):
        raise Refusal(reason)
    if any(other.lower() == name and _has_files(store, other) for other in _folder_names(store)):
        raise Refusal(f"there is a source called {name} already; update it, or remove it first")


def to_add(store: Store, name: str, url: str, ref: str) -> Update:
    refuse_name(store, name)
    update = _planned(store, origin.source(name), pins.MISSING, url, ref)
    if not update.new.files:
        raise Refusal(" ".join([f"{url} has no approved entry to copy.", *update.notes]))
    return update


def to_update(store: Store, name: str, ref: str | None) -> Update:
    source = named(store, name)
    if (pin := store.pin(source)).problem:
        raise Refusal(
            f"{pins.file_of(source)} cannot be used: {pin.problem}. "
            "Restore it with git, or remove the source and add it again"
        )
    return _planned(store, source, pin, pin.url, pin.ref if ref is None else ref)


def _planned(store: Store, source: Origin, old: Pin, url: str, ref: str) -> Update:
    commit, theirs = fetching.fetch(store.repository, url, ref)
    ours = Catalog.read(store, with_sections=True)
    own = [entry for entries in ours.folders.values() for entry in entries]
    had = [entry for entry in own if source.holds(entry.file) and not entry.problem]
    taken = {e.id for e in own if not (source.holds(e.file) or e.is_proposal or e.is_mine)}
    try:
        copy = copying.copy(source, theirs, had, taken)
    except Refusal as refusal:
        raise Refusal(f"{url}: {refusal}") from None
    digests = {pathname.below(file, source.root): digest(data) for file, data in copy.files.items()}
    new = Pin(url, ref, commit, digests)
    if len(pin := pins.write(new)) > MAX_FILE_BYTES:
        raise Refusal(f"{url}: the list of its files would be larger than 1 MB")
    # A file that is put back as the pin has it is no change.
    pinned = {f"{source.root}/{name}": own for name, own in old.files.items()}
    mended = [entry for entry in copy.entries if pinned.get(entry.file) == entry.digest]
    changes = Changes.between([*mended, *had], copy.entries)
    notes = [*changes.warnings(overrides.in_force(ours.entries), copy.successors)]
    notes += copy.notes
    locate = store.repository.locate
    if waiting := sum(not os.path.isdir(locate(entry.scope)) for entry in changes.added):
        notes.append(review.dormant(waiting))
    intact = {entry.file for entry in had} | {pins.file_of(source)}
    if amiss := {*files_in(store, source.root), *pinned} - intact:
        notes.append(f"This undoes changes by hand to {count(len(amiss), 'file')}.")
    files = copy.files | {pins.file_of(source): pin}
    return Update(source.name, old, new, changes, notes, files, new != old or bool(amiss))


def apply(store: Store, updates: Sequence[Update]) -> Outcome:
    """Write exactly what was reviewed."""
    with changing(store) as change:
        summaries = []
        for update in (update for update in updates if update.is_needed):
            source, changes = origin.source(update.name), update.changes
            if store.pin(source) != update.old:
                raise Refusal(f"{update.name} has changed since it was fetched; update it again")
            _replace(change, source, update.files)
            change.entries += [*changes.added, *(new for _, new in changes.edited)]
            verb = "Added the source {} at" if update.old.problem else "Updated {} to"
            summaries.append(f"{verb.format(update.name)} {update.new.commit[:7]}: {changes}")
            change.log(EventType.CURATION, summaries[-1])
        change.notes += [note for update in updates for note in update.notes]
        return _finish(change, "; ".join(summaries) or "Nothing to update")


def remove(store: Store, name: str) -> Outcome:
    with changing(store) as change:
        source = named(store, name)
        catalog = Catalog.read(store)
        theirs = [entry for entry in catalog.entries if source.holds(entry.file)]
        _replace(change, source, {})
        change.notes += _orphaned(catalog, theirs)
        summary = f"Removed the source {name}, with {count(len(theirs), 'entry')}"
        change.log(EventType.CURATION, summary)
        return _finish(change, summary)


def _orphaned(catalog: Catalog, gone: Sequence[Entry]) -> list[str]:
    overriding = overrides.in_force(catalog.entries)
    ids = sorted({ours.id for entry in gone for ours in overriding.get(entry.id, ())})
    return [f"Your overrides of its entries stay: {', '.join(ids)}."] if ids else []


def files_in(store: Store, top: str) -> Iterator[str]:
    """Yield the files and links at or beneath a folder, but not a system's, such as .DS_Store."""
    for folder, folders, names in os.walk(store.repository.locate(top)):
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        for name in (*names, *links):
            if layout.is_entry_name(name) or not name.startswith("."):
                yield store.repository.shown(os.path.join(folder, name))


def _folder_names(store: Store) -> list[str]:
    return [*map(pathname.name_of, store.listing(layout.SOURCES)[1])]


def _has_files(store: Store, name: str) -> bool:
    return any(files_in(store, f"{layout.SOURCES}/{name}"))


def _replace(change: Change, source: Origin, files: dict[str, bytes]) -> None:
    for name in sorted({*files_in(change.store, source.root)} - files.keys()):
        change.put(name, None)
    for name, data in change.each(list(files.items())):
        if (change.content(name) or b"").replace(b"\r\n", b"\n") != data:
            change.put(name, data)


def _finish(change: Change, summary: str) -> Outcome:
    done = change.finish(summary)
    for name in (name for name, (_, after) in change.edits.items() if after is None):
        if pathname.within(name, layout.SOURCES):
            with tolerating(OSError):  # It is not empty.
                os.removedirs(change.repository.locate(pathname.parent(name)))
    return done
