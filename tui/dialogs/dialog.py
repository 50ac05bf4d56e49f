"""The frame that every dialog has: a title, a line for what went wrong, and its keys."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from memtui.store.errors import Refusal, explain
from memtui.store.text.plain import fold, sentence, visible
from memtui.tui.keys import Key
from memtui.tui.widgets.bars import LineBar, key_parts

CANCEL = Key("escape", "cancel", "cancel", "")
NEXT_FIELD = Key("tab", "app.focus_next", "next field", "")
TO_PREVIEW = NEXT_FIELD._replace(label="preview")


class Dialog(ModalScreen[None]):
    KEYS: ClassVar[Sequence[Key]] = ()
    AUTO_FOCUS = ""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.ready = asyncio.Event()
        """Set once keys can be typed into it."""
        self.keys_wait_for: asyncio.Event | None = None
        """Until it is set, keys are held for the screen that follows this one."""
        self._heading = title
        self._problem = Static(id="problem")
        self._problem.display = False

    def parts(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        bar = LineBar(None, lambda action: self.app.call_later(self.app.run_action, action, self))
        bar.show(lambda width: key_parts(self.KEYS, width, always=1), self.KEYS)
        frame = Vertical(*self.parts(), self._problem, bar, id="frame")
        frame.border_title = Content(visible(fold(self._heading)))
        yield frame

    def on_mount(self) -> None:
        self.set_focus(next((widget for widget in self.query(Widget) if widget.focusable), None))
        self.ready.set()

    def complain(self, text: str) -> None:
        self._problem.update(Content(visible(sentence(text))))
        self._problem.display = bool(text)

    def attempt(self, work: Callable[[], object]) -> None:
        """Run the work, and close if it succeeds. If it is refused, stay open and say why."""
        try:
            work()
        except (Refusal, OSError) as error:
            self.complain(explain(error))
        else:
            self.close()

    def close(self) -> None:
        if self.is_active:  # A second key press can arrive before the screen has gone.
            self.dismiss()

    def close_then(self, work: Callable[[], object]) -> None:
        if self.is_active:
            self.dismiss()
            work()

    def action_cancel(self) -> None:
        self.close()
