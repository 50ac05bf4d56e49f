"""Showing what agents knew at a revision or date, and coming back."""

from functools import partial
from typing import TYPE_CHECKING

from memtui.store.repo.file_tree import Tree
from memtui.store.storage import revisions
from memtui.store.storage.catalog import Catalog
from memtui.tui.dialogs.asking import Ask
from memtui.tui.widgets.chrome import Notice

if TYPE_CHECKING:
    from memtui.tui.main_screen import MainScreen


def toggle(main: "MainScreen") -> None:
    if main.workspace.at:
        main.workspace.come_back()
        main.tab.reload()
        main.say("Back in the present.")
    else:
        ask = Ask("What did agents know…", "a revision or a date", partial(go, main))
        main.app.push_screen(ask)


def go(main: "MainScreen", when: str) -> None:
    repository = main.workspace.store.repository

    def read() -> tuple[str, Catalog, Tree]:
        revision = revisions.find(repository, when.strip())
        catalog = revisions.catalog(repository, revision.commit, like=main.workspace.catalog)
        return (
            f"at {revision}",
            catalog,
            revisions.tree(repository, revision.commit),
        )

    def show(found: tuple[str, Catalog, Tree]) -> None:
        main.workspace.travel(*found)
        way_back = ("T", "returns", "travel")
        main.status.report(Notice("Read-only: this is the past.", "warning", way_back))
        main.app.call_next(main.action_tab, "Browse")

    main.jobs.wait_for("Reading the past", read, show)
