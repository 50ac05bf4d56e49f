"""Tells exactly which entries some loaded files hold, and in which wording."""

from collections.abc import Iterable
from functools import cached_property
from zlib import crc32

from memtui.agents.hooks.already_loaded import LoadedFile
from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.formats import host_text
from memtui.store.light import TYPE_CHECKING
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache
from memtui.store.text.plain import digest, read_bytes

if TYPE_CHECKING:
    from memtui.store.formats.stated import Stated

_MOST_BYTES = 1024 * 1024
_MOST_PARSED = 128 * 1024
"""Parsing more of a team's own text than this could use up a hook's time."""


class HostKnowledge:
    """What a host knows from these files. One that has changed since it was loaded is ignored."""

    def __init__(self, repository: Repository, files: Iterable[LoadedFile]) -> None:
        self._repository = repository
        self._tokens: set[str] = set()
        self._lines: dict[str, int] = {}
        """How many lines of each file the host took in."""
        self._own_texts: list[tuple[tuple[str, str], str, int]] = []
        """Each file's names, its text outside the block, and the lines taken in."""
        for file in files:
            with tolerating(OSError, Refusal):
                if file.is_on_disk(repository):
                    data = read_bytes(repository.locate(file.path), _MOST_BYTES)
                    if file.is_on_disk(repository):
                        self._take(file, data)
        self._ids = {token.partition(":")[0] for token in self._tokens}

    def has(self, entry: Entry, *, is_offered: bool) -> bool:
        """Whether it has this version of the entry: in full, or by name if only that is due."""
        if entry.in_file:
            return any(last <= self._lines.get(path, 0) for path, _, last in entry.in_file.spans)
        if self._states(entry):
            return True
        return is_offered == entry.may_be_offered and self._has_item(entry)

    def has_any_version(self, entry: Entry) -> bool:
        return entry.id in self._ids or self._states(entry)

    def has_only_another_version(self, entry: Entry) -> bool:
        return entry.id in self._ids and not self._has_item(entry)

    def _states(self, entry: Entry) -> bool:
        return any(entry in passages for passages in self._stated)

    def _has_item(self, entry: Entry) -> bool:
        if entry.id not in self._ids:
            return False
        from memtui.store.sync import shaping

        return f"{entry.id}:{shaping.version(entry)}" in self._tokens or any(
            f"{entry.id}:{shaping.item(entry, says_globs=says).early_digest}" in self._tokens
            for says in (True, False)
        )

    def _take(self, file: LoadedFile, data: bytes) -> None:
        text, taken = host_text.as_read(data), host_text.as_read(data[: file.taken])
        has_block = host_text.BEGIN in text or host_text.END in text
        own = self._take_block(text, taken, file) if has_block else text
        lines = taken.count("\n") + (file.taken == file.size)
        names = (file.path, self._repository.resolve(self._repository.locate(file.path)).path)
        self._lines |= dict.fromkeys(names, lines)
        if own.strip() and len(own) <= _MOST_PARSED:
            self._own_texts.append((names, own, lines))

    def _take_block(self, text: str, taken: str, file: LoadedFile) -> str:
        """Note the items that the host took in, and return the text without its block."""
        from memtui.store.formats import managed_block

        at = (managed_block.span(text) or (0, 0))[0]
        for item in managed_block.read(text):
            if item.text and not item.is_edited:
                if file.taken < file.size and (at := taken.find(item.text, at)) < 0:
                    break
                self._tokens.add(f"{item.id}:{item.version}" if item.version else item.token)
        return managed_block.blanked(text)

    @cached_property
    def _stated(self) -> list["Stated"]:
        """What the files say in their own words. Sections need none of it."""
        from memtui.store.formats.stated import Stated

        found = []
        for names, text, lines in self._own_texts:
            with tolerating(OSError, Refusal):
                found.append(Stated(names, self._passages(names[0], text, lines)))
        return found

    def _passages(self, path: str, text: str, lines: int) -> dict[str, bool]:
        """Return the passages that end within so many lines. The parser is slow to load."""
        name, state = f"passages-{crc32(ascii(path).encode()):x}", (digest(text.encode()), lines)
        found: dict[str, bool] | None = cache.read(self._repository, name, state)
        if found is None:
            from memtui.store.formats import documents, stated

            def exists(other: str) -> bool:
                return bool(host_text.text_of(self._repository, other))

            candidates = documents.read(path, text, exists).candidates
            found = stated.passages(text, [c for c in candidates if c.last <= lines])
            cache.write(self._repository, name, found, state)
        return found
