"""The entry point. It imports late, because start-up is most of what a command costs."""

import gc
import io
import os
import sys


def main() -> None:
    # Modules and entries live until the end; sweeping them often only adds pauses.
    gc.set_threshold(50_000, 20, 100)
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from memtui.agents import hook

        hook.main(sys.argv[2:])
        # Nothing is left to clean up, and tearing the interpreter down is a tenth of the run.
        os._exit(0)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    from memtui.cli.commands import memtui

    try:
        memtui(prog_name="memtui")
    finally:
        gc.freeze()  # Nor need the interpreter sweep them on its way out.
