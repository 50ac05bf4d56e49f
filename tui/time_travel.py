"""Showing what agents knew at a revision or date, and coming back."""

from functools import partial
from typing import TYPE_CHECKING

from memtui.store import past
from memtui.store.catalog import Catalog
from memtui.store.tree import Tree
from memtui.tui.dialogs.asking import Ask
from memtui.tui.views.chrome import Status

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
        moment = past.find(repository, when.strip())
        catalog = past.catalog(repository, moment.commit, like=main.workspace.catalog)
        return (
            f"at {moment}",
            catalog,
            past.tree(repository, moment.commit),
        )

    def show(found: tuple[str, Catalog, Tree]) -> None:
        main.workspace.travel(*found)
        way_back = ("T", "returns", "travel")
        main.status.report(Status("Read-only: this is the past.", "warning", way_back))
        main.app.call_next(main.action_tab, "Browse")

    main.jobs.wait_for("Reading the past", read, show)
