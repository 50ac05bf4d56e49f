"""The commit dialog: shows the store's diff, and asks for a message."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual.widget import Widget
from textual.widgets import Input

from memtui.store.curation.pending_commit import Pending
from memtui.store.entries.origin import STORE
from memtui.store.repo import layout
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, Dialog
from memtui.tui.keys import Key
from memtui.tui.views.prose import diff_line
from memtui.tui.views.rows import line
from memtui.tui.widgets.pager import Pager


class CommitDialog(Dialog):
    KEYS = (Key("enter", "commit", "commit", ""), Key("down", "scroll(1)", "scroll", ""), CANCEL)
    BINDINGS = keys.bindings(KEYS) + keys.unlisted(
        up="scroll(-1)", pagedown="scroll(15)", pageup="scroll(-15)"
    )

    def __init__(self, pending: Pending, message: str, then: Callable[[str], object]) -> None:
        super().__init__(f"Commit {count(len(pending.files), 'file')}")
        self._pending, self._then = pending, then
        self._message = Input(message, "The commit message", compact=True)
        self._diff = Pager("preview")

    def parts(self) -> Iterable[Widget]:
        return self._message, self._diff

    def on_mount(self) -> None:
        self._diff.caption(line("Anything else that is staged stays staged", "muted"))
        self._diff.show([*_diff_lines(self._pending)])
        if mixed := self._pending.mixed:
            self.complain(f"left for you, as they hold your own edits too: {', '.join(mixed)}")

    def action_scroll(self, by: int) -> None:
        self._diff.action_move(by)

    def action_commit(self) -> None:
        self.close_then(lambda: self._then(self._message.value))


def _diff_lines(pending: Pending) -> Iterable[Text]:
    """Yield each changed file's verb, path and patch, with the entries' files first."""
    for verb, change in sorted(pending.files, key=lambda pair: not STORE.holds(pair[1].path)):
        path = change.path.removeprefix(f"{layout.MEMORY}/")
        yield Text.assemble((f"{verb} ", "key"), line(path, "bold"))
        if change.old not in ("", change.path):
            yield line(f"rename from {change.old}", "muted")
        yield from map(diff_line, change.lines()[1:])
        yield Text()
