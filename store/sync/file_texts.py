"""Reads the agents' own files as a change has them so far, and says what they already state."""

import os
from contextlib import suppress
from functools import cache
from stat import S_ISREG

from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.formats import documents, host_text, managed_block, stated
from memtui.store.formats.stated import Stated
from memtui.store.repo import pathname
from memtui.store.storage.change import Change
from memtui.store.storage.parse_cache import MAX_FILE_BYTES
from memtui.store.sync import sync_targets
from memtui.store.text.plain import read_bytes


class FileTexts:
    def __init__(self, change: Change) -> None:
        self._change, self.repository = change, change.repository
        self._inner_repository = cache(self.repository.inner_repository)
        self._real: dict[str, str] = {}
        self._stated: dict[str, Stated] = {}

    def real(self, name: str) -> str:
        """Return the path with its links resolved, or "" if it leads out of the repository."""
        if name not in self._real:
            self._real[name] = self._resolved(name)
        return self._real[name]

    def _resolved(self, name: str) -> str:
        path, (folder, _, own) = self.repository.locate(name), name.rpartition("/")
        # A plain file lies where its folder does, which need be looked up only once.
        is_plain = own.endswith(".md") and not (os.path.islink(path) or os.path.isdir(path))
        if is_plain and folder and (above := self.real(folder)):
            return f"{above}/{own}"
        # Not `Repository.resolve`: to that a backslash in a folder's name is a separator.
        return self.repository.real(path) or ""

    def why_not_ours(self, path: str) -> str:
        """Return a note if the file would be part of another repository, or else ""."""
        inner = self._inner_repository(pathname.parent(self.real(path)))
        return inner and f"{inner}/ is another repository, so sync writes nothing in it."

    def is_file(self, path: str) -> bool:
        return os.path.isfile(self.repository.locate(path)) and bool(self.real(path))

    def is_synced(self, path: str) -> bool:
        """Whether it is a plain file with a block, not yet touched by this change.

        This is quick, because it does not follow each folder on the way as `text` does.
        """
        on_disk = self.repository.locate(path)
        with suppress(OSError, Refusal):
            if path not in self._change.edits and S_ISREG(os.lstat(on_disk).st_mode):
                return host_text.BEGIN.encode() in read_bytes(on_disk, MAX_FILE_BYTES)
        return False

    def before(self, path: str) -> str:
        """Return the file's text as it was before this change."""
        return host_text.text_of(self.repository, path).replace("\r\n", "\n")

    def data(self, path: str) -> bytes:
        """Return the file's bytes; empty if it is not in the repository."""
        if not self.is_file(path):
            return b""
        return self._change.content(self.real(path)) or b""

    def text(self, path: str) -> str:
        return self.data(path).decode(errors="replace")

    def included_by(self, path: str) -> list[str]:
        """Return the files that every reader of this one loads with it."""
        if path.endswith("AGENTS.md"):  # Not all of its readers follow includes.
            return []
        return host_text.sure_includes(path, managed_block.blanked(self.text(path)))

    def states(self, path: str, entry: Entry) -> bool:
        """Whether the file's own text, outside the block, says just what the entry does."""
        if path not in self._stated:
            passages = {}
            with suppress(Refusal):  # What cannot be read states nothing.
                passages = self._passages(path)
            self._stated[path] = Stated((path, self.real(path)), passages)
        return entry in self._stated[path]

    def _passages(self, path: str) -> dict[str, bool]:
        text = managed_block.blanked(host_text.as_read(self.data(path)))
        if not text.strip():
            return {}
        if self.real(path) == self.real(sync_targets.LISTS["decisions"][0]):
            from memtui.store.formats import decision_records

            reading = decision_records.read_log(text)
        elif self.real(path) == self.real(sync_targets.LISTS["docs-memory"][0]):
            from memtui.store.formats import docs_memory

            reading = docs_memory.read_facts(text)
        else:
            reading = documents.read(path, text, lambda name: bool(self.data(name)))
        return stated.passages(text, reading.candidates)
