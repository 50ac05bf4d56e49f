"""Turns candidates into passages, and works out which of them the store already has."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from memtui.store.entries import entry_file, section_ids
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, is_import
from memtui.store.entries.kinds import Status
from memtui.store.formats import audience
from memtui.store.formats.candidate import Candidate
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath, composed
from memtui.store.repo.place import Place
from memtui.store.text import titles
from memtui.store.text.plain import digest, fold
from memtui.store.text.similarity import same, wording


@dataclass
class Passage:
    """A candidate with its original, its place, and the key that identifies it."""

    candidate: Candidate
    original: Original
    place: Place
    key: str
    """What entries keep in their sources: a section's digest, or else `key_of` its words."""
    id: str = ""
    copies: list["Passage"] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    supersedes: list[str] = field(default_factory=list)
    is_retired: bool = False
    brought_by: str = ""
    """The path of the chosen file that it is in, or that includes its file."""
    widens: Entry | None = None
    """An entry with its words that is not for all of its hosts."""
    is_mine: bool = False
    """It comes from the home folder, or from a file that git ignores."""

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
    def hosts(self) -> tuple[str, ...]:
        """The hosts that it or any copy of it is for. Empty for all."""
        return audience.union(copy.fields.get("agents", ()) for copy in (self, *self.copies))

    @cached_property
    def section_id(self) -> str:
        section = self.candidate.section
        return section_ids.of(self.file, section.anchor) if section else ""

    def is_narrower_than(self, entry: Entry) -> bool:
        """Whether the entry reaches further than the globs of this passage's rule file."""
        scope, match = self.place
        is_within = pathname.within(entry.scope, scope) and (not match or entry.match == match)
        return self.original.kind == FileKind.RULE_FILE and not is_within

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for two passages only if one entry can stand for both."""
        body, fields = self.candidate.body, self.fields
        keys = (fields.get(key) or None for key in ("id", "type", "why", "when", "forbid"))
        return self.place, *_said(self.title, body), *map(repr, keys)

    @property
    def source(self) -> dict[str, str]:
        first, last = self.candidate.first, self.candidate.last
        lines = f"L{first}-L{last}" if last > first else f"L{first}"
        source = {"resource": f"{self.file}#{lines}", "digest": self.key}
        return source | ({"section": self.section_id} if self.section_id else {})


class Known:
    """An index of entries, of any status, for finding the one that a passage already became."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._by_id: dict[str, Entry] = {entry.id: entry for entry in reversed(entries)}
        self._by_key: dict[str, list[Entry]] = {}
        self._by_place: dict[Place, list[Entry]] = {}
        self._by_words: dict[Place, dict[object, Entry]] = {}
        # A file can go back to what it once said, and that is a new version too.
        earlier = {
            id
            for entry in entries
            if entry.status in (Status.LIVE, Status.ARCHIVED)
            for id in entry.supersedes
            if id in self._by_id and _sections(entry) & _sections(self._by_id[id])
        }
        for entry in (entry for entry in entries if entry.id not in earlier):
            self._by_place.setdefault(entry.place, []).append(entry)
            for source in filter(is_import, entry.sources):
                self._by_key.setdefault(source["digest"], []).append(entry)

    def get(self, passage: Passage) -> Entry | None:
        body, title, place = passage.candidate.body, passage.title, passage.place
        if passage.candidate.text is not None:
            twin = self._by_id.get(str(passage.candidate.fields["id"]))
            if twin and twin.body == body:
                return twin
        if passage.section_id:
            for entry in self._by_key.get(passage.key, ()):
                if _is_copy_of_section(entry, passage) and not passage.is_narrower_than(entry):
                    return entry
        # Which of two passages with equal words has which key depends on their order in the file.
        for key in (key_of(place, body), key_of(place, f"{title}\n{body}")):
            for entry in self._by_key.get(key, ()):
                if _came_from(passage, entry):
                    return entry
        twin = self.twin(passage)
        return twin if twin and audience.covers(twin.agents, passage.hosts) else None

    def twin(self, passage: Passage) -> Entry | None:
        """Return an entry that says the same in the same place, for whichever hosts."""
        if (place := passage.place) not in self._by_words:
            own = reversed(self._by_place.get(place, ()))
            self._by_words[place] = {_said(entry.title, entry.body): entry for entry in own}
        twin = self._by_words[place].get(_said(passage.title, passage.candidate.body))
        return twin if twin and not _adds_to(twin, passage) else None

    def has_id(self, id: str) -> bool:
        return id in self._by_id


def _sections(entry: Entry) -> set[str]:
    return {source["section"] for source in entry.sources if "section" in source}


def _said(title: str, body: str) -> tuple[object, str]:
    return _heading(title, body), wording(body or title)


def _heading(title: str, body: str) -> tuple[str, ...]:
    """What a title says beyond the body's own opening."""
    context, _, body_leads = titles.parts(title, body)
    return tuple(map(wording, (context if body_leads else title).split(titles.CRUMB)))


def _is_copy_of_section(entry: Entry, passage: Passage) -> bool:
    """Whether an entry that holds a section's digest was made from it, under today's headings."""
    own = [source for source in entry.sources if source.get("digest") == passage.key]
    if entry.title == passage.title:
        return any(cited_file(source.get("resource", "")) == passage.file for source in own)
    # The id stands for its own heading. A title that ends otherwise is a person's; one that
    # only begins otherwise shows that a heading above it has changed.
    is_retitled = entry.title.split(titles.CRUMB)[-1] != passage.title.split(titles.CRUMB)[-1]
    is_section = any(source.get("section") == passage.section_id for source in own)
    return is_section and is_retitled and not _has_new_status(entry, passage)


def _has_new_status(entry: Entry, passage: Passage) -> bool:
    """Whether the titles differ in the status that they quote, which front matter can change."""
    return entry.title.partition(" [")[0] == passage.title.partition(" [")[0]


def _came_from(passage: Passage, entry: Entry) -> bool:
    """Whether an entry that holds the passage's key was made from it, and perhaps edited since.

    A key alone cannot tell: it leaves out headings, `**`, backticks and the spacing of code.
    """
    body, title = passage.candidate.body, passage.title
    is_edited = key_of(passage.place, entry.body) != key_of(passage.place, body)
    if not (is_edited or same(entry.body, body)):
        return False
    if not (entry.title or passage.section_id):  # Such a record has gained its file's title.
        return True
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
    """Return the file's candidates, each with its place and key."""
    first_titles: dict[str, str] = {}
    return [_passage(original, candidate, first_titles) for candidate in candidates]


def _passage(original: Original, candidate: Candidate, first_titles: dict[str, str]) -> Passage:
    place = candidate.place or Place.of([RepoPath(original.scope, True)])
    if candidate.section:
        return Passage(candidate, original, place, digest(candidate.body.encode()))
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
    for passage in sorted(found, key=lambda passage: passage.is_mine):
        if entry := known.get(passage):
            passage.id = entry.id
        elif (twin := new.setdefault(passage.identity, passage)) is not passage:
            passage.id = twin.id
            if twin.is_mine == passage.is_mine:  # Or the team's entry would cite my file.
                twin.copies.append(passage)
        else:
            passage.widens = known.twin(passage)
            wanted = passage.candidate.fields.get("id")
            passage.id = wanted if wanted and not known.has_id(wanted) else entry_file.new_id()
    return list(new.values())
