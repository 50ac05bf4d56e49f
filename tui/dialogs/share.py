"""The share dialog: shows what will be pushed and where, and asks for a message."""

from collections.abc import Callable, Iterable, Sequence

from rich.text import Text
from textual.widget import Widget
from textual.widgets import Input

from memtui.store.entries.naming import called
from memtui.store.team.sending.share_plan import SharePlan
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, Dialog
from memtui.tui.keys import Key
from memtui.tui.views.prose import diff_line
from memtui.tui.views.rows import line
from memtui.tui.widgets.pager import Pager


class ShareDialog(Dialog):
    KEYS = (
        Key("enter", "share", "push", ""),
        Key("down", "scroll(1)", "scroll", ""),
        Key("ctrl+t", "quotes", "quotes", ""),
        CANCEL,
    )
    BINDINGS = keys.bindings(KEYS) + keys.unlisted(
        up="scroll(-1)", pagedown="scroll(15)", pageup="scroll(-15)"
    )

    def __init__(
        self,
        plans: Sequence[SharePlan],
        then: Callable[[str], object],
        switch_quotes: Callable[[], object] | None,
    ) -> None:
        """`then` gets the message, or "" if each plan is to have its own."""
        super().__init__(f"Share {called([plan.entry for plan in plans])}")
        self._plans, self._then, self._switch_quotes = plans, then, switch_quotes
        message = plans[0].message if len(plans) == 1 else ""
        self._message = Input(message, "A message for all, or each gets its own", compact=True)
        self._diff = Pager("preview")

    def parts(self) -> Iterable[Widget]:
        return self._message, self._diff

    def on_mount(self) -> None:
        self._diff.caption(line("Undo will bring it back here, but leave the branch", "muted"))
        self._diff.show([row for plan in self._plans for row in _rows(plan)])

    def action_scroll(self, by: int) -> None:
        self._diff.action_move(by)

    def action_quotes(self) -> None:
        if self._switch_quotes:
            self.close_then(self._switch_quotes)
        else:
            self.complain("only a proposal with quotes from sessions has any to leave or take")

    def action_share(self) -> None:
        self.close_then(lambda: self._then(self._message.value))


def _rows(plan: SharePlan) -> Iterable[Text]:
    yield line(f"To {plan.destination}", "bold")
    yield from map(diff_line, plan.dropped)
    yield from (line(note, "muted") for note in plan.notes)
    yield Text()
    yield from map(diff_line, plan.diff())
    yield Text()
