"""The actions that add, update and remove sources."""

from functools import partial

from memtui.store.errors import Refusal
from memtui.store.team.sources.updating import Update, refuse_name
from memtui.tui.actions.performer import Performer
from memtui.tui.dialogs.asking import Ask
from memtui.tui.dialogs.source_update import SourceUpdateDialog


class SourceActions:
    def __init__(self, performer: Performer) -> None:
        self._performer, self._sources = performer, performer.workspace.memory.sources

    def add(self) -> None:
        def fetch(name: str, typed: str) -> None:
            url, _, ref = typed.strip().partition(" --ref ")
            preview = partial(self._sources.preview_add, name.strip(), url.strip(), ref=ref.strip())
            self._performer.wait_for("Fetching", lambda: [preview()], self._review)

        def ask_for_url(name: str) -> None:
            hint = "its URL or path, then perhaps: --ref BRANCH-OR-TAG"
            self._performer.open(Ask(f"Where is {name}?", hint, partial(fetch, name)))

        check = partial(refuse_name, self._performer.workspace.memory.store)
        hint = "a name for it, such as org"
        self._performer.open(Ask("Add a source", hint, ask_for_url, check))

    def update(self) -> None:
        self._performer.wait_for("Fetching", self._sources.preview, self._review)

    def remove(self) -> None:
        def remove(name: str) -> None:
            self._performer.perform(partial(self._sources.remove, name.strip()), title="Removing")

        if not (names := [source.name for source in self._sources.all()]):
            raise Refusal("there is no source to remove")
        self._performer.open(Ask("Remove a source", f"its name: {', '.join(names)}", remove))

    def _review(self, updates: list[Update]) -> None:
        if not (needed := [update for update in updates if update.is_needed]):
            self._performer.say("Every source is up to date.", "")
            return
        write = partial(
            self._performer.perform, lambda: self._sources.apply(needed), title="Writing"
        )
        self._performer.open(SourceUpdateDialog(needed, write))
