"""Ties today's entries to the past: which text was theirs, what it weighed, and what it said."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from memtui.agents.impact import succession
from memtui.agents.impact.past import Past, PastPiece, entry_in, words_of
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.slices import slice_text
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.sessions import in_utc

GONE = ""
"""Stands for the id of text that no live entry has."""


class BackThen:
    def __init__(self, past: Past, entries: Sequence[Entry], catalog: Catalog) -> None:
        self._past, self._catalog = past, catalog
        sections = [entry for entry in entries if entry.in_file]
        self.by_id = {id: s for s in sections if s.in_file for id in s.in_file.other_ids}
        """Today's entries, also by their copies, inner headings, former places and predecessors."""
        self.by_id |= succession.heirs(catalog, entries) | {entry.id: entry for entry in entries}
        self.files = {entry.file for entry in entries}
        self.words_now = {section.id: words_of(section.body) for section in sections}
        self._by_words = {words: id for id, words in reversed(self.words_now.items()) if words}
        self._followed: dict[tuple[str, str, str], str] = {}
        self._held, self._parsed = cache(self._read_held), cache(self._parse)
        self._size, self._words = cache(self._weigh), cache(self._read_words)
        self._pieces = cache(past.pieces)

    def held(self, path: str, at: str, taken: int = 1 << 30) -> dict[str, int]:
        """Return how many of a file's first `taken` bytes were each entry's."""
        return self._held(path, self._past.version(path, at)[0], taken)

    def owners(self, path: str, at: str) -> Iterator[tuple[str, PastPiece]]:
        """Yield each piece of a file, from a time at which it changed, and whose it is today."""
        owner, section = GONE, None
        for piece in self._pieces(path, at):
            if piece.id in self.by_id or piece.section != section or not section:
                owner = self._follow(path, at, piece)
            section = piece.section
            yield owner, piece

    def size(self, id: str, at: str, *, by_name: bool) -> int:
        """Return the bytes of what had this id at a time: today's, unless git has others."""
        path = self._as_named(id).path
        is_same = self._past.is_as_now(path, at)
        return self._size(id, "" if is_same else self._past.version(path, at)[0], by_name)

    def stood(self, entry: Entry, words: str, at: str) -> bool:
        """Whether the entry is known to have had these words, or its present rule, at a time."""
        past, words = self._past, spelled(words)
        if entry.in_file:
            paths = (path for path, _, _ in entry.in_file.spans)
            # It may have been moved since, from the file of a folder above.
            above = (p for p in past.loadable if entry.path.startswith(p[: p.rfind("/") + 1]))
            own = (p for p in above if p.rpartition("/")[2] == entry.path.rpartition("/")[2])
            return any(words in self._words(past.version(p, at)[1]) for p in (*paths, *own))
        since, blob = past.version(entry.path, at)
        then = self._parsed(entry.path, blob)
        is_same_rule = then and entry.forbid and then.forbid == entry.forbid
        if then and then.status == Status.LIVE and (is_same_rule or words in spelled(then.body)):
            return True
        # Git has no personal or uncommitted entry. A source's stamp is from another repository.
        approved = "" if entry.is_from_source else in_utc((entry.verified or {}).get("at", ""))
        return bool(approved) and since < approved <= at and words in spelled(entry.body)

    def _read_held(self, path: str, at: str, taken: int) -> dict[str, int]:
        sizes = Counter[str]()
        for owner, piece in self.owners(path, at):
            sizes[owner] += max(min(piece.end, taken) - piece.start, 0)
        return dict(+sizes)

    def _follow(self, path: str, at: str, piece: PastPiece | None) -> str:
        """Follow a piece from one version to the next, as long as its heading or its words stay."""
        owner, trail = GONE, []
        while piece:
            if (key := (path, at, piece.id)) in self._followed:
                owner = self._followed[key]
                break
            trail.append(key)
            entry = self.by_id.get(piece.id)
            owner = entry.id if entry else self._by_words.get(piece.words, GONE)
            if owner or not (at := self._past.next_change(path, at)):
                break
            later = self._pieces(path, at)
            same = [own for own in later if own.id == piece.id]
            same = same or [own for own in later if own.words == piece.words != ""]
            piece = same[0] if same else None
        self._followed |= dict.fromkeys(trail, owner)
        return owner

    def _as_named(self, id: str) -> Entry:
        """Return the entry with this very id, though it may have been superseded."""
        return entry if (entry := self.by_id[id]).id == id else self._catalog.by_id.get(id, entry)

    def _weigh(self, id: str, at: str, by_name: bool) -> int:
        entry = self._as_named(id)
        if not entry.in_file:
            entry = self._parsed(entry.path, self._past.version(entry.path, at)[1]) or entry
        elif at and not by_name and (size := self.held(entry.path, at).get(entry.id)):
            return size
        return len(slice_text.item(entry, by_name).encode())

    def _parse(self, path: str, blob: str) -> Entry | None:
        return entry_in(path, self._past.data(blob))

    def _read_words(self, blob: str) -> str:
        return spelled(self._past.data(blob).decode(errors="replace"))


def spelled(text: str) -> str:
    """Return a text's words alone, so that wrapping and emphasis make no difference."""
    return " " + " ".join(re.findall(r"\w+", text)) + " "
