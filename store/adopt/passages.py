"""Turns candidates into passages, and works out which of them the store already has."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz import fuzz

from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, is_import
from memtui.store.formats.candidate import Candidate
from memtui.store.formats.discovery import Original
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath, composed
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.text import titles
from memtui.store.text.plain import digest, fold

_REWORDED = 62


@dataclass
class Passage:
    """A candidate with its original, its place, and the key that identifies it."""

    candidate: Candidate
    original: Original
    place: Place
    key: str
    """The same wherever these words stand for this place. Entries keep it in their sources."""
    id: str = ""
    copies: list["Passage"] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    supersedes: list[str] = field(default_factory=list)
    is_retired: bool = False

    @property
    def file(self) -> str:
        """The original's path, or only its name if it lies outside the repository.

        A path outside the repository would reveal whose machine it is on.
        """
        path = self.original.path
        return os.path.basename(path) if os.path.isabs(path) else path

    @property
    def source(self) -> dict[str, str]:
        first, last = self.candidate.first, self.candidate.last
        lines = f"L{first}-L{last}" if last > first else f"L{first}"
        return {"resource": f"{self.file}#{lines}", "digest": self.key}


class Known:
    """An index of entries, of any status, for finding the one that a passage already became."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._by_key: dict[str, Entry] = {}
        self._by_id: dict[str, Entry] = {entry.id: entry for entry in reversed(entries)}
        self._by_words: dict[tuple[Place, str, str], Entry] = {}
        for entry in reversed(entries):
            self._by_words[entry.place, entry.title, entry.body] = entry
            self._by_key[key_of(entry.place, entry.body or entry.title)] = entry
            self._by_key |= {s["digest"]: entry for s in entry.sources if is_import(s)}

    def get(self, passage: Passage) -> Entry | None:
        if passage.candidate.text is not None:
            twin = self._by_id.get(str(passage.candidate.fields["id"]))
            if twin and twin.body == passage.candidate.body:
                return twin
        entry = next(filter(None, map(self._by_key.get, _keys_that_cover(passage))), None)
        if entry or passage.key == key_of(passage.place, passage.candidate.body):
            return entry
        title = str(passage.candidate.fields.get("title", ""))
        return self._by_words.get((passage.place, title, passage.candidate.body))

    def has_id(self, id: str) -> bool:
        return id in self._by_id


def key_of(place: Place, text: str) -> str:
    """Return the digest that identifies this text at this place.

    Bold, backticks, spacing, a first capital and a final full stop do not change it.
    """
    words = fold(re.sub(r"\*\*|`", "", composed(text))).rstrip(".。")
    return digest(f"{place}\n{words[:1].lower()}{words[1:]}".encode(errors="replace"))


def passages(original: Original, candidates: Sequence[Candidate]) -> list[Passage]:
    """The file's candidates that are worth a proposal, each with its place and key."""
    first_titles: dict[str, str] = {}
    found = [_passage(original, candidate, first_titles) for candidate in candidates]
    return [passage for passage in found if not passage.candidate.left_out]


def _passage(original: Original, candidate: Candidate, first_titles: dict[str, str]) -> Passage:
    place = candidate.place or Place.of([RepoPath(original.scope, True)])
    title = candidate.fields.get("title") or candidate.fields.get("id", "")
    key = key_of(place, candidate.body or title)
    if first_titles.setdefault(key, title) != title:  # Under another heading, another point.
        key = key_of(place, f"{title}\n{candidate.body}")
    return Passage(candidate, original, place, key)


def _keys_that_cover(passage: Passage) -> list[str]:
    """Return the passage's key, and the key of the same words in each wider scope."""
    text = passage.candidate.body
    if passage.candidate.text is not None or passage.key != key_of(passage.place, text):
        return [passage.key]
    # A few words take their meaning from where they stand.
    wider = pathname.ancestors(passage.place.scope) if len(text.encode()) > 20 else []
    return [passage.key, *(key_of(Place(scope), text) for scope in wider)]


def new_among(found: Sequence[Passage], known: Known) -> list[Passage]:
    """Give every passage its id, and return those that are new to the store.

    Copies of one point are gathered under the passage with the widest place.
    """
    new: dict[str, Passage] = {}
    for passage in sorted(found, key=lambda p: (len(p.place.scope), bool(p.place.match))):
        twin = next(filter(None, map(new.get, _keys_that_cover(passage))), None)
        if entry := known.get(passage):
            passage.id = entry.id
        elif twin:
            passage.id = twin.id
            twin.copies.append(passage)
        else:
            wanted = passage.candidate.fields.get("id")
            passage.id = wanted if wanted and not known.has_id(wanted) else entry_file.new_id()
            new[passage.key] = passage
    return [passage for passage in found if new.get(passage.key) is passage]


def link(found: Sequence[Passage]) -> None:
    """Fill in each passage's `related` and `supersedes` ids from the names that it refers to."""
    by_name: dict[tuple[str, str], list[Passage]] = {}
    for passage in found:
        for name in set(passage.candidate.names):
            by_name.setdefault((pathname.parent(passage.original.path), name), []).append(passage)
    for passage in found:
        folder = pathname.parent(passage.original.path)
        for relation, names in passage.candidate.links.items():
            for name in names:
                others = [p for p in by_name.get((folder, name), ()) if p is not passage]
                if len(others) != 1:
                    continue
                old, new = (passage, *others) if relation == "superseded_by" else (*others, passage)
                # Dropping a partly superseded decision would lose rules that still hold.
                is_partly = "partly-superseded" in old.candidate.fields.get("tags", ())
                if relation == "related" or is_partly:
                    passage.related.append(others[0].id)
                else:
                    new.supersedes.append(old.id)
                    old.is_retired = True


def still_standing(found: Sequence[Passage], catalog: Catalog) -> set[str]:
    """Return the ids of entries that still have their passage, or a rewording in the Inbox."""
    replaced = {id for proposal in catalog.inbox for id in proposal.supersedes}
    return {passage.id for passage in found} | replaced


def rewordings(
    new: Sequence[Passage], found: Sequence[Passage], catalog: Catalog
) -> dict[str, Entry]:
    """Map the id of each new passage that rewords an earlier import to that import's entry."""
    standing = still_standing(found, catalog)
    gone: dict[str, dict[str, Entry]] = {}
    for entry in (*catalog.live, *catalog.inbox):
        for source in entry.sources:
            if is_import(source) and entry.id not in standing:
                gone.setdefault(cited_file(source.get("resource", "")), {})[entry.id] = entry
    scored = []
    for passage in new:
        title = passage.candidate.fields.get("title") or titles.headline(passage.candidate.body)
        for entry in gone.get(passage.file, {}).values():
            score = _likeness(passage.candidate.body, entry.body)
            if entry.title and entry.title == title:
                score = max(score, _REWORDED)
            if score >= _REWORDED:
                scored.append((score, passage.id, entry))
    pairs: dict[str, Entry] = {}
    for _, id, entry in sorted(scored, key=lambda scoring: -scoring[0]):
        if id not in pairs and entry.id not in standing:
            pairs[id] = entry
            standing.add(entry.id)
    return pairs


def _likeness(one: str, other: str) -> float:
    one, other = one[:3000], other[:3000]
    if min(len(one), len(other)) > 15 and (one in other or other in one):
        return 100
    return fuzz.ratio(one, other)
