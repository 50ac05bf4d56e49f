"""Keeps marked blocks in agents' own files in step with the store."""

import os
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import cache, partial

from memtui.store.entries.entry import signer
from memtui.store.entries.events import EventType, Verb
from memtui.store.entries.evidence import follows
from memtui.store.entries.naming import in_words
from memtui.store.entries.origin import STORE, source_at
from memtui.store.formats import host_files, host_text
from memtui.store.formats.discovery import discover
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.slices import copies
from memtui.store.storage import scaffold
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.sync import hand_edits, nearby, sync_targets
from memtui.store.sync.file_texts import FileTexts
from memtui.store.sync.homes import Homes
from memtui.store.sync.plan import SyncPlan
from memtui.store.sync.writer import SyncWriter
from memtui.store.text import json_lines
from memtui.store.text.plain import count, decode


def run(
    store: Store,
    tree: Tree,
    chosen: Sequence[str] | None = None,
    *,
    remove_originals: bool = False,
    apply: bool = True,
) -> SyncPlan:
    """Sync every target's files; with `apply=False`, only plan it.

    `chosen` replaces the sync targets that the config keeps.
    """
    saved = store.sync_targets
    needs_originals = remove_originals or (chosen is None and saved is None)
    originals = discover(store.repository, tree.files) if needs_originals else []
    if chosen is None:
        chosen = sync_targets.in_use(originals) if saved is None else saved
    targets = sync_targets.known(chosen)
    with changing(store, writes=apply) as change, closing(git.Ignored(store.repository)) as ignored:
        catalog = _to_sync(change)
        homes = Homes(FileTexts(change), targets, tree, ignored)
        removed = 0
        if remove_originals:
            from memtui.store.sync.removing_originals import Remover

            removed = Remover(change, catalog, homes).remove(tree, originals)
        writer = SyncWriter(change, catalog, homes, may_create=True, whole=lambda: catalog)
        writer.write_everything(tree)
        _note_sizes(change, writer)
        files = {
            path: (before, after)
            for path, (before, after) in change.edits.items()
            if before != after and not path.startswith(layout.PRIVATE)
        }
        if saved is None or list(saved) != targets:
            _keep_targets(change, targets)
        if files and change.content(scaffold.PRETTIER) is None:  # 0.2.0 wrote none.
            change.put(scaffold.PRETTIER, scaffold.FILES[scaffold.PRETTIER].encode())
        writer.note()
        change.followers = ()  # Every block is in step already.
        summary = _summary(len(files), len(writer.problems), removed)
        if apply:
            outcome = change.finish(summary)
            writer.skills.copy_modes()
        else:
            outcome = Outcome(summary, [], change.notes, set(), False)
        hand_edited = sorted(writer.edits.waiting)
        return SyncPlan(targets, files, hand_edited, writer.lingering, writer.problems, outcome)


def refresh(change: Change) -> None:
    """Update the synced blocks of the scopes that a change touched, as part of that change."""
    scopes = {STORE.scope_of(folder) for folder in change.folders() if STORE.holds(folder)}
    copied = (folder for folder in change.folders() if folder.startswith(layout.SOURCES))
    scopes.update(source_at(folder).scope_of(folder) for folder in copied)
    if layout.INBOX in change.folders():  # A hand edit that was settled leaves its block.
        scopes.update(
            proposal.scope
            for proposal in change.store.entries_in(layout.INBOX)
            if proposal.file in change.edits and signer(proposal.generated) == hand_edits.AUTHOR
        )
    if not scopes:
        return
    # An entry that leaves one block must not be missing from every file until the next sync.
    has_rescoped = any(event.get("did") == Verb.RESCOPED for event in change.events)
    refresh_scopes(change, scopes, None, may_create=has_rescoped, by_index=True)


def refresh_scopes(
    change: Change,
    scopes: Collection[str],
    tree: Tree | None,
    *,
    may_create: bool,
    by_index: bool = False,
) -> None:
    """Update these scopes' blocks. Only with `may_create` does a file get a new one.

    With `by_index`, the search index says which part of the store has to be read.
    """
    targets = [name for name in change.store.sync_targets or () if name in sync_targets.WRITES]
    whole = cache(partial(_to_sync, change))
    with closing(git.Ignored(change.repository)) as ignored:
        homes = Homes(FileTexts(change), targets, tree, ignored)
        near = nearby.folders(change, homes, scopes) if by_index else None
        catalog = whole() if near is None else _to_sync(change, near)
        overridden = (catalog.by_id.get(id) for id in catalog.lineage.after)
        scopes = {*scopes, *(entry.scope for entry in overridden if entry and entry.is_from_source)}
        writer = SyncWriter(change, catalog, homes, may_create=may_create, whole=whole)
        writer.write_scopes(sorted(scopes))
        writer.find_lingering(entry for entry in catalog.entries if entry.scope in scopes)
        for scope in sorted(scopes):
            writer.clear(writer.rule_files(host_text.rule_prefix(scope)))
        if sync_targets.draw_on_all(targets):
            writer.write_store()
            writer.clear(writer.skill_files())
    if "docs-memory" in targets and not writer.files.why_not_ours(sync_targets.FACT_LOG):
        _log_rotation(change)
    writer.note()
    change.notes += writer.problems


def _to_sync(change: Change, only: Collection[str] | None = None) -> Catalog:
    """Return the store and its sources, or `only` some folders, as the change leaves them.

    Left out are imports that their files have reworded, and a source's entries for missing folders.
    """
    catalog, repository = change.catalog(only).without_mine(), change.repository
    if waiting := {
        folder
        for folder, entries in catalog.folders.items()
        if folder.startswith(layout.SOURCES) and entries
        if not os.path.isdir(repository.locate(repository.spellings(entries[0].scope)[0]))
    }:
        folders = {folder: own for folder, own in catalog.folders.items() if folder not in waiting}
        catalog = Catalog(folders, catalog.origins)
    imported = [entry for entry in catalog.live if any(map(follows, entry.sources))]
    sections = change.store.entries_in(layout.DOCUMENTS) if imported else []
    if not (gone := copies.overruled(imported, [s for s in sections if not s.is_uncommitted])):
        return catalog
    folders = {f: [e for e in own if e.file not in gone] for f, own in catalog.folders.items()}
    return Catalog(folders, catalog.origins)


def _summary(synced: int, failed: int, removed: int) -> str:
    parts = []
    if synced:
        parts.append(f"Synced {count(synced, 'file')}")
    if failed:
        parts.append(f"{count(failed, 'file')} could not be synced")
    if not parts:
        parts.append("Everything is in step")
    if removed:
        parts.append(f"removed {count(removed, 'imported passage')}")
    return "; ".join(parts)


def _log_rotation(change: Change) -> None:
    from memtui.store.formats import docs_memory

    words = {entry.id: in_words(entry) for entry in change.entries}
    lines = [
        {key: event[key] for key in ("date", "type")}
        | {"summary": words.get(event.get("id", ""), event["summary"]), "by": docs_memory.WRITER}
        for event in change.events
        if event["type"] == EventType.FACT_ARCHIVE
    ]
    if lines:
        old = change.content(sync_targets.FACT_LOG) or b""
        if old and not old.endswith(b"\n"):
            old += b"\n"
        change.put(sync_targets.FACT_LOG, old + json_lines.write(lines).encode())


def _keep_targets(change: Change, targets: Sequence[str]) -> None:
    import tomlkit

    data = change.content(layout.CONFIG)
    config = tomlkit.parse(scaffold.FILES[layout.CONFIG] if data is None else decode(data))
    config.setdefault("sync", tomlkit.table())["targets"] = list(targets)
    change.put(layout.CONFIG, tomlkit.dumps(config).encode())
    change.notes.append(f"Sync targets: {', '.join(targets) or 'none'}.")


def _note_sizes(change: Change, writer: SyncWriter) -> None:
    """Add a note if a folder's AGENTS.md files together are more than Codex reads.

    Without a `.codex` folder, only a sync that changes one of those files adds it.
    """
    has_codex = os.path.isdir(change.repository.locate(".codex"))
    written = {path for path, (before, after) in change.edits.items() if before != after}

    @cache
    def size(path: str) -> int:
        return len(change.content(path) or b"")

    over: list[str] = []
    for folder in sorted(
        pathname.parent(path) for path in writer.done if path.endswith("AGENTS.md")
    ):
        chain = (pathname.join(up, "AGENTS.md") for up in pathname.ancestors(folder))
        real = [path for path in map(writer.files.real, chain) if path]
        if not has_codex and written.isdisjoint(real):
            continue
        is_over = sum(map(size, real)) > host_files.READS["codex"].most_bytes
        if is_over and not any(pathname.within(folder, above) for above in over):
            over.append(folder)
    if over:
        names = ", ".join(folder or "the root" for folder in over[:3])
        others = f" and {count(len(over) - 3, 'other folder')}" if len(over) > 3 else ""
        change.notes.append(
            "Codex reads 32 KiB of AGENTS.md files and drops the rest, as it would when started "
            f"in {names}{others}."
        )
