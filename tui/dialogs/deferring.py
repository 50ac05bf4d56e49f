"""The dialog that ticks which parts of a section wait for a commit, a pull request or a release."""

from collections.abc import Callable, Iterable, Sequence

from rich.console import RenderableType
from rich.text import Text
from textual.widget import Widget

from memtui.store.entries import milestones
from memtui.store.slices.waiting import Deferrable, spared, when_of
from memtui.store.text import titles
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, Dialog
from memtui.tui.keys import Key
from memtui.tui.views import prose
from memtui.tui.views.rows import justified, line, said
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList

_MOST_SHOWN = 30


class DeferDialog(Dialog):
    KEYS = (
        Key("enter", "defer", "apply", ""),
        Key("space", "", "tick", ""),
        Key("n", "untick_all", "none", ""),
        Key("tab", "app.focus_next", "text", ""),
        CANCEL,
    )
    BINDINGS = keys.bindings(key for key in KEYS if key.action)

    def __init__(
        self, parts: Sequence[Deferrable], warning: str, defer: Callable[[list[Deferrable]], object]
    ) -> None:
        super().__init__("Tick what can wait; untick what is needed earlier")
        self._parts, self._warning, self._defer = parts, warning, defer
        self.list: RowList[int] = RowList(
            self._draw, str, self._show, markable=lambda number: True, id="cuts"
        )
        self.preview = Pager("parts")

    def parts(self) -> Iterable[Widget]:
        return self.list, self.preview

    def on_mount(self) -> None:
        self.list.marks = {str(n) for n, part in enumerate(self._parts) if not part.doubt}
        self.list.styles.max_height = min(len(self._parts) + 1, 8)
        self.list.show(range(len(self._parts)))

    def action_untick_all(self) -> None:
        self.list.clear_marks()

    def action_defer(self) -> None:
        if ticked := self._ticked():
            self.attempt(lambda: self._defer(ticked))
        else:
            self.complain("no part is ticked; space ticks the one under the cursor")

    def _ticked(self) -> list[Deferrable]:
        return [self._parts[number] for number in self.list.marked]

    def _draw(self, number: int, width: int) -> Text:
        part = self._parts[number]
        box = "[x] " if str(number) in self.list.marks else "[ ] "
        doubt = line(part.doubt, "warning")
        doubt.truncate(width // 3, overflow="ellipsis")
        return justified(Text.assemble(box, line(titles.opening(part.portion.text))), doubt, width)

    def _show(self) -> None:
        self.complain(self._warning)
        caption = f"{len(ticked := self._ticked())} of {len(self._parts)} wait"
        if ticked:
            caption += f" for {milestones.in_words(when_of(ticked))}"
            caption += f" · spares {max(spared(ticked), 0):,} bytes"
        self.list.caption(line(caption))
        blocks: list[RenderableType] = []
        first = self.list.cursor
        for number, part in enumerate(self._parts[first : first + _MOST_SHOWN], first):
            fate = "Waits" if str(number) in self.list.marks else "Stays"
            over = titles.CRUMB.join(caption.words for caption in part.portion.over)
            blocks.append(said("── " + " · ".join(filter(None, (fate, over))), "primary"))
            blocks += prose.as_written(part.portion.text)
        self.preview.caption(line(self._parts[first].entry.label, "muted"))
        self.preview.show(blocks)
