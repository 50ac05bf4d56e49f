"""The dialogs that find an entry or path (`/`), pick an entry to replace, or follow a link."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from rich.console import RenderableType
from rich.text import Text

from memtui.store.entries.entry import Entry
from memtui.store.entries.naming import listed
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.search import typeahead
from memtui.store.search.typeahead import EntryFinder, PathFinder, Query
from memtui.store.slices import slice_text
from memtui.store.slices.select import slice_in
from memtui.store.storage.catalog import Catalog, kept_with_catalog
from memtui.store.text.plain import count
from memtui.store.text.titles import unmarked
from memtui.tui.dialogs.picker import Picker
from memtui.tui.state.jobs import Jobs
from memtui.tui.views import prose
from memtui.tui.views.rows import about, entry_row, line

_MOST_PATHS = 200
_PATHS_ON_TOP = 3


@kept_with_catalog
def entry_finder(catalog: Catalog) -> EntryFinder:
    return EntryFinder([*catalog.entries, *catalog.sections, *catalog.inbox])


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

        def ranked() -> list[Entry]:
            # A heading that was typed stays first, as enter may be on its way.
            best = (*_by_heading(query, entries), *self._search(typed), *entries)
            return [*{entry.file: entry for entry in best}.values()]

        # What holds the typed letters shows at once. The ranking of `search` follows in a pause.
        self._jobs.in_background(
            ranked,
            lambda best: self.show_choices([*on_top, *best, *others], fresh=not self.list.cursor),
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
            *(line(listed(entry)) for entry in found.entries[:-20:-1]),
        ]

    def chosen(self, choice: Entry | RepoPath) -> None:
        self._go_to(choice)


class PickReplaced(Picker[Entry]):
    def __init__(self, catalog: Catalog, proposal: Entry, then: Callable[[Entry], object]) -> None:
        super().__init__(f"“{listed(proposal)}” replaces…", "most similar first; type to search")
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
        if not typed.strip():
            return self._sections
        query = Query.parse(typed)
        found = self._finder.find(query)
        return [*{s.file: s for s in (*_by_heading(query, found), *found)}.values()]

    def draw(self, choice: Entry, width: int) -> Text:
        path, room = choice.path, max(width // 2, 2)
        shown = path if len(path) <= room else f"…{path[1 - room :]}"
        return entry_row(choice, width, line(shown, "muted"))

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


def _by_heading(query: Query, entries: Sequence[Entry]) -> list[Entry]:
    """Return those whose own heading holds the typed words. One that is just those comes first."""
    holding = filter(query.is_in_heading, entries)
    return sorted(
        holding, key=lambda e: not e.title or Query.parse(unmarked(e.headline)).words != query.words
    )
