"""Keeps marked blocks in agents' own files in step with the store."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from memtui.store import json_lines, layout, scaffold, transaction
from memtui.store.change import Change, Outcome, changing
from memtui.store.entry import Entry
from memtui.store.errors import Refusal, explain
from memtui.store.evidence import imported_from
from memtui.store.formats import blocks, docs_memory, header, native
from memtui.store.formats import targets as kinds
from memtui.store.formats.discovery import discover, other_case, recognise
from memtui.store.formats.targets import Document
from memtui.store.hand_edits import HandEdits
from memtui.store.lineage import settle
from memtui.store.places import Place
from memtui.store.repository import Repository
from memtui.store.slices import in_reading_order
from memtui.store.store import Store
from memtui.store.text import count, decode
from memtui.store.tree import Tree

CODEX_BYTES = 32 * 1024


class Plan(NamedTuple):
    targets: list[str]
    files: dict[str, tuple[bytes | None, bytes | None]]
    """What would change in the work tree."""
    hand_edited: list[str]
    lingering: list[str]
    problems: list[str]
    outcome: Outcome

    def diff(self) -> Iterator[str]:
        return transaction.diff(self.files)


def run(
    store: Store,
    tree: Tree,
    chosen: Sequence[str] | None = None,
    *,
    remove_originals: bool = False,
    apply: bool = True,
) -> Plan:
    """Bring every target in step. `chosen` replaces the targets that the config keeps."""
    originals = discover(store.repository, tree.files)
    saved = store.sync_targets
    names = (
        chosen if chosen is not None else saved if saved is not None else kinds.in_use(originals)
    )
    targets = kinds.known(names)
    with changing(store, writes=apply) as change:
        catalog = change.catalog()
        removed = 0
        if remove_originals:
            from memtui.store import adoption

            removable = ["instructions", "rule file", *["facts"] * ("docs-memory" in targets)]
            # An agent whose files are not being written keeps the ones it has. With no target
            # at all, the team has said that hooks deliver everything.
            unserved = [o for o in originals if targets and not kinds.is_served(o, targets)]
            served = [original for original in originals if original not in unserved]
            removed = adoption.remove_originals(change, catalog, tree, served, removable)
            if kept := [original.path for original in unserved if original.kind in removable]:
                change.notes.append(
                    f"Kept, as no target stands in for them: {', '.join(kept[:5])}."
                )
        writer = _Writer(change, targets, may_create=True)
        scopes: dict[str, list[Entry]] = {}
        for entry in catalog.live:
            scopes.setdefault(entry.scope, []).append(entry)
        for scope in change.each(sorted(scopes)):
            writer.write_scope(scope, scopes[scope])
        writer.write_store(catalog.live)
        writer.find_lingering(catalog.entries)
        nested = [path for path in tree.files if layout.name_of(path) in kinds.NESTED.values()]
        moved = writer.moved_folders(nested, scopes)
        nested = [path for path in nested if layout.parent(path) not in moved]
        lists = (path for path, _ in kinds.LISTS.values())
        writer.clear([*nested, *lists, *writer.rule_files("memtui-"), *writer.skill_files()])
        _note_sizes(change, [path for path in writer.done if path.endswith("AGENTS.md")])
        files = {
            p: pair
            for p, pair in change.edits.items()
            if pair[0] != pair[1] and not p.startswith(layout.PRIVATE)
        }
        if saved is None or list(saved) != targets:
            _keep_targets(change, targets)
        summary = f"Synced {count(len(files), 'file')}" if files else "Everything is in step"
        if writer.problems:
            failed = f"{count(len(writer.problems), 'file')} could not be synced"
            summary = f"{summary}; {failed}" if files else failed
        summary += f"; removed {count(removed, 'imported passage')}" * bool(removed)
        writer.note()
        change.is_synced = True
        outcome = (
            change.finish(summary) if apply else Outcome(summary, [], change.notes, set(), False)
        )
        return Plan(
            targets, files, sorted(writer.edits.waiting), writer.lingering, writer.problems, outcome
        )


def refresh(change: Change, folders: Iterable[str]) -> None:
    """After curation, in the same step: the blocks that exist, for the scopes that changed."""
    targets = [name for name in change.store.sync_targets or () if name in kinds.WRITES]
    scopes = {layout.scope_of(folder) for folder in folders}
    for name, (before, _) in list(change.edits.items()):  # A hand edit that was settled.
        if layout.parent(name) == layout.INBOX and b"by: a hand edit" in (before or b""):
            scopes.update(e.scope for e in change.store.entries_in(layout.INBOX) if e.file == name)
    if not scopes:
        return
    # An entry that leaves one block must not be missing from every file until the next sync.
    writer = _Writer(change, targets, may_create=change.has_rescoped)
    for scope in sorted(scopes):
        own = [
            *change.entries_in(layout.live_folder(scope)),
            *change.entries_in(layout.archive_folder(scope)),
        ]
        writer.write_scope(scope, [entry for entry in settle(own) if entry.status == "live"])
        writer.find_lingering(own)
        writer.clear(writer.rule_files(native.rule_prefix(scope)))
    if {"skills", *kinds.LISTS} & set(targets):
        writer.write_store(change.catalog().live)
        writer.clear(writer.skill_files())
    rotated = [event for event in change.events if event["type"] == "fact-archive"]
    if rotated and "docs-memory" in targets:
        lines = [
            {key: e[key] for key in ("date", "type", "summary")} | {"by": docs_memory.WRITER}
            for e in rotated
        ]
        old = change.content(kinds.FACT_LOG) or b""
        gap = b"\n" * bool(old and not old.endswith(b"\n"))
        change.put(kinds.FACT_LOG, old + gap + json_lines.write(lines).encode())
    writer.note()
    change.notes += writer.problems


class _Writer:
    def __init__(self, change: Change, targets: Sequence[str], *, may_create: bool) -> None:
        self._change, self._repository = change, change.repository
        self._targets, self._may_create = targets, may_create
        self._not_created: list[str] = []
        self.edits = HandEdits(change)
        self.done: set[str] = set()
        self.problems: list[str] = []
        self.lingering: list[str] = []

    def write_scope(self, scope: str, entries: Sequence[Entry]) -> None:
        targets = self._targets
        if not os.path.isdir(self._repository.locate(scope)) and set(targets) & set(kinds.NESTED):
            self._change.notes += [f"{scope}/ is not there, so no file is written in it."] * bool(
                entries
            )
            targets = [name for name in targets if name not in kinds.NESTED]
        for document in kinds.for_scope(
            self._repository, targets, scope, in_reading_order(entries)
        ):
            self._write(document)

    def write_store(self, live: Sequence[Entry]) -> None:
        def is_free(path: str) -> bool:
            text = "".join(native.loaded(self._repository, path, follow=False).values())
            return not text or native.BEGIN in text

        ordered = sorted(live, key=lambda entry: (entry.scope, entry.order, entry.id))
        for document in kinds.for_store(
            self._targets, [e for e in ordered if self._can_copy(e)], is_free
        ):
            self._write(document)

    def find_lingering(self, entries: Iterable[Entry]) -> None:
        """Text outside the blocks is never touched, so an archived entry's original can remain."""
        said: dict[str, native.Said] = {}
        for entry in entries:
            path = imported_from(entry) if entry.status == "archived" and not entry.retired else ""
            if (original := recognise(path)) and original.kind in ("instructions", "rule file"):
                if path not in said:
                    said[path] = native.Said("")
                    with suppress(Refusal):  # One broken block must not stop the other files.
                        said[path] = native.Said(
                            blocks.blanked(self._included(path).decode(errors="replace"))
                        )
                if entry in said[path]:
                    self.lingering.append(
                        f"{path} still says “{entry.headline}”, which is archived; "
                        "removing the originals takes it out."
                    )

    def moved_folders(self, paths: Iterable[str], scopes: dict[str, list[Entry]]) -> set[str]:
        """Where a renamed scope took its files. Until a rescope, only they deliver its entries."""
        homeless = {
            entry.id
            for scope, own in scopes.items()
            if not os.path.isdir(self._repository.locate(scope))
            for entry in own
        }
        found = set()
        for path in paths if homeless and set(self._targets) & set(kinds.NESTED) else ():
            with suppress(Refusal, OSError):
                items = blocks.read(self._included(path).decode(errors="replace"))
                if any(item.id in homeless for item in items):
                    found.add(layout.parent(path))
        return found

    def clear(self, paths: Iterable[str]) -> None:
        """Empty the blocks of those that nothing belongs in any more."""
        for path in paths:
            is_skill, is_rule = path.endswith("/SKILL.md"), "/memtui-" in path
            place = Place("" if is_skill or is_rule else layout.parent(path))
            style = "skill" if is_skill else "rules" if is_rule else "items"
            if native.BEGIN in "".join(
                native.loaded(self._repository, path, follow=False).values()
            ):
                self._write(Document(path, (), place, style=style))

    def rule_files(self, prefix: str) -> list[str]:
        folders = (folder for folder, _ in kinds.RULES.values())
        return [
            f"{f}/{name}" for f in folders for name in self._names(f) if name.startswith(prefix)
        ]

    def skill_files(self) -> list[str]:
        return [f"{f}/{name}/SKILL.md" for f in kinds.SKILL_FOLDERS for name in self._names(f)]

    def note(self) -> None:
        self._change.notes += self.lingering
        if filed := self.edits.filed:
            self._change.notes.append(
                f"Hand edits in synced files became {count(len(filed), 'proposal')}."
            )
        if self._not_created:
            self._change.notes.append(
                f"Run `memtui sync` (W in the app) to write {', '.join(self._not_created[:3])}."
            )

    def _can_copy(self, entry: Entry) -> bool:
        """A skill's scripts and its host's own keys are not in the store, and it needs them."""
        if not (path := imported_from(entry)).endswith("/SKILL.md") or not (
            data := self._included(path)
        ):
            return True
        keys = header.take(decode(data))[0].keys()
        return keys <= {"name", "description"} and len(self._names(layout.parent(path))) == 1

    def _names(self, folder: str) -> list[str]:
        path = self._repository.locate(folder)
        is_ours = os.path.isdir(path) and self._repository.contains(path)
        return sorted(os.listdir(path)) if is_ours else []

    def _write(self, document: Document) -> None:
        try:
            # Through a link to the file itself, so that the link stays one.
            if not (path := _real(self._repository, document.path)):
                raise Refusal("it is a link that leads out of the repository")
            if path not in self.done:
                self.done.add(path)
                self._write_real(document, path)
        except (Refusal, OSError) as error:
            self.problems.append(f"{document.path}: {explain(error)}")

    def _write_real(self, document: Document, path: str) -> None:
        data = self._change.content(path)
        decode(data or b"")
        text = document.head if data is None else data.decode()
        outside = blocks.blanked(text)
        for _, included in native.includes(path, outside) * (not path.endswith("AGENTS.md")):
            outside += "\n" + blocks.blanked((self._included(included)).decode(errors="replace"))
        said = native.Said(outside)
        wanted = [document.item(entry) for entry in document.entries if entry not in said]
        if not (self._may_create or blocks.span(text)):
            self._not_created += [document.path] * bool(wanted)
            return
        current = {item.token for item in wanted}
        found = blocks.read(text, whole=document.style == "skill", current=current)
        if blocks.is_conflicted(text):
            self._change.notes.append(f"The merge conflict in {path} is resolved; `git add` it.")
        new = blocks.write(text, self.edits.merged(document, wanted, found), document.preface)
        is_ours = document.style in ("rules", "skill")
        is_empty = not (header.take(new)[1] if is_ours else new).strip()
        if new != text and (page := other_case(self._repository, path)):
            raise Refusal(
                f"this disk ignores letter case, so that would write into {page}; rename {page}"
            )
        if is_empty and (data is None or (blocks.span(text) and not self._is_needed(path))):
            self._change.put(path, None)
        else:
            self._change.put(path, new.encode())

    def _included(self, path: str) -> bytes:
        real = os.path.isfile(self._repository.locate(path)) and _real(self._repository, path)
        return (self._change.content(real) or b"") if real else b""

    def _is_needed(self, path: str) -> bool:
        """A neighbour links to it, or includes it in words of its own."""
        neighbours = {layout.join(layout.parent(path), name) for name in kinds.NESTED.values()} - {
            path
        }
        return any(
            os.path.islink(self._repository.locate(other))
            or f"@{layout.name_of(path)}"
            in blocks.blanked(self._included(other).decode(errors="replace"))
            for other in neighbours
        )


def _real(repository: Repository, name: str) -> str:
    """The file of the work tree that the name leads to, or nothing if it leads elsewhere."""
    # Not `Repository.target`: to that a backslash in a folder's name is a separator.
    real = os.path.realpath(repository.locate(name))
    is_inside = repository.contains(real)
    return os.path.relpath(real, repository.root).replace(os.sep, "/") if is_inside else ""


def _keep_targets(change: Change, targets: Sequence[str]) -> None:
    import tomlkit

    data = change.content(layout.CONFIG)
    config = tomlkit.parse(scaffold.FILES[layout.CONFIG] if data is None else decode(data))
    config.setdefault("sync", tomlkit.table())["targets"] = list(targets)
    change.put(layout.CONFIG, tomlkit.dumps(config).encode())
    change.notes.append(f"Sync targets: {', '.join(targets) or 'none'}.")


def _note_sizes(change: Change, paths: Iterable[str]) -> None:
    """Without a sign of Codex, only a sync that changes one of the files says so."""
    has_codex = os.path.isdir(change.repository.locate(".codex"))
    written = {path for path, (before, after) in change.edits.items() if before != after}
    over: list[str] = []
    for folder in sorted(map(layout.parent, paths)):
        chain = (layout.join(up, "AGENTS.md") for up in layout.ancestors(folder))
        real = [*filter(None, (_real(change.repository, path) for path in chain))]
        if not has_codex and written.isdisjoint(real):
            continue
        size = sum(len(change.content(path) or b"") for path in real)
        if size > CODEX_BYTES and not any(layout.within(folder, above) for above in over):
            over.append(folder)
    if over:
        change.notes.append(
            "Codex reads 32 KiB of AGENTS.md files and drops the rest, as it would when started "
            f"in {over[0] or 'the root'}"
            + f" and {count(len(over) - 1, 'other folder')}" * (len(over) > 1)
            + "."
        )
