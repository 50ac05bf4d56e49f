"""Findings about the team's own documents, and about the entries imported from them."""

from collections.abc import Iterator
from contextlib import closing

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, follows
from memtui.store.entries.kinds import Status
from memtui.store.errors import GitError
from memtui.store.formats import host_text
from memtui.store.health import section_secrets
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.text import merge_conflicts
from memtui.store.text.plain import digest, fold
from memtui.store.text.sections import less_closing_comments


def in_sections(store: Store, catalog: Catalog) -> Iterator[Finding]:
    """Yield findings for documents that are unreadable, conflicted, changed or hold a secret."""
    changed: dict[str, list[Entry]] = {}
    for entry in catalog.entries_in(layout.DOCUMENTS):
        if line := merge_conflicts.line_in(entry.problem):
            message = f"{entry.path}, {entry.problem}"
            yield Finding(FindingKind.MERGE_CONFLICT, message, paths=[entry.path], line=line)
        elif entry.problem:
            message = f"{entry.path} is not read: {entry.problem}"
            yield Finding(FindingKind.CANNOT_TELL, message, paths=[entry.path])
        elif entry.is_uncommitted:
            changed.setdefault(entry.path, []).append(entry)
    for path, own in changed.items():
        what = f"{len(own)} of its sections" if own[1:] else f"“{own[0].headline}”"
        message = f"{path} has changed, so agents are not sent {what}"
        fixes = [Fix(FixAction.CONFIRM, "accept them all" if own[1:] else "accept it", own)]
        yield Finding(FindingKind.UNCOMMITTED, message, own, fixes)
    yield from section_secrets.findings(store, catalog)


def dead_globs(store: Store, catalog: Catalog, tree: Tree) -> Iterator[Finding]:
    """Yield a finding for each rule file whose globs match no file."""
    files: dict[Place, list[str]] = {}
    for path, sections in catalog.sections_of.items():
        for place in {section.place for section in sections if not section.is_on_request}:
            files.setdefault(place, []).append(path)
    with closing(git.Ignored(store.repository)) as ignored:
        for place, paths in files.items():
            if tree.reaches_any(place) or _is_beyond(tree, ignored, place):
                continue
            for path in paths:
                message = f"the globs of {path} match no file: {place}"
                note = "No agent is sent it. Edit its globs, or remove the file."
                yield Finding(FindingKind.NO_FILES, message, evidence=[note], paths=[path])


def _is_beyond(tree: Tree, ignored: git.Ignored, place: Place) -> bool:
    """Whether a place may have files that the tree lacks: ignored, a submodule's or the store's."""
    for glob in place.match or ("*",):
        path = pathname.join(place.scope, glob.strip("/")) + "/a" * glob.endswith("/")
        is_inside = any(tree.has(RepoPath(own, False)) for own in pathname.ancestors(path)[:-1])
        if is_inside or pathname.within(path, layout.MEMORY):
            return True
        with tolerating(GitError):  # Git will not say for a path behind a link.
            if not glob.startswith("!") and path.replace("*", "a") in ignored:
                return True
    return False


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
            and fold(less_closing_comments(entry.body)) not in text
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
