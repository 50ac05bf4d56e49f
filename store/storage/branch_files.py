"""Reads what one file of a commit says: an entry, a proposal, or a document's sections."""

from collections.abc import Container, Iterable
from functools import cache

from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.in_file import InFile
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.entries.origin import FILES
from memtui.store.formats import discovery, host_files
from memtui.store.light import NamedTuple
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage.parse_cache import MAX_FILE_BYTES


class BlobEntry(NamedTuple):
    """An entry, and the blob that it was read from."""

    entry: Entry
    blob: str

    @property
    def state(self) -> object:
        """What tells one version from another. A heading that is renamed above its own does not."""
        entry = self.entry
        if entry.in_file:
            return self.words, entry.headline
        return entry.status if entry.status == Status.ARCHIVED else (entry.status, entry.version)

    @property
    def words(self) -> object:
        """What a section says and where, under whatever heading. None for a stored entry."""
        return (self.entry.body, self.entry.place) if self.entry.in_file else None


class BranchFiles:
    def __init__(self, repository: Repository, tracked: Container[str]) -> None:
        """`tracked` has my documents, which decide the hosts that another document is for."""
        self._repository, self._tracked = repository, tracked
        self.data: dict[str, bytes] = {}
        self.said = cache(self._read)

    def load(self, blobs: Iterable[str]) -> None:
        wanted = {blob for blob in blobs if blob and blob not in self.data}
        self.data |= git.blobs(self._repository, wanted, MAX_FILE_BYTES)

    def _read(self, path: str, blob: str) -> dict[str, BlobEntry]:
        """Return what a loaded blob says at this path, by id. What is unreadable says nothing."""
        if blob not in self.data:
            return {}
        if pathname.within(path, layout.MEMORY):
            entry = entry_file.read(path, self.data[blob])
            return {} if entry.problem or entry.is_mine else {entry.id: BlobEntry(entry, blob)}
        from memtui.store.storage.documents import rows

        original = discovery.included(path, "")
        hosts = discovery.hosts_of(original, self._tracked.__contains__)
        parsed = rows.parse(original, self.data[blob], self._may_exist)
        sections = (
            Entry(
                **row["entry"],
                agents=hosts,
                file=f"{path}#{row['entry']['id']}",
                origin=FILES,
                in_file=InFile(((path, row["lines"][0], row["lines"][1]),), lead_in=row["lead_in"]),
                type=EntryType(row["type"]),
            )
            for row in parsed["rows"]
            if row["entry"]["body"] and not parsed["is_generated"]
        )
        return {section.id: BlobEntry(section, blob) for section in sections}

    def _may_exist(self, included: str) -> bool:
        return included in self._tracked or is_memory(included)


def by_id(said: Iterable[BlobEntry]) -> dict[str, BlobEntry]:
    """Of files with one id, an archived one outweighs a live one, and that a proposal."""
    ranked = sorted(
        said, key=lambda s: (s.entry.status == Status.ARCHIVED, not s.entry.is_proposal)
    )
    return {one.entry.id: one for one in ranked}


@cache
def is_memory(path: str) -> bool:
    """Whether the path is that of an entry, a proposal or an instruction file."""
    segments = {segment.lower() for segment in path.split("/")}
    if segments & {"", ".", "..", ".git"} or "\\" in path or len(path) > layout.MAX_PATH:
        return False  # Git can store a tree that it would never check out.
    if not pathname.within(path, layout.MEMORY):
        return host_files.is_loaded(path) and discovery.recognise(path) is not None
    is_kept = pathname.within(path, layout.SCOPES) or pathname.parent(path) == layout.SHARED
    return is_kept and layout.is_entry_name(pathname.name_of(path))
