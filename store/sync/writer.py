"""Writes memtui's block into each of the agents' own files, and empties those left over."""

import os
from collections.abc import Iterable, Sequence

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry, in_reading_order
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal, explain
from memtui.store.formats import host_text, loose_front_matter, managed_block
from memtui.store.formats.discovery import FileKind, other_case, recognise
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change
from memtui.store.sync import shaping, sync_targets
from memtui.store.sync.file_texts import FileTexts
from memtui.store.sync.hand_edits import HandEdits
from memtui.store.sync.sync_targets import BlockStyle, SyncedFile
from memtui.store.text.plain import count, decode


class SyncWriter:
    def __init__(self, change: Change, targets: Sequence[str], *, may_create: bool) -> None:
        self._change, self._repository = change, change.repository
        self._targets, self._may_create = targets, may_create
        self._writes_nested = not sync_targets.NESTED.keys().isdisjoint(targets)
        self._not_created: list[str] = []
        self._obstacles: dict[str, None] = {}
        self.files = FileTexts(change)
        self.edits = HandEdits(change)
        self.done: set[str] = set()
        self.problems: list[str] = []
        self.lingering: list[str] = []

    def write_everything(self, catalog: Catalog, tree: Tree) -> None:
        scopes: dict[str, list[Entry]] = {}
        for entry in catalog.live:
            scopes.setdefault(entry.scope, []).append(entry)
        for scope in self._change.each(sorted(scopes)):
            self.write_scope(scope, scopes[scope])
        self.write_store(catalog.live)
        self.find_lingering(catalog.entries)
        nested = [
            path for path in tree.files if pathname.name_of(path) in sync_targets.NESTED.values()
        ]
        moved = self._moved_folders(nested, scopes)
        self.clear(path for path in nested if pathname.parent(path) not in moved)
        self.clear(path for path, _ in sync_targets.LISTS.values())
        self.clear([*self.rule_files("memtui-"), *self.skill_files()])

    def write_scope(self, scope: str, entries: Sequence[Entry]) -> None:
        targets = self._targets
        if self._writes_nested and not self._is_folder(scope):
            targets = [name for name in targets if name not in sync_targets.NESTED]
            if entries:
                self._change.notes.append(f"{scope}/ is not there, so no file is written in it.")
        ordered = in_reading_order([shaping.under_its_heading(entry) for entry in entries])
        for document in sync_targets.for_scope(
            self._repository, targets, scope, ordered, self.files.text
        ):
            self._write(document)

    def write_store(self, live: Sequence[Entry]) -> None:
        def is_free(path: str) -> bool:
            text = host_text.text_of(self._repository, path)
            return not text or host_text.BEGIN in text

        entries = sorted(filter(self._can_copy, live), key=lambda e: (e.scope, e.order, e.id))
        for document in sync_targets.for_store(self._targets, entries, is_free):
            self._write(document)

    def find_lingering(self, entries: Iterable[Entry]) -> None:
        """Add to `lingering` each archived entry whose text is still in its original.

        That can happen because sync does not touch text outside its blocks.
        """
        for entry in entries:
            if entry.status != Status.ARCHIVED or entry.retired:
                continue
            path = imported_from(entry)
            original = recognise(path)
            if not original or original.kind not in (FileKind.INSTRUCTIONS, FileKind.RULE_FILE):
                continue
            # A reason that was added to the entry later does not make the old words less stale.
            if self.files.states(path, entry._replace(why="", ruled_out=())):
                self.lingering.append(
                    f"{path} still says “{entry.headline}”, which is archived; "
                    "removing the originals takes it out."
                )

    def clear(self, paths: Iterable[str]) -> None:
        """Empty the block in each of these files that this sync has not written."""
        for path in paths:
            if path in self.done or host_text.BEGIN not in host_text.text_of(
                self._repository, path
            ):
                continue
            if path.endswith("/SKILL.md"):
                self._write(SyncedFile(path, (), style=BlockStyle.SKILL))
            elif "/memtui-" in path:
                self._write(SyncedFile(path, (), style=BlockStyle.RULES))
            else:
                self._write(SyncedFile(path, (), Place(pathname.parent(path))))

    def rule_files(self, prefix: str) -> list[str]:
        return [
            f"{folder}/{name}"
            for folder in sync_targets.RULES.values()
            for name in self._names(folder)
            if name.startswith(prefix)
        ]

    def skill_files(self) -> list[str]:
        return [
            f"{f}/{name}/SKILL.md" for f in sync_targets.SKILL_FOLDERS for name in self._names(f)
        ]

    def note(self) -> None:
        notes = self._change.notes
        notes += [*self.lingering, *self._obstacles]
        if filed := self.edits.filed:
            notes.append(f"Hand edits in synced files became {count(len(filed), 'proposal')}.")
        if missing := ", ".join(self._not_created[:3]):
            notes.append(f"Run `memtui sync` (W in the app) to write {missing}.")

    def _moved_folders(self, paths: Iterable[str], scopes: dict[str, list[Entry]]) -> set[str]:
        """Return the folders whose synced files hold entries of a scope that no longer exists.

        The files moved with a renamed folder. Until a rescope, only they deliver its entries.
        """
        homeless = {
            e.id for scope, own in scopes.items() if not self._is_folder(scope) for e in own
        }
        if not (homeless and self._writes_nested):
            return set()
        found = set()
        for path in paths:
            with tolerating(Refusal, OSError):
                if any(item.id in homeless for item in managed_block.read(self.files.text(path))):
                    found.add(pathname.parent(path))
        return found

    def _can_copy(self, entry: Entry) -> bool:
        """Whether sync can write a complete copy of the entry.

        It cannot for a skill with scripts or host-specific keys, which the store does not hold.
        """
        path = imported_from(entry)
        data = self.files.data(path) if path.endswith("/SKILL.md") else b""
        if not data:
            return True
        keys = loose_front_matter.take(decode(data))[0].keys()
        return keys <= {"name", "description"} and len(self._names(pathname.parent(path))) == 1

    def _write(self, document: SyncedFile) -> None:
        try:
            # Through a link to the file itself, so that the link stays one.
            if not (path := self.files.real(document.path)):
                raise Refusal("it is a link that leads out of the repository")
            if obstacle := document.obstacle or self.files.why_not_ours(path):
                if document.entries:
                    self._obstacles[obstacle] = None
                return
            if pathname.name_of(path) == "AGENTS.md":  # Reached by a link, it would include itself.
                document = document._replace(preface="")
            if path not in self.done:
                self.done.add(path)
                self._write_real(document, path)
        except (Refusal, OSError) as error:
            self.problems.append(f"{document.path}: {explain(error)}")

    def _write_real(self, document: SyncedFile, path: str) -> None:
        data = self._change.content(path)
        decode(data or b"")  # Refuses what is not UTF-8.
        text = document.head if data is None else data.decode()
        sources = [document.path, *self.files.included_by(path)]
        wanted = [
            document.item(entry)
            for entry in document.entries
            if not any(self.files.states(source, entry) for source in sources)
        ]
        if not (self._may_create or managed_block.span(text)):
            if wanted:
                self._not_created.append(document.path)
            return
        current = {item.token for item in wanted}
        found = managed_block.read(text, whole=document.style == BlockStyle.SKILL, current=current)
        if managed_block.is_conflicted(text):
            self._change.notes.append(f"The merge conflict in {path} is resolved; `git add` it.")
        new = managed_block.write(
            text, self.edits.merged(document, wanted, found), document.preface
        )
        if new != text and (page := other_case(self._repository, path)):
            raise Refusal(
                f"this disk ignores letter case, so that would write into {page}; rename {page}"
            )
        is_ours = document.style in (BlockStyle.RULES, BlockStyle.SKILL)
        is_empty = not (loose_front_matter.take(new)[1] if is_ours else new).strip()
        if is_empty and (data is None or (managed_block.span(text) and not self._is_needed(path))):
            self._change.put(path, None)
        else:
            self._change.put(path, new.encode())

    def _is_needed(self, path: str) -> bool:
        """Whether an instruction file beside this one is a link, or includes it outside a block."""
        beside = {
            pathname.join(pathname.parent(path), name) for name in sync_targets.NESTED.values()
        }
        return any(
            os.path.islink(self._repository.locate(other))
            or f"@{pathname.name_of(path)}" in managed_block.blanked(self.files.text(other))
            for other in beside - {path}
        )

    def _is_folder(self, name: str) -> bool:
        return os.path.isdir(self._repository.locate(self._repository.spellings(name)[0]))

    def _names(self, folder: str) -> list[str]:
        path = self._repository.locate(folder)
        is_ours = os.path.isdir(path) and self._repository.contains(path)
        return sorted(os.listdir(path)) if is_ours else []
