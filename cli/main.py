"""The entry point. It imports late, because start-up is most of what a command costs."""

import gc
import io
import os
import sys


def main() -> None:
    # Modules and entries live until the end; sweeping them often only adds pauses.
    # A short command ends before the first sweep, which would go through all that it imported.
    gc.set_threshold(150_000, 20, 100)
    gc.callbacks.append(lambda *_: gc.set_threshold(50_000))
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from memtui.agents.hooks.main import main as hook

        hook(sys.argv[2:])
        # Nothing is left to clean up, and tearing the interpreter down is a tenth of the run.
        os._exit(0)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    from memtui.cli.group import memtui

    try:
        memtui(prog_name="memtui")
    except SystemExit as ending:
        _end_at_once(ending.code)
        raise
    except OSError as error:  # Such as `--help` to a full disk: it comes before any command.
        sys.exit(f"memtui: {error.strerror or error}")
    except Exception as error:
        from memtui.store import debug

        debug.note("A command crashed", error)
        raise
    finally:
        _drop_unwritable_output()
        gc.freeze()  # Nor need the interpreter sweep them on its way out.


def _end_at_once(status: object) -> None:
    """End the process without tearing the interpreter down, unless a thread is still at work."""
    threading = sys.modules.get("threading")
    if isinstance(status, int) and (threading is None or threading.active_count() == 1):
        _drop_unwritable_output()
        os._exit(status)


def _drop_unwritable_output() -> None:
    """Flush stdout, and point it at the null device if that fails.

    The failure has been reported. Python would try again as it exits, and print its own error.
    """
    try:
        if sys.stdout and not sys.stdout.closed:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
