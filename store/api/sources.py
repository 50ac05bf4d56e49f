"""`memory.sources`: other repositories' entries, copied here and pinned to a commit."""

from typing import NamedTuple

from memtui.store.entries.origin import Origin
from memtui.store.errors import Refusal
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.team.sources import updating
from memtui.store.team.sources.updating import Update


class PinnedSource(NamedTuple):
    name: str
    url: str
    ref: str
    """What updates follow. Empty for the default branch."""
    commit: str
    entries: int
    problem: str
    withheld: int
    """How many of its entries are missing, or differ from the pin."""


class Sources:
    """Only `add`, `preview` and `update` use the network."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> list[PinnedSource]:
        return [self._pinned(source) for source in self._store.sources]

    def _pinned(self, source: Origin) -> PinnedSource:
        url, ref, commit, files, problem = self._store.pin(source)
        read = {e.file: e for _, own in self._store.walk(source.root) for e in own}
        listed = [f"{source.root}/{name}" for name in files] or read
        withheld = sum(file not in read or bool(read[file].problem) for file in listed)
        return PinnedSource(source.name, url, ref, commit, len(files), problem, withheld)

    def add(self, name: str, url: str, *, ref: str = "") -> Outcome:
        """Copy a repository's approved entries. A relative path starts at this one's root."""
        return self.apply([self.preview_add(name, url, ref=ref)])

    def preview_add(self, name: str, url: str, *, ref: str = "") -> Update:
        """Fetch a repository, and return what adding it would write."""
        return updating.to_add(self._store, name, url, ref)

    def update(self, name: str = "", *, ref: str | None = None) -> Outcome:
        """Bring one source up to date, or all. With `ref`, it follows that from now on."""
        return self.apply(self.preview(name, ref=ref))

    def preview(self, name: str = "", *, ref: str | None = None) -> list[Update]:
        """Fetch one source, or all, and return what updating would change."""
        names = [name] if name else [source.name for source in self._store.sources]
        if not names:
            raise Refusal("there is no source to update; add one first")
        if ref is not None and len(names) > 1:
            raise Refusal(f"name the source that is to follow {ref}")
        return [updating.to_update(self._store, name, ref) for name in names]

    def apply(self, updates: list[Update]) -> Outcome:
        """Write what was previewed, as one step, without fetching again."""
        return updating.apply(self._store, updates)

    def remove(self, name: str) -> Outcome:
        return updating.remove(self._store, name)
