"""The distil dialog: who reads the new sessions, and exactly what they would be sent."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.widget import Widget

from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, NEXT_FIELD, Dialog
from memtui.tui.keys import Key
from memtui.tui.views.rows import line, said
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList


class DistillChoice(NamedTuple):
    """One way to go on with the sessions."""

    name: str
    effect: str
    explanation: str
    run: Callable[[], object]
    sent: str = ""


class DistillDialog(Dialog):
    KEYS = (Key("enter", "choose", "go ahead", ""), NEXT_FIELD._replace(label="read"), CANCEL)
    BINDINGS = keys.bindings(KEYS)

    def __init__(
        self, ways: Sequence[DistillChoice], title: str = "Distil sessions into proposals"
    ) -> None:
        super().__init__(title)
        self._ways = ways
        self.list: RowList[DistillChoice] = RowList(
            self._draw, lambda way: way.name, self._show, id="ways"
        )
        self.list.styles.height = len(ways) + 1
        self.preview = Pager("preview")

    def parts(self) -> Iterable[Widget]:
        return self.list, self.preview

    def on_mount(self) -> None:
        self.list.show(self._ways)

    def action_choose(self) -> None:
        if way := self.list.current:
            self.close_then(way.run)

    def _draw(self, way: DistillChoice, width: int) -> Text:
        return Text.assemble(" ", line(way.name), "  ", line(way.effect, "muted"))

    def _show(self) -> None:
        if way := self.list.current:
            sent = (said(text, "muted") for text in way.sent.split("\n"))
            explanation = said(way.explanation, "warning" if way.sent else "")
            self.preview.show([explanation, Text(), *sent])
