"""Edits a file's text in the person's own editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from memtui.store.errors import Refusal, explain
from memtui.store.text.plain import decode


def chosen() -> str:
    """Return the editor command from $VISUAL or $EDITOR, or "" if neither is set."""
    return os.environ.get("VISUAL") or os.environ.get("EDITOR") or ""


def scratch_copy(data: bytes) -> str:
    """Write the data to a private temporary file and return its path. The caller removes it."""
    handle, path = tempfile.mkstemp(prefix="memtui-", suffix=".md")
    with os.fdopen(handle, "wb") as file:
        file.write(data)
    return path


def edit(path: str) -> str:
    """Run the editor on the file, and return the text that it left."""
    command = chosen() or ("notepad" if os.name == "nt" else "vi")
    given = Path(path).read_bytes()
    try:
        status = subprocess.call([*shlex.split(command, posix=os.name != "nt"), path])
    except (OSError, ValueError) as error:
        reason = explain(error) if isinstance(error, OSError) else error
        raise Refusal(f"cannot run the editor `{command}` ({reason}); set $EDITOR") from None
    problem = "was killed" if status < 0 else f"ended with status {status}" if status else ""
    if not os.path.exists(path):
        os.replace(scratch_copy(given), path)  # It may hold what was typed in an earlier try.
        problem = problem or "removed the file"
    if problem:
        raise Refusal(f"the editor `{command}` {problem}; nothing was changed")
    return decode(Path(path).read_bytes())


def was_changed(path: str, original: bytes) -> bool:
    return Path(path).read_bytes() != original
