"""The rescope dialog: picks paths for entries, showing the files that they would gain and lose."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from rich.console import RenderableType
from rich.text import Text

from memtui.store.entries.entry import Entry
from memtui.store.entries.naming import called
from memtui.store.errors import Refusal
from memtui.store.formats import host_files
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.repo.place import Place
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL
from memtui.tui.dialogs.find import path_finder
from memtui.tui.dialogs.picker import CHOOSE, Picker
from memtui.tui.keys import Key
from memtui.tui.views.rows import line

_ADD = Key("tab", "add", "add another path", "")
_MOST_NAMED = 100


class Rescope(Picker[RepoPath]):
    KEYS = (CHOOSE._replace(label="move here"), _ADD, CANCEL)
    BINDINGS = keys.bindings([_ADD])

    def __init__(
        self,
        tree: Tree,
        resolve: Callable[[str], RepoPath],
        entries: Sequence[Entry],
        then: Callable[[list[RepoPath]], object],
    ) -> None:
        super().__init__(f"Rescope {called(entries)}", "a folder or file")
        self._tree, self._resolve, self._then = tree, resolve, then
        self._places = {entry.place for entry in entries}
        self._scope = entries[0].scope
        self._sections = [entry for entry in entries if entry.in_file]
        self._added: list[RepoPath] = []
        self._before = self._reach(self._places)

    def choices(self, typed: str) -> Sequence[RepoPath]:
        tree = self._tree
        if typed.strip() in (".", "/"):
            return [ROOT]
        if self._added and not typed.strip():
            return self._added[::-1]
        if not typed.strip():  # Where it is now, one step narrower, and every step wider.
            below = [child for child in tree.children(self._scope) if child.is_folder]
            here, *above = (RepoPath(up, True) for up in reversed(pathname.ancestors(self._scope)))
            return [here, *above, *below]
        found = path_finder(tree).find(typed, 200)
        with suppress(Refusal):  # A path need not exist yet.
            spelled = self._resolve(typed.strip().lstrip("/"))
            Place.of([spelled])
            if spelled not in found:
                found.append(spelled)
        return found

    def draw(self, choice: RepoPath, width: int) -> Text:
        text = super().draw(choice, width)
        if not self._tree.has(choice):
            text.append("  not there yet", "warning")
        if choice in self._added:
            text.append("  added", "success")
        return text

    def preview_of(self, choice: RepoPath) -> list[RenderableType]:
        repo_paths = [*self._added, choice]
        after = self._reach({place.moved_to(repo_paths) for place in self._places})
        gained, lost = after - self._before, self._before - after
        was = ", ".join(sorted(map(str, self._places)))
        if self._places == {Place.of(repo_paths)}:
            return [line(f"It is at {was} now. Choose another path, or type one.", "muted")]
        return [
            Text.assemble(line(was, "muted"), " → ", line(str(Place.of(repo_paths)), "bold")),
            Text.assemble(
                (f"gains {count(len(gained), 'file')}", "success"),
                " · ",
                (f"loses {count(len(lost), 'file')}", "error"),
                (f" · reaches {len(after):,}", "muted"),
            ),
            *self._between_files(Place.of(repo_paths)),
            *(
                line(f"+ {path}", "success")
                for path in sorted(gained)[: 3 if lost else _MOST_NAMED]
            ),
            *(line(f"- {path}", "error") for path in sorted(lost)[:_MOST_NAMED]),
        ]

    def _between_files(self, to: Place) -> list[Text]:
        """Say which documents a section would leave and join, and which hosts read those."""
        if not self._sections:
            return []
        path, hosts = self._sections[0].path, ", ".join(self._sections[0].agents) or "every host"
        name = pathname.name_of(path)
        is_in_file = name in host_files.NESTED and not to.match
        target = pathname.join(to.scope, name) if is_in_file else "the store"
        return [line(f"from {path} to {target}, for {hosts}", "muted")]

    def chosen(self, choice: RepoPath) -> None:
        self._then([*self._added, choice])

    def action_add(self) -> None:
        self.on_input_changed()
        if (choice := self.list.current) is not None:
            self._added = [*(added for added in self._added if added != choice), choice]
            self.input.value, self._listed_for = "", None
            self.on_input_changed()

    def _reach(self, places: Iterable[Place]) -> set[str]:
        return set().union(*map(self._tree.reached_by, places))
