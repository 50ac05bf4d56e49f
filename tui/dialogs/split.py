"""The split dialog: lists narrower scopes by section, with their evidence and savings."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rich.text import Text
from textual.widget import Widget

from memtui.store.adopt.split import narrowing
from memtui.store.adopt.split.narrowing import Suggestion
from memtui.store.entries.kinds import Action, Status
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, Dialog
from memtui.tui.keys import Key
from memtui.tui.views import prose
from memtui.tui.views.rows import about, entry_row, justified, line
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList


class Section(NamedTuple):
    title: str
    suggestions: list[Suggestion]


class SplitDialog(Dialog):
    KEYS = (
        Key("a", "accept", "accept (a section, on its heading)", ""),
        Key("A", "accept_all", "accept all", ""),
        CANCEL._replace(label="close"),
    )
    BINDINGS = keys.bindings(KEYS)

    def __init__(
        self,
        suggestions: list[Suggestion],
        catalog: Callable[[], Catalog],
        accept: Callable[[list[Suggestion], Callable[[object], None]], object],
    ) -> None:
        super().__init__("Split: narrower scopes")
        self._suggestions, self._catalog, self._move = suggestions, catalog, accept
        self.list: RowList[Section | Suggestion] = RowList(_draw, _key, self._show, id="choices")
        self.preview = Pager("preview")

    def parts(self) -> Iterable[Widget]:
        return self.list, self.preview

    def on_mount(self) -> None:
        self._list()

    def action_accept(self) -> None:
        self._accept(self._chosen())

    def action_accept_all(self) -> None:
        self._accept(self._suggestions)

    def _chosen(self) -> list[Suggestion]:
        row = self.list.current
        if isinstance(row, Section):
            return row.suggestions
        return [row] if row else []

    def _accept(self, chosen: list[Suggestion]) -> None:
        def accepted(_: object) -> None:
            done = {suggestion.entry.file for suggestion in chosen}
            self._suggestions = [s for s in self._suggestions if s.entry.file not in done]
            self._list()

        self._move(chosen, accepted)

    def _list(self) -> None:
        sections: dict[str, list[Suggestion]] = {}
        for suggestion in self._suggestions:
            sections.setdefault(suggestion.section or "By what each names", []).append(suggestion)
        rows: list[Section | Suggestion] = []
        for title, own in sections.items():
            rows.append(Section(title, own))
            rows += own
        self.list.show(rows)
        self.list.caption(line(count(len(self._suggestions), "suggestion"), "muted"))
        if not self._suggestions:
            self.close()

    def _show(self) -> None:
        if not (chosen := self._chosen()):
            return
        catalog = self._catalog()
        # Proposals are in no slice yet, so they count only when it is they that would move.
        waiting = catalog.inbox if any(s.entry.status != Status.LIVE for s in chosen) else []
        added = [proposal for proposal in waiting if proposal.action == Action.ADD]
        savings = narrowing.savings([*catalog.live, *added], chosen)
        sizes = []
        for folder, before, after in savings[:3]:
            change = f"{folder or 'the root'}: {about(before)} → {about(after)}"
            sizes.append(line(change, "success" if after < before else "muted"))
        facts = [("Evidence", "\n".join(chosen[0].evidence))]
        if len(chosen) == 1:
            facts.append(("Text", chosen[0].entry.body))
        self.preview.show([*sizes, *prose.labelled(facts)])


def _key(row: Section | Suggestion) -> str:
    return f"#{row.title}" if isinstance(row, Section) else row.entry.file


def _draw(row: Section | Suggestion, width: int) -> Text:
    if isinstance(row, Section):
        return justified(line(row.title, "key"), line(str(len(row.suggestions)), "muted"), width)
    return entry_row(row.entry, width, line(f"→ {row.place}", "accent"))
