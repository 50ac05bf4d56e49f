"""Turns what another repository's agents are given into the files of a source."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from memtui.store.entries import entry_file, kept_secrets, keys, overrides, patterns
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.keys import Role
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.entries.naming import called
from memtui.store.entries.origin import STORE, Origin
from memtui.store.errors import Refusal
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.select import slice_of
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.parse_cache import MAX_FILE_BYTES
from memtui.store.text import links, secrets

MOST_ENTRIES = 5000
# Its evidence and what it replaced stay behind: here those paths and ids would mean other things.
_KEPT = (*(key for key in keys.having(Role.EXPORTED) if key != "scope"), "verified")
_UNFIT_NAME = re.compile(rf'(?i)[\\:*?"<>|]|[. ]$|^$|^(\.git|git~1|{re.escape(layout.PIN)})$')


class Copy(NamedTuple):
    files: dict[str, bytes]
    entries: list[Entry]
    notes: list[str]
    """Each entry that could not be copied and why, and each whose earlier copy stays."""
    successors: dict[str, list[str]]
    """By the id that a retired entry had here, the ids of those that replace it there."""


def copy(source: Origin, theirs: Catalog, had: Sequence[Entry], taken: Container[str]) -> Copy:
    """Make a source's files. `had` is its entries so far, and `taken` the ids of all others."""
    chosen = [_as_read_here(entry, source) for entry in _approved(theirs)]
    if len(chosen) > MOST_ENTRIES:
        raise Refusal(f"it has {len(chosen):,} entries, and a source can hold {MOST_ENTRIES:,}")
    names = {entry.id: pathname.name_of(entry.file) for entry in had}

    def id_here(entry: Entry) -> str:
        other = overrides.distinct_id(source.name, entry.id)
        if entry.in_file:  # Its id comes from a name such as AGENTS.md, which many have.
            return entry_file.derived_id(other)
        return other if other in names or entry.id in taken else entry.id

    unread = [e for e in (*theirs.entries, *theirs.entries_in(layout.DOCUMENTS)) if e.problem]
    notes = [f"Left out {entry.file}: {entry.problem}" for entry in unread]
    chosen = _with_earlier_ids([entry._replace(id=id_here(entry)) for entry in chosen], had)
    files: dict[str, bytes] = {}
    entries: dict[str, Entry] = {}

    def take(entry: Entry) -> None:
        name = names.get(entry.id) or entry_file.file_name(entry)
        file = f"{source.live_folder(entry.scope)}/{name}"
        try:
            if entry.id in entries or file in files or not layout.is_entry_name(name):
                raise Refusal("another entry has its id")
            data = _file_of(entry)
            if (made := entry_file.read(file, data, source)).problem:
                raise Refusal(made.problem)
        except Refusal as refusal:
            notes.append(f"Left out {entry.path}: {refusal}")
        else:
            files[file], entries[made.id] = data, made

    for entry in chosen:
        take(entry)
    # What cannot be read or copied has not been retired.
    failed = {entry.id: entry.path for entry in chosen if entry.id not in entries}
    archived = {id_here(entry) for entry in theirs.entries if entry.status == Status.ARCHIVED}
    for old in [entry for entry in had if entry.id not in entries and entry.id not in archived]:
        if path := failed.get(old.id) or _perhaps_in(old, unread, had):
            take(old)
            notes.append(f"The pinned copy of {called([old])} stays until {path} is mended.")
    for pattern in _patterns(list(entries.values())) - _patterns(had):
        patterns.refuse_if_slow(pattern)
    successors = {
        id_here(Entry(old, "", "", "")): [
            id_here(theirs.by_id[id]) for id in theirs.lineage.heads(old)
        ]
        for old in theirs.lineage.after
    }
    return Copy(files, list(entries.values()), [*map(secrets.without_sure, notes)], successors)


def _as_read_here(entry: Entry, source: Origin) -> Entry:
    """Return the entry with its lead-in, and with nothing that leads to this repository's files."""
    folder = pathname.parent(entry.path if entry.in_file else imported_from(entry))
    here = partial(links.foreign, folder=folder, prefix=f"source:{source.name}/")
    body = "\n\n".join(filter(None, (entry.in_file and entry.in_file.lead_in, entry.body)))
    return entry._replace(
        body=here(body),
        title=here(entry.title),
        why=here(entry.why),
        ruled_out=tuple(map(here, entry.ruled_out)),
    )


def _with_earlier_ids(chosen: Sequence[Entry], had: Sequence[Entry]) -> list[Entry]:
    """Give each section the id of the copy with its text, or else with its heading."""
    ids = {at: entry.id for at, entry in enumerate(chosen) if not entry.in_file}
    used = set(ids.values())
    for same in (("title", "body"), ("body",), ("id", "title"), ("type", "title")):
        key = attrgetter("scope", *same)
        earlier = {key(old): old.id for old in had if old.id not in used}
        for at, entry in enumerate(chosen):
            if at not in ids and (id := earlier.pop(key(entry), "")):
                ids[at] = id
                used.add(id)
    for at, entry in enumerate(chosen):
        if at not in ids:
            ids[at] = entry.id
            while ids[at] in used:
                ids[at] = entry_file.derived_id(ids[at])
            used.add(ids[at])
    return [entry._replace(id=ids[at]) for at, entry in enumerate(chosen)]


def _perhaps_in(old: Entry, unread: Sequence[Entry], had: Sequence[Entry]) -> str:
    """Return the unreadable file that has the entry's id in its name, or could hold the entry."""
    for broken in (entry for entry in unread if not layout.is_archive(entry.folder)):
        ends = (entry.id.removeprefix(f"{entry.origin}-") + ".md" for entry in had)
        named = [entry for entry, end in zip(had, ends, strict=True) if broken.file.endswith(end)]
        if old in named or (not named and broken.scope == old.scope):
            return broken.path
    return ""


def _approved(theirs: Catalog) -> Iterator[Entry]:
    """Yield each scope's live entries and sections, each text once, with the guides numbered."""
    live = {entry.file for entry in (*theirs.live, *theirs.sections)}
    for scope in sorted({entry.scope for entry in (*theirs.live, *theirs.sections)}):
        own = Catalog(
            {folder: theirs.folders.get(folder, []) for folder in STORE.folders_of(scope)}
        )
        sections = theirs.sections_in.get(scope, ())
        found = slice_of(RepoPath(scope, True), [STORE], own.entries_in, sections)
        guides = 0
        for entry in (entry for entry in found.entries if entry.file in live):
            guides += entry.type == EntryType.GUIDE
            yield entry._replace(part=f"{guides:04}" if entry.type == EntryType.GUIDE else "")


def _file_of(entry: Entry) -> bytes:
    segments = entry.scope.split("/") if entry.scope else []
    if len(entry.scope) > 500 or any(
        _UNFIT_NAME.search(name) or not name.isprintable() or len(name.encode()) > 255
        for name in segments
    ):
        raise Refusal("its folder has a name that not every clone could check out")
    fields = {key: getattr(entry, key) for key in (*_KEPT, "part")}
    text = entry_file.rewrite("", fields, entry.body)
    if kept_secrets.unkept(text):
        raise Refusal("it holds a secret")
    if len(data := text.encode(errors="replace")) > MAX_FILE_BYTES:
        raise Refusal("it is too large")
    return data


def _patterns(entries: Sequence[Entry]) -> set[str]:
    values = (value for entry in entries for value in (entry.forbid or {}).values())
    return {value for value in values if isinstance(value, str)}
