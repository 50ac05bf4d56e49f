"""The debug log. It is written only while the variable MEMTUI_DEBUG is set."""

import os
from functools import cache
from types import TracebackType

from memtui.store.light import TYPE_CHECKING, suppress

if TYPE_CHECKING:
    from logging import Logger

SWITCH = "MEMTUI_DEBUG"
_MOST_BYTES = 5 * 1024 * 1024


def is_on() -> bool:
    return os.environ.get(SWITCH, "") not in ("", "0")


def path() -> str:
    from platformdirs import user_log_dir

    return os.path.join(user_log_dir("memtui"), "debug.log")


def note(message: str, error: BaseException | None = None) -> None:
    """Log a line, and the error's traceback if there is one."""
    if is_on():
        with suppress(OSError):  # Looking for one fault must not cause another.
            _logger(path()).debug(message, exc_info=error)


class tolerating(suppress):
    """Carry on after these errors, as `suppress` does, but put each in the debug log."""

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool:
        is_tolerated = bool(super().__exit__(kind, error, traceback))
        if is_tolerated and not isinstance(error, FileNotFoundError):
            note("Carried on after this", error)
        return is_tolerated


@cache
def _logger(file: str) -> "Logger":
    import logging
    from logging.handlers import RotatingFileHandler

    os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
    handler = RotatingFileHandler(
        file, maxBytes=_MOST_BYTES, backupCount=1, encoding="utf-8", errors="backslashreplace"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s [%(process)d] %(message)s"))
    logger = logging.Logger("memtui")
    logger.addHandler(handler)
    return logger
