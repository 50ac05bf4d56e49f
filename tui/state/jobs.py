"""Runs work off the screen's thread, and turns a refusal into a message."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from memtui.store.errors import Refusal, explain
from memtui.store.text.plain import sentence

T = TypeVar("T")
_QUIET_SECONDS = 0.4


class _Overtaken(Exception):
    """Stops work that is no longer wanted."""


class Jobs:
    def __init__(
        self, start: Callable[[Awaitable[None]], object], complain: Callable[[str], object]
    ) -> None:
        self._start, self._complain = start, complain
        self.under_way = 0
        # Python runs one thread at a time anyway, and each keeps a heap of its own.
        self._threads = ThreadPoolExecutor(3)
        self._running = threading.local()
        self.last_key = 0.0

    def give_way(self) -> None:
        """For background work to call: sleep while keys are pressed, and end it if it is unwanted.

        Python runs one thread at a time, so working on would slow the keys down.
        """
        self.end_if_unwanted()
        while time.monotonic() - self.last_key < _QUIET_SECONDS:
            time.sleep(0.05)
            self.end_if_unwanted()

    def end_if_unwanted(self) -> None:
        """For background work to call, between its pieces."""
        if not self._running.is_wanted():
            raise _Overtaken

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Catch a refusal or `OSError` in the block, and show it as a message."""
        try:
            yield
        except (Refusal, OSError) as error:
            self._complain(sentence(explain(error)))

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
        """Run `work` in a thread, then pass its result to `then` on the screen's thread.

        With `wanted`, wait `pause` seconds first, and drop the work once it returns False.
        """

        def in_thread() -> T:
            self._running.is_wanted = wanted or (lambda: True)
            return work()

        async def run() -> None:
            try:
                with self.reporting(), suppress(_Overtaken):
                    if wanted:
                        await asyncio.sleep(pause)
                        if not wanted():
                            return
                    try:
                        result = await asyncio.get_running_loop().run_in_executor(
                            thread or self._threads, in_thread
                        )
                    finally:
                        always()
                    if wanted is None or wanted():
                        then(result)
            finally:
                self.under_way -= 1

        self.under_way += 1
        self._start(run())
