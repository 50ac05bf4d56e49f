"""Turns candidates into passages, and works out which of them the store already has."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, is_import
from memtui.store.formats.candidate import Candidate
from memtui.store.formats.discovery import Original
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath, composed
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.text import titles
from memtui.store.text.plain import digest, fold
from memtui.store.text.similarity import ALIKE, likeness, same, wording


@dataclass
class Passage:
    """A candidate with its original, its place, and the key that identifies it."""

    candidate: Candidate
    original: Original
    place: Place
    key: str
    """A loose digest of its words and place. Entries keep it in their sources."""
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

    @cached_property
    def fields(self) -> Mapping[str, Any]:
        """The keys that its entry would have."""
        if self.candidate.text is None:
            return self.candidate.fields
        exported = entry_file.parse(f"{layout.INBOX}/new.md", self.candidate.text)
        return {**exported._asdict(), **self.candidate.fields}

    @property
    def title(self) -> str:
        return str(self.fields.get("title") or "")

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for two passages only if one entry can stand for both."""
        body, fields = self.candidate.body, self.fields
        heading = _heading(self.title, body)
        keys = (fields.get(key) or None for key in ("id", "type", "why", "when", "forbid"))
        return self.place, heading, wording(body or self.title), *map(repr, keys)

    @property
    def source(self) -> dict[str, str]:
        first, last = self.candidate.first, self.candidate.last
        lines = f"L{first}-L{last}" if last > first else f"L{first}"
        return {"resource": f"{self.file}#{lines}", "digest": self.key}


class Known:
    """An index of entries, of any status, for finding the one that a passage already became."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._by_id: dict[str, Entry] = {entry.id: entry for entry in reversed(entries)}
        self._by_key: dict[str, list[Entry]] = {}
        self._by_words: dict[tuple[Place, object, str], Entry] = {}
        for entry in entries:
            said = _heading(entry.title, entry.body), wording(entry.body or entry.title)
            self._by_words.setdefault((entry.place, *said), entry)
            for source in filter(is_import, entry.sources):
                self._by_key.setdefault(source["digest"], []).append(entry)

    def get(self, passage: Passage) -> Entry | None:
        body, title, place = passage.candidate.body, passage.title, passage.place
        if passage.candidate.text is not None:
            twin = self._by_id.get(str(passage.candidate.fields["id"]))
            if twin and twin.body == body:
                return twin
        # Which of two passages with equal words has which key depends on their order in the file.
        for key in (passage.key, key_of(place, body), key_of(place, f"{title}\n{body}")):
            for entry in self._by_key.get(key, ()):
                if _came_from(passage, entry):
                    return entry
        twin = self._by_words.get((place, _heading(title, body), wording(body or title)))
        return twin if twin and not _adds_to(twin, passage) else None

    def has_id(self, id: str) -> bool:
        return id in self._by_id


def _heading(title: str, body: str) -> tuple[str, ...]:
    """What a title says beyond the body's own opening."""
    context, _, body_leads = titles.parts(title, body)
    return tuple(map(wording, (context if body_leads else title).split(titles.CRUMB)))


def _came_from(passage: Passage, entry: Entry) -> bool:
    """Whether an entry that holds the passage's key was made from it, and perhaps edited since.

    A key alone cannot tell: it leaves out headings, `**`, backticks and the spacing of code.
    """
    body, title = passage.candidate.body, passage.title
    is_edited = key_of(passage.place, entry.body) != key_of(passage.place, body)
    if not (is_edited or same(entry.body, body)):
        return False
    if entry.title == title or _heading(entry.title, entry.body) == _heading(title, body):
        return True
    # Import ends a title with the body's opening, so one that ends otherwise is a person's.
    return titles.parts(title, body)[2] and not entry.body_leads


def _adds_to(entry: Entry, passage: Passage) -> bool:
    """Whether a passage with the entry's words also brings a reason, a task or a ban."""
    why, when, forbid = (passage.fields.get(key) for key in ("why", "when", "forbid"))
    return bool(
        (why and not same(why, entry.why))
        or set(when or ()) != set(entry.when)
        or (forbid and forbid != entry.forbid)
    )


def key_of(place: Place, text: str) -> str:
    """Return the digest by which an imported entry is looked up.

    Stores hold these, so it cannot change. Texts that differ can share one.
    """
    words = fold(re.sub(r"\*\*|`", "", composed(text))).rstrip(".。")
    return digest(f"{place}\n{words[:1].lower()}{words[1:]}".encode(errors="replace"))


def passages(original: Original, candidates: Sequence[Candidate]) -> list[Passage]:
    """The file's candidates that are worth a proposal, each with its place and key."""
    first_titles: dict[str, str] = {}
    return [_passage(original, candidate, first_titles) for candidate in candidates]


def _passage(original: Original, candidate: Candidate, first_titles: dict[str, str]) -> Passage:
    place = candidate.place or Place.of([RepoPath(original.scope, True)])
    title = candidate.fields.get("title") or candidate.fields.get("id", "")
    key = key_of(place, candidate.body or title)
    if first_titles.setdefault(key, title) != title:  # Under another heading, another point.
        key = key_of(place, f"{title}\n{candidate.body}")
    return Passage(candidate, original, place, key)


def new_among(found: Sequence[Passage], known: Known) -> list[Passage]:
    """Give every passage its id, and return those that are new to the store.

    Copies of one point are gathered under the first of them.
    """
    new: dict[tuple[object, ...], Passage] = {}
    for passage in found:
        if entry := known.get(passage):
            passage.id = entry.id
        elif (twin := new.setdefault(passage.identity, passage)) is not passage:
            passage.id = twin.id
            twin.copies.append(passage)
        else:
            wanted = passage.candidate.fields.get("id")
            passage.id = wanted if wanted and not known.has_id(wanted) else entry_file.new_id()
    return list(new.values())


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
            score = likeness(passage.candidate.body, entry.body)
            if entry.title and entry.title == title:
                score = max(score, ALIKE)
            if score >= ALIKE:
                scored.append((score, passage.id, entry))
    pairs: dict[str, Entry] = {}
    for _, id, entry in sorted(scored, key=lambda scoring: -scoring[0]):
        if id not in pairs and entry.id not in standing:
            pairs[id] = entry
            standing.add(entry.id)
    return pairs
