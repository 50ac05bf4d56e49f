"""Decides what a synced block holds: its entries' order, their headings and their links."""

import os
from collections.abc import Mapping, Sequence

from memtui.store.entries import overrides
from memtui.store.entries.entry import Entry, in_reading_order
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.naming import called
from memtui.store.formats import host_files, managed_block
from memtui.store.formats.block_items import Item
from memtui.store.repo import pathname
from memtui.store.repo.repository import Repository
from memtui.store.sync import shaping
from memtui.store.sync.file_texts import FileTexts
from memtui.store.sync.outline import DocumentOutline
from memtui.store.sync.sync_targets import BlockStyle, SyncedFile
from memtui.store.text import links


def items(
    files: FileTexts, document: SyncedFile, text: str, by_id: Mapping[str, Entry]
) -> list[Item]:
    """Return the items for the document's entries. `text` is the file that takes the block."""
    folder = pathname.parent(files.real(document.path))
    versions = {entry.id: shaping.version(entry) for entry in document.entries}
    entries = [_shown(files.repository, document, e, folder, by_id) for e in document.entries]
    if document.style in (BlockStyle.LIST, BlockStyle.SKILL):
        return [document.item(entry).signed(entry.id, versions[entry.id]) for entry in entries]
    listed = [shaping.under_its_heading(e) for e in entries if not shaping.is_section(e)]
    found = [(entry.id, document.item(entry)) for entry in in_reading_order(listed)]
    if guides := [entry for entry in entries if shaping.is_section(entry)]:
        sources = {e.id: imported_from(_first_version(e, by_id)) for e in guides}
        # Text with no heading cannot follow one, and the file's own sections lead the others'.
        guides.sort(key=lambda e: (bool(e.title), sources[e.id] != document.path, e.order, e.id))
        paths = dict.fromkeys([document.path, *(sources[entry.id] for entry in guides)])
        start = (managed_block.span(text) or (len(text),))[0]
        spellings = (links.rebased(files.before(p), pathname.parent(p), folder) for p in paths if p)
        outline = DocumentOutline(text[:start].lstrip("\ufeff").replace("\r\n", "\n"), spellings)
        if any(item.heading for _, item in found):
            outline.pass_list_heading()
        says_globs = document.style != BlockStyle.RULES
        for guide in guides:
            globs, is_from_here = (
                shaping.globs(guide, says_globs),
                imported_from(guide) == document.path,
            )
            found.append((guide.id, outline.section(guide, globs, is_from_here=is_from_here)))
    return [item.signed(id, versions[id]) for id, item in found]


def _shown(
    repository: Repository,
    document: SyncedFile,
    entry: Entry,
    folder: str,
    by_id: Mapping[str, Entry],
) -> Entry:
    """Return the entry as it reads from this folder, in the place of the one that it replaced."""
    if document.style == BlockStyle.SKILL:  # Its folder is copied with it.
        return entry
    versions = _versions(entry, by_id)
    entry = entry._replace(order=entry.order[:1] + versions[-1].order[1:])
    if (first := versions[-1]).is_from_source and not overrides.covers(entry, first):
        # The reader has the source's entry too, from a folder above.
        said = f"(Here this replaces {called([first])} from {first.origin}.)"
        entry = entry._replace(why=f"{entry.why.removesuffix(said).strip()} {said}".strip())
    if shaping.is_section(entry):
        entry = entry._replace(title=next((old.title for old in versions if old.title), ""))
    if document.style == BlockStyle.ITEMS and entry.scope != document.place.scope:
        entry = entry._replace(match=_globs_from(document.place.scope, entry))
    if not links.targets(entry.body, ""):
        return entry
    written_in = [pathname.parent(path) for path in map(imported_from, versions) if path]

    def working(base: str) -> int:
        # What this sync writes is there for the next, which must come out the same.
        synced = {document.path, *(pathname.join(entry.scope, n) for n in host_files.NESTED)}
        paths = links.targets(entry.body, base)
        return sum(p in synced or os.path.exists(repository.locate(p)) for p in paths)

    base = max([*(written_in or [folder]), entry.scope, ""], key=working)
    return entry._replace(body=links.rebased(entry.body, base, folder))


def _globs_from(folder: str, entry: Entry) -> tuple[str, ...]:
    """Return globs that state the entry's place to a reader in a folder above."""
    below = pathname.below(entry.scope, folder)
    stated = [] if any(not glob.startswith("!") for glob in entry.match) else [f"{below}/"]
    for glob in entry.match:
        sign, rest = "!" * glob.startswith("!"), glob.removeprefix("!")
        stated.append(f"{sign}{below}/{'' if '/' in rest.rstrip('/') else '**/'}{rest.lstrip('/')}")
    return tuple(stated)


def _first_version(entry: Entry, by_id: Mapping[str, Entry]) -> Entry:
    return _versions(entry, by_id)[-1]


def _versions(entry: Entry, by_id: Mapping[str, Entry]) -> Sequence[Entry]:
    """Return the entry, the one that it replaced, and so on back."""
    found = {entry.id: entry}
    while entry.supersedes and (old := by_id.get(entry.supersedes[0])) and old.id not in found:
        found[old.id] = entry = old
    return list(found.values())
