"""Finds the other stores that speak for a path: its superprojects', and its submodules'."""

from contextlib import suppress
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.origin import MINE
from memtui.store.errors import Refusal
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.storage.store import BadConfig, Store


class OtherStore(NamedTuple):
    """The store of a superproject or a submodule, and how it spells the path in question."""

    store: Store
    repo_path: RepoPath
    is_above: bool
    mount: str
    """Where the inner of the two repositories lies in the outer."""

    def as_seen_here(self, entry: Entry) -> Entry:
        """Return one of its entries, with the scope spelled as the asking repository would."""
        if not self.is_above:
            scope = pathname.join(self.mount, entry.scope)
        elif pathname.within(entry.scope, self.mount):
            scope = pathname.below(entry.scope, self.mount)
        else:
            scope = ""
        return entry._replace(scope=scope, file=self.store.repository.locate(entry.file))


def other_stores(store: Store, repo_path: RepoPath) -> list[OtherStore]:
    """Return the superprojects' stores, nearest first, then the submodules', outermost first."""
    own, path = store.repository, store.repository.locate(repo_path.path)
    found = []
    mine = [MINE] if store.my_origins else []  # What is for every repository is there already.
    for outer in own.with_superprojects()[1:]:
        mount = outer.resolve(own.root).path
        there = repo_path._replace(path=pathname.join(mount, repo_path.path))
        found.append(OtherStore(Store(outer, mine), there, True, mount))
    with suppress(Refusal):  # A link can lead out of every repository.
        chain = Repository.holding(path).with_superprojects()
        for inner in reversed(chain[: chain.index(own)] if own in chain else []):
            there = repo_path._replace(path=inner.resolve(path).path)
            found.append(OtherStore(Store(inner, mine), there, False, own.resolve(inner.root).path))
    found = [other for other in found if other.store.has_entries]
    for other in found:
        with suppress(BadConfig):
            other.store.check()
    return found
