"""Notices when an entry that an agent was given is archived, superseded or reworded."""

import os
import time
from collections.abc import Iterable
from zlib import crc32

from memtui.agents.hooks.recall import State
from memtui.store.entries.entry import Entry
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.slices.select import Slice, SliceReader
from memtui.store.storage.parse_cache import TRUSTED_AFTER_NS, changed_ns
from memtui.store.text.plain import shorten

REWORDED = "The earlier wording of “{}” ({}) no longer applies."
_RETIRED = "“{}” ({}) no longer applies: it was {}."


class Withdrawals:
    """Watches the folders of the entries that one agent was given, by a hook or by its host."""

    def __init__(self, reader: SliceReader, state: State) -> None:
        self._reader = reader
        self._given: dict[str, list[str]] = state.setdefault("given", {})
        """By id: its scope, a checksum of its wording, and its headline."""
        self._watched: dict[str, list[int]] = state.setdefault("watched", {})
        """By folder: when it last changed, and a checksum of its entries."""

    def watch(self, entries: Iterable[Entry]) -> None:
        scopes = set()
        for entry in entries:
            self._given[entry.id] = [entry.scope, _wording(entry), shorten(entry.headline, 60)]
            scopes.add(entry.scope)
            if entry.in_file and (key := f"{layout.DOCUMENTS}/{entry.scope}") not in self._watched:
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
                scopes = {up for at, _, _ in self._given.values() for up in pathname.ancestors(at)}
                self._watched |= {origin.live_folder(scope): [0, 0] for scope in scopes}
        has_news = False
        for folder, (stamp, checksum) in self._watched.items():
            now = self._stamp(folder)
            if is_thorough or not stamp or stamp != now or folder in self._reader.folders:
                self._watched[folder] = [now, self._checksum(folder)]
                has_news = has_news or self._watched[folder][1] != checksum
        return has_news

    def take(self) -> tuple[dict[str, str], list[Entry]]:
        """Stop watching what no longer applies. Return a line for each, and the newer entries."""
        scopes: dict[str, list[str]] = {}
        for id, (scope, _, _) in self._given.items():
            scopes.setdefault(scope, []).append(id)
        lines: dict[str, str] = {}
        newer: list[Entry] = []
        for scope, ids in scopes.items():
            found = self._reader.slice_at(RepoPath(scope, True))
            live = {entry.id: entry for entry in found.entries}
            said = {_wording(entry) for entry in found.entries}
            aside = {
                entry.id for entry, _ in found.aside if entry.in_file and not entry.is_shadowed
            }
            # A file that cannot be read for the moment may well be the one that is missing.
            is_sure = not any(entry.scope == scope for entry in found.withheld)
            for id in ids:
                _, wording, headline = self._given[id]
                if id in live and _wording(live[id]) != wording:
                    lines[id] = REWORDED.format(headline, id)
                    newer.append(live[id])
                elif id not in live and id not in aside and wording not in said and is_sure:
                    lines[id] = retirement(id, headline, found)
                    newer += [entry for entry in found.entries if id in entry.supersedes]
        for id in lines:
            del self._given[id]
        return lines, newer

    def _stamp(self, folder: str) -> int:
        """Return when the folder changed, or 0 if that is so recent that it may not move again."""
        try:
            changed = changed_ns(os.stat(self._reader.store.repository.locate(folder)))
        except OSError:
            return 0
        return changed if changed < time.time_ns() - TRUSTED_AFTER_NS else 0

    def _checksum(self, folder: str) -> int:
        if folder.startswith(layout.DOCUMENTS):
            sections = self._reader.sections_above(folder.partition("/")[2])[0]
            return crc32("".join([e.digest * (1 + e.is_uncommitted) for e in sections]).encode())
        entries = self._reader.entries_in(folder)
        # The team can settle a copy, which leaves its file as it is.
        fates = [f"{e.borrowed['has_ended']}{e.borrowed['version']}" for e in entries if e.borrowed]
        return crc32("".join([entry.digest for entry in entries] + fates).encode())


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


def _wording(entry: Entry) -> str:
    said = (entry.title, entry.body, entry.why, entry.ruled_out, entry.match)
    return f"{crc32(ascii(said).encode()):x}"
