"""A repository's store, opened for reading. Looking never changes the work tree."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry, Packed, packed, unpacked
from memtui.store.entries.origin import MINE, STORE, Origin, everywhere, personal, source_at
from memtui.store.errors import Refusal
from memtui.store.light import Any
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import composed
from memtui.store.repo.repository import Repository
from memtui.store.storage import pins
from memtui.store.storage.documents.reader import Documents
from memtui.store.storage.parse_cache import ParseCache

FORMAT = 1
DEFAULT_BUDGET = 50


class BadConfig(Refusal):
    """The config cannot be read. No slice and no rule depends on it."""


class Store:
    """Reads a repository's config and its folders of entries, through the parse cache."""

    def __init__(
        self,
        repository: Repository,
        mine: Sequence[Origin] | None = None,
        followers: Sequence[Callable[[Any], None]] = (),
    ) -> None:
        """`mine` is the personal origins to read: by default all of them, and () for none."""
        self.repository = repository
        self.my_origins = personal() if mine is None else tuple(mine)
        self.roots = (STORE.root, layout.SOURCES, *(origin.root for origin in self.my_origins))
        self.followers = followers
        """Each is given a person's `Change` just before it is written, and may add to it."""
        self.parse_cache = ParseCache(repository)
        self.progress: Callable[[int, int], None] = lambda done, total: None
        """Told how far long work has come. An interface puts its progress bar here."""
        self._pause: Callable[[], object] = lambda: None
        self._config: dict[str, Any] = {}

    @classmethod
    def open(cls, path: str = ".") -> "Store":
        """The store of the nearest repository holding the path."""
        store = cls(Repository.holding(path))
        store.check()
        return store

    def for_background(self, pause: Callable[[], object] = lambda: None) -> "Store":
        """Return a copy that shares this store's parse cache, and calls `pause` in long work."""
        store = Store(self.repository, self.my_origins, self.followers)
        store.parse_cache = self.parse_cache

        def progress(done: int, total: int) -> None:
            pause()

        store.progress, store._pause = progress, pause
        return store

    @property
    def origins(self) -> tuple[Origin, ...]:
        """The origins that are folders, in the order in which a scope's entries are read."""
        return (*self.sources, STORE, *self.my_origins)

    @property
    def sources(self) -> list[Origin]:
        """The sources on disk now: a pull can bring one while the app or a server is open."""
        if not os.access(self.repository.locate(layout.SOURCES), os.F_OK):
            return []
        found = ((folder, source_at(folder)) for folder in sorted(self.listing(layout.SOURCES)[1]))
        return [source for folder, source in found if source.root == folder]

    def pin(self, source: Origin) -> pins.Pin:
        if source.root == layout.SOURCES:
            return pins.MISSING
        return pins.read(self.repository, self.parse_cache, source)

    def mine(self, *, is_everywhere: bool = False) -> Origin:
        """The origin that takes a new personal entry."""
        if (origin := everywhere() if is_everywhere else MINE) not in self.my_origins:
            raise Refusal("this memory was opened without personal entries")
        return origin

    @cached_property
    def documents(self) -> Documents:
        return Documents(self.repository, self.parse_cache)

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.repository.locate(layout.MEMORY))

    @property
    def has_entries(self) -> bool:
        """Whether any origin has a folder here, or the team has documents."""
        folders = (self.repository.locate(origin.root) for origin in self.my_origins)
        return self.exists or self.documents.exist or any(map(os.path.isdir, folders))

    @cached_property
    def person(self) -> str:
        """How stamps and log lines name whoever is at the keyboard."""
        from memtui.store.repo import git

        return "human:" + git.user_name(self.repository)

    def check(self) -> None:
        """Finish an interrupted write, and refuse a store that cannot be trusted to read right."""
        if os.path.exists(self.repository.locate(layout.PENDING)):
            from memtui.store.storage import transaction

            transaction.finish_pending(self.repository)
        if any(os.path.isabs(origin.root) for origin in self.my_origins):
            self._finish_everywhere()
        for name in (layout.MEMORY, *self.roots):
            if self.is_link(name):
                raise Refusal(f"{name} is a symbolic link, which memtui does not follow")
        self._refuse_if_hidden()
        self._read_config()

    def _finish_everywhere(self) -> None:
        """Finish a write to the person's own folder that was interrupted in any repository."""
        if os.path.exists((home := Repository.of_user()).locate(layout.PENDING)):
            from memtui.store.storage import transaction

            with tolerating(Refusal, OSError):  # Trouble there must not cost the team's rules.
                transaction.finish_pending(home, seconds=0)

    def is_link(self, name: str) -> bool:
        """Whether it is a link, which is not followed. A person may link their own top folder."""
        is_own = layout.is_private(name) and name in self.roots
        return not is_own and os.path.islink(self.repository.locate(name))

    def fact_budget(self, scope: str) -> int:
        """How many facts and lessons of its own a scope may hold."""
        budgets = self._config.get("budgets", {})
        return int(budgets.get("scopes", {}).get(scope, budgets.get("facts", DEFAULT_BUDGET)))

    @property
    def sync_targets(self) -> tuple[str, ...] | None:
        """The sync targets that the config names, or None until the team has chosen."""
        targets = self._config.get("sync", {}).get("targets")
        return None if targets is None else tuple(targets)

    def origin_at(self, folder: str) -> Origin:
        """The origin that a folder of entries is part of, or that a folder of proposals is for."""
        if pathname.within(folder, layout.SOURCES):
            return source_at(folder)
        for origin in (STORE, *self.my_origins):
            if origin.holds(folder):
                return origin
        if folder in layout.PROPOSAL_FOLDERS or not layout.is_private(folder):
            return STORE
        raise Refusal(f"{folder} is no part of this memory")

    def entries_in(self, folder: str) -> list[Entry]:
        """Read the entries that one folder holds on disk now."""
        if folder == layout.DOCUMENTS:
            return self.documents.all()
        if os.path.isabs(folder) and not any(own.holds(folder) for own in self.my_origins):
            return []  # A resumed session remembers a user's folder that has moved since.
        return self.entries_of(folder, self.listing(folder)[0])

    def walk(self, top: str) -> Iterator[tuple[str, list[Entry]]]:
        """Each folder at or beneath `top`, with its entries."""
        waiting = [top]
        while waiting:
            self._pause()
            folder = waiting.pop()
            files, folders = self.listing(folder, may_be_link=folder == top)
            waiting += folders
            yield folder, self.entries_of(folder, files)

    def listing(
        self, folder: str, *, may_be_link: bool = True
    ) -> tuple[list[os.DirEntry[str]], list[str]]:
        """A folder's entry files, unread, and its subfolders. Links to folders lead nowhere."""
        path = self.repository.locate(folder)
        files, folders = [], []
        if not (may_be_link and self.is_link(folder)):
            try:
                with os.scandir(path) as children:
                    for child in children:
                        if child.is_dir(follow_symlinks=False):
                            folders.append(f"{folder}/{child.name}")
                        elif layout.is_entry_name(child.name):
                            files.append(child)
            except (FileNotFoundError, NotADirectoryError):
                pass
            except PermissionError:  # As in a sandbox, which must not cost the team's entries.
                if not os.path.isabs(folder):
                    raise
        return files, folders

    def entries_of(self, folder: str, files: list[os.DirEntry[str]]) -> list[Entry]:
        """Return the entries in these files of a folder. A source's are held against its pin.

        Borrowed copies are held against the default branch.
        """
        entries = self.as_written(folder, files)
        if entries and pathname.within(folder, layout.SOURCES):
            return pins.verified(entries, source := source_at(folder), self.pin(source))
        if folder.startswith(layout.MINE) and any(entry.borrowed for entry in entries):
            from memtui.store.storage import copy_fates

            return copy_fates.applied(self.repository, entries)
        return entries

    def as_written(self, folder: str, files: list[os.DirEntry[str]]) -> list[Entry]:
        """Return what these files say, from the parse cache where it can."""
        parsed = self.parse_cache.parsed(folder, files, partial(self._parse, folder))
        entries = [unpacked(plain, words) for plain, words in parsed]
        if not self.my_origins and folder in layout.PROPOSAL_FOLDERS:
            return [proposal for proposal in entries if not proposal.is_mine]
        if composed(folder) != folder:
            return [entry._replace(scope=composed(entry.scope)) for entry in entries]
        return entries

    def _parse(self, folder: str, name: str, data: bytes | str) -> Packed:
        from memtui.store.entries import entry_file

        file, origin = f"{folder}/{name}", self.origin_at(folder)
        if isinstance(data, str):
            entry = entry_file.withheld(file, data, origin=origin)
        else:
            entry = entry_file.read(file, data, origin)
        return _cached_form(entry)

    def remember(self, written: Iterable[Entry]) -> None:
        """Put just-written entries in the parse cache, for as long as their digests hold."""
        for entry in (entry for entry in written if not entry.is_from_source):
            name = pathname.name_of(entry.file)
            self.parse_cache.expect(entry.folder, name, entry.digest, _cached_form(entry))
        self.parse_cache.save()

    def _read_config(self) -> None:
        if not self.exists:
            self._config = {}
            return
        with os.scandir(self.repository.locate(layout.MEMORY)) as children:
            files = [child for child in children if child.name == "config.toml"]
        (config,) = self.parse_cache.parsed(layout.CONFIG, files, parse_config) or [{}]
        self._config = config
        self.parse_cache.save()

    def _refuse_if_hidden(self) -> None:
        repository = self.repository
        is_sparse = os.path.exists(os.path.join(repository.git_dir, "info", "sparse-checkout"))
        if is_sparse and not os.path.isdir(repository.locate(layout.SCOPES)):
            from memtui.store.repo import git

            if git.hidden_by_sparse_checkout(repository, layout.MEMORY):
                raise Refusal(
                    "a sparse checkout hides this repository's memory; "
                    "run: git sparse-checkout add .memory"
                )


def _cached_form(entry: Entry) -> Packed:
    """Pack an entry with its equal strings held once. The parse cache keeps them so."""
    headline = entry.title if entry.headline == entry.title else entry.headline
    entry = entry._replace(scope=sys.intern(entry.scope), headline=headline)
    for stamp in (entry.generated, entry.verified):
        if stamp and "by" in stamp:
            stamp["by"] = sys.intern(stamp["by"])
    return packed(entry)


def parse_config(_name: str, data: bytes | str) -> dict[str, Any]:
    """Parse `config.toml`. Raise `BadConfig` if it is invalid, and refuse a newer format."""
    from memtui.store.entries.schema import Config, validated
    from memtui.store.text import toml_text

    try:
        if isinstance(data, str):
            raise Refusal(data)
        values = {key.lower(): value for key, value in toml_text.read_file(data).items()}
        format = values.get("format")
        if not (isinstance(format, int) and format > FORMAT):
            return validated(Config, values).model_dump()
    except Refusal as error:
        raise BadConfig(f"{layout.CONFIG}: {error}") from None
    raise Refusal(
        f"{layout.CONFIG}: the store has format {format} and this memtui reads format {FORMAT}; "
        "upgrade memtui"
    )
