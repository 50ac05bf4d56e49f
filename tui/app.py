"""The Textual app class: applies the theme, handles keys in order, and reports refusals."""

import asyncio
import gc
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.theme import Theme
from textual.widgets import Input, TextArea

from memtui.store import debug
from memtui.store.api import Memory
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage import user_config
from memtui.tui import paste, themes
from memtui.tui.dialogs.dialog import Dialog
from memtui.tui.main_screen import MainScreen
from memtui.tui.palette import Palette
from memtui.tui.state.workspace import Workspace
from memtui.tui.widgets.lines import Lines

_HUNG_UP = 129  # What a shell reports for SIGHUP.
_HELD_SECONDS = 30  # Quitting is a key too, so work that hangs must not hold keys for ever.


class Memtui(App[int]):
    TITLE = "memtui"
    CSS_PATH = "memtui.tcss"
    COMMANDS = {Palette}
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]

    def __init__(
        self, memory: Memory, start: RepoPath, theme: str = themes.DARK.name, at: str = ""
    ) -> None:
        # Without colour, the terminal's own foreground and background are the only safe ones.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        known = theme if theme in self.available_themes else themes.DARK.name
        self.theme = self._shown_theme = "ansi-dark" if self.no_color else known
        self.console.push_theme(themes.styles(self.current_theme))
        self.main = MainScreen(self, Workspace(memory, start), at)

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._restyle)

    async def on_event(self, event: events.Event) -> None:
        """Handle keys strictly in turn, so that a fast typist loses none.

        Textual would send each to whatever had the focus when it arrived. Our bindings all have
        priority, which runs them here; this waits for the dialogs they open, and for typed text.
        """
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
            return
        self.main.jobs.last_key = time.monotonic()
        if isinstance(self.screen, Dialog) and self.screen.keys_wait_for:
            await _briefly(self.screen.keys_wait_for, _HELD_SECONDS)
        if isinstance(self.screen, Dialog):
            await _briefly(self.screen.ready)
        await super().on_event(event)
        if isinstance(self.focused, Input | TextArea):
            typed = asyncio.Event()
            self.focused.call_later(typed.set)
            await _briefly(typed)

    async def run_action(
        self, action: Any, default_namespace: Any = None, *args: Any, **kwargs: Any
    ) -> bool:
        """Run the action of a key, click or palette command, showing a refusal as a message."""
        with self.main.jobs.reporting():
            self.main.prepare_for(action)
            if default_namespace in (self.main, self.main.tab):
                self.main.require(action)
            return await super().run_action(action, default_namespace, *args, **kwargs)
        return True

    def _restyle(self, theme: Theme) -> None:
        if theme.name != self._shown_theme:
            self._shown_theme = theme.name
            self.console.pop_theme()
            self.console.push_theme(themes.styles(theme))
            for pane in self.main.query(Lines):
                pane.restyle()
            with self.main.jobs.reporting():
                user_config.remember("theme", theme.name)


async def _briefly(event: asyncio.Event, seconds: float = 1) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)


def _end_with_terminal(descriptor: int) -> None:
    """Wait until the terminal goes away, then exit the process as SIGHUP would.

    Only a controlling terminal sends that signal. Textual would read the dead terminal for ever,
    and cannot close down without writing to it.
    """
    while os.isatty(descriptor):
        time.sleep(0.5)
    os._exit(_HUNG_UP)


def run(memory: Memory, start: RepoPath, at: str = "") -> int:
    threading.Thread(target=_end_with_terminal, args=[sys.stdin.fileno()], daemon=True).start()
    paste.protect()
    chosen = user_config.read()
    app = Memtui(memory, start, chosen["theme"], at)
    gc.set_threshold(50_000, 1, 1)  # A closed dialog is a cycle, and is old by the time it closes.
    app.main.once_read = gc.freeze  # Or each sweep would visit every entry.
    app.run(mouse=chosen["mouse"])
    if app.return_code:
        debug.note("The app crashed", getattr(app, "_exception", None))
    return app.return_code or 0
