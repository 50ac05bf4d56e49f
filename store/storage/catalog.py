"""The catalog: every entry and proposal at one time."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, wraps
from itertools import chain
from typing import Any, Concatenate, ParamSpec, TypeVar, cast
from weakref import WeakValueDictionary

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.entries.origin import STORE, Origin
from memtui.store.entries.supersession import Lineage
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.storage.by_folder import ByFolder, Folders, OfFolder
from memtui.store.storage.store import Store

T = TypeVar("T")
P = ParamSpec("P")
_NOT_STORED = (*layout.PROPOSAL_FOLDERS, layout.DOCUMENTS)
_IN_USE: WeakValueDictionary[str, ByFolder] = WeakValueDictionary()


class Catalog:
    """Entries and proposals by folder. A refresh makes a new catalog, so threads can share one."""

    def __init__(
        self,
        folders: dict[str, list[Entry]],
        origins: Sequence[Origin] = (STORE,),
        like: "Catalog | None" = None,
    ) -> None:
        """What `like` has worked out serves for the folders whose lists it shares."""
        self.folders = folders
        self.origins = origins
        self._kept: dict[object, Any] = {}
        self._by_folder: ByFolder = like._by_folder if like else ByFolder()

    @classmethod
    def read(cls, store: Store, *, with_sections: bool = False) -> "Catalog":
        """Read every folder. Those that an earlier catalog in use also has are not held twice."""
        by_folder = _IN_USE.setdefault(store.repository.root, ByFolder())
        like = cls(by_folder.last_read)
        like._by_folder = by_folder
        store.check()
        store.parse_cache.expect_every_folder()
        folders = {
            folder: like._sharing(folder, entries)
            for root in store.roots
            for folder, entries in store.walk(root)
            if entries
        }
        others = _NOT_STORED if with_sections else layout.PROPOSAL_FOLDERS
        catalog = cls(folders, store.origins, like).refreshed(store, others)
        by_folder.last_read = catalog.folders
        store.parse_cache.save()
        return catalog

    def refreshed(self, store: Store, folders: Iterable[str]) -> "Catalog":
        """This catalog with some folders read again, and those with copies, which follow git."""
        mine = (f for f in self.folders if f.startswith(layout.MINE))
        folders = [*folders, *(f for f in mine if any(e.borrowed for e in self.folders[f]))]
        fresh = self.folders | {f: self._sharing(f, store.entries_in(f)) for f in folders}
        return Catalog({folder: own for folder, own in fresh.items() if own}, store.origins, self)

    def _sharing(self, folder: str, entries: list[Entry]) -> list[Entry]:
        """Return the entries, as this catalog's own list if the folder has just those here."""
        return own if (own := self.folders.get(folder, [])) == entries else entries

    def without_mine(self) -> "Catalog":
        """Return what the team has, which is all that may be committed, synced or served."""
        return self._teams or self

    @cached_property
    def _teams(self) -> "Catalog | None":
        folders = {
            folder: [e for e in own if not e.is_mine] if folder in layout.PROPOSAL_FOLDERS else own
            for folder, own in self.folders.items()
            if folder in layout.PROPOSAL_FOLDERS or not layout.is_private(folder)
        }
        if folders == self.folders:  # What has been worked out for this one then serves.
            return None
        origins = [origin for origin in self.origins if not origin.is_mine]
        return Catalog({folder: own for folder, own in folders.items() if own}, origins, self)

    def without_sources(self) -> "Catalog":
        """Return what was written here, which is all that a fix may change."""
        folders = {f: own for f, own in self.folders.items() if not f.startswith(layout.SOURCES)}
        origins = [origin for origin in self.origins if not origin.is_read_only]
        return self if len(folders) == len(self.folders) else Catalog(folders, origins, self)

    def entries_in(self, folder: str) -> Sequence[Entry]:
        return self.folders.get(folder, ())

    def each_folder(self, work: OfFolder[T]) -> Iterable[T]:
        """What `work` makes of each folder of `entries`. A refresh redoes only what it changed."""
        return self._by_folder.each(work, self._settled).values()

    def picked(self, pick: OfFolder[list[Entry]]) -> list[Entry]:
        """What `pick` takes from each folder of `entries`, as one list."""
        return list(chain.from_iterable(self.each_folder(pick)))

    @cached_property
    def _settled(self) -> Folders:
        stored = {folder: own for folder, own in self.folders.items() if folder not in _NOT_STORED}
        return self._by_folder.settled(stored, self.entries_in(layout.DOCUMENTS))

    @cached_property
    def entries(self) -> list[Entry]:
        """Everything under `scopes/`: live, archived and withheld."""
        return list(chain.from_iterable(self._settled.values()))

    @cached_property
    def live(self) -> list[Entry]:
        return self.picked(_live)

    @property
    def borrowed(self) -> list[Entry]:
        """The copies among `entries`."""
        return self.picked(_borrowed)

    @property
    def overtaken(self) -> list[Entry]:
        """The copies that another change to their entry has ended, while their branch waits."""
        mine = (e for f, own in self.folders.items() if f.startswith(layout.MINE) for e in own)
        return [e for e in mine if (t := e.borrowed) and t["is_overtaken"] and not t["is_edited"]]

    @property
    def set_aside(self) -> list[Entry]:
        """The copies that still wait, but give way to another version of their section here."""
        mine = (e for f, own in self.folders.items() if f.startswith(layout.MINE) for e in own)
        waiting = (e for e in mine if (t := e.borrowed) and t["line"] and not t["settled_by"])
        return [copy for copy in waiting if copy.file not in self.by_file]

    @cached_property
    def sections(self) -> list[Entry]:
        """The entries that are read in place. `entries` and `live` have only stored ones."""
        return [entry for entry in self.entries_in(layout.DOCUMENTS) if not entry.problem]

    @cached_property
    def sections_in(self) -> dict[str, list[Entry]]:
        """The sections, and the documents that cannot be read, by scope."""
        scopes: dict[str, list[Entry]] = {}
        for section in self.entries_in(layout.DOCUMENTS):
            scopes.setdefault(section.scope, []).append(section)
        return scopes

    @cached_property
    def sections_of(self) -> dict[str, list[Entry]]:
        """The sections of each document, in its order."""
        spans = [(span, s) for s in self.sections if s.in_file for span in s.in_file.spans]
        paths: dict[str, list[Entry]] = {}
        for (path, _, _), section in sorted(spans, key=lambda pair: pair[0]):
            paths.setdefault(path, []).append(section)
        return paths

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        """The live and archived entries by id. Of two copies, the live one."""
        return self._by_folder.by_id(self._settled, self.sections)

    @cached_property
    def by_file(self) -> dict[str, Entry]:
        return {entry.file: entry for entry in (*self.entries, *self.sections)}

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.picked(_superseding))

    @cached_property
    def inbox(self) -> list[Entry]:
        """Pending proposals, unreadable ones included, less those that a merge shows settled."""
        declined = {entry.id: entry for entry in self.entries_in(layout.DECLINED)}
        pending = (*self.entries_in(layout.SHARED), *self.entries_in(layout.INBOX))
        twins = ((p, declined.get(p.id) or self.by_id.get(p.id)) for p in pending)
        return [
            p
            for p, twin in twins
            if not twin or twin.body != p.body or (twin.borrowed and not twin.borrowed["is_own"])
        ]

    @property
    def rejected(self) -> list[Entry]:
        """The proposals that this person has rejected, and the committed ones that anyone has."""
        return [*self.entries_in(layout.REJECTED), *self.entries_in(layout.DECLINED)]

    @cached_property
    def live_in(self) -> Counter[str]:
        """How many live entries each scope has of its own."""
        held = Counter(section.scope for section in self.sections if not section.is_on_request)
        for scope, number in chain.from_iterable(self.each_folder(_live_by_scope)):
            held[scope] = held.get(scope, 0) + number
        return held

    @cached_property
    def proposed_in(self) -> dict[str, list[Entry]]:
        """The pending proposals, by scope."""
        scopes: dict[str, list[Entry]] = {}
        for proposal in self.inbox:
            scopes.setdefault(proposal.scope, []).append(proposal)
        return scopes

    @cached_property
    def retired(self) -> set[str]:
        """The ids of entries and proposals that were already out of date when imported."""
        return set(chain.from_iterable(self._by_folder.each(_retired, self.folders).values()))

    @cached_property
    def cited_files(self) -> set[str]:
        sources = (source for entry in self.everything() for source in entry.sources)
        return {source.get("resource", "").partition("#L")[0] for source in sources}

    def everything(self) -> list[Entry]:
        """Return all entries and proposals, whether pending, set aside, rejected or approved."""
        folders = (layout.SET_ASIDE, layout.REJECTED, layout.DECLINED, layout.APPROVED)
        settled = (entry for folder in folders for entry in self.entries_in(folder))
        return [*self.entries, *self.inbox, *settled]

    def has_own(self, name: str) -> bool:
        """Whether the name finds a proposal or an entry that is not borrowed from a branch."""
        try:
            return not self.find(name, Status.PROPOSED).borrowed
        except Refusal:
            return False

    def find(self, name: str, *statuses: Status) -> Entry:
        """The entry with this id, unique id prefix or file. `statuses` says which are wanted."""
        wanted = name.strip().lower()
        entries = [entry for entry in self.everything() if entry.status != Status.APPROVED]
        entries += {entry.id: entry for entry in reversed(self.sections)}.values()
        found = [entry for entry in entries if wanted == entry.id or name == entry.file] or [
            entry for entry in entries if wanted and entry.id.startswith(wanted)
        ]
        found = found or [entry for entry in entries if _is_called(entry, wanted)]
        if not found:
            raise Refusal(f"no entry or proposal has the id {name}")
        fitting = [entry for entry in found if not statuses or entry.status in statuses] or found
        if len(ids := sorted({entry.id for entry in fitting})) > 1:
            raise Refusal(f"{name} could be any of {', '.join(ids[:10])}; type more of the id")
        live = [entry for entry in fitting if entry.status == Status.LIVE]
        if len(live) > 1 and statuses:
            files = " and ".join(entry.file for entry in live)
            raise Refusal(f"{files} share the id {ids[0]}; name the file you mean instead")
        return (live or fitting)[0]


def kept_with_catalog(
    work: Callable[Concatenate[Catalog, P], T],
) -> Callable[Concatenate[Catalog, P], T]:
    """Cache a function of a catalog for as long as that lives. `lru_cache` would keep it alive."""

    @wraps(work)
    def cached(catalog: Catalog, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if (key := (work, args, *kwargs.items())) not in catalog._kept:
            catalog._kept[key] = work(catalog, *args, **kwargs)
        return cast("T", catalog._kept[key])

    return cached


def _live(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.status == Status.LIVE]


def _live_by_scope(entries: Sequence[Entry]) -> list[tuple[str, int]]:
    return list(Counter([entry.scope for entry in _live(entries)]).items())


def _borrowed(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.borrowed]


def _superseding(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.supersedes]


def _retired(entries: Sequence[Entry]) -> list[str]:
    return [entry.id for entry in entries if entry.retired]


def _is_called(entry: Entry, name: str) -> bool:
    """Whether `name` is a skill's headline, a section's other id, or in a bad file's name."""
    if entry.in_file and name in (entry.spare_id, *entry.in_file.other_ids):
        return True
    if entry.problem:
        return entry.file.endswith(f"-{name}.md")
    return entry.type == EntryType.SKILL and entry.headline.lower() == name
