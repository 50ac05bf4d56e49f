"""Works out the synced files of a commit that is not checked out.

Sync reads the disk, so the few files that it looks at are laid out in a scratch work tree.
"""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.origin import STORE, source_at
from memtui.store.formats import host_text
from memtui.store.repo import git, layout, pathname, unattended
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.repository import Repository
from memtui.store.storage import pins
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change
from memtui.store.storage.store import Store
from memtui.store.sync import sync_targets, syncing
from memtui.store.team.sending.outgoing import Files
from memtui.store.team.sending.snapshots import AtCommit

_NAMES = (*sync_targets.NESTED.values(), ".gitignore", ".gitmodules")
_FOLDERS = (*sync_targets.RULES.values(), *sync_targets.SKILL_FOLDERS)
_ROOTS = (layout.SCOPES, layout.SOURCES)
_LINK = "120000"


class _GivenStore(Store):
    """A store whose entries have been read already, and are not on its disk."""

    folders: Mapping[str, list[Entry]] = {}

    def walk(self, top: str) -> Iterator[tuple[str, list[Entry]]]:
        return iter(self.folders.items())

    def entries_in(self, folder: str) -> list[Entry]:
        return self.folders.get(folder) or super().entries_in(folder)


def synced(
    repository: Repository, base: AtCommit, files: Files, changed: Sequence[Entry], like: Catalog
) -> Files:
    """Return the synced files that follow when `files` are written over a commit.

    `changed` is the entries before and after. Those that `like` has too are not parsed again.
    """
    folders = _entries(repository, base, files, like)
    with tempfile.TemporaryDirectory() as folder:
        scratch = _work_tree(repository, os.path.realpath(folder), str(base.commit))
        _write(scratch, layout.CONFIG, base.data(layout.CONFIG) or b"")
        store = _GivenStore(scratch, ())
        store.folders = folders
        store.check()
        listed = _listed(scratch)
        tree = Tree([path for path in listed if not path.startswith(f"{layout.MEMORY}/")])
        scopes = {entry.scope for entry in changed}
        # Sync leaves out a source's entry if its folder is missing.
        copied = {e.scope for own in folders.values() for e in own if e.is_from_source}
        wanted = _needed(store, listed, scopes | copied)
        needed = [folder for folder in wanted if tree.count(folder)]
        _lay_out(store, listed, tree, needed, files)
        change = Change(store)
        change.entries += changed
        syncing.refresh_scopes(change, scopes, tree, may_create=True)
    return {
        path: after
        for path, (before, after) in change.edits.items()
        if before != after and not layout.is_private(path)
    }


def _entries(
    repository: Repository, base: AtCommit, files: Files, like: Catalog
) -> dict[str, list[Entry]]:
    # Against the commit itself, git would take forty times as long to say which files are the same.
    edited = git.run(repository, "diff-files", "--name-only", "-z", "--", *_ROOTS)
    staged = _listed(repository, *_ROOTS)
    same = {path for path, about in staged.items() if about.split()[1] == base.stored.get(path)}
    same -= {*edited.split("\0"), *files}
    parsed = (e for own in like.folders.values() for e in own if not e.problem)
    known = {entry.file: entry for entry in parsed if entry.file in same}
    unread = {p: blob for p, blob in base.stored.items() if p not in known and _is_entry(p)}
    data = unattended.blobs(repository, unread.values())
    texts = {path: data[blob] for path, blob in unread.items()} | files
    entries = [known[path] for path in base.stored if path in known]
    entries += [
        entry_file.read(path, text, STORE if STORE.holds(path) else source_at(path))
        for path, text in texts.items()
        if text and _is_entry(path)
    ]
    folders: dict[str, list[Entry]] = {}
    for entry in entries:
        folders.setdefault(entry.folder, []).append(entry)
    for source in {source_at(folder) for folder in folders if not STORE.holds(folder)}:
        pin = pins.parse(base.data(pins.file_of(source)) or b"")
        for folder in filter(source.holds, folders):
            folders[folder] = pins.verified(folders[folder], source, pin)
    return folders


def _is_entry(path: str) -> bool:
    is_kept = any(pathname.within(path, root) for root in _ROOTS)
    return is_kept and layout.is_entry_name(pathname.name_of(path))


def _work_tree(repository: Repository, root: str, commit: str) -> Repository:
    """Make an empty work tree at a commit. It borrows the clone's objects, which never knows."""
    scratch = Repository(root, git_dir := os.path.join(root, ".git"), git_dir)
    _write(scratch, ".git/HEAD", f"{commit}\n".encode())
    _write(scratch, ".git/commondir", os.fsencode(repository.common_dir))
    env = {"GIT_INDEX_FILE": os.path.join(git_dir, "index")}
    whole = ("-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout")
    git.run(repository, *whole, commit, env=env)
    return scratch


def _listed(repository: Repository, *folders: str) -> dict[str, str]:
    """Return the mode and hash of each file in the index, in the order of their paths."""
    lines = git.run(repository, "ls-files", "-sz", "--", *folders).split("\0")[:-1]
    rows = (line.partition("\t") for line in lines)
    return dict(sorted((path, about) for about, _, path in rows))


def _needed(store: _GivenStore, listed: Mapping[str, str], scopes: set[str]) -> set[str]:
    """Return the folders down to these scopes, and to those whose entries may share their files.

    A scope with synced files of its own shares none. Sync passes over one whose folder is missing.
    """
    names = [
        file for name, file in sync_targets.NESTED.items() if name in (store.sync_targets or ())
    ]

    def without_files(some: set[str]) -> set[str]:
        own = {s: [listed.get(pathname.join(s, n), "- -").split()[1] for n in names] for s in some}
        data = unattended.blobs(
            store.repository, {blob for each in own.values() for blob in each} - {"-"}
        )
        mark = host_text.BEGIN.encode()
        return {s for s in some if any(mark not in data.get(blob, b"") for blob in own[s])}

    above = {folder for scope in scopes for folder in pathname.ancestors(scope)}
    homes = above - without_files(above) | {""}
    tops = {max(homes.intersection(pathname.ancestors(scope)), key=len) for scope in scopes}
    others = {own[0].scope for own in store.folders.values()}
    below = {scope for scope in others if any(pathname.within(scope, top) for top in tops)}
    return above | {up for scope in without_files(below) for up in pathname.ancestors(scope)}


def _lay_out(
    store: _GivenStore, listed: Mapping[str, str], tree: Tree, needed: Sequence[str], files: Files
) -> None:
    """Make the needed folders, and write the files that sync reads."""
    scratch = store.repository
    for folder in needed:
        os.makedirs(scratch.locate(folder), exist_ok=True)
    imported = {imported_from(e) for own in store.folders.values() for e in own if e.sources}
    skills = [pathname.parent(path) for path in imported if path.endswith("/SKILL.md")]
    wanted = {*imported, *(path for path, _ in sync_targets.LISTS.values())}
    wanted.update(pathname.join(folder, name) for folder in needed for name in _NAMES)
    wanted.update(path for folder in (*_FOLDERS, *skills) for path in tree.beneath(folder))
    links = {path for path, about in listed.items() if about.startswith(_LINK)}
    wanted |= links
    done: set[str] = set()
    targets = {}
    while wanted := {p for p in wanted - done if listed.get(p, "").startswith(("100", _LINK))}:
        done |= wanted
        data = unattended.blobs(scratch, {listed[path].split()[1] for path in wanted})
        for path in list(wanted):
            text = files.get(path, data[listed[path].split()[1]]) or b""
            if path in links:
                targets[path] = os.fsdecode(text)
                real = os.path.normpath(pathname.join(pathname.parent(path), targets[path]))
                wanted.add(real.replace(os.sep, "/"))
            else:
                _write(scratch, path, text)
                if b"@" in text:
                    includes = host_text.includes(path, host_text.as_read(text))
                    wanted.update(other for _, other in includes)
    for path in files.keys() - done:
        if (new := files[path]) and not path.startswith(layout.MEMORY):
            _write(scratch, path, new)
    for path, target in targets.items():  # Last, so that nothing is written through one.
        with suppress(OSError, ValueError):
            if scratch.contains(parent := os.path.dirname(scratch.locate(path))):
                os.makedirs(parent, exist_ok=True)
                os.symlink(target, scratch.locate(path))


def _write(scratch: Repository, name: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path := scratch.locate(name)), exist_ok=True)
    with open(path, "wb") as file:
        file.write(data)
