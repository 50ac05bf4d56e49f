"""The split dialog: lists moves to narrower places, with their evidence, savings and losses."""

from collections import Counter
from collections.abc import Callable, Iterable

from rich.text import Text
from textual.widget import Widget

from memtui.store.adopt.split import narrowing
from memtui.store.adopt.split.narrowing import Suggestion
from memtui.store.entries.kinds import Action, Status
from memtui.store.repo.file_tree import Tree
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import count, shorten
from memtui.store.text.titles import CRUMB, unmarked
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, Dialog
from memtui.tui.keys import Key
from memtui.tui.views import prose
from memtui.tui.views.rows import about, justified, line
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList

SplitMove = list[Suggestion]
"""The sections under one heading, which move together or not at all."""
_MOST_NAMED = 6


class SplitDialog(Dialog):
    KEYS = (
        Key("a", "accept", "accept", ""),
        Key("d", "skip", "skip", ""),
        Key("A", "accept_all", "accept all", ""),
        CANCEL._replace(label="close"),
    )
    BINDINGS = keys.bindings(KEYS)

    def __init__(
        self,
        suggestions: list[Suggestion],
        tree: Tree,
        catalog: Callable[[], Catalog],
        accept: Callable[[list[Suggestion], Callable[[object], None]], object],
    ) -> None:
        super().__init__("Split: narrower scopes")
        self._suggestions, self._catalog, self._move = suggestions, catalog, accept
        self._file_tree = tree
        self.list: RowList[SplitMove] = RowList(_draw, _key, self._show, id="choices")
        self.preview = Pager("preview")

    def parts(self) -> Iterable[Widget]:
        return self.list, self.preview

    def on_mount(self) -> None:
        self._list()

    def action_accept(self) -> None:
        if move := self.list.current:
            self._move(move, lambda _: self._list(without=move))

    def action_skip(self) -> None:
        self._list(without=self.list.current or ())

    def action_accept_all(self) -> None:
        """Accept every move but those that take a section out of all files. Each needs a look."""
        chosen = [s for s in self._suggestions if not (s.entry.in_file and s.place.match)]
        if chosen:
            self._move(chosen, lambda _: self._list(without=chosen))
        else:
            self.complain("each of these takes a section out of its file; accept them one by one")

    def _list(self, without: Iterable[Suggestion] = ()) -> None:
        done = {suggestion.move for suggestion in without}
        self._suggestions = [s for s in self._suggestions if s.move not in done]
        moves: dict[tuple[str, ...], SplitMove] = {}
        for suggestion in self._suggestions:
            moves.setdefault(suggestion.move, []).append(suggestion)
        self.list.show(list(moves.values()))
        self.list.caption(line(count(len(moves), "move"), "muted"))
        if not moves:
            self.close()

    def _show(self) -> None:
        if not (move := self.list.current):
            return
        catalog, first = self._catalog(), move[0]
        # Proposals are in no slice yet, so they count only when it is they that would move.
        waiting = catalog.inbox if any(s.entry.status != Status.LIVE for s in move) else []
        added = [proposal for proposal in waiting if proposal.action == Action.ADD]
        sections = catalog.sections if first.entry.in_file else []
        sizes = [
            line(f"{path}: {about(old)} → {about(new)}", "success" if new < old else "muted")
            for path, old, new in narrowing.savings([*catalog.live, *sections, *added], move)
        ]
        hosts = ", ".join(narrowing.hosts_losing(first))
        facts = [
            ("To", str(first.place)),
            ("Evidence", "\n".join(first.evidence)),
            ("Lost by", _by_folder(narrowing.files_losing(self._file_tree, first), first)),
            ("Hosts", _for_hosts(first, hosts)),
            ("Moves", "\n".join(suggestion.entry.label for suggestion in move)),
            ("Text", first.entry.body),
        ]
        self.preview.show([*sizes, *prose.labelled([fact for fact in facts if fact[1]])])


def _for_hosts(suggestion: Suggestion, hosts: str) -> str:
    entry = suggestion.entry
    if entry.in_file and suggestion.place.match:
        return f"it leaves {entry.path} for the store, so every host loses it without hooks or sync"
    return hosts and f"without hooks, {hosts} will not load it on opening a file there"


def _by_folder(files: list[str], suggestion: Suggestion) -> str:
    """Count the files, and name the folders of the entry's scope that have most of them."""
    skip = len(suggestion.entry.scope) + bool(suggestion.entry.scope)
    tops = Counter("".join(path[skip:].partition("/")[:2]) for path in files)
    names = [f"{top} ({n:,})" if "/" in top else top for top, n in tops.most_common(_MOST_NAMED)]
    listed = ", ".join(names) + ", …" * (len(tops) > _MOST_NAMED)
    return f"{count(len(files), 'file')}: {listed}" if files else "no file"


def _key(move: SplitMove) -> str:
    return "\n".join(move[0].move)


def _draw(move: SplitMove, width: int) -> Text:
    heading = unmarked(move[0].section.rpartition(CRUMB)[2])
    place = shorten(f"→ {move[0].place}", max(width // 2, 20))
    return justified(line(heading, "key"), line(place, "accent"), width)
