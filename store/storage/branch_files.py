"""Reads what one file of a commit says: an entry, a proposal, or a document's sections."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache, partial

from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.in_file import InFile
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.entries.origin import FILES
from memtui.store.formats import discovery, host_text
from memtui.store.formats.discovery import Original
from memtui.store.light import NamedTuple
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.diffs import FileChange
from memtui.store.repo.repository import Repository
from memtui.store.storage.documents import listing
from memtui.store.storage.documents.listing import Way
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
    def __init__(
        self,
        repository: Repository,
        known: Mapping[str, Sequence[Way]],
        tracked: Set[str] = frozenset(),
        like: str = "HEAD",
    ) -> None:
        """`known` has the ways in which my documents are read, and `tracked` all my files.

        Documents are cut as they are in the commit `like`.
        """
        self._repository, self._known, self._tracked = repository, known, tracked
        self._new: dict[str, list[Way]] = {}
        self.data: dict[str, bytes] = {}
        self.said = cache(self._read)
        self._like = cache(partial(text_to_cut_like, repository, like))

    def load(self, blobs: Iterable[str]) -> None:
        wanted = {blob for blob in blobs if blob and blob not in self.data}
        self.data |= git.blobs(self._repository, wanted, MAX_FILE_BYTES)

    def memory_in(self, changed: Mapping[str, Sequence[FileChange]]) -> dict[str, list[FileChange]]:
        """Return each branch's changes to entries, proposals and documents, if it has any."""
        plain = {
            tip: [change for change in own if _is_plain(change.path) and not change.is_link]
            for tip, own in changed.items()
        }
        blobs = {
            tip: {
                change.path: change.new_blob or change.blob
                for change in own
                if not pathname.within(change.path, layout.MEMORY)
            }
            for tip, own in plain.items()
        }
        paths = {path for own in blobs.values() for path in own}
        likely = {*self._known, *(original.path for original in discovery.named(paths))}
        self.load(own[path] for own in blobs.values() for path in likely.intersection(own))
        found = {}
        for tip, own in plain.items():
            documents = self._documents_in(blobs[tip])
            found[tip] = [c for c in own if c.path in documents or _is_stored(c.path)]
        return {tip: own for tip, own in found.items() if own}

    def _documents_in(self, blobs: dict[str, str]) -> set[str]:
        """Return which of a branch's changed files are documents: mine, and those that it adds."""

        def read(path: str) -> bytes:
            self.load([blobs[path]])
            return self.data.get(blobs[path], b"")

        def includes_of(original: Original) -> list[str]:
            text = host_text.as_read(read(original.path))
            return [path for _, path in host_text.includes(original.path, text)]

        found = [way for path in blobs for way in self._known.get(path, ())]
        if named := [*discovery.named(path for path in blobs if path not in self._known)]:
            tracked = self._tracked | blobs.keys()
            is_meant = discovery.Survey(tracked, read).is_meant
            found += listing.of_originals(filter(is_meant, named), tracked.__contains__)
        found = [*listing.with_includes(found, lambda path: path * (path in blobs), includes_of)]
        for way in found:
            self._new.setdefault(way.original.path, []).append(way)
        return {way.original.path for way in found}

    def _read(self, path: str, blob: str) -> dict[str, BlobEntry]:
        """Return what a loaded blob says at this path, by id. What is unreadable says nothing."""
        if blob not in self.data:
            return {}
        if pathname.within(path, layout.MEMORY):
            entry = entry_file.read(path, self.data[blob])
            return {} if entry.problem or entry.is_mine else {entry.id: BlobEntry(entry, blob)}
        from memtui.store.storage.documents import rows

        ways = self._known.get(path) or self._new.get(path)
        original, hosts, _ = listing.foremost(ways or [Way(discovery.included(path, ""), ())])
        original = original._replace(like=self._like(path))
        parsed = rows.parse(original, self.data[blob], self._may_exist)
        sections = (
            Entry(
                **row["entry"],
                agents=hosts,
                file=f"{path}#{row['entry']['id']}",
                origin=FILES,
                in_file=InFile(
                    ((path, row["lines"][0], row["lines"][1]),),
                    lead_in=row["lead_in"],
                    is_on_request=original.kind not in listing.LOADED,
                ),
                type=EntryType(row["type"]),
            )
            for row in parsed["rows"]
            if row["entry"]["body"] and not parsed["is_generated"]
        )
        return {section.id: BlobEntry(section, blob) for section in sections}

    def _may_exist(self, included: str) -> bool:
        is_seen = included in self._tracked or included in self._new
        return is_seen or any(discovery.named([included]))


def text_to_cut_like(repository: Repository, commit: str, path: str) -> str:
    """Return a document as a commit has it, so that other versions can be cut in the same places.

    Or a section that passed the size at which it is cut would seem to have lost its subsections.
    """
    found = git.blobs(repository, [f"{commit}:{path}"], MAX_FILE_BYTES)
    return host_text.as_read(next(iter(found.values()), b""))


def by_id(said: Iterable[BlobEntry]) -> dict[str, BlobEntry]:
    """Of files with one id, an archived one outweighs a live one, and that a proposal."""
    ranked = sorted(
        said, key=lambda s: (s.entry.status == Status.ARCHIVED, not s.entry.is_proposal)
    )
    return {one.entry.id: one for one in ranked}


def _is_stored(path: str) -> bool:
    """Whether the path is that of an entry or a proposal."""
    is_kept = pathname.within(path, layout.SCOPES) or pathname.parent(path) == layout.SHARED
    return is_kept and layout.is_entry_name(pathname.name_of(path))


@cache
def _is_plain(path: str) -> bool:
    """Whether git would check the path out. It can store a tree that it would not."""
    segments = {segment.lower() for segment in path.split("/")}
    return not (segments & {"", ".", "..", ".git"} or "\\" in path or len(path) > layout.MAX_PATH)
