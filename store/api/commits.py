"""`memory.git`: committing the store's changes, and reading it as it was."""

from memtui.store.api.reading import ReadOnlyMemory
from memtui.store.curation.pending_commit import Pending
from memtui.store.repo.file_tree import Tree
from memtui.store.storage import revisions
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.revisions import Revision


class Commits:
    def __init__(self, memory: ReadOnlyMemory) -> None:
        self._memory, self._repository = memory, memory.repository

    def pending(self) -> Pending:
        """What a commit of memtui's changes would hold."""
        from memtui.store.curation import committing

        return committing.pending(self._repository)

    def commit(self, pending: Pending, message: str) -> str:
        """Commit memtui's changes and nothing else, and return the short hash."""
        from memtui.store.curation import committing

        return committing.commit(self._repository, pending, message)

    def revision(self, when: str) -> Revision:
        """The commit that a revision names, or the last one on or before a date."""
        return revisions.find(self._repository, when)

    def had_memory(self, revision: Revision) -> bool:
        return revisions.has_memory(self._repository, revision.commit)

    def as_of(self, revision: Revision) -> tuple[Catalog, Tree]:
        """The entries and the files of a commit."""
        past = revisions.catalog(
            self._repository, revision.commit, like=self._memory.catalog(), with_sections=True
        )
        return past, revisions.tree(self._repository, revision.commit)
