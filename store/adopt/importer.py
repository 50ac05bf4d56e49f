"""Turns a team's existing files into proposals. Importing again brings only what changed."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from rapidfuzz import fuzz, process

from memtui.store.adopt import filing, fragments, sources
from memtui.store.adopt.passages import Known, Passage, new_among
from memtui.store.adopt.split import narrowing
from memtui.store.adopt.succession import link, rewordings, still_standing
from memtui.store.curation.steps import relocate
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from, is_import
from memtui.store.errors import Refusal
from memtui.store.formats import host_files, host_text
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.place import Place
from memtui.store.storage import event_log
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text.plain import count
from memtui.store.text.similarity import ALIKE, likeness

_NEARLY = 75


class Report(NamedTuple):
    outcome: Outcome
    problems: list[str]
    failed: bool
    """A whole file could not be read."""


def run(store: Store, tree: Tree, originals: Sequence[Original], *, split: bool = False) -> Report:
    read = sources.read(store.repository, tree, originals)
    found, problems = read.passages, read.problems
    with changing(store) as change:
        catalog = Catalog.read(store)
        everything = catalog.everything()
        new = new_among(found, Known(everything))
        held = fragments.held(new, found, everything)
        new = [passage for passage in new if passage.id not in held]
        if new:
            change.redactor.removed += read.redactor.removed
        link(found)
        reworded = rewordings(new, found, catalog)
        _note_disagreements(change, new)
        _note_dead_globs(change, tree, new)
        _note_fragments(change, held)
        _note_deleted(change, tree, found, catalog, [*reworded.values(), *chain(*held.values())])
        change.notes += read.notes
        for passage in change.each(new):
            try:
                change.entries.append(filing.propose(change, passage, reworded.get(passage.id)))
            except Refusal as refusal:
                problems.append(f"{passage.source['resource']}: {refusal}")
        _log_new(change, read.events, mine=False)
        _log_new(change, read.my_events, mine=True)
        if mine := sum(proposal.is_mine for proposal in change.entries) + len(change.my_events):
            change.notes.append(
                f"{mine:,} marked mine, so never committed: from the home folder, or"
                " ignored by git. `memtui approve --team` gives a proposal to the team."
            )
        logged = len(change.events) + len(change.my_events)
        summary = _summary(len(change.entries), logged, read.files)
        if split:
            summary += f"; narrowed {_split(change, tree, catalog):,}"
        return Report(change.finish(summary), problems, read.failed)


def preview(store: Store, tree: Tree, originals: Sequence[Original]) -> list[sources.ImportSource]:
    """Count what each source would add to the store."""
    found = sources.read(store.repository, tree, originals).passages
    everything = Catalog.read(store).everything()
    new = new_among(found, Known(everything))
    held = fragments.held(new, found, everything)
    return sources.grouped(originals, [passage for passage in new if passage.id not in held])


def _log_new(change: Change, events: Sequence[dict[str, str]], *, mine: bool) -> None:
    """Append the imported events that the log lacks. They need no proposal or review."""
    if not events:
        return
    logged = event_log.read(change.store, raw=True).events
    seen = {frozenset(event.model_dump(exclude_defaults=True).items()) for event in logged}
    for event in events:
        if (key := frozenset(event.items())) not in seen:
            seen.add(key)
            change.log_as_it_was(event, mine=mine)


def _summary(proposed: int, logged: int, files: int) -> str:
    numbers = {"proposal": proposed, "log event": logged}
    if imported := [count(number, noun) for noun, number in numbers.items() if number]:
        return f"Imported {' and '.join(imported)} from {count(files, 'file')}"
    return f"Nothing new in {count(files, 'file')}" if files else "Found no file to import"


def _note_disagreements(change: Change, new: Sequence[Passage]) -> None:
    """Mark as related the new passages from different files that say nearly the same thing.

    Both are kept, and the Inbox shows them side by side.
    """
    places: dict[Place, dict[str, list[Passage]]] = {}
    for passage in new:
        if passage.original.kind in (FileKind.INSTRUCTIONS, FileKind.RULE_FILE):
            places.setdefault(passage.place, {}).setdefault(passage.file, []).append(passage)
    for files in places.values():
        earlier: list[Passage] = []
        for own in files.values():
            texts = [other.candidate.body[:400] for other in earlier]
            for passage in own:
                text = passage.candidate.body[:400]
                best = process.extractOne(text, texts, scorer=fuzz.ratio, score_cutoff=_NEARLY)
                if best and likeness(text, best[0]) >= ALIKE:
                    other = earlier[best[2]]
                    passage.related.append(other.id)
                    other.related.append(passage.id)
                    where = f"{other.source['resource']} and {passage.source['resource']}"
                    change.notes.append(f"{where} nearly agree; the Inbox shows both.")
            earlier += [passage for passage in own if not passage.copies]


def _note_deleted(
    change: Change,
    tree: Tree,
    found: Sequence[Passage],
    catalog: Catalog,
    reworded: Iterable[Entry],
) -> None:
    """Add a note about live entries whose passages were deleted from their original.

    A file that has lost most of its passages gets none: those were removed after approval.
    """
    standing = still_standing(found, catalog) | {entry.id for entry in reworded}
    by_file: dict[str, list[Entry]] = {passage.file: [] for passage in found}
    for entry in catalog.live:
        by_file.get(imported_from(entry), []).append(entry)
    synced = None
    for file, entries in by_file.items():
        gone = [entry for entry in entries if entry.id not in standing]
        if not 0 < len(gone) <= len(entries) / 2:
            continue
        synced = synced or _synced(change, tree)
        if ids := [entry.id for entry in gone if entry not in synced]:
            change.notes.append(f"No longer in {file}, but still live: {', '.join(ids[:10])}.")


def _synced(change: Change, tree: Tree) -> host_text.Said:
    """Return what the agents' files say, to tell a synced passage from a deleted one."""
    paths = [
        path
        for path in tree.files
        if pathname.name_of(path) in host_files.NESTED
        or pathname.name_of(path).startswith("memtui-")
    ]
    return host_text.Said("\n".join(host_text.text_of(change.repository, path) for path in paths))


def _note_dead_globs(change: Change, tree: Tree, new: Sequence[Passage]) -> None:
    rules = {(p.file, p.place) for p in new if p.original.kind == FileKind.RULE_FILE}
    for file, place in sorted(rules):
        if place != Place() and not tree.reached_by(place):
            change.notes.append(f"The globs of {file} match no file.")


def _note_fragments(change: Change, held: Mapping[str, Sequence[Entry]]) -> None:
    if current := [entry for entry in chain(*held.values()) if fragments.is_replaceable(entry)]:
        files = count(len({imported_from(entry) for entry in current}), "file")
        change.notes.append(
            f"The store holds {files} as {count(len(current), 'fragment')};"
            " `memtui import --replace-fragments` makes whole sections of them."
        )


def _split(change: Change, tree: Tree, catalog: Catalog) -> int:
    """Narrow the scopes of imported proposals, new or still waiting, and return how many moved."""
    waiting = [p for p in catalog.inbox if p.file not in change.edits and not p.problem]
    imported = [p for p in (*waiting, *change.entries) if any(is_import(s) for s in p.sources)]
    suggestions = narrowing.suggest(change.repository, tree, imported)
    moved = {s.entry.id: relocate(change, s.entry, s.place) for s in change.each(suggestions)}
    change.entries[:] = [moved.get(entry.id, entry) for entry in change.entries]
    return len(moved)
