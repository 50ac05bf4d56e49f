"""Notices when an entry that an agent was given is archived, superseded, reworded or moved."""

import os
import time
from collections.abc import Callable, Iterable
from zlib import crc32

from memtui.agents.hooks.recall import State
from memtui.store.entries.entry import Entry
from memtui.store.light import Any, NamedTuple
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.select import Slice, SliceReader
from memtui.store.storage.parse_cache import TRUSTED_AFTER_NS, changed_ns
from memtui.store.text.plain import shorten

REWORDED = "The earlier wording of “{}” ({}) no longer applies."
_RETIRED = "“{}” ({}) no longer applies: it was {}."


class Given(NamedTuple):
    """What is remembered of an entry, to tell what has become of it."""

    scope: str
    wording: str
    headline: str
    body: str = ""
    """Like `wording`, a checksum."""
    size: int = 0
    path: str = ""
    title: str = ""
    """Both are a section's only."""


class Withdrawals:
    """Watches the folders of the entries that one agent was given, by a hook or by its host."""

    def __init__(self, reader: SliceReader, state: State) -> None:
        self._reader = reader
        self._given: dict[str, list[Any]] = state.setdefault("given", {})
        """By id, the values of a `Given`."""
        self._watched: dict[str, list[int]] = state.setdefault("watched", {})
        """By folder: when it last changed, and a checksum of its entries."""
        self._sent: dict[str, str] = state.setdefault("sent", {})
        """Holds "" for each id that the agent was told no longer applies."""

    def watch(self, entries: Iterable[Entry]) -> None:
        scopes = set()
        for entry in entries:
            was = [entry.scope, wording_of(entry), shorten(entry.headline, 60)]
            section = [entry.path, entry.title] if entry.in_file else []
            self._given[entry.id] = [*was, checksum(entry.body), len(entry.body), *section]
            scopes.add(entry.scope)
            # An import gives way to its section once that is reworded.
            follows_file = entry.in_file or any("section" in source for source in entry.sources)
            if follows_file and (key := f"{layout.DOCUMENTS}/{entry.scope}") not in self._watched:
                self._watched[key] = [0, self._checksum(key)]
        for scope in {above for own in scopes for above in pathname.ancestors(own)}:
            for origin in self._reader.store.origins:
                if (folder := origin.live_folder(scope)) not in self._watched:
                    self._watched[folder] = [self._stamp(folder), self._checksum(folder)]

    def has_news(self, *, is_thorough: bool) -> bool:
        """Whether a watched folder's entries have changed since the last look.

        A folder's time shows every change but an edit in place, so only a thorough look reads all.
        """
        for origin in self._reader.store.my_origins:
            if origin.root not in self._watched:  # It is new, and may shadow what was given.
                scopes = {up for at, *_ in self._given.values() for up in pathname.ancestors(at)}
                self._watched |= {origin.live_folder(scope): [0, 0] for scope in scopes}
        has_news = False
        for folder, (stamp, before) in self._watched.items():
            now = self._stamp(folder)
            if is_thorough or not stamp or stamp != now or folder in self._reader.folders:
                self._watched[folder] = [now, self._checksum(folder)]
                has_news = has_news or self._watched[folder][1] != before
        return has_news

    def take(
        self, news: Callable[[str, Given, Slice], tuple[str, list[Entry]]]
    ) -> tuple[dict[str, str], list[Entry]]:
        """Stop watching what no longer applies. Return a line for each, and the newer entries.

        `news` gives both for an entry that its slice lacks. One that is back counts as newer.
        """
        scopes: dict[str, list[str]] = {}
        for id, (scope, *_) in self._given.items():
            scopes.setdefault(scope, []).append(id)
        lines: dict[str, str] = {}
        newer: list[Entry] = []
        for scope, ids in scopes.items():
            found = self._reader.slice_at(RepoPath(scope, True))
            live = {entry.id: entry for entry in found.entries}
            newer += [entry for id, entry in live.items() if self._sent.get(id) == ""]
            for id in ids:
                was = Given(*self._given[id])
                if below := _grown_under(id, was, found):
                    newer += below
                elif id not in live:
                    line, heirs = news(id, was, found)
                    lines |= {id: line} if line else {}
                    newer += heirs
                elif wording_of(live[id]) != was.wording:
                    lines[id] = REWORDED.format(was.headline, id)
                    newer.append(live[id])
        self.forget(lines)
        return lines, newer

    def forget(self, ids: Iterable[str]) -> None:
        for id in ids:
            del self._given[id]

    def _stamp(self, folder: str) -> int:
        """Return when the folder changed, or 0 if that is so recent that it may not move again."""
        try:
            changed = changed_ns(os.stat(self._reader.store.repository.locate(folder)))
        except OSError:
            return 0
        return changed if changed < time.time_ns() - TRUSTED_AFTER_NS else 0

    def _checksum(self, folder: str) -> int:
        if folder.startswith(layout.DOCUMENTS):
            sections, unread = self._reader.sections_above(folder.partition("/")[2])
            digests = "".join([e.digest * (1 + e.is_uncommitted) for e in sections])
            return crc32(digests.encode(), unread)
        entries = self._reader.entries_in(folder)
        # The team can settle a copy, which leaves its file as it is.
        fates = [f"{e.borrowed['has_ended']}{e.borrowed['version']}" for e in entries if e.borrowed]
        return crc32("".join([entry.digest for entry in entries] + fates).encode())


def _grown_under(id: str, was: Given, found: Slice) -> list[Entry]:
    """Return the text that now stands under a heading that had none, and so has lost no words."""
    if was.size or not was.path:
        return []
    from memtui.store.text.titles import CRUMB

    return [
        entry
        for entry in found.entries
        if entry.in_file
        and entry.body
        and entry.path == was.path
        and (
            id in (entry.id, *entry.in_file.other_ids) or entry.title.startswith(was.title + CRUMB)
        )
    ]


def retirement(id: str, headline: str, found: Slice) -> str:
    """Return the line for an entry that is no longer live in this slice."""
    is_shadowed = any(entry.id == id and entry.is_shadowed for entry, _ in found.aside)
    if is_shadowed or any(id in entry.supersedes for entry in found.entries):
        return _RETIRED.format(headline, id, "replaced")
    if any(entry.id == id for entry in found.archived):
        return _RETIRED.format(headline, id, "archived")
    return _RETIRED.format(headline, id, "removed, or moved to other paths")


def is_still_said(entry: Entry, found: Slice) -> bool:
    """Whether a live entry of the slice has the same wording as this archived one."""
    return any(live.body == entry.body and live.title == entry.title for live in found.entries)


def wording_of(entry: Entry) -> str:
    return checksum((entry.title, entry.body, entry.why, entry.ruled_out, entry.match))


def checksum(said: object) -> str:
    return f"{crc32(ascii(said).encode()):x}"
