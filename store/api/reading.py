"""The methods of `Memory` that only read.

Start-up is most of what a command costs, so each method imports what only it needs.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.origin import ALL, FILES, STORE, folders_of
from memtui.store.errors import Refusal
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.select import PERSON, Audience, Slice, at_or_below, read_slice, slice_in
from memtui.store.storage.store import Store

if TYPE_CHECKING:
    from memtui.store.curation.entry_history import History
    from memtui.store.curation.rotation import Overflow
    from memtui.store.search.live import LiveSearch
    from memtui.store.search.ranking import Hit
    from memtui.store.storage.catalog import Catalog
    from memtui.store.storage.event_log import EventLog

AnyPath = str | os.PathLike[str] | RepoPath
"""A file or folder: absolute, or from the repository's root."""
Ref = str | Entry
"""An entry, its id, or a prefix that only its id has."""


class ReadOnlyMemory:
    """Slices, search and entries by id. No method here changes the work tree."""

    def __init__(
        self,
        store: Store,
        *,
        tell: Callable[[str], object] | None = None,
        stays_open: bool = False,
        catalog: Callable[[], Catalog] | None = None,
    ) -> None:
        self.store = store
        self.repository = store.repository
        self._tell, self._stays_open, self._catalog = tell, stays_open, catalog

    def slice(
        self,
        path: AnyPath = ".",
        *,
        task: str = "",
        prompt: str = "",
        budget: int | None = None,
        host: str = "",
    ) -> list[Entry]:
        """The approved entries that apply to a path, the root's first.

        With a `budget` in bytes, only those that the `prompt` needs most. With a `host`, only those
        that its agents have.
        """
        audience = Audience.of(host)
        return self.context(
            path, task=task, prompt=prompt, budget=budget, audience=audience
        ).entries

    def context(
        self,
        path: AnyPath = ".",
        *,
        task: str = "",
        prompt: str = "",
        budget: int | None = None,
        commit: str | None = None,
        audience: Audience = PERSON,
    ) -> Slice:
        """A path's slice with what was left out of it, now or as it was at a commit."""
        from memtui.store.search.for_task import for_task

        if commit is None:
            found = read_slice(self.store, self.resolve(path), audience)
        else:
            repo_path, past = self._at(self.resolve(path), commit)
            found = slice_in(past, repo_path, audience)._replace(below=0)
        return for_task(self.store, found, prompt, task, budget)

    def reasons(self, found: Slice, commit: str | None = None) -> list[tuple[Entry, str, str]]:
        """Each entry near a slice's path, with what became of it and why."""
        from memtui.store.search.slice_reasons import explained

        if commit is None:
            return explained(self.catalog_above(found.repo_path), found)
        return explained(self._at(found.repo_path, commit)[1], found)

    def search(
        self, query: str, *, scope: AnyPath | None = None, limit: int = 10, archived: bool = False
    ) -> list[Entry]:
        """Return the entries that answer a query, best first. Empty if none is plausible."""
        return [hit.entry for hit in self.hits(query, scope=scope, limit=limit, archived=archived)]

    def hits(
        self,
        query: str,
        *,
        scope: AnyPath | None = None,
        limit: int = 10,
        archived: bool = False,
        log: bool = False,
        thorough: bool = True,
    ) -> list[Hit]:
        """What `search` finds, with the scores. With `log`, also lines of the log.

        Unless it is `thorough`, it may miss an entry of a large store that was edited in place.
        """
        from memtui.store.search.searcher import Searcher
        from memtui.store.slices import submodules

        within = None if scope is None else self.resolve(scope)
        if self._stays_open:
            hits = self._live.search(query, scope=within, limit=limit, archived=archived)
        else:
            searcher = Searcher.ready(self.store, self._tell, thorough=thorough)
            hits = searcher.search(query, scope=within, limit=limit, archived=archived).hits
        for other in submodules.other_stores(self.store, within or pathname.ROOT):
            searcher = Searcher.ready(other.store, self._tell, thorough=thorough)
            theirs = searcher.search(query, scope=other.repo_path, limit=limit, archived=archived)
            hits += [hit._replace(entry=other.as_seen_here(hit.entry)) for hit in theirs.hits]
            hits = sorted(hits, key=lambda hit: -hit.score)[:limit]
        if log:
            from memtui.store.search.log_search import search_log

            hits += search_log(self.store, query, within, limit)
        return hits

    def get(self, ref: Ref, *statuses: Status) -> Entry:
        """One entry or proposal. Where a prefix fits several, `statuses` says which are meant."""
        return self._named([ref], *statuses)[0]

    def entries(
        self, path: AnyPath = ".", status: Status | str = Status.LIVE, origin: str = STORE.name
    ) -> list[Entry]:
        """Return one origin's entries at or below a path that have this status."""
        self.require_origin(origin)
        if status not in list(Status):
            raise Refusal(f"`{status}` is no status; there are {', '.join(Status)}")
        return at_or_below(self.catalog(), self.resolve(path), Status(status), origin)

    def has_mine(self) -> bool:
        """Whether this person has entries of their own."""
        store = self.store
        return any(own for origin in store.my_origins for _, own in store.walk(origin.root))

    def require_origin(self, origin: str) -> None:
        names = [*dict.fromkeys(own.name for own in self.store.origins), FILES, ALL]
        if origin not in names:
            raise Refusal(f"`{origin}` is no origin; there are {', '.join(names)}")

    def text(self, entry: Entry) -> bytes:
        """An entry's whole file, or a section's lines, as it is now. Empty if it has gone."""
        from memtui.store.storage import transaction

        data = transaction.current(self.repository, entry.path) or b""
        if not entry.in_file:
            return data
        _, first, last = entry.in_file.spans[0]
        return b"".join(data.splitlines(keepends=True)[first - 1 : last])

    def history(self, ref: Ref) -> History:
        """An entry's versions, newest first, with their log lines and commits."""
        from memtui.store.curation import entry_history

        memory = self.pinned(ref)
        if (entry := memory._found([ref])[0]).in_file:
            from memtui.store.curation.in_place import history

            return history.read(self.store, memory.catalog(), entry)
        return entry_history.read(self.store, memory.catalog(), entry)

    def linked(self, entry: Entry) -> list[tuple[Entry, str]]:
        """The entries that replace this one or share its subject, each with what links it."""
        catalog = self.catalog()
        links = dict(self._live.neighbours(entry))
        links |= dict.fromkeys(entry.supersedes, "replaced by this")
        links |= dict.fromkeys(catalog.lineage.after.get(entry.id, ()), "replaces this")
        return [(catalog.by_id[id], how) for id, how in links.items() if id in catalog.by_id]

    def events(self) -> EventLog:
        """The log, oldest line first."""
        from memtui.store.storage import event_log

        return event_log.read(self.store)

    def overflows(self) -> dict[str, Overflow]:
        """Return the scopes that hold more facts and lessons than their fact budget, by scope."""
        from memtui.store.curation import rotation

        return rotation.overflows(self.store, self.catalog())

    def resolve(self, path: AnyPath) -> RepoPath:
        """A path as the repository spells it. It need not exist."""
        if isinstance(path, RepoPath):
            return path
        return self.repository.resolve(os.fspath(path) or ".", self.repository.root)

    def catalog(self) -> Catalog:
        """Every entry and proposal."""
        from memtui.store.storage.catalog import Catalog

        return self._catalog() if self._catalog else Catalog.read(self.store, with_sections=True)

    def catalog_above(self, path: RepoPath) -> Catalog:
        """Return a catalog of only the path's own scope and those above it."""
        from memtui.store.storage.catalog import Catalog

        scopes = pathname.ancestors(path.folder)
        sections = {layout.DOCUMENTS: self.store.documents.of(scopes)[0]}
        return self.reread(Catalog(sections), folders_of(self.store.origins, scopes))

    def reread(self, catalog: Catalog, folders: Iterable[str]) -> Catalog:
        """Return the catalog with these folders read again from disk."""
        return catalog.refreshed(self.store, folders)

    def using(self, catalog: Callable[[], Catalog], **options: Any) -> Self:
        """Return a copy that gets its catalog from `catalog`. `options` are as for `open`."""
        options = {"tell": self._tell, "stays_open": self._stays_open} | options
        return type(self)(self.store, catalog=catalog, **options)

    def pinned(self, *refs: Ref) -> Self:
        """Return this memory with its catalog read once; with `refs`, just the part they need."""
        if self._catalog:
            return self
        catalog = self._around([ref if isinstance(ref, str) else ref.id for ref in _each(refs)])
        return self.using(lambda: catalog)

    def _found(self, refs: Ref | Sequence[Ref], *statuses: Status) -> list[Entry]:
        """The entries that are referred to, each once."""
        return list({entry.file: entry for _, entry in self._each_found(refs, statuses)}.values())

    def _named(self, refs: Ref | Sequence[Ref], *statuses: Status) -> list[Entry]:
        """Like `_found`, but the id of a heading inside a section gives only that part of it."""
        found = {}
        for name, entry in self._each_found(refs, statuses):
            if entry.in_file and name in entry.in_file.other_ids:
                from memtui.store.curation.in_place import subsections

                entry = subsections.named(self.repository, entry, name)
            found[entry.file] = entry
        return list(found.values())

    def _each_found(
        self, refs: Ref | Sequence[Ref], statuses: Sequence[Status]
    ) -> list[tuple[str, Entry]]:
        each = _each(refs)
        ids = [ref for ref in each if isinstance(ref, str)]
        memory = self.pinned(*ids) if ids else self
        return [
            (ref.strip().lower(), memory.catalog().find(ref, *statuses))
            if isinstance(ref, str)
            else ("", ref)
            for ref in each
        ]

    def _around(self, ids: Sequence[str]) -> Catalog:
        if not ids:
            return self.catalog()
        if self._stays_open:
            return self._live.catalog_around(ids)
        from memtui.store.search.searcher import Searcher, is_indexed

        return Searcher(self.store).look_up(ids) if is_indexed(self.store) else self.catalog()

    def _at(self, repo_path: RepoPath, commit: str) -> tuple[RepoPath, Catalog]:
        from memtui.store.storage import revisions

        then = revisions.as_it_was(self.repository, commit, repo_path)
        return then, revisions.catalog(
            self.repository, commit, pathname.ancestors(then.folder), with_sections=True
        )

    @cached_property
    def _live(self) -> LiveSearch:
        from memtui.store.search.live import LiveSearch

        # The app shows results as keys are typed, and a reranker would hold them up.
        reranks = self._catalog is None
        return LiveSearch(self.store.for_background(), reranks=reranks, tell=self._tell)


def _each(refs: Ref | Sequence[Ref]) -> Sequence[Ref]:
    """Return one reference or several as several. An id and an entry are sequences themselves."""
    each = [refs] if isinstance(refs, str | Entry) else refs
    for ref in each:
        if not isinstance(ref, str | Entry):
            raise TypeError(f"expected an entry or its id, not a {type(ref).__name__}")
    return each
