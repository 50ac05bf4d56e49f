"""Finds the folders in which Claude Code keeps a project's transcripts and its auto memory."""

import json
import os
import re
import struct
from typing import Any

from memtui.store.debug import tolerating
from memtui.store.formats import host_homes
from memtui.store.repo import git
from memtui.store.repo.repository import Repository

_LONGEST_NAME = 200


def prefix(root: str) -> str:
    """How the folder of a project at this path, or of one below it, begins."""
    # It counts as JavaScript does, so an emoji is two dashes.
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, _utf16(root))))
    return host_homes.claude("projects", name[:_LONGEST_NAME])


def project(root: str) -> str:
    """The folder of the project at this path. A name that was cut ends with the path's hash."""
    units = _utf16(root)
    return prefix(root) + (f"-{_hash(units)}" if len(units) > _LONGEST_NAME else "")


def auto_memory(repository: Repository) -> str:
    """The folder that `autoMemoryDirectory` names, or else the main work tree's default one."""
    for name in (".claude/settings.local.json", ".claude/settings.json"):
        # What came with the clone could name any of the person's folders.
        folder = _memory_setting(repository.locate(name))
        if folder and (_is_own(repository, name) or _is_trusted(repository)):
            return folder
    default = os.path.join(project(os.path.dirname(repository.common_dir)), "memory")
    return _memory_setting(host_homes.claude("settings.json")) or default


def _memory_setting(path: str) -> str:
    value = _setting(path, "autoMemoryDirectory")
    folder = os.path.expanduser(value) if isinstance(value, str) and "\0" not in value else ""
    return folder if os.path.isabs(folder) else ""


def _is_own(repository: Repository, name: str) -> bool:
    """Whether the person wrote this file here: git does not track it, and no link leads to it."""
    path = repository.locate(name)
    is_linked = os.path.realpath(path) != os.path.normpath(path)
    is_here = Repository.holding(path) == repository
    return is_here and not is_linked and not git.run(repository, "ls-files", "--", name)


def _is_trusted(repository: Repository) -> bool:
    root = repository.root.replace(os.sep, "/")
    return _setting(host_homes.claude_state(), "projects", root, "hasTrustDialogAccepted") is True


def _setting(path: str, *keys: str) -> Any:
    if os.path.isfile(path):
        with (
            tolerating(OSError, ValueError, RecursionError, AttributeError),
            open(path, "rb") as file,
        ):
            value = json.load(file)
            for key in keys:
                value = value.get(key)
            return value
    return None


def _utf16(text: str) -> list[int]:
    return [unit for (unit,) in struct.iter_unpack("<H", text.encode("utf-16-le", "surrogatepass"))]


def _hash(units: list[int]) -> str:
    """Java's string hash, without its sign, in base 36."""
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number or not digits:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return digits
