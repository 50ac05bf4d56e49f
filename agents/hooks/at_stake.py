"""Decides whether a shell command needs parsing. It may err only by saying yes."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property

from memtui.agents.calls import shell
from memtui.agents.hooks import self_approval
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType, Priority
from memtui.store.entries.milestone_commands import COMMANDS
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.select import Slice
from memtui.store.storage.store import Store

_MOST_FOLDERS = 25
"""Looking through more scopes than this takes longer than parsing."""
_SWEEPING = {"find", "clean", "apply", "patch"}
"""These write files that the command does not name."""


class Stakes:
    def __init__(self, store: Store, command: str, slice_at: Callable[[RepoPath], Slice]) -> None:
        self._store, self._slice_at = store, slice_at
        self._text = command.lower().replace("'", "").replace('"', "").replace("\\\n", "")

    @cached_property
    def _words(self) -> set[str]:
        text = self._text.replace("> /dev/null", "").replace(">/dev/null", "").replace("\\", "/")
        return {word.rpartition("/")[2].removesuffix(".exe") for word in shell.words_in(text)}

    @cached_property
    def may_write(self) -> bool:
        from memtui.agents.calls.programs import WRITERS

        return ">" in self._words or "file]::" in self._text or not self._words.isdisjoint(WRITERS)

    def possible_milestones(self) -> set[str]:
        """Return the milestones of which the command has all the words."""
        words = {word.partition("@")[0].removesuffix(".cmd") for word in self._words} | {"*"}
        return {row[0] for command, row in COMMANDS.items() if words.issuperset(command.split())}

    def are_raised(self, here: RepoPath, named: Sequence[RepoPath]) -> bool:
        """Whether a rule, or the guard on approved memory, could apply to the command."""
        if "memtui" in self._text:
            return True
        places = dict.fromkeys((here, *named))
        if any(self._bears(entry) for place in places for entry in self._slice_at(place).in_force):
            return True
        is_sweeping = not self._words.isdisjoint(_SWEEPING) or pathname.ROOT in named
        is_ours = layout.MEMORY in self._text or any(
            self_approval.is_guarded(place.path) for place in places
        )
        if (is_ours or is_sweeping) and self.may_write:
            return True
        return self._is_in_a_scope(here, [place.path for place in named if place.is_folder])

    def _bears(self, entry: Entry) -> bool:
        if entry.forbid and entry.forbid.get("command"):
            return True
        is_vital = entry.priority == Priority.HIGH and entry.type == EntryType.RULE
        return bool(entry.forbid or is_vital) and self.may_write

    def _is_in_a_scope(self, here: RepoPath, folders: Sequence[str]) -> bool:
        """Whether a rule hangs on a folder that the command's words could spell, or sweep."""
        is_open = any(mark in self._text for mark in "*?[{$`") and self.may_write
        # A backslash is PowerShell's separator, and Bash's escape.
        text = self._text + " " + self._text.replace("\\", "")
        words = " ".join(word.rstrip("/.\\") for word in shell.words_in(text)) + " "
        waiting = [(origin, "", False) for origin in self._store.origins]
        for visited, (origin, scope, is_swept) in enumerate(waiting):
            folder = origin.live_folder(scope)
            files, children = self._store.listing(folder)
            if visited > _MOST_FOLDERS or any(
                map(self._bears, self._store.entries_of(folder, files))
            ):
                return True
            is_swept = is_swept or (scope in folders and self.may_write)
            for name in map(os.path.basename, children):
                below = pathname.join(scope, name)
                spelled = " ".join(shell.words_in(name.lower()))
                is_spelled = spelled in words or pathname.within(here.path, below)
                if name != layout.ARCHIVE and (is_open or is_swept or is_spelled):
                    is_named = f"{spelled} " in words and self.may_write
                    waiting.append((origin, below, is_swept or is_named))
        return False
