"""Turns the search index's rows into entries as they are on disk now."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.origin import folders_of
from memtui.store.entries.supersession import with_statuses
from memtui.store.light import TYPE_CHECKING
from memtui.store.repo import layout
from memtui.store.search.fts import Doc, KeywordIndex
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store

if TYPE_CHECKING:
    from memtui.store.search.ranking import Hit

_TOO_MANY = 20


class FtsReader:
    def __init__(self, store: Store, index: KeywordIndex, *, archived: bool = False) -> None:
        self._store, self._index, self._archived = store, index, archived
        self._scopes: dict[str, dict[str, Entry]] = {}

    def entries(self, doc: Doc) -> Iterator[tuple[Entry, str]]:
        """Yield a row's entry if it is live, or else its live successors, each with a note.

        With `archived`, an archived entry is yielded too.
        """
        entry = self._read(doc)
        if entry is None or entry.digest != doc.digest or entry.is_shadowed:
            return
        newer = self._successors(doc)
        if not entry.is_mine:
            newer = [successor for successor in newer if not layout.is_private(successor.folder)]
        if entry.is_from_source and newer:
            entry = self.catalog_around([doc.id]).by_file.get(entry.file, entry)
            newer = [] if entry.status == Status.LIVE else newer
        is_cycle = any(successor.id == doc.id for successor in newer)
        if entry.status == Status.LIVE and (is_cycle or not newer):
            yield entry, ""
            return
        if self._archived:
            yield entry._replace(status=Status.ARCHIVED), ""
        for successor in newer:
            head = self._read(successor)
            if head and head.status == Status.LIVE and not self._index.successors(head.id):
                yield head, f"replaces {doc.id}"

    def catalog_around(self, names: Sequence[str]) -> Catalog:
        """Return a catalog of just the scopes of these ids and their links, and the proposals."""
        if (docs := self.around(names)) is None:
            return Catalog.read(self._store, with_sections=True)
        folders = folders_of(self._store.origins, {doc.scope for doc in docs})
        if any(doc.folder == layout.DOCUMENTS for doc in docs):
            folders.append(layout.DOCUMENTS)
        catalog = self._proposals.refreshed(self._store, folders)
        self._store.parse_cache.save()
        read = {entry.file for own in catalog.folders.values() for entry in own}
        if any(doc.file.startswith(self._store.roots) and doc.file not in read for doc in docs):
            # It has just gone, or its folder is not spelled as its scope is.
            return Catalog.read(self._store, with_sections=True)
        return catalog

    def around(self, names: Sequence[str], *, whole_ids: bool = False) -> list[Doc] | None:
        """Return the rows of these ids or prefixes, and of all that they are linked to.

        None means that the index cannot tell: a name is a file's, or an unreadable entry's, or too
        short, or a proposal is about what is gone.
        """
        proposals = [
            proposal
            for proposal in self._proposals.everything()
            if proposal.id.startswith(tuple(names)) and proposal.status != Status.APPROVED
        ]
        links = [id for one in proposals for id in (*one.affects, *one.supersedes, *one.related)]
        fitting = [self._index.starting_with(name, _TOO_MANY) for name in names]
        if any(len(docs) == _TOO_MANY for docs in fitting):
            return None
        docs = [doc for docs in fitting for doc in docs]
        docs += self._index.docs("id", {*links, *(proposal.id for proposal in proposals)})
        ids = {doc.id for doc in docs}
        known = {*ids, *(proposal.id for proposal in proposals)}
        prefixes = set(names) - known
        if not ids.issuperset(links) or (whole_ids and prefixes):
            return None
        if not all(any(id.startswith(prefix) for id in known) for prefix in prefixes):
            return None
        return self._index.with_linked(docs)

    @cached_property
    def _proposals(self) -> Catalog:
        return Catalog({}).refreshed(self._store, layout.PROPOSAL_FOLDERS)

    def _successors(self, doc: Doc) -> list[Doc]:
        newer, seen = self._index.successors(doc.id), {doc.id}
        for successor in newer:
            if successor.id not in seen:
                seen.add(successor.id)
                newer += self._index.successors(successor.id)
        return newer

    def each_once(self, hits: list["Hit"]) -> list["Hit"]:
        """Leave out a hit that an import has doubled, or that its document has overruled."""
        imported = [hit.entry for hit in hits if hit.entry.sources]
        if not imported or not self._sections:
            return hits
        from memtui.store.slices import copies

        found = [hit.entry for hit in hits if hit.entry.in_file]
        others = [s for s in self._sections.values() if s not in found]
        needless = copies.needless(imported, found)
        needless |= copies.needless(imported, others, only_reworded=True)
        return [hit for hit in hits if hit.entry.file not in needless]

    @cached_property
    def _sections(self) -> dict[str, Entry]:
        return {entry.file: entry for entry in self._store.entries_in(layout.DOCUMENTS)}

    def _read(self, doc: Doc) -> Entry | None:
        if doc.scope not in self._scopes:
            folders = map(self._store.entries_in, folders_of(self._store.origins, [doc.scope]))
            found = [entry for entries in folders for entry in entries]
            if any(entry.borrowed for entry in found):
                found += [s for s in self._sections.values() if s.scope == doc.scope]
            self._scopes[doc.scope] = {e.file: e for e in with_statuses(found) if not e.problem}
        entry = self._scopes[doc.scope].get(doc.file)
        return entry or (self._sections.get(doc.file) if doc.folder == layout.DOCUMENTS else None)
