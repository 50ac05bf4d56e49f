"""Running work for the screen: at once, in the background, or behind a progress bar."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from memtui.store.errors import Refusal, explain
from memtui.store.text.plain import sentence

if TYPE_CHECKING:
    from memtui.store.storage.change import Outcome
    from memtui.tui.main_screen import MainScreen

T = TypeVar("T")
# More entries than this are written off the screen's thread.
_AT_ONCE = 40


class Jobs:
    def __init__(self, main: "MainScreen") -> None:
        self._main = main
        self.under_way = 0
        # Python runs one thread at a time anyway, and each keeps a heap of its own.
        self._threads = ThreadPoolExecutor(3)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A refusal becomes a message, and the app goes on."""
        try:
            yield
        except (Refusal, OSError) as error:
            self._main.say(sentence(explain(error)), "error")

    def perform(
        self,
        work: Callable[[], "Outcome"],
        then: Callable[["Outcome"], object] = lambda done: None,
        *,
        size: int = 1,
        title: str = "",
    ) -> None:
        """Change the store, and show the result."""

        def finish(done: "Outcome") -> None:
            self._main.show_outcome(done)
            then(done)

        if title or size > _AT_ONCE:
            self.wait_for(title or "Writing", work, finish)
        else:
            with self.reporting():
                finish(work())

    def wait_for(self, title: str, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """Slow work that no key may overlap."""
        from memtui.tui.dialogs.asking import Working

        dialog = Working(title)
        self._main.workspace.store.progress = dialog.report
        self._main.app.push_screen(dialog)
        self.in_background(work, then, always=dialog.close)

    def in_background(
        self,
        work: Callable[[], T],
        then: Callable[[T], object],
        *,
        always: Callable[[], object] = lambda: None,
        wanted: Callable[[], bool] | None = None,
        pause: float = 0.04,
        thread: Executor | None = None,
    ) -> None:
        """With `wanted`, wait a moment first, and drop the work once nobody wants it."""

        async def run() -> None:
            try:
                with self.reporting():
                    if wanted:
                        await asyncio.sleep(pause)
                        if not wanted():
                            return
                    try:
                        result = await asyncio.get_running_loop().run_in_executor(
                            thread or self._threads, work
                        )
                    finally:
                        always()
                    if wanted is None or wanted():
                        then(result)
            finally:
                self.under_way -= 1

        self.under_way += 1
        self._main.run_worker(run())
