"""Shows what agents knew at a revision or date."""

from collections.abc import Callable

from memtui.store.repo.file_tree import Tree
from memtui.store.storage.catalog import Catalog
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.asking import Ask


def ask(performer: Performer, arrived: Callable[[], object]) -> None:
    def chosen(when: str) -> None:
        go(performer, when, arrived)

    performer.open(Ask("What did agents know…", "a revision or a date", chosen))


def go(performer: Performer, when: str, arrived: Callable[[], object]) -> None:
    workspace = performer.workspace

    def read() -> tuple[str, Catalog, Tree]:
        revision = workspace.memory.git.revision(when.strip())
        return f"at {revision}", *workspace.memory.git.as_of(revision)

    def show(found: tuple[str, Catalog, Tree]) -> None:
        workspace.travel(*found)
        arrived()

    performer.wait_for("Reading the past", read, show)
