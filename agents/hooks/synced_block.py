"""Tells whether an editing tool would change the block that `sync` keeps in an agent's file."""

import os

from memtui.agents.calls.call import Touch
from memtui.store.errors import Refusal
from memtui.store.formats import host_files


def is_changed_by(touch: Touch, path: str) -> bool:
    """Whether the write surely changes the block's words. `path` is from the repository's root."""
    if touch.by_shell or touch.source or touch.removed == "":
        return False
    is_loaded = host_files.is_loaded(path) or path.endswith("/SKILL.md")
    if not (is_loaded and os.path.isfile(touch.path) and os.access(touch.path, os.R_OK)):
        return False
    with open(touch.path, encoding="utf-8-sig", errors="replace") as file:
        before = file.read()
    after = touch.added.replace("\r\n", "\n")
    if touch.removed:
        removed = touch.removed.replace("\r\n", "\n")
        if before.count(removed) > 1 and not touch.everywhere:
            return False
        after = before.replace(removed, after)
    # Someone has to mend broken markers or a merge conflict.
    if not (words := _words(before)) or "<<<<<<<" in words:
        return False
    return _words(after) != words


def _words(text: str) -> list[str]:
    """Return the words of the block. A text with no block, or a broken one, has none."""
    from memtui.store.formats import managed_block

    try:
        return text[slice(*managed_block.span(text) or (0, 0))].split()
    except Refusal:
        return []
