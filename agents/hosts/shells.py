"""Writes a hook's command for the shells that run it, and starts those shells as hosts do.

The command is committed, so one text must serve every teammate's system. Without memtui on PATH it
must end with status 0, since some hosts take any other for a denial.
"""

Launch = tuple[list[str], str]
"""A process that a host starts for a hook: its arguments, and its standard input."""


def for_sh(call: str, silence: str = "") -> str:
    """The call for a POSIX shell. `silence` is printed if the call prints nothing."""
    if silence:
        return f"{call} 2>/dev/null | grep . || echo {silence}"
    return f"{call} 2>/dev/null || true"


def for_powershell(call: str, silence: str = "") -> str:
    """The call for PowerShell 5.1 or later. `silence` is printed if it cannot be started."""
    say = f"'{silence}'; " if silence else ""
    return f"trap {{ {say}exit 0 }}; {call}; exit 0"


def for_both(call: str, silence: str = "") -> str:
    """The call for a POSIX shell and PowerShell at once, however the payload comes.

    Cursor pipes the payload into the first command in PowerShell, and appends it to the last one
    as a here-document in sh. So the first is `set`, which keeps piped text in PowerShell and does
    no harm in sh, and the last is `eval`, which passes its input on. PowerShell's part lies between
    them: only there does a carriage return end the comment.
    """
    piped = f"if ($payload) {{ $payload | {call} }} else {{ {call} }}"
    return (
        f"set payload # PowerShell:\r{for_powershell(piped, silence)} # sh:\n"
        f"eval '{for_sh(call, silence)}'"
    )


def in_powershell(command: str, stdin: str) -> Launch:
    import shutil

    program = shutil.which("pwsh") or "powershell"
    return [program, "-NoProfile", "-NonInteractive", "-Command", command], stdin
