"""Finds the pieces that an earlier memtui cut from a file, and replaces them with its sections."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.store.adopt import filing, sources
from memtui.store.adopt.passages import Known, Passage, key_of, new_among
from memtui.store.curation import proposals, steps
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, cited_lines, imported_from, is_import
from memtui.store.entries.kinds import EntryType, Priority, Status
from memtui.store.entries.origin import STORE
from memtui.store.formats.decision_records import TASKS
from memtui.store.formats.discovery import Original
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.repository import Repository
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text.plain import count

_REDACTED = re.compile(r"\[redacted [^\]]*\]")
_NO_WORDS = re.compile(r"[\W_]+")


class Replacement(NamedTuple):
    """A section, and the fragments of it that would go."""

    section: Passage
    fragments: list[Entry]
    needs_review: bool
    """A person reworded, rejected or archived part of it, or has yet to decide on part of it.

    It is only proposed, so that those words do not come back unseen.
    """


class Fragments(NamedTuple):
    """One file that the store holds in pieces."""

    path: str
    replacements: list[Replacement]
    kept: list[Entry]
    """Live fragments that stay: a person has curated them, or the file no longer says them."""

    @property
    def entries(self) -> list[Entry]:
        return [entry for replacement in self.replacements for entry in replacement.fragments]


def find(
    catalog: Catalog, repository: Repository, tree: Tree, originals: Sequence[Original]
) -> list[Fragments]:
    """Return those of the files that have fragments to replace."""
    catalog = catalog.without_mine()
    current = [entry for entry in (*catalog.live, *catalog.inbox) if any(_cuts(entry))]
    if not current:
        return []
    everything = catalog.everything()
    found = sources.read(repository, tree, originals).passages
    known = Known(everything)
    items = {entry.id for p in found if not p.section_id and (entry := known.get(p))}
    everything = [entry for entry in everything if entry.id not in items]
    # A fragment that happens to be a whole section is replaced too, to gain the section's id.
    whole = Known([entry for entry in everything if not any(_cuts(entry))])
    found = [passage for passage in found if passage.section_id and not passage.is_mine]
    new = new_among(found, whole)
    holders = held(new, found, everything)
    files: dict[str, list[Replacement]] = {}
    for section in new:
        own = holders.get(section.id, [])
        reworded = {entry.id for entry in own if not _has_its_own_words(entry, section)}
        if going := [e for e in own if is_replaceable(e) and e.id not in reworded]:
            needs_review = bool(reworded) or any(entry.status != Status.LIVE for entry in own)
            files.setdefault(section.file, []).append(Replacement(section, going, needs_review))
    gone = {e.id for own in files.values() for replacement in own for e in replacement.fragments}
    kept: dict[str, list[Entry]] = {}
    for entry in current:
        if entry.status == Status.LIVE and entry.id not in gone and entry.id not in items:
            kept.setdefault(imported_from(entry), []).append(entry)
    return [Fragments(path, own, kept.get(path, [])) for path, own in files.items()]


def held(
    new: Sequence[Passage], found: Sequence[Passage], entries: Sequence[Entry]
) -> dict[str, list[Entry]]:
    """Map the id of each new section that the store already has in pieces to those pieces."""
    settled = {passage.id for passage in found}
    settled.update(id for e in entries if e.status != Status.REJECTED for id in e.supersedes)
    versioned = {source.get("section") for entry in entries for source in entry.sources}
    pieces: dict[str, list[tuple[Entry, int]]] = {}
    for entry in entries:
        if entry.status != Status.APPROVED and entry.id not in settled:
            for file, line in _cuts(entry):
                pieces.setdefault(file, []).append((entry, line))
    files: dict[str, list[tuple[Passage, str]]] = {}
    for passage in new:
        for copy in (passage, *passage.copies):
            if copy.file in pieces and copy.section_id and copy.section_id not in versioned:
                text = _letters(f"{copy.title}\n{copy.candidate.body}")
                files.setdefault(copy.file, []).append((copy, text))
    holders: dict[str, list[Entry]] = {}
    placed: set[str] = set()
    for file, sections in files.items():
        for entry, line in pieces[file]:
            if entry.id not in placed and (home := _home(entry, line, sections)):
                placed.add(entry.id)
                holders.setdefault(home.id, []).append(entry)
    return holders


def is_replaceable(fragment: Entry) -> bool:
    """Whether it is live or pending, and has no key that only a person would have given it."""
    # Import itself gave these to a long decision, and to a note on where the work stood.
    has_tasks = fragment.when and (fragment.type, fragment.when) != (EntryType.DECISION, TASKS)
    is_passing = fragment.priority == Priority.LOW and fragment.stale_after
    has_priority = fragment.priority != Priority.NORMAL and not is_passing
    has_reason = fragment.why and fragment.type != EntryType.DECISION
    is_curated = fragment.forbid or fragment.agents or has_tasks or has_priority or has_reason
    return fragment.status in (Status.LIVE, Status.PROPOSED) and not is_curated


def replace(store: Store, found: Sequence[Fragments]) -> Outcome:
    """Replace the files' fragments with their sections, in one step."""
    replacements = [replacement for file in found for replacement in file.replacements]
    with changing(store) as change:
        change.entries += [_replace(change, each) for each in change.each(replacements)]
        if waiting := sum(replacement.needs_review for replacement in replacements):
            change.notes.append(
                f"In the Inbox: {count(waiting, 'section')} with words that were not approved."
            )
        if kept := [entry.id for file in found for entry in file.kept]:
            change.notes.append(
                f"Kept {count(len(kept), 'fragment')}, curated or no longer in the file:"
                f" {', '.join(kept[:10])}."
            )
        pieces = count(sum(len(each.fragments) for each in replacements), "fragment")
        summary = f"Replaced {pieces} with {count(len(replacements), 'section')}"
        return change.finish(summary if replacements else "Found no fragments to replace")


def _replace(change: Change, replacement: Replacement) -> Entry:
    section, fragments, needs_review = replacement
    live = [entry for entry in fragments if entry.status == Status.LIVE]
    for pending in (entry for entry in fragments if entry.status != Status.LIVE):
        change.data(pending)  # Refuses if it has changed since it was found.
        change.put(pending.file, None)
    draft = filing.draft(section)
    places = {entry.place for entry in fragments}
    place = places.pop() if len(places) == 1 else section.place
    fields = {**draft.fields, "tags": sorted({tag for entry in fragments for tag in entry.tags})}
    if live:  # They were approved for every host.
        fields["agents"] = []
    if needs_review:
        draft = Draft(draft.body, fields, place)
        return proposals.file(change, draft, live, by="import", verbatim=True)
    fields |= {"supersedes": [entry.id for entry in live], "status": None}
    fields |= {"generated": change.stamp("import"), "verified": change.stamp()}
    text = Draft(draft.body, fields, place).applied_to()
    entry = change.write(STORE.live_folder(place.scope), text)
    for old in live:
        steps.supersede(change, old, entry)
    return entry


def _cuts(entry: Entry) -> Iterator[tuple[str, int]]:
    """Yield the file and first line of each source that the entry is a piece of."""
    for source in filter(is_import, () if _is_whole(entry) else entry.sources):
        resource = source.get("resource", "")
        yield cited_file(resource), (cited_lines(resource) or (0, 0))[0]


def _is_whole(entry: Entry) -> bool:
    return entry.type == EntryType.SKILL or any("section" in source for source in entry.sources)


def _home(fragment: Entry, line: int, sections: Sequence[tuple[Passage, str]]) -> Passage | None:
    """The section that has all of a fragment's words, or for a reworded one, its line."""
    said = [_letters(part) for row in fragment.body.split("\n") for part in _REDACTED.split(row)]
    homes = [section for section, text in sections if all(part in text for part in said)]
    if not homes and not _has_its_own_words(fragment, sections[0][0]):
        homes = [s for s, _ in sections if s.candidate.first <= line <= s.candidate.last]
    return min(
        homes,
        key=lambda home: max(home.candidate.first - line, line - home.candidate.last),
        default=None,
    )


def _has_its_own_words(fragment: Entry, section: Passage) -> bool:
    """Whether a fragment still has the words that it was imported with."""
    texts = (fragment.body or fragment.title, f"{fragment.title}\n{fragment.body}")
    keys = {key_of(place, text) for place in (section.place, fragment.place) for text in texts}
    return any(source.get("digest") in keys for source in fragment.sources)


def _letters(text: str) -> str:
    """The text without spaces and punctuation, since cutting changed its bullets and indents."""
    return _NO_WORDS.sub("", text)
