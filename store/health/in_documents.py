"""Findings about the team's own documents, and about the entries imported from them."""

from collections.abc import Iterator

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, follows
from memtui.store.entries.kinds import Status
from memtui.store.formats import host_text
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.repo import layout
from memtui.store.repo.file_tree import Tree
from memtui.store.storage import cache
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.text.plain import digest, fold


def in_sections(store: Store, catalog: Catalog) -> Iterator[Finding]:
    """Yield findings for documents that cannot be read, hold a secret or are uncommitted."""
    for entry in catalog.entries_in(layout.DOCUMENTS):
        if entry.problem:
            message = f"{entry.path} is not read: {entry.problem}"
            yield Finding(FindingKind.CANNOT_TELL, message, paths=[entry.path])
        elif entry.is_uncommitted:
            message = f"{entry.path} has changed, so agents are not sent “{entry.headline}”"
            fixes = [Fix(FixAction.CONFIRM, "accept it", [entry])]
            yield Finding(FindingKind.UNCOMMITTED, message, [entry], fixes)
    yield from _secrets(store, catalog)


def _secrets(store: Store, catalog: Catalog) -> Iterator[Finding]:
    was_clean, clean = cache.read(store.repository, "clean-sections") or set(), set()
    for entry in catalog.sections:
        if entry.digest not in was_clean:
            from memtui.store.text.secrets import sure

            if found := sure(entry.body):
                kinds = ", ".join(dict.fromkeys(secret.kind for secret in found))
                note = "If it was ever pushed, change the secret: git history keeps it."
                hidden = entry._replace(title="", headline=entry.path, body="")
                message, fix = f"it holds a secret: {kinds}", Fix(FixAction.EDIT, "edit", [entry])
                yield Finding(FindingKind.SECRET, message, [hidden], [fix], [note])
                continue
        clean.add(entry.digest)
    if clean != was_clean:
        cache.write(store.repository, "clean-sections", clean)


def outdated_copies(store: Store, catalog: Catalog) -> Iterator[Finding]:
    """Yield a finding for each document that no longer says what was imported from it."""
    said = catalog.sections_of
    imported: dict[str, list[Entry]] = {}
    for entry in catalog.live if said else ():
        paths = [cited_file(s.get("resource", "")) for s in entry.sources if _is_a_copy(entry, s)]
        if paths and all(path in said for path in paths):
            imported.setdefault("\0".join(paths), []).append(entry)
    for key, entries in imported.items():
        paths = key.split("\0")
        whole = "\n".join(host_text.text_of(store.repository, path) for path in paths)
        # 0.2.0 kept no record of removing an original, but these are the signs of it.
        may_be_removed = host_text.BEGIN in whole or store.sync_targets == ()
        text = "\0".join(fold(section.body) for path in paths for section in said[path])
        gone = [
            entry
            for entry in entries
            if (any("section" in source for source in entry.sources) or not may_be_removed)
            and fold(entry.body) not in text
        ]
        if gone:
            fixes = [
                Fix(FixAction.ARCHIVE, "archive", gone),
                Fix(FixAction.DETACH, "keep, apart from the file", gone),
            ]
            message = f"{paths[0]} no longer says what was imported from it"
            yield Finding(FindingKind.OUTDATED_COPY, message, gone, fixes)


def _is_a_copy(entry: Entry, source: dict[str, str]) -> bool:
    """Whether the entry was imported from this source, and is not known to be edited since."""
    is_edited = "section" in source and source.get("digest") != digest(entry.body.encode())
    return follows(source) and not is_edited


def in_pieces(store: Store, catalog: Catalog, tree: Tree) -> Iterator[Finding]:
    """Yield a finding for each file that an earlier import cut into fragments."""
    sources = (source for entry in catalog.live for source in entry.sources)
    if not any(follows(source) and "section" not in source for source in sources):
        return
    from memtui.store.adopt import fragments
    from memtui.store.formats.discovery import discover

    originals = discover(store.repository, tree.files)
    for found in fragments.find(catalog, store.repository, tree, originals):
        if live := [entry for entry in found.entries if entry.status == Status.LIVE]:
            message = f"{found.path} is stored in pieces, which can lose what leads in to them"
            fix = Fix(FixAction.REJOIN, "replace them with its sections", live)
            yield Finding(FindingKind.FRAGMENTS, message, live, [fix])
