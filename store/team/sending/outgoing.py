"""Works out what sharing an entry takes along: its files, its sections and its lines of the log."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, is_import
from memtui.store.entries.kinds import Status
from memtui.store.entries.origin import STORE
from memtui.store.errors import Refusal
from memtui.store.formats import audience, discovery
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import layout, pathname
from memtui.store.storage.branch_files import text_to_cut_like
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.documents import merging, rows
from memtui.store.storage.documents.record import SectionRecord
from memtui.store.storage.store import Store
from memtui.store.team.sending import section_changes
from memtui.store.team.sending.section_changes import Clash, Key, Outline
from memtui.store.team.sending.snapshots import Snapshot

Files = dict[str, bytes | None]
_PROPOSALS = (layout.SHARED, layout.DECLINED)
_SAID = (
    *("title", "why", "ruled_out", "type", "priority", "tags", "when", "agents"),
    *("forbid", "enforce", "stale_after"),
)


class Subject(NamedTuple):
    """An entry, with the other versions and the sections that its change involves."""

    id: str
    """What its branch is named for."""
    ids: list[str]
    files: list[str]
    """Their files in the work tree. Elsewhere each is found by its name, which a move keeps."""
    documents: list[str]
    """The files that may hold, or have held, their sections."""
    scope: str


def subject_of(store: Store, catalog: Catalog, entry: Entry) -> Subject:
    """Gather what replaces the entry and what it replaces, be they stored or sections."""
    lineage, ids = catalog.lineage, [entry.id]
    documents = set(SectionRecord.read(store.repository).accepted)
    archived = [e for e in catalog.entries if e.sources and layout.is_archive(e.folder)]
    for id in ids:
        linked = [*lineage.before.get(id, ()), *lineage.after.get(id, ())]
        linked += [old.id for old in archived if id in _sections_of(old)]
        if (found := catalog.by_id.get(id)) and found.in_file:
            linked += found.in_file.other_ids
            documents.update(path for path, _, _ in found.in_file.spans)
        elif found and STORE.holds(found.file):
            linked += _sections_of(found)
            documents.update(_sections_of(found).values())
        elif found and id != entry.id:  # A personal entry's versions stay behind.
            continue
        ids += [other for other in dict.fromkeys(linked) if other not in ids]
    heads = [id for id in lineage.heads(entry.id) if not catalog.by_id[id].is_mine]
    own = set(ids)
    proposals = [e for folder in _PROPOSALS for e in catalog.entries_in(folder)]
    files = [e.file for e in (*catalog.entries, *proposals) if e.id in own]
    return Subject(min(heads, default=entry.id), ids, files, sorted(documents), entry.scope)


def _sections_of(entry: Entry) -> dict[str, str]:
    """Return the sections that an archived entry was taken from, each with its file."""
    own = (s for s in entry.sources if s.get("section") and not is_import(s))
    return {source["section"]: cited_file(source.get("resource", "")) for source in own}


class Comparison:
    """Reads one subject in any snapshot, and carries its change from one to another."""

    def __init__(self, store: Store, subject: Subject) -> None:
        self._store, self.subject = store, subject
        self._stored: dict[Snapshot, dict[str, dict[str, bytes]]] = {}
        self._in_head = cache(partial(text_to_cut_like, store.repository, "HEAD"))

    def stored(self, snapshot: Snapshot) -> dict[str, dict[str, bytes]]:
        """Return the files that the snapshot has for each id, with Unix line ends."""
        if snapshot not in self._stored:
            ids, names = self.subject.ids, map(pathname.name_of, self.subject.files)
            ends = (*(f"{id}.md" for id in ids), *(f"/{name}" for name in names))
            found = self._stored[snapshot] = {}
            for path in sorted(path for path in snapshot.stored if path.endswith(ends)):
                data = snapshot.data(path) if is_the_teams(path) else None
                if data is not None and (id := entry_file.read(path, data).id) in ids:
                    found.setdefault(id, {})[path] = data.replace(b"\r\n", b"\n")
        return self._stored[snapshot]

    def entries(self, snapshot: Snapshot) -> list[Entry]:
        files = (pair for own in self.stored(snapshot).values() for pair in own.items())
        return [entry_file.read(path, data) for path, data in files]

    def all(self, snapshot: Snapshot, paths: Collection[str]) -> list[Entry]:
        """Return the subject's stored entries, and its sections in those of these files."""
        documents = (path for path in self.subject.documents if path in paths)
        sections = (s for path in documents for s in self._own(path, snapshot.data(path)))
        return [*self.entries(snapshot), *sections]

    def sections(self, path: str, data: bytes | None) -> list[Entry]:
        """Return all the sections in one version of a file."""
        if not data:
            return []
        original = self._original(path)._replace(like=self._in_head(path))
        repository = self._store.repository
        exists = partial(rows.is_on_disk, repository)
        parsed = rows.parse(original, data, exists)
        ways = self._store.documents.ways().get(path, ())
        hosts = [way.hosts for way in ways if way.original.scope == original.scope]
        agents = audience.union(hosts) if hosts else discovery.hosts_of(original, exists)
        listed = (path, str(original.kind), original.scope, agents, "", "")
        return merging.entries(repository, [(True, listed, parsed)], lambda _: [])

    def _own(self, path: str, data: bytes | None) -> list[Entry]:
        return [section for section in self.sections(path, data) if section.id in self.subject.ids]

    def changed_parts(self, old: Snapshot, new: Snapshot) -> Iterator[tuple[str, set[Key]]]:
        """Yield each file in which the subject's sections differ, with all their parts."""
        for path in self.subject.documents:
            if (pair := (old.data(path), new.data(path)))[0] == pair[1]:
                continue
            outlines, keys = [*map(Outline, pair)], set[Key]()
            for outline in outlines:
                found = self._own(path, outline.data)
                keys |= outline.keys_in(s.in_file.spans[0][1:] for s in found if s.in_file)
            if outlines[0].of(keys) != outlines[1].of(keys):
                yield path, keys

    def differs(self, old: Snapshot, new: Snapshot) -> bool:
        return self.stored(old) != self.stored(new) or any(self.changed_parts(old, new))

    def carried(self, olds: Sequence[Snapshot], new: Snapshot, onto: Snapshot) -> Files:
        """Return the files of `onto` that change if the subject changes there as it did here.

        It changed from the first of `olds` that fits. Raises `Clash` if none does.
        """
        files: Files = {}
        for id in self.subject.ids:
            before = [self.stored(old).get(id, {}) for old in olds]
            after, there = (self.stored(snapshot).get(id, {}) for snapshot in (new, onto))
            if after != there and any(own != after for own in before):
                if there not in before:
                    raise Clash
                files |= dict.fromkeys(there) | after
        changes: dict[str, list[tuple[Snapshot, set[Key]]]] = {}
        for old in olds:
            for path, keys in self.changed_parts(old, new):
                changes.setdefault(path, []).append((old, keys))
        for path, ways in changes.items():
            files[path] = self._carried_in(path, ways, new, onto)
        files |= self._companions(files, olds[0], new, onto)
        return {path: data for path, data in files.items() if data != onto.data(path)}

    def _carried_in(
        self, path: str, ways: list[tuple[Snapshot, set[Key]]], new: Snapshot, onto: Snapshot
    ) -> bytes | None:
        for old, keys in ways:
            with suppress(Clash):
                outlines = (Outline(snapshot.data(path)) for snapshot in (old, new, onto))
                return section_changes.carried(self._store.repository, keys, *outlines)
        raise Clash

    def _companions(self, files: Files, old: Snapshot, new: Snapshot, onto: Snapshot) -> Files:
        """Return the files that only include a changed one, and came or went with its section."""
        found: Files = {}
        for path in self.subject.documents:
            includes = {
                f"@{pathname.name_of(other)}\n".encode(): data
                for other, data in files.items()
                if pathname.parent(other) == pathname.parent(path)
            }
            if not includes or onto.data(path) != (before := old.data(path)):
                continue
            after = new.data(path)
            if (before is None and includes.get(after or b"")) or (
                after is None and includes.get(before or b"", b"") is None
            ):
                found[path] = after
        return found

    def log_lines(self, snapshot: Snapshot, known: Collection[str]) -> dict[str, list[bytes]]:
        """Return the lines about the subject, in the files of the log that are not `known`."""
        paths = (p for p in snapshot.stored if p.startswith(f"{layout.LOG}/") and p not in known)
        found = {path: (snapshot.data(path) or b"").splitlines() for path in sorted(paths)}
        return {path: [*filter(self._is_about, lines)] for path, lines in found.items()}

    def _is_about(self, line: bytes) -> bool:
        with suppress(ValueError, AttributeError, RecursionError):
            return json.loads(line).get("id") in self.subject.ids
        return False

    def _original(self, path: str) -> Original:
        for scope in (pathname.parent(path), self.subject.scope):
            with suppress(Refusal):
                return self._store.documents.original(path, scope)
        return Original(path, FileKind.INSTRUCTIONS, pathname.parent(path))


def is_the_teams(path: str) -> bool:
    return STORE.holds(path) or pathname.parent(path) in _PROPOSALS


def taken_back(began: Sequence[Entry], pushed: Sequence[Entry], now: Sequence[Entry]) -> list[str]:
    """Return what a push added and `now` lacks, and what it removed and `now` has again."""
    was, then, new = map(_statements, (began, pushed, now))
    lines = [f"- {line}" for line in then if line not in was and line not in new]
    lines += [f"+ {line}" for line in was if line not in then and line in new]
    return ["This takes back what you pushed there before:", *lines] if lines else []


def _statements(entries: Sequence[Entry]) -> list[str]:
    lines: list[str] = []
    for entry in (entry for entry in entries if entry.status != Status.ARCHIVED):
        lines += [*entry.body.splitlines(), f"scope: {entry.place}"]
        for key in _SAID:
            value = getattr(entry, key)
            own = value if isinstance(value, tuple) else [value]
            lines += [f"{key}: {one}" for one in own if one]
    return [line for line in dict.fromkeys(lines) if line.strip()]
