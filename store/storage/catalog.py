"""The catalog: every entry and proposal at one time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.entries.origin import STORE, Origin
from memtui.store.entries.supersession import Lineage, with_statuses
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.storage.store import Store

_NOT_STORED = (*layout.PROPOSAL_FOLDERS, layout.DOCUMENTS)


class Catalog:
    """Entries and proposals by folder. A refresh makes a new catalog, so threads can share one."""

    def __init__(
        self, folders: dict[str, list[Entry]], origins: Sequence[Origin] = (STORE,)
    ) -> None:
        self.folders = folders
        self.origins = origins

    @classmethod
    def read(cls, store: Store, *, with_sections: bool = False) -> "Catalog":
        store.check()
        store.parse_cache.expect_every_folder()
        folders = {
            folder: entries
            for root in store.roots
            for folder, entries in store.walk(root)
            if entries
        }
        others = _NOT_STORED if with_sections else layout.PROPOSAL_FOLDERS
        catalog = cls(folders, store.origins).refreshed(store, others)
        store.parse_cache.save()
        return catalog

    def refreshed(self, store: Store, folders: Iterable[str]) -> "Catalog":
        """This catalog with some folders read again, and those with copies, which follow git."""
        mine = (f for f in self.folders if f.startswith(layout.MINE))
        folders = [*folders, *(f for f in mine if any(e.borrowed for e in self.folders[f]))]
        fresh = {**self.folders, **{folder: store.entries_in(folder) for folder in folders}}
        return Catalog(
            {folder: entries for folder, entries in fresh.items() if entries}, store.origins
        )

    def without_mine(self) -> "Catalog":
        """Return what the team has, which is all that may be committed, synced or served."""
        return self._teams

    @cached_property
    def _teams(self) -> "Catalog":
        folders = {
            folder: [e for e in own if not e.is_mine] if folder in layout.PROPOSAL_FOLDERS else own
            for folder, own in self.folders.items()
            if folder in layout.PROPOSAL_FOLDERS or not layout.is_private(folder)
        }
        if folders == self.folders:  # What has been worked out for this one then serves.
            return self
        origins = [origin for origin in self.origins if not origin.is_mine]
        return Catalog({folder: own for folder, own in folders.items() if own}, origins)

    def without_sources(self) -> "Catalog":
        """Return what was written here, which is all that a fix may change."""
        folders = {f: own for f, own in self.folders.items() if not f.startswith(layout.SOURCES)}
        origins = [origin for origin in self.origins if not origin.is_read_only]
        return self if len(folders) == len(self.folders) else Catalog(folders, origins)

    def entries_in(self, folder: str) -> Sequence[Entry]:
        return self.folders.get(folder, ())

    @cached_property
    def entries(self) -> list[Entry]:
        """Everything under `scopes/`: live, archived and withheld."""
        found: list[Entry] = []
        for folder, entries in self.folders.items():
            if folder not in _NOT_STORED:
                found += entries
        return with_statuses(found, self.entries_in(layout.DOCUMENTS))

    @cached_property
    def live(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.status == Status.LIVE]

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
        found = {entry.id: entry for entry in self.entries if entry.status == Status.ARCHIVED}
        found.update({entry.id: entry for entry in (*self.sections, *self.live)})
        return found

    @cached_property
    def by_file(self) -> dict[str, Entry]:
        return {entry.file: entry for entry in (*self.entries, *self.sections)}

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage([entry for entry in self.entries if entry.supersedes])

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
        return Counter(
            [e.scope for e in (*self.live, *self.sections) if not (e.in_file and e.is_on_request)]
        )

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
        return {entry.id for entries in self.folders.values() for entry in entries if entry.retired}

    @cached_property
    def cited_files(self) -> set[str]:
        sources = (source for entry in self.everything() for source in entry.sources)
        return {source.get("resource", "").partition("#L")[0] for source in sources}

    def everything(self) -> list[Entry]:
        """Return all entries and proposals, whether pending, set aside, rejected or approved."""
        folders = (layout.SET_ASIDE, layout.REJECTED, layout.DECLINED, layout.APPROVED)
        settled = (entry for folder in folders for entry in self.entries_in(folder))
        return [*self.entries, *self.inbox, *settled]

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


def _is_called(entry: Entry, name: str) -> bool:
    """Whether `name` is a skill's headline, a section's other id, or in a bad file's name."""
    if entry.in_file and name in entry.in_file.other_ids:
        return True
    if entry.problem:
        return entry.file.endswith(f"-{name}.md")
    return entry.type == EntryType.SKILL and entry.headline.lower() == name
