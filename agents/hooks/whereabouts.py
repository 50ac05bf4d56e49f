"""Works out what has become of an entry that an agent was given, and that its slice now lacks."""

import time
from collections.abc import Iterator
from functools import cached_property

from memtui.agents.hooks.withdrawals import REWORDED, Given, checksum, retirement, wording_of
from memtui.store.entries.borrowed import stands_in_for
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.formats import host_text
from memtui.store.slices import copies
from memtui.store.slices.select import Slice, SliceReader
from memtui.store.text.plain import shorten
from memtui.store.text.titles import CRUMB

_SECONDS = 2
"""How long the documents are searched, and then the store. The host is waiting."""


class Whereabouts:
    def __init__(self, reader: SliceReader) -> None:
        self._reader = reader
        self.moved: list[Entry] = []
        """The entries that were found at other paths, or under other ids."""
        self.renamed: list[str] = []
        """The ids whose words still apply, and are now to be watched under another."""

    def news(self, id: str, was: Given, found: Slice) -> tuple[str, list[Entry]]:
        """Return the line to tell, or "" if it still applies, and the entries in its place."""
        reworded, gone = REWORDED.format(was.headline, id), retirement(id, was.headline, found)
        # A file that cannot be read for the moment may well be the one that is missing.
        is_unread = any(e.scope == was.scope or e.path == was.path for e in found.withheld)
        if is_unread or (was.path and self._reader.store.documents.are_unknown):
            return "", []
        if same := [entry for entry in found.entries if _says(entry, id, was)]:
            if was.path and same[0].in_file and len(same[0].body) == was.size:
                self.moved.append(same[0])
                self.renamed.append(id)
            return "", []
        if parts := self._cut_up(was, found):
            self.moved += parts
            self.renamed.append(id)
            return "", []
        heirs = [entry for entry in found.entries if id in entry.supersedes]
        if heirs or any(entry.id == id for entry in found.archived):
            return gone, heirs
        for entry, _ in found.aside:
            if entry.id == id or (entry.in_file and _is_made_of(entry, id, was)):
                if entry.is_shadowed:
                    return gone, [e for e in found.entries if stands_in_for(e, entry)]
                if not (entry.in_file or self._is_for_its_host(entry)):
                    return gone, []
                if entry.in_file:
                    imports = [e for e in found.entries if _is_import_of(e, entry)]
                    same = [e for e in imports if e.body == entry.body]
                    return reworded * bool(same), same
                sections = self._reader.sections_above(was.scope)[0]
                if not copies.overruled([entry], sections):
                    return "", []
                return reworded, [e for e in found.entries if _is_import_of(entry, e)]
        if newer := [entry for entry in found.entries if _is_made_of(entry, id, was)]:
            return reworded, newer
        everywhere = self._sections or ()
        there = [e for e in everywhere if e.id == id or _has_taken_in(e, id) or _says(e, id, was)]
        if not (there and was.path):
            there += [e for e in self._stored if e.id == id or _says(e, id, was)]
        if any(self._is_for_its_host(e) and e.place.reaches(found.repo_path) for e in there):
            # It is one of the documents that a slice only counts.
            is_same = any(e.is_uncommitted or _says(e, id, was) for e in there)
            return ("", []) if is_same else (reworded, there)
        if there := [entry for entry in there if self._is_for_its_host(entry)]:
            self.moved += there
            places = shorten(", ".join(dict.fromkeys(map(_where, there))), 200)
            line = f"“{was.headline}” ({id}) now applies only to {places}."
            return line if any(_says(e, id, was) for e in there) else f"{reworded} {line}", []
        return "" if found.on_request and self._sections is None else gone, []

    def _cut_up(self, was: Given, found: Slice) -> list[Entry]:
        """Return the sections that a given one is now, if a file has its text word for word."""
        sections = [entry for entry in found.entries if entry.in_file and entry.body]
        for path in dict.fromkeys(entry.path for entry in sections if was.path and was.size):
            text = host_text.text_of(self._reader.store.repository, path).replace("\r\n", "\n")
            for passage in _passages(text, was.size):
                if checksum(passage) == was.body:
                    parts = [e for e in sections if e.path == path and e.body in passage]
                    return parts if parts[1:] else []
        return []

    def _is_for_its_host(self, entry: Entry) -> bool:
        return not entry.agents or self._reader.audience.host in entry.agents

    @cached_property
    def _sections(self) -> list[Entry] | None:
        """The sections of every folder, or None if there is no time to read them."""
        documents = self._reader.store.documents
        return documents.all() if documents.parse_within(_SECONDS) else None

    @cached_property
    def _stored(self) -> list[Entry]:
        """The live entries of every folder, as far as there is time to read them."""
        store, deadline = self._reader.store, time.monotonic() + _SECONDS
        found: list[Entry] = []
        for _, entries in (own for origin in store.origins for own in store.walk(origin.root)):
            found += [e for e in entries if e.status == Status.LIVE and not e.borrowed]
            if time.monotonic() > deadline:
                break
        store.parse_cache.save()
        return found


def _says(entry: Entry, id: str, was: Given) -> bool:
    """Whether it has the words that were given: alone, or as a subheading's in a larger section."""
    if _has_taken_in(entry, id) and was.body in map(checksum, _passages(entry.body, was.size)):
        return True
    if was.body and len(entry.body) != was.size:  # This spares nearly every checksum.
        return False
    if wording_of(entry) == was.wording:
        return True
    is_section = entry.in_file or was.path  # The headings above its own are its file's.
    is_named_alike = shorten(entry.headline, 60) == was.headline or CRUMB not in was.title
    return bool(is_section and is_named_alike and was.size) and checksum(entry.body) == was.body


def _is_made_of(entry: Entry, id: str, was: Given) -> bool:
    """Whether it is that section under another heading, joined to others, or a part of it."""
    if not (entry.in_file and entry.path == was.path):
        return False
    is_part = CRUMB in was.title and entry.title.startswith(was.title + CRUMB)
    return (
        is_part
        or _has_taken_in(entry, id)
        or (0 < was.size == len(entry.body) and checksum(entry.body) == was.body)
    )


def _is_import_of(entry: Entry, section: Entry) -> bool:
    ids = (section.id, *section.in_file.other_ids) if section.in_file else ()
    return any(source.get("section") in ids for source in entry.sources)


def _has_taken_in(entry: Entry, id: str) -> bool:
    return bool(entry.in_file and id in entry.in_file.other_ids)


def _passages(text: str, size: int) -> Iterator[str]:
    """Yield each run of whole lines that has this many characters."""
    start = 0
    for line in text.split("\n"):
        if text[start + size : start + size + 1] in ("", "\n"):
            yield text[start : start + size]
        start += len(line) + 1


def _where(entry: Entry) -> str:
    return str(entry.place) if entry.match else f"{entry.scope}/"
