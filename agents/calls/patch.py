"""Reads the files and lines that a patch changes."""

import os
import re

from memtui.agents.calls.call import Touch

BEGIN = "*** Begin Patch"
_PATCH_FILE = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")


def in_patch(text: str, cwd: str) -> list[Touch]:
    """Return the writes of a `*** Begin Patch` text."""
    files: list[tuple[str, list[str], list[str]]] = []
    for line in text.split("\n"):
        if line.strip().startswith(_PATCH_FILE):
            files.append((line.partition(": ")[2].strip(), [], []))
        elif line.startswith("*** Move to: ") and files:
            files.append((line.partition(": ")[2].strip(), *files[-1][1:]))
        elif line[:1] in ("+", "-") and files:
            (files[-1][1] if line[0] == "+" else files[-1][2]).append(line[1:])
    return [
        Touch(os.path.join(cwd, path), True, "\n".join(added), "\n".join(removed))
        for path, added, removed in files
    ]


def in_diff(text: str, strip: int) -> list[tuple[str, str, str]]:
    """Return each file of a unified diff, less `strip` folders, with its added and removed text."""
    parts = re.split(r"(?m)^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+).*\n(?=@@ )", text)
    found = []
    for old, new, hunks in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines = hunks.split("\n")
        added, removed = ("\n".join(n[1:] for n in lines if n[:1] == sign) for sign in "+-")
        name = old if new == "/dev/null" else new
        found.append((name.strip().split("/", strip)[-1], added, removed))
    return found
