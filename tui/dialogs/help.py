"""The help dialog (`?`): what this pane is for, and every key that works in it."""

from collections.abc import Iterable, Mapping, Sequence

from rich.console import RenderableType
from rich.text import Text
from textual.widget import Widget

from memtui.tui import keys
from memtui.tui.dialogs.dialog import Dialog
from memtui.tui.keys import Key
from memtui.tui.views.prose import GAP, Labelled, heading
from memtui.tui.widgets.pager import Pager


class Help(Dialog):
    KEYS = (
        Key("j", "", "down", ""),
        Key("k", "", "up", ""),
        Key("escape,q,question_mark", "cancel", "close", ""),
    )
    BINDINGS = keys.bindings(KEYS[2:])

    def __init__(self, title: str, purpose: str, sections: Mapping[str, Sequence[Key]]) -> None:
        super().__init__(title)
        blocks: list[RenderableType] = [Text(purpose)]
        for name, listed in sections.items():
            width = max(len(" ".join(key.shown)) for key in listed) + 2
            blocks += [GAP, heading(name)]
            blocks += [
                Labelled(Text.assemble((f"  {' '.join(key.shown):{width}}", "key")), Text(key.help))
                for key in listed
            ]
        self._pager = Pager("help")
        self._pager.show(blocks)

    def parts(self) -> Iterable[Widget]:
        yield self._pager
