"""Small dialogs: one line of text, yes or no, and a wait."""

from collections.abc import Callable, Iterable

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, ProgressBar, Static

from memtui.store.errors import Refusal
from memtui.store.text.plain import visible
from memtui.store.text.secrets import sure, without_private
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, Dialog
from memtui.tui.keys import Key


class Ask(Dialog):
    KEYS = (Key("enter", "accept", "done", ""), CANCEL)
    BINDINGS = keys.bindings(KEYS)

    def __init__(
        self,
        title: str,
        hint: str,
        then: Callable[[str], object],
        check: Callable[[str], object] = str,
    ) -> None:
        """`check` may refuse the answer, and the dialog then stays open."""
        super().__init__(title)
        self._input = Input(placeholder=hint, compact=True)
        self._then, self._check = then, check

    def parts(self) -> Iterable[Widget]:
        yield self._input

    def action_accept(self) -> None:
        try:
            self._check(self._input.value.strip())
        except Refusal as refusal:
            self.complain(str(refusal))
        else:
            self.close_then(lambda: self._then(self._input.value))


class AskToStore(Ask):
    """Asks for text to store. `then` is also told whether to keep a sure secret in it."""

    def __init__(self, title: str, hint: str, then: Callable[[str, bool], object]) -> None:
        super().__init__(title, hint, lambda text: then(text, text == self._warned_of))
        self._warned_of: str | None = None

    def action_accept(self) -> None:
        text = self._input.value
        if text != self._warned_of and sure(without_private(text)):
            self._warned_of = text
            self.complain("it holds a secret. Take it out, or press Enter again to keep it")
        else:
            super().action_accept()


class Confirm(Dialog):
    KEYS = (Key("y", "accept", "yes", ""), Key("escape,n", "cancel", "no", ""))
    BINDINGS = keys.bindings(KEYS)

    def __init__(self, title: str, question: str, then: Callable[[], object]) -> None:
        super().__init__(title)
        self._question, self._then = question, then

    def parts(self) -> Iterable[Widget]:
        yield Static(Content(visible(self._question)))

    def action_accept(self) -> None:
        self.close_then(self._then)


class Announcement(Dialog):
    """Shows text that is too long, or matters too much, for the status line."""

    KEYS = (Key("enter,escape", "cancel", "close", ""),)
    BINDINGS = keys.bindings(KEYS)

    def __init__(self, title: str, text: str) -> None:
        super().__init__(title)
        self._text = text

    def parts(self) -> Iterable[Widget]:
        yield VerticalScroll(Static(Content(visible(self._text))))


class Working(Dialog):
    """A progress dialog that blocks keys while slow work runs."""

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self._bar = ProgressBar(show_eta=False)
        self._progress = (0, 0)

    def parts(self) -> Iterable[Widget]:
        yield self._bar

    def report(self, done: int, total: int) -> None:
        """Record the progress to show. Safe to call from the working thread."""
        self._progress = (done, total)

    def on_mount(self) -> None:
        self.set_interval(0.1, self._show_progress)

    def _show_progress(self) -> None:
        done, total = self._progress
        self._bar.update(progress=done, total=total or None)


class Stoppable(Working):
    """A progress dialog for work that can be told to stop."""

    KEYS = (Key("escape", "stop", "stop", ""),)
    BINDINGS = keys.bindings(KEYS)

    def __init__(self, title: str, stop: Callable[[], object]) -> None:
        super().__init__(title)
        self._stop = stop

    def action_stop(self) -> None:
        self._stop()

    def on_unmount(self) -> None:
        self._stop()  # Quitting would otherwise wait for the work.
