"""Reads the files and lines that a `*** Begin Patch` text changes."""

import os

from memtui.agents.calls.call import Touch

_PATCH_FILE = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")


def in_patch(text: str, cwd: str) -> list[Touch]:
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
