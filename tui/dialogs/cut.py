"""The cut dialog: ticks the places at which to divide an entry, and previews the parts."""

from collections.abc import Callable, Iterable

from rich.console import RenderableType
from rich.text import Text
from textual.widget import Widget

from memtui.store.curation import cutting
from memtui.store.entries.entry import Entry
from memtui.store.entries.naming import called
from memtui.store.errors import Refusal
from memtui.store.text import cuts
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, TO_PREVIEW, Dialog
from memtui.tui.keys import Key
from memtui.tui.views import prose
from memtui.tui.views.rows import line
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList


class CutDialog(Dialog):
    KEYS = (
        Key("enter", "cut", "cut", ""),
        Key("space", "", "tick", ""),
        Key("n", "untick_all", "none", ""),
        TO_PREVIEW,
        CANCEL,
    )
    BINDINGS = keys.bindings(key for key in KEYS if key.action)

    def __init__(self, entry: Entry, cut: Callable[[list[int]], object]) -> None:
        super().__init__(f"Cut {called([entry])}")
        self._entry, self._cut = entry, cut
        self._cuts = cutting.possible(entry)
        self._parts: tuple[list[int], list[str]] = ([], [entry.body])
        self.list: RowList[int] = RowList(
            self._draw, str, self._show, markable=lambda number: True, id="cuts"
        )
        self.list.has_boxes = True
        self.preview = Pager("parts")

    def parts(self) -> Iterable[Widget]:
        return self.list, self.preview

    def on_mount(self) -> None:
        usual = {cut.line for cut in cuts.usual(self._cuts)}
        self.list.marks = {str(n) for n, cut in enumerate(self._cuts, 1) if cut.line in usual}
        self.list.styles.max_height = min(len(self._cuts) + 1, 8)
        self.list.show(range(1, len(self._cuts) + 1))

    def action_untick_all(self) -> None:
        self.list.clear_marks()

    def action_cut(self) -> None:
        if self.list.marks:
            self.attempt(lambda: self._cut(self.list.marked))
        else:
            self.complain("no cut is ticked; space ticks the one under the cursor")

    def _draw(self, number: int, width: int) -> Text:
        cut = self._cuts[number - 1]
        return Text.assemble("  " * cut.indent, line(cut.words))

    def _show(self) -> None:
        ticked = self.list.marked
        self.list.caption(line(f"Begin a new part at · {count(len(ticked) + 1, 'part')}"))
        self.complain("")
        try:
            if ticked != self._parts[0]:
                whole = [self._entry.body]
                self._parts = ticked, cutting.parts(self._entry, ticked) if ticked else whole
        except Refusal as refusal:
            self.complain(str(refusal))
            return
        # The preview starts at the part that ends at the cursor, so that both sides show.
        bodies, first = self._parts[1], sum(number <= self.list.cursor for number in ticked)
        blocks: list[RenderableType] = []
        for number, body in enumerate(bodies[first : first + 20], first + 1):
            blocks.append(line(f"── Part {number} of {len(bodies)}", "primary"))
            blocks += [*prose.as_written(body), prose.GAP]
        self.preview.caption(line(self._entry.title or "Parts", "muted"))
        self.preview.show(blocks)
