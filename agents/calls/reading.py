"""Parses a shell command, to say exactly what it would run and write."""

from collections.abc import Sequence

from memtui.agents.calls.call import CommandLine, Dialect
from memtui.agents.calls.running import Script
from memtui.agents.calls.runs import UNKNOWN, Word
from memtui.store.light import suppress


def read(line: CommandLine, *, may_write: bool = True) -> Script:
    """Return a command's runs and writes. Without `may_write`, no folder is searched for it."""
    script = Script(_walk, may_write=may_write)
    with suppress(RecursionError):  # What came before the part that nests too deeply still counts.
        script.read(line)
    return script


def _walk(script: Script, line: CommandLine, arguments: Sequence[Word], input: str) -> str:
    if not line.strip(UNKNOWN) or script.is_long:
        return UNKNOWN
    if line.dialect == Dialect.POWERSHELL:
        from memtui.agents.calls.powershell import PowerShell

        return PowerShell(script, line.folder).read(line)
    from memtui.agents.calls.bash import Bash

    return Bash(script, line.folder, arguments).read(line, input)
