"""Writes memtui's block into each of the agents' own files, and empties those left over."""

import os
from collections.abc import Callable, Iterable, Sequence

from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.errors import Refusal, explain
from memtui.store.formats import host_files, host_text, loose_front_matter, managed_block
from memtui.store.formats.block_items import Item
from memtui.store.formats.discovery import FileKind, other_case, recognise
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change
from memtui.store.sync import block_layout, pointers, sync_targets, target_hosts
from memtui.store.sync.hand_edits import HandEdits
from memtui.store.sync.homes import Homes
from memtui.store.sync.live_words import LiveWords
from memtui.store.sync.skill_folders import SkillFolders
from memtui.store.sync.sync_targets import BlockStyle, SyncedFile
from memtui.store.text.plain import count, decode


class SyncWriter:
    def __init__(
        self,
        change: Change,
        catalog: Catalog,
        homes: Homes,
        *,
        may_create: bool,
        whole: Callable[[], Catalog],
    ) -> None:
        """`catalog` has at least what the files draw on. `whole` is asked only if more matters."""
        self._whole = whole
        self._change, self._repository, self._catalog = change, change.repository, catalog
        self._homes, self._targets, self._may_create = homes, homes.targets, may_create
        self._writes_nested = not sync_targets.NESTED.keys().isdisjoint(self._targets)
        self._not_created: list[str] = []
        self._obstacles = dict.fromkeys(homes.closed.values() if may_create else ())
        self._scopes: dict[str, list[Entry]] = {}
        for entry in catalog.live:
            if sync_targets.listable(self._repository, self._targets, entry):
                self._scopes.setdefault(entry.scope, []).append(entry)
        self.files = homes.files
        self.edits = HandEdits(change, whole)
        self.skills = SkillFolders(change, self.files)
        self.done: set[str] = set()
        self.problems: list[str] = []
        self.lingering: list[str] = []

    def write_everything(self, tree: Tree) -> None:
        self.write_scopes(sorted(self._scopes))
        self.write_store()
        self.find_lingering(self._catalog.entries)
        nested = [
            path for path in tree.files if pathname.name_of(path) in sync_targets.NESTED.values()
        ]
        moved = self._moved_folders(nested)
        self.clear(path for path in nested if pathname.parent(path) not in moved)
        self.clear(path for path, _ in sync_targets.LISTS.values())
        self.clear([*self.rule_files("memtui-"), *self.skill_files()])

    def write_scopes(self, scopes: Sequence[str]) -> None:
        """Write the files that hold these scopes' entries."""
        homes: dict[str, list[Entry]] = {self._homes.of(scope): [] for scope in scopes}
        for scope, entries in self._scopes.items() if self._writes_nested else ():
            if (home := self._homes.among(homes, scope)) is not None:
                homes[home] += entries
        for home in self._change.each(list(homes) if self._writes_nested else []):
            if self._homes.is_folder(home):
                folder = self._repository.spellings(home)[0]
                for document in sync_targets.nested_files(
                    self._targets, folder, homes[home], self.files.text
                ):
                    self._write(document._replace(place=Place(home)))
            elif homes[home]:
                self._change.notes.append(f"{home}/ is not there, so no file is written in it.")
        for scope in scopes:
            own = self._scopes.get(scope, [])
            for document in sync_targets.rule_files(self._targets, scope, own, self.files.text):
                self._write(document)

    def write_store(self) -> None:
        def is_free(path: str) -> bool:
            text = host_text.text_of(self._repository, path)
            return not text or host_text.BEGIN in text

        live = filter(self._can_copy, self._catalog.live)
        entries = sorted(live, key=lambda entry: (entry.scope, entry.order, entry.id))
        for document in sync_targets.for_store(self._targets, entries, is_free):
            self._write(document)

    def find_lingering(self, entries: Iterable[Entry]) -> None:
        """Add to `lingering` each archived entry whose text is in its original and no longer live.

        That can happen because sync does not touch text outside its blocks.
        """
        near, anywhere = LiveWords(lambda: self._catalog), LiveWords(self._whole)
        for entry in entries:
            if entry.status != Status.ARCHIVED or entry.retired:
                continue
            path = imported_from(entry)
            original = recognise(path)
            if not original or original.kind not in (FileKind.INSTRUCTIONS, FileKind.RULE_FILE):
                continue
            # A reason that was added to the entry later does not make the old words less stale.
            is_stated = self.files.states(path, entry._replace(why="", ruled_out=()))
            if is_stated and entry not in near and entry not in anywhere:
                is_whole = entry.type == EntryType.GUIDE
                self.lingering.append(
                    f"{path} still says “{entry.headline}”, which is archived; "
                    + ("removing the originals takes it out." if is_whole else "delete it there.")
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

    def _moved_folders(self, paths: Iterable[str]) -> set[str]:
        """Return the folders whose synced files hold entries of a scope that no longer exists.

        The files moved with a renamed folder. Until a rescope, only they deliver its entries.
        """
        homeless = {
            e.id for s, own in self._scopes.items() if not self._homes.is_folder(s) for e in own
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
        """Whether other hosts can be given a copy: not of a skill with one host's own keys."""
        path = imported_from(entry)
        is_copied = entry.type == EntryType.SKILL and "skills" in self._targets
        if not (is_copied and path.endswith("/SKILL.md")):
            return True
        keys = loose_front_matter.take(decode(self.files.data(path)))[0].keys()
        own = sorted(keys - {"name", "description", "license", "metadata", "compatibility"})
        if own and self._may_create:
            self._obstacles[f"{path} is not copied: a copy would lose `{own[0]}`."] = None
        return not own

    def _write(self, document: SyncedFile) -> None:
        try:
            # Through a link to the file itself, so that the link stays one.
            if not (path := self.files.real(document.path)):
                raise Refusal("it is a link that leads out of the repository")
            obstacle = document.obstacle or self.files.why_not_ours(path)
            if document.entries and self._may_create and document.style != BlockStyle.ITEMS:
                obstacle = obstacle or self._homes.obstacle(path)
            if obstacle:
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
        included = self.files.included_by(path)
        entries = [e for e in document.entries if not self._is_said(document, included, e, text)]
        by_id = self._catalog.by_id
        wanted = block_layout.items(self.files, document._replace(entries=entries), text, by_id)
        if not (self._may_create or managed_block.span(text)):
            if wanted:
                self._not_created.append(document.path)
            return
        current = {item.token for item in wanted}
        found = managed_block.read(text, whole=document.style == BlockStyle.SKILL, current=current)
        if managed_block.is_conflicted(text):
            self._change.notes.append(f"The merge conflict in {path} is resolved; `git add` it.")
        items = self.edits.merged(document, self._as_found(wanted, found), found)
        if managed_block.holds(text, found, items, document.preface):
            new = text
        else:
            signed = {item.id: item for item in wanted}
            items = [i if i.version or i.is_edited else signed[i.id] for i in items]
            new = managed_block.write(text, items, document.preface)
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
        if document.style == BlockStyle.SKILL:
            follow = self.skills.copy if items else self.skills.remove
            for skill in filter(None, (by_id.get(item.id) for item in items or found)):
                follow(skill, pathname.parent(path))

    def _is_said(
        self, document: SyncedFile, included: Sequence[str], entry: Entry, text: str
    ) -> bool:
        """Whether the file's readers have the entry from the team's own text."""
        hosts = () if f" {entry.id}:" in text else target_hosts.HOSTS.get(document.target, ())
        rules = [
            path
            for path in target_hosts.originals_of(entry)
            if any(f"/{f}/" in f"/{path}" for h in hosts for f in host_files.READS[h].rule_folders)
        ]
        return any(self.files.states(path, entry) for path in (document.path, *included, *rules))

    def _as_found(self, wanted: Sequence[Item], found: Sequence[Item]) -> list[Item]:
        """Return the items, in the file's own spelling where they say the same.

        A formatter's work then stands, until someone changes the entry.
        """
        intact = {item.id: item for item in found if item.text and not item.is_edited}
        changed = {entry.id for entry in self._change.entries}
        return [
            old
            if (old := intact.get(new.id))
            and (old.token == new.token if old.version else old.digest == new.digest)
            and (new.id not in changed or old.text == new.text)
            else new
            for new in wanted
        ]

    def _is_needed(self, path: str) -> bool:
        """Whether an instruction file beside this one is a link, or anything points to it."""
        beside = {
            pathname.join(pathname.parent(path), name) for name in sync_targets.NESTED.values()
        }
        return self._is_pointed_to(path) or any(
            os.path.islink(self._repository.locate(other))
            or f"@{pathname.name_of(path)}" in managed_block.blanked(self.files.text(other))
            for other in beside - {path}
        )

    def _is_pointed_to(self, path: str) -> bool:
        source = pointers.to(self._repository, path, self._whole().live)
        # The include in a block of ours goes when this file does.
        return bool(source) and not managed_block.has_preface(self.files.before(source))

    def _names(self, folder: str) -> list[str]:
        path = self._repository.locate(folder)
        is_ours = os.path.isdir(path) and self._repository.contains(path)
        return sorted(os.listdir(path)) if is_ours else []
