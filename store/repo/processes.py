"""Runs a program with no terminal and a time limit, and ends it with all that it started."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryFile
from threading import Event, Thread, current_thread, main_thread
from typing import NamedTuple

from memtui.store.errors import Refusal
from memtui.store.text.plain import shorten


class Ended(NamedTuple):
    status: int | None
    """None if it ran out of time, or was stopped."""
    output: bytes
    errors: bytes

    def failure(self, name: str, seconds: float) -> str:
        """Say how a program that did not succeed ended, with its last words."""
        if self.status is None:
            return f"{name} gave no answer in {seconds:g} seconds"
        said = (self.errors.strip() or self.output).decode(errors="replace")
        return f"{name} ended with status {self.status}: {shorten(said[-400:], 400)}".rstrip(": ")


def on_path(name: str) -> str:
    """Return the whole path of a program, or refuse if it is not on PATH."""
    if not (program := shutil.which(name)):
        raise Refusal(f"`{name}` is not on PATH")
    return os.path.abspath(program)


def run(
    command: Sequence[str],
    folder: str,
    env: Mapping[str, str],
    input: bytes,
    seconds: float,
    stop: Event | None = None,
    *,
    spares_helpers: bool = False,
) -> Ended:
    """Run the command. With `spares_helpers`, what it leaves running when it finishes lives on."""
    deadline, is_over, is_cut_short = time.monotonic() + seconds, Event(), Event()

    def watch() -> None:
        while not is_over.wait(0.05):
            if time.monotonic() >= deadline or (stop and stop.is_set()):
                is_cut_short.set()
                _end(process)
                return

    def finish() -> None:
        is_over.set()
        if not spares_helpers or process.returncode is None:
            _end(process)

    # Files, because a pipe stays open for as long as a helper, such as an ssh master, lives.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(input)
        given.seek(0)
        with ExitStack() as ending:
            # An interrupt inside `Popen` would leave the program running, with no handle to end it.
            with _interrupts_held():
                process = subprocess.Popen(
                    command,
                    cwd=folder,
                    env=env,
                    stdin=given,
                    stdout=output,
                    stderr=errors,
                    start_new_session=True,
                )
                ending.callback(finish)
            # `wait` with a time limit would poll, and so be late by up to half of what it took.
            Thread(target=watch, daemon=True).start()
            status = process.wait()
        output.seek(0)
        errors.seek(0)
        return Ended(None if is_cut_short.is_set() else status, output.read(), errors.read())


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Put off a `KeyboardInterrupt` until the block ends. Only the main thread gets one."""
    numbers = signal.valid_signals() if current_thread() is main_thread() else ()
    held = [number for number in numbers if signal.getsignal(number) is signal.default_int_handler]
    came: list[int] = []
    try:
        for number in held:
            signal.signal(number, lambda number, _: came.append(number))
        yield
    finally:
        for number in held:
            signal.signal(number, signal.default_int_handler)
        if came:
            raise KeyboardInterrupt


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        try:
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)  # Git removes its lock files on this signal.
                process.wait(2)
        finally:  # Even on a second Ctrl+C.
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
    elif process.poll() is None:  # Its children can be found only while it runs.
        with suppress(OSError):
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    process.kill()
    process.wait()
