"""`memory.files`: imports from, syncs to and exports to other tools' files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memtui.store.api.reading import ReadOnlyMemory
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.origin import MINE, STORE
from memtui.store.repo import git
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath

if TYPE_CHECKING:
    from memtui.store.adopt.fragments import Fragments
    from memtui.store.adopt.importer import Report
    from memtui.store.adopt.sources import ImportSource
    from memtui.store.adopt.split.narrowing import Suggestion
    from memtui.store.formats.discovery import Original
    from memtui.store.storage.catalog import Catalog
    from memtui.store.storage.outcome import Outcome
    from memtui.store.sync.plan import SyncPlan


class AgentFiles:
    """Import, split, sync and export.

    Where a method takes a `tree`, a caller that has one spares it from asking git.
    """

    def __init__(self, memory: ReadOnlyMemory) -> None:
        self._memory, self._store, self._repository = memory, memory.store, memory.repository

    def at(self, path: str) -> list[Original]:
        """The files to import at a path on disk, which may be outside the repository."""
        from memtui.store.formats import dispatch

        return dispatch.originals_at(self._repository, path)

    def is_read_in_place(self, original: Original) -> bool:
        """Whether a file's sections are entries as they stand, with no import."""
        return self._store.documents.has(original.same_as or original.path)

    def bring_in(
        self,
        originals: Sequence[Original] | None = None,
        *,
        split: bool = False,
        tree: Tree | None = None,
    ) -> Report:
        """Import files as proposals. By default, all that are found."""
        from memtui.store.adopt import importer

        tree = tree or self._tree()
        return importer.run(self._store, tree, self._or_all(originals, tree), split=split)

    def sources(
        self, originals: Sequence[Original] | None = None, tree: Tree | None = None
    ) -> list[ImportSource]:
        """What importing would file, counted for each file or folder of files. Writes nothing."""
        from memtui.store.adopt import importer

        tree = tree or self._tree()
        return importer.preview(self._store, tree, self._or_all(originals, tree))

    def fragments(self, originals: Sequence[Original] | None = None) -> list[Fragments]:
        """For each file that the store holds in pieces, those and the sections to replace them."""
        from memtui.store.adopt import fragments

        tree = self._tree()
        return fragments.find(
            self._memory.catalog(), self._repository, tree, self._or_all(originals, tree)
        )

    def replace_fragments(self, found: Sequence[Fragments]) -> Outcome:
        """Replace each file's fragments with its sections, in one step that can be undone."""
        from memtui.store.adopt import fragments

        return fragments.replace(self._store, found)

    def _or_all(self, originals: Sequence[Original] | None, tree: Tree) -> Sequence[Original]:
        from memtui.store.formats.discovery import importable

        return importable(self._repository, tree.files) if originals is None else originals

    def narrower_scopes(self, tree: Tree | None = None) -> list[Suggestion]:
        """A narrower place for each entry and proposal that seems to apply too widely."""
        from memtui.store.adopt.split import narrowing

        catalog = self._memory.catalog()
        sections = [s for s in catalog.sections if s.in_file and not s.in_file.generated]
        entries = [*(e for e in catalog.live if not e.is_everywhere), *catalog.inbox, *sections]
        return narrowing.suggest(self._repository, tree or self._tree(), entries)

    def narrow(self, suggestions: Sequence[Suggestion]) -> Outcome:
        """Move each entry to the place suggested for it."""
        from memtui.store.curation import curate

        return curate.move_each(self._store, [(s.entry, s.place) for s in suggestions], "Narrowed")

    @property
    def sync_targets(self) -> tuple[str, ...] | None:
        """The sync targets that the team has chosen, or None until it has."""
        return self._store.sync_targets

    def sync(
        self,
        targets: Sequence[str] | None = None,
        *,
        remove_originals: bool = False,
        apply: bool = True,
        tree: Tree | None = None,
    ) -> SyncPlan:
        """Update the synced blocks in agents' own files. Without `apply`, only return the plan."""
        from memtui.store.sync import syncing

        tree = tree or self._tree()
        return syncing.run(
            self._store, tree, targets, remove_originals=remove_originals, apply=apply
        )

    def sync_preview(
        self,
        targets: Sequence[str],
        remove_originals: bool,
        tree: Tree,
        pause: Callable[[], object],
    ) -> SyncPlan:
        """Plan a sync in the background. `pause` is called between small pieces of work."""
        from memtui.store.sync import syncing

        store = self._store.for_background(pause)
        store.check()
        return syncing.run(store, tree, targets, remove_originals=remove_originals, apply=False)

    def require_current(self, plan: SyncPlan) -> None:
        """Refuse if a file has changed since the plan was made."""
        from memtui.store.storage import transaction

        transaction.require_unchanged(self._repository, plan.files)

    def exported(self, path: RepoPath, origin: str = STORE.name) -> list[Entry]:
        """The live entries that an export of this path holds."""
        from memtui.store.adopt import exporter

        return exporter.chosen(self._of(origin), path, Status.LIVE)

    def left_out(self, path: RepoPath, origin: str = STORE.name) -> list[Entry]:
        """The personal entries for this path that an export of this origin does not hold."""
        is_asked = origin == MINE.name or not self._store.my_origins
        return [] if is_asked else self.exported(path, MINE.name)

    def export(self, path: RepoPath, format: str, origin: str = STORE.name) -> str:
        """Return the entries for a path as one document: `markdown`, `jsonl` or `mcp`."""
        from memtui.store.adopt import exporter

        return exporter.document(self._store, self._of(origin), path, format)

    def export_bundle(self, path: RepoPath, folder: str, origin: str = STORE.name) -> None:
        """Write what bears on a path into a new folder, in the Open Knowledge Format."""
        from memtui.store.adopt import exporter

        exporter.write_bundle(self._store, self._of(origin), path, folder)

    def _of(self, origin: str) -> Catalog:
        from memtui.store.adopt import exporter

        self._memory.require_origin(origin)
        return exporter.of_origin(self._memory.catalog(), origin)

    def _tree(self) -> Tree:
        return Tree(git.files(self._repository))
