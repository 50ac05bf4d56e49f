"""The dialog that makes a case for `memtui eval`."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.widget import Widget
from textual.widgets import Input, Label, TextArea

from memtui.store.entries.cases import Case
from memtui.store.entries.entry import Entry
from memtui.store.repo import layout
from memtui.store.text.plain import restored, visible
from memtui.tui import keys
from memtui.tui.dialogs import form
from memtui.tui.dialogs.dialog import CANCEL, NEXT_FIELD, Dialog
from memtui.tui.keys import Key
from memtui.tui.views.rows import entry_row, line
from memtui.tui.widgets.row_list import RowList

_STYLES = {"": "muted", "expect": "success", "avoid": "error"}


class CaseChoice(NamedTuple):
    entry: Entry
    arrives: bool


class CaseDialog(Dialog):
    KEYS = (
        Key("ctrl+s", "save", "add", ""),
        Key("e", "tick('expect')", "expect", ""),
        Key("a", "tick('avoid')", "avoid", ""),
        NEXT_FIELD,
        CANCEL,
    )
    BINDINGS = keys.bindings(KEYS)

    def __init__(
        self,
        case: Case,
        choices: Sequence[CaseChoice],
        look: Callable[[Case, Callable[[Sequence[CaseChoice]], object]], object],
        save: Callable[[Case], object],
    ) -> None:
        """`look` finds the choices for a changed prompt or path, and hands them on."""
        super().__init__("A case for memtui eval")
        self._case, self._choices, self._look, self._save = case, choices, look, save
        self._ticks: dict[str, str] = {}
        self._prompt = TextArea(visible(case.prompt), compact=True, placeholder="The prompt")
        self._path = form.text_field(case.path, "the file that the agent reads next")
        self.list: RowList[CaseChoice] = RowList(
            self._draw, lambda choice: choice.entry.id, id="choices"
        )
        self.list.empty = line("Nothing arrives, and search finds nothing near.", "muted")

    def parts(self) -> Iterable[Widget]:
        yield Label(f"This text will be committed in {layout.EVALS}. Secrets are redacted.")
        yield self._prompt
        yield form.row("Path", self._path)
        yield self.list

    def on_mount(self) -> None:
        self._show(self._choices)
        self.call_later(self.list.focus)

    def on_descendant_blur(self) -> None:
        if (case := self._typed()) != self._case and self.is_active:
            self._case = case
            self._look(case, lambda found: self._show(found) if case == self._case else None)

    def on_input_submitted(self, _: Input.Submitted) -> None:
        self.list.focus()

    def action_tick(self, key: str) -> None:
        if choice := self.list.current:
            self._ticks[choice.entry.id] = "" if self._ticks.get(choice.entry.id) == key else key
            self.list.refresh()
            self.complain("")

    def action_save(self) -> None:
        expect, avoid = (
            tuple(id for id, tick in self._ticks.items() if tick == key)
            for key in ("expect", "avoid")
        )
        if expect or avoid:
            self.attempt(lambda: self._save(self._typed()._replace(expect=expect, avoid=avoid)))
        else:
            self.complain("nothing is ticked; in the list, e expects an entry and a avoids it")

    def _typed(self) -> Case:
        prompt, path = restored(self._prompt.text), restored(self._path.value)
        return self._case._replace(prompt=prompt.strip(), path=path.strip())

    def _show(self, choices: Sequence[CaseChoice]) -> None:
        listed = {choice.entry.id for choice in choices}
        ticked = (c for c in self._choices if self._ticks.get(c.entry.id))
        self._choices = [*choices, *(CaseChoice(e, False) for e, _ in ticked if e.id not in listed)]
        self.list.caption(
            Text(f"For {self._case.host}: search's nearest, then the rest that arrive")
        )
        self.list.show(self._choices)

    def _draw(self, choice: CaseChoice, width: int) -> Text:
        tick = self._ticks.get(choice.entry.id, "")
        entry, room = choice.entry, width // 3
        where = entry.path if entry.in_file else str(entry.place)
        where = where if len(where) <= room else "…" + where[1 - room :]
        state = line(f"{where} · {'arrives' if choice.arrives else 'does not arrive'}", "muted")
        box = line(f"[{tick:^6}] ", _STYLES[tick])
        return Text.assemble(box, entry_row(choice.entry, width - box.cell_len, state))
