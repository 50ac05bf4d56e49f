"""The entry point. It imports late, because start-up is most of what a command costs."""

import io
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    from memtui.cli.commands import memtui

    memtui(prog_name="memtui")
