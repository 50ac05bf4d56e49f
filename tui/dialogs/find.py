"""The dialogs that find an entry or path (`/`), pick an entry to replace, or follow a link."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from rich.console import RenderableType
from rich.text import Text

from memtui.store.entries.entry import Entry
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.search import typeahead
from memtui.store.search.typeahead import EntryFinder, PathFinder, Query
from memtui.store.slices import slice_text
from memtui.store.slices.select import slice_in
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import count
from memtui.tui.dialogs.picker import Picker
from memtui.tui.state.jobs import Jobs
from memtui.tui.views import prose
from memtui.tui.views.rows import about, entry_row, line

_MOST_PATHS = 200
_PATHS_ON_TOP = 3
_FINDERS: WeakKeyDictionary[Catalog, EntryFinder] = WeakKeyDictionary()


def entry_finder(catalog: Catalog) -> EntryFinder:
    """Return the catalog's `EntryFinder`, cached for as long as the catalog lives."""
    if catalog not in _FINDERS:
        _FINDERS[catalog] = EntryFinder([*catalog.entries, *catalog.sections, *catalog.inbox])
    return _FINDERS[catalog]


@lru_cache(maxsize=1)
def path_finder(tree: Tree) -> PathFinder:
    return PathFinder(tree)


class Find(Picker[Entry | RepoPath]):
    def __init__(
        self,
        catalog: Catalog,
        tree: Tree,
        search: Callable[[str], list[Entry]],
        jobs: Jobs,
        go_to: Callable[[Entry | RepoPath], object],
    ) -> None:
        super().__init__("Find", "words or a path · type:rule  tag:money  status:archived")
        self._search, self._jobs = search, jobs
        self._catalog, self._go_to = catalog, go_to
        self._entries, self._paths = entry_finder(catalog), path_finder(tree)

    def on_mount(self) -> None:
        # Ready before the first typo is.
        self._jobs.in_background(lambda: self._entries.texts.vocabulary, lambda _: None)

    def choices(self, typed: str) -> Sequence[Entry | RepoPath]:
        query = Query.parse(typed)
        entries = self._entries.find(query)
        if query.filters or not query.words:
            return entries
        paths = self._paths.find(typed, _MOST_PATHS)
        # A path typed by its name is what was meant; the rest wait below the entries.
        name = query.words[-1].strip("/")
        on_top = [p for p in paths[:_PATHS_ON_TOP] if f"/{p.path}".casefold().endswith(f"/{name}")]
        others = [path for path in paths if path not in on_top]

        def rank(best: list[Entry]) -> None:
            ranked = {entry.file: entry for entry in best}
            rest = (entry for entry in entries if entry.file not in ranked)
            self.list.show([*on_top, *ranked.values(), *rest, *others], fresh=not self.list.cursor)

        # What holds the typed letters shows at once. The ranking of `search` follows in a pause.
        self._jobs.in_background(
            lambda: self._search(typed),
            rank,
            wanted=lambda: self.is_active and self.input.value == typed,
            pause=0.25,
        )
        return [*on_top, *entries, *others]

    def preview_of(self, choice: Entry | RepoPath) -> list[RenderableType]:
        if isinstance(choice, Entry):
            return prose.raw(choice.problem or choice.body[:2000])
        found = slice_in(self._catalog, choice)
        size = about(slice_text.estimate(found))
        return [
            line(f"{count(len(found.entries), 'entry')} in its slice · {size}", "muted"),
            *(line(entry.headline) for entry in found.entries[:-20:-1]),
        ]

    def chosen(self, choice: Entry | RepoPath) -> None:
        self._go_to(choice)


class PickReplaced(Picker[Entry]):
    def __init__(self, catalog: Catalog, proposal: Entry, then: Callable[[Entry], object]) -> None:
        super().__init__(f"“{proposal.headline}” replaces…", "most similar first; type to search")
        self._catalog, self._proposal, self._then = catalog, proposal, then

    def choices(self, typed: str) -> Sequence[Entry]:
        if typed.strip():
            return entry_finder(self._catalog).find(Query.parse(f"{typed} status:live"))
        return [
            entry for entry, _ in typeahead.most_similar(self._proposal, self._catalog.live, 50)
        ]

    def preview_of(self, choice: Entry) -> list[RenderableType]:
        return [prose.changes(choice.body, self._proposal.body, marked=self.app.no_color)]

    def chosen(self, choice: Entry) -> None:
        self._then(choice)


class PickSection(Picker[Entry]):
    def __init__(self, sections: Sequence[Entry], then: Callable[[Entry], object]) -> None:
        super().__init__("Under which heading?", "nearest first; type to search")
        self._sections, self._finder, self._then = sections, EntryFinder(sections), then

    def choices(self, typed: str) -> Sequence[Entry]:
        return self._finder.find(Query.parse(typed)) if typed.strip() else self._sections

    def preview_of(self, choice: Entry) -> list[RenderableType]:
        return [line(f"{choice.path} › {choice.title}", "bold"), *prose.raw(choice.body[:2000])]

    def chosen(self, choice: Entry) -> None:
        self._then(choice)


class PickLinked(Picker[Entry]):
    def __init__(self, linked: list[tuple[Entry, str]], then: Callable[[Entry], object]) -> None:
        super().__init__("Linked entries", "type to narrow")
        self._how, self._then = {entry.file: how for entry, how in linked}, then
        self._finder = EntryFinder(entry for entry, _ in linked)

    def choices(self, typed: str) -> Sequence[Entry]:
        return self._finder.find(Query.parse(typed))

    def draw(self, choice: Entry, width: int) -> Text:
        return entry_row(choice, width, line(self._how[choice.file], "muted"))

    def preview_of(self, choice: Entry) -> list[RenderableType]:
        return prose.raw(choice.body[:2000])

    def chosen(self, choice: Entry) -> None:
        self._then(choice)
