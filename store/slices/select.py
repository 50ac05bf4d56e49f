"""Selects the entries that apply to a path, reading only its ancestors' folders."""

from collections.abc import Callable, Collection, Container, Mapping, Sequence
from functools import cache
from operator import attrgetter

from memtui.store.entries.entry import Entry, in_reading_order
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.entries.origin import ALL, STORE, Origin
from memtui.store.entries.supersession import with_statuses
from memtui.store.errors import Refusal
from memtui.store.light import TYPE_CHECKING, NamedTuple
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.storage import drift_notes
from memtui.store.storage.documents.reader import HANDFUL
from memtui.store.storage.store import Store

if TYPE_CHECKING:
    from memtui.store.storage.catalog import Catalog

# Counting what lies below stops here, or the root's slice would have to list the whole store.
_MOST_COUNTED = 1000
_MOST_FOLDERS = 250
SILENT = "another entry has its words, so it speaks only when it is broken"


class Slice(NamedTuple):
    """The entries that apply to one path, and those that were left out."""

    repo_path: RepoPath
    entries: list[Entry]
    """The live entries, the root's first and the nearest scope's last."""
    archived: list[Entry]
    withheld: list[Entry]
    below: int = 0
    more_below: bool = False
    """Whether counting the entries in deeper folders stopped early, at `below`."""
    tasks: Container[str] = ()
    left_out: Sequence[Entry] = ()
    """What a budget had no room for."""
    ranks: Mapping[str, str] = {}
    """By id, what each entry was ranked on, if a prompt had a say."""
    aside: Sequence[tuple[Entry, str]] = ()
    """Live entries that reach the path and are not delivered, each with the reason."""
    on_request: int = 0
    """How many documents are for reading on request, if they are too many to name."""

    @property
    def in_force(self) -> list[Entry]:
        """The entries whose rules hold: the delivered, the shadowed and the silent."""
        return [*self.entries, *(e for e, why in self.aside if e.is_shadowed or why == SILENT)]

    def only(self, types: Collection[str]) -> "Slice":
        return self._replace(entries=[entry for entry in self.entries if entry.type in types])

    def is_offered(self, entry: Entry) -> bool:
        return entry.is_offered(self.tasks)


class Audience:
    """Whom a slice is for: a person by default, or an agent, perhaps of one host."""

    def __init__(self, host: str = "", *, is_agent: bool = False) -> None:
        self.host, self.is_agent = host, is_agent

    @classmethod
    def of(cls, host: str) -> "Audience":
        """A host's agents, or without a host a person."""
        from memtui.store.formats.host_files import READS

        if host and host not in READS:
            raise Refusal(f"{host} is no host; they are {', '.join(READS)}")
        return cls(host, is_agent=bool(host))

    def bar(self, entry: Entry) -> str:
        """Return why the entry is not for this audience, or "" if it is."""
        if self.host and entry.agents and self.host not in entry.agents:
            return f"it is only for {', '.join(entry.agents)}"
        if self.is_agent and entry.is_uncommitted:
            return "it has changes that nobody has committed or accepted"
        return SILENT if entry.drafted_words else ""


PERSON = Audience()


def slice_of(
    repo_path: RepoPath,
    origins: Sequence[Origin],
    entries_in: Callable[[str], Sequence[Entry]],
    sections: Sequence[Entry] = (),
    audience: Audience = PERSON,
) -> Slice:
    """Build a path's slice. `entries_in` reads a folder, from disk or from a catalog.

    `sections` are those read in place that may reach the path.
    """
    found: list[Entry] = []
    for scope in pathname.ancestors(repo_path.folder):
        if layout.is_archive(f"/{scope}"):
            break
        # A document's opening has no heading of its own, so it must not follow other text.
        found += sorted((s for s in sections if s.scope == scope), key=attrgetter("order"))
        for origin in origins:
            own, old = map(entries_in, origin.folders_of(scope))
            found += in_reading_order(_in_their_places(own, old) if old else own)
            found += old
    live: dict[str, Entry] = {}
    archived, withheld, aside = [], [], []
    # Many entries share their globs.
    reaches = cache(lambda scope, match: Place(scope, match).reaches(repo_path))
    for entry in with_statuses(found, on_one_path=True):
        if entry.match and not reaches(entry.scope, entry.match):
            continue
        if entry.status == Status.LIVE:
            if (entry.agents or entry.in_file or entry.forbid) and (reason := audience.bar(entry)):
                aside.append((entry, reason))
                continue
            if entry.is_shadowed:
                aside.append((entry, "a change from a branch is used in its place"))
                continue
            if entry.id in live and entry.is_mine and not live[entry.id].is_mine:
                aside.append((entry, "the team has an entry with its id"))
                continue
            if entry.id in live and _is_namesake(live[entry.id], entry):
                section = entry if entry.in_file else live.pop(entry.id)
                live[section.spare_id] = section._replace(id=section.spare_id)
                if entry.in_file:
                    continue
            live.pop(entry.id, None)  # A repeated id is delivered once, from the nearest scope.
            live[entry.id] = entry
        elif entry.status == Status.ARCHIVED:
            archived.append(entry)
        elif not layout.is_archive(entry.folder):
            withheld.append(entry)
    for shadowed in (e for e, _ in aside if e.is_shadowed and e.in_file and e.body):
        live = {id: _without_lead_in(entry, shadowed) for id, entry in live.items()}
    whole = Slice(repo_path, list(live.values()), archived, withheld, aside=aside)
    return _each_once(whole) if sections else whole


def _without_lead_in(entry: Entry, old: Entry) -> Entry:
    """Return a section without the words of a shadowed one above it, which would come back so."""
    if not (entry.in_file and entry.path == old.path and old.body in entry.in_file.lead_in):
        return entry
    rest = entry.in_file.lead_in.replace(old.body, "", 1).strip("\n")
    return entry._replace(in_file=entry.in_file._replace(lead_in=rest))


def _is_namesake(one: Entry, other: Entry) -> bool:
    """Whether one has gone into the store, and its heading is in the file again with other text."""
    is_copy = one.borrowed or other.borrowed
    return bool(one.in_file) != bool(other.in_file) and not is_copy and one.body != other.body


def _in_their_places(entries: Sequence[Entry], archived: Sequence[Entry]) -> Sequence[Entry]:
    """Give each new version of a guide the place in its document that the first version had."""
    if not any(entry.supersedes and entry.type is EntryType.GUIDE for entry in entries):
        return entries
    by_id = {entry.id: entry for entry in archived}

    def placed(entry: Entry) -> Entry:
        first, seen = entry, set()
        while not first.sources and first.supersedes and first.id not in seen:
            seen.add(first.id)
            first = by_id.get(first.supersedes[0], first)
        return entry._replace(order=first.order + entry.order) if first is not entry else entry

    return [placed(entry) if entry.type is EntryType.GUIDE else entry for entry in entries]


def _each_once(found: Slice) -> Slice:
    """Set aside what an import has doubled, and count what is on request if it is much."""
    sections = [entry for entry in found.entries if entry.in_file]
    reasons = {}
    if imported := [entry for entry in found.entries if entry.sources]:
        from memtui.store.slices import copies

        reasons = copies.needless(imported, sections)
    named = [entry for entry in sections if entry.is_on_request and entry.file not in reasons]
    counted = named if len(named) > HANDFUL else []
    reasons |= {entry.file: "it is read on request, and found by search" for entry in counted}
    # An import that stands for a section takes its place, so that the author's order holds.
    places = {(e.scope, e.title, e.body): at for at, e in enumerate(found.entries) if e.in_file}
    kept = [
        (places.get((entry.scope, entry.title, entry.body), at) if entry.sources else at, entry)
        for at, entry in enumerate(found.entries)
        if entry.file not in reasons
    ]
    return found._replace(
        entries=[entry for _, entry in sorted(kept, key=lambda pair: pair[0])],
        aside=[*found.aside, *((e, reasons[e.file]) for e in found.entries if e.file in reasons)],
        on_request=len({entry.path for entry in counted}),
    )


class SliceReader:
    """Reads slices of one store from disk, and each of its folders only once."""

    def __init__(self, store: Store, audience: Audience = PERSON) -> None:
        self.store, self.audience = store, audience
        self._sections: dict[str, tuple[list[Entry], int]] = {}
        self.folders: dict[str, list[Entry]] = {}
        """The folders that have been read."""
        self._slices: dict[RepoPath, Slice] = {}
        self._linked = {"": False}
        self._drift_notes = drift_notes.read(store.repository)

    def slice_at(self, repo_path: RepoPath) -> Slice:
        if repo_path not in self._slices:
            sections, unread = self.sections_above(repo_path.folder)
            found = slice_of(
                repo_path, self.store.origins, self.entries_in, sections, self.audience
            )
            found = found._replace(on_request=found.on_request + unread)
            self.store.parse_cache.save()
            noted = drift_notes.applied(self._drift_notes, found.entries)
            self._slices[repo_path] = found._replace(entries=noted)
        return self._slices[repo_path]

    def sections_above(self, folder: str) -> tuple[list[Entry], int]:
        """The sections for a folder and those above it, and how many documents are unread."""
        documents = self.store.documents
        if folder not in self._sections:
            scopes = pathname.ancestors(folder) if documents.exist else []
            nearest = max(filter(documents.are_for, scopes), key=len, default="")
            if nearest not in self._sections:
                self._sections[nearest] = documents.of(pathname.ancestors(nearest))
            self._sections[folder] = self._sections[nearest]
        return self._sections[folder]

    def entries_in(self, folder: str) -> list[Entry]:
        if folder not in self.folders:
            self.folders[folder] = [
                entry
                for spelled in self.store.repository.spellings(folder)
                if not self.is_behind_a_link(spelled)
                for entry in self.store.entries_in(spelled)
            ]
        return self.folders[folder]

    def is_behind_a_link(self, folder: str) -> bool:
        """A linked folder would lead out of the store, and so would every folder beneath it."""
        unknown = []
        while folder not in self._linked:
            unknown.append(folder)
            folder = "" if folder in self.store.roots else pathname.parent(folder)
        is_linked = self._linked[folder]
        for name in reversed(unknown):
            is_linked = is_linked or self.store.is_link(name)
            self._linked[name] = is_linked
        return is_linked


def read_slice(store: Store, repo_path: RepoPath, audience: Audience = PERSON) -> Slice:
    """Read a path's slice from disk, with its drift notes and a count of the entries below.

    In a submodule, it has the entries of the superprojects' stores and of the submodule's own.
    """
    from memtui.store.slices import submodules  # Hooks ask each store by itself.

    reader = SliceReader(store, audience)
    found = reader.slice_at(repo_path)
    for other in submodules.other_stores(store, repo_path):
        theirs = SliceReader(other.store, audience).slice_at(other.repo_path)
        entries = [*map(other.as_seen_here, theirs.entries)]
        found = found._replace(
            entries=entries + found.entries if other.is_above else found.entries + entries,
            withheld=[*found.withheld, *map(other.as_seen_here, theirs.withheld)],
        )
    if not repo_path.is_folder or any(
        reader.is_behind_a_link(origin.live_folder(repo_path.path)) for origin in store.origins
    ):
        return found
    waiting = [
        f for origin in store.origins for f in store.listing(origin.live_folder(repo_path.path))[1]
    ]
    below = 0
    for visited, folder in enumerate(waiting):
        if visited == _MOST_FOLDERS or below >= _MOST_COUNTED:
            return found._replace(below=min(below, _MOST_COUNTED), more_below=True)
        if not layout.is_archive(folder):
            files, folders = store.listing(folder)
            below += len(files)
            waiting += folders
    return found._replace(below=below)


def slice_in(catalog: "Catalog", repo_path: RepoPath, audience: Audience = PERSON) -> Slice:
    """Build a path's slice from a catalog, with a count of the entries below."""
    scopes = pathname.ancestors(repo_path.folder)
    sections = [section for scope in scopes for section in catalog.sections_in.get(scope, ())]
    found = slice_of(repo_path, catalog.origins, catalog.entries_in, sections, audience)
    if not repo_path.is_folder:
        return found
    prefix = repo_path.path + "/" if repo_path.path else ""
    below = sum([n for scope, n in catalog.live_in.items() if scope and scope.startswith(prefix)])
    return found._replace(below=below)


def at_or_below(
    catalog: "Catalog", repo_path: RepoPath, status: Status, origin: str = STORE.name
) -> list[Entry]:
    """Return the entries of a status at or beneath a folder, or whose globs match a file."""
    scopes: dict[str, list[Entry]] = {}
    for entry in (*catalog.everything(), *catalog.entries_in(layout.DOCUMENTS)):
        # There is one Inbox, whomever its proposals are for.
        is_listed = is_from(entry, origin) or (origin == STORE.name and entry.is_proposal)
        has_status = entry.is_in_force if status == Status.LIVE else entry.status == status
        if has_status and is_listed and hangs_within(entry, repo_path):
            scopes.setdefault(entry.scope, []).append(entry)
    return [entry for scope in sorted(scopes) for entry in in_reading_order(scopes[scope])]


def is_from(entry: Entry, origin: str) -> bool:
    return origin in (ALL, entry.origin)


def hangs_within(entry: Entry, repo_path: RepoPath) -> bool:
    if repo_path.is_folder and pathname.within(entry.scope, repo_path.path):
        return True
    if not entry.match:
        return False
    if repo_path.is_folder:
        return any(pathname.within(anchor.path, repo_path.path) for anchor in entry.place.anchors())
    return entry.place.reaches(repo_path)
