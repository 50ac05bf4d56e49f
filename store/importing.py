"""Turns a team's existing files into proposals. Importing again brings only what changed."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process

from memtui.store import entry_file, layout, proposals, splitting
from memtui.store.catalog import Catalog
from memtui.store.change import Change, Outcome, changing
from memtui.store.curation import relocate
from memtui.store.drafts import Draft
from memtui.store.entry import Entry, digest
from memtui.store.errors import Refusal
from memtui.store.evidence import cited_file, imported_from
from memtui.store.finder import NEARLY
from memtui.store.formats import reading
from memtui.store.formats.discovery import Original
from memtui.store.formats.findings import Finding
from memtui.store.places import Place
from memtui.store.redact import Redactor
from memtui.store.repository import Target, composed
from memtui.store.store import Store
from memtui.store.text import count, fold
from memtui.store.tree import Tree

REWORDED = 62


class Report(NamedTuple):
    outcome: Outcome
    problems: list[str]
    failed: bool
    """A whole file could not be read."""


@dataclass
class Passage:
    """A finding, and where it stands."""

    finding: Finding
    original: Original
    place: Place
    key: str
    """The same wherever these words stand for this place. Entries keep it in their sources."""
    id: str = ""
    copies: list["Passage"] = field(default_factory=list)
    links: dict[str, list[str]] = field(default_factory=lambda: {"related": [], "supersedes": []})
    is_retired: bool = False

    @property
    def file(self) -> str:
        """A path outside the repository says whose machine it is on, so only its name is kept."""
        path = self.original.path
        return os.path.basename(path) if os.path.isabs(path) else path

    @property
    def source(self) -> dict[str, str]:
        first, last = self.finding.first, self.finding.last
        lines = f"L{first}" + f"-L{last}" * (last > first)
        return {"resource": f"{self.file}#{lines}", "digest": self.key}


class Known:
    """What the store already holds, whatever became of it."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._by_key: dict[str, Entry] = {}
        self._by_id: dict[str, Entry] = {entry.id: entry for entry in reversed(entries)}
        for entry in reversed(entries):
            self._by_key[key_of(entry.place, entry.body or entry.title)] = entry
            self._by_key |= {s["digest"]: entry for s in entry.sources if "digest" in s}

    def get(self, passage: Passage) -> Entry | None:
        if passage.finding.text is not None:
            twin = self._by_id.get(str(passage.finding.fields["id"]))
            if twin and twin.body == passage.finding.body:
                return twin
        return next(filter(None, map(self._by_key.get, _keys_that_cover(passage))), None)

    def has_id(self, id: str) -> bool:
        return id in self._by_id


def key_of(place: Place, text: str) -> str:
    """Emphasis, backticks, a capital and a full stop do not make it another point."""
    words = fold(re.sub(r"\*\*|`", "", composed(text))).rstrip(".。")
    return digest(f"{place}\n{words[:1].lower()}{words[1:]}".encode(errors="replace"))


def passages(original: Original, findings: Sequence[Finding]) -> Iterator[Passage]:
    first_titles: dict[str, str] = {}
    for finding in findings:
        place = finding.place or Place.of([Target(original.scope, True)])
        title = finding.fields.get("title") or finding.fields.get("id", "")
        key = key_of(place, finding.body or title)
        if first_titles.setdefault(key, title) != title:  # Under another heading, another point.
            key = key_of(place, f"{title}\n{finding.body}")
        yield Passage(finding, original, place, key)


def run(store: Store, tree: Tree, originals: Sequence[Original], *, split: bool = False) -> Report:
    problems: list[str] = []
    redactor = Redactor(keep_lines=True)
    found: list[Passage] = []
    files, failed = 0, False
    for original, read in reading.read_all(store.repository, tree, originals, redactor):
        if isinstance(read, str):
            problems.append(f"{original.path}: {read}")
            failed = True
            continue
        files += 1
        problems += [f"{original.path}, {problem}" for problem in read.problems]
        found += passages(original, read.findings)

    with changing(store) as change:
        catalog = Catalog.read(store)
        new = _new_among(found, Known(catalog.everything()))
        change.redactor.removed += redactor.removed * bool(new)
        _link(found)
        reworded = _reworded(new, found, catalog)
        _note_disagreements(change, new)
        _note_dead_globs(change, tree, new)
        _note_deleted(change, found, catalog, reworded.values())
        for passage in change.each(new):
            try:
                change.entries.append(_file(change, passage, reworded.get(passage.id)))
            except Refusal as refusal:
                problems.append(f"{passage.source['resource']}: {refusal}")
        summary = f"Nothing new in {count(files, 'file')}" if files else "Found no file to import"
        if change.entries:
            summary = (
                f"Imported {count(len(change.entries), 'proposal')} from {count(files, 'file')}"
            )
        if split:
            summary += f"; narrowed {_split(change, tree, catalog):,}"
        return Report(change.finish(summary), problems, failed)


def _keys_that_cover(passage: Passage) -> list[str]:
    """Its own key, and that of the same words in each wider scope."""
    text = passage.finding.body
    if passage.finding.text is not None or passage.key != key_of(passage.place, text):
        return [passage.key]
    # A few words take their meaning from where they stand.
    wider = layout.ancestors(passage.place.scope) if len(text.encode()) > 20 else []
    return [passage.key, *(key_of(Place(scope), text) for scope in wider)]


def _new_among(found: Sequence[Passage], known: Known) -> list[Passage]:
    """Give every passage its id, and gather the copies of one point under the widest."""
    new: dict[str, Passage] = {}
    for passage in sorted(found, key=lambda p: (len(p.place.scope), bool(p.place.match))):
        twin = next(filter(None, map(new.get, _keys_that_cover(passage))), None)
        if entry := known.get(passage):
            passage.id = entry.id
        elif twin:
            passage.id = twin.id
            twin.copies.append(passage)
        else:
            wanted = passage.finding.fields.get("id")
            passage.id = wanted if wanted and not known.has_id(wanted) else entry_file.new_id()
            new[passage.key] = passage
    return [passage for passage in found if new.get(passage.key) is passage]


def _link(found: Sequence[Passage]) -> None:
    """Turn the names by which records speak of each other into ids."""
    by_name: dict[tuple[str, str], list[Passage]] = {}
    for passage in found:
        for name in set(passage.finding.names):
            by_name.setdefault((layout.parent(passage.original.path), name), []).append(passage)
    for passage in found:
        folder = layout.parent(passage.original.path)
        for relation, names in passage.finding.links.items():
            for name in names:
                others = [p for p in by_name.get((folder, name), ()) if p is not passage]
                if len(others) != 1:
                    continue
                old, new = (passage, *others) if relation == "superseded_by" else (*others, passage)
                # Dropping a partly superseded decision would lose rules that still hold.
                if relation == "related" or "partly-superseded" in old.finding.fields.get(
                    "tags", ()
                ):
                    passage.links["related"].append(others[0].id)
                else:
                    new.links["supersedes"].append(old.id)
                    old.is_retired = True


def _reworded(
    new: Sequence[Passage], found: Sequence[Passage], catalog: Catalog
) -> dict[str, Entry]:
    """For each new passage that took an old one's place in its file, that one's entry."""
    standing = {passage.id for passage in found}
    # Where a rewording already waits, that proposal is the one to replace.
    standing.update(id for proposal in catalog.inbox for id in proposal.supersedes)
    gone: dict[str, dict[str, Entry]] = {}
    for entry in (*catalog.live, *catalog.inbox):
        for source in entry.sources:
            if "digest" in source and entry.id not in standing:
                gone.setdefault(cited_file(source.get("resource", "")), {})[entry.id] = entry
    scored = []
    for passage in new:
        for entry in gone.get(passage.file, {}).values():
            same_title = entry.title and entry.title == passage.finding.fields.get("title")
            score = max(_likeness(passage.finding.body, entry.body), REWORDED * bool(same_title))
            scored += [(score, passage.id, entry)] * (score >= REWORDED)
    pairs: dict[str, Entry] = {}
    for _, id, entry in sorted(scored, key=lambda scoring: -scoring[0]):
        if id not in pairs and entry.id not in standing:
            pairs[id] = entry
            standing.add(entry.id)
    return pairs


def _likeness(one: str, other: str) -> float:
    one, other = one[:3000], other[:3000]
    return (
        100
        if len(min(one, other, key=len)) > 15 and (one in other or other in one)
        else fuzz.ratio(one, other)
    )


def _note_disagreements(change: Change, new: Sequence[Passage]) -> None:
    """Two agents' files that say nearly the same thing: both are kept, and shown side by side."""
    places: dict[Place, dict[str, list[Passage]]] = {}
    for passage in new:
        if passage.original.kind in ("instructions", "rule file"):
            places.setdefault(passage.place, {}).setdefault(passage.file, []).append(passage)
    for files in places.values():
        earlier: list[Passage] = []
        for own in files.values():
            texts = [other.finding.body[:400] for other in earlier]
            for passage in own:
                text = passage.finding.body[:400]
                if best := process.extractOne(text, texts, scorer=fuzz.ratio, score_cutoff=NEARLY):
                    other = earlier[best[2]]
                    passage.links["related"].append(other.id)
                    other.links["related"].append(passage.id)
                    where = f"{other.source['resource']} and {passage.source['resource']}"
                    change.notes.append(f"{where} nearly agree; the Inbox shows both.")
            earlier += [passage for passage in own if not passage.copies]


def _note_deleted(
    change: Change, found: Sequence[Passage], catalog: Catalog, reworded: Iterable[Entry]
) -> None:
    """Where most of a file's passages are gone, they were adopted; where few are, deleted."""
    standing = {passage.id for passage in found} | {entry.id for entry in reworded}
    standing.update(id for proposal in catalog.inbox for id in proposal.supersedes)
    by_file: dict[str, list[Entry]] = {passage.file: [] for passage in found}
    for entry in catalog.live:
        by_file.get(imported_from(entry), []).append(entry)
    for file, entries in by_file.items():
        gone = [entry.id for entry in entries if entry.id not in standing]
        if 0 < len(gone) <= len(entries) / 2:
            change.notes.append(f"No longer in {file}, but still live: {', '.join(gone[:10])}.")


def _note_dead_globs(change: Change, tree: Tree, new: Sequence[Passage]) -> None:
    rules = {(p.file, p.place) for p in new if p.original.kind == "rule file"}
    for file, place in sorted(rules):
        if place != Place() and not tree.reached_by(place):
            change.notes.append(f"The globs of {file} match no file.")


def _file(change: Change, passage: Passage, old: Entry | None) -> Entry:
    finding = passage.finding
    fields: dict[str, Any] = {**finding.fields, "id": passage.id}
    if finding.text is not None:
        return proposals.file(change, Draft(None, fields, passage.place, finding.text), by="import")
    supersedes = list(dict.fromkeys(passage.links["supersedes"]))
    related = [id for id in dict.fromkeys(passage.links["related"]) if id not in supersedes]
    sources = [copy.source for copy in (passage, *passage.copies)]
    fields |= {"sources": sources, "supersedes": supersedes, "related": related}
    if passage.is_retired:
        fields["status"] = "deprecated"
    affects = [old] if old and old.status == "live" else []
    if old and not affects:  # Nobody has decided on the earlier wording yet.
        fields |= {"id": old.id, "supersedes": [*supersedes, *old.supersedes]}
        change.put(old.file, None)
    place = old.place if old else passage.place
    return proposals.file(change, Draft(finding.body, fields, place), affects, by="import")


def _split(change: Change, tree: Tree, catalog: Catalog) -> int:
    """Narrow this import's proposals, and those that an earlier one left waiting."""
    waiting = [p for p in catalog.inbox if p.file not in change.edits and not p.problem]
    imported = [p for p in (*waiting, *change.entries) if any("digest" in s for s in p.sources)]
    suggestions = splitting.suggest(change.repository, tree, imported)
    moved = {s.entry.id: relocate(change, s.entry, s.place) for s in change.each(suggestions)}
    change.entries[:] = [moved.get(entry.id, entry) for entry in change.entries]
    return len(moved)
