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
from memtui.store.entries.origin import STORE
from memtui.store.formats import host_text
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.repository import Repository
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change
from memtui.store.storage.store import Store
from memtui.store.sync import sync_targets, syncing
from memtui.store.team.outgoing import Files
from memtui.store.team.snapshots import AtCommit, blobs

_NAMES = tuple(f"/{name}" for name in (*sync_targets.NESTED.values(), ".gitignore", ".gitmodules"))
_FOLDERS = (*sync_targets.RULES.values(), *sync_targets.SKILL_FOLDERS)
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
        tree = _lay_out(scratch, folders, files)
        store = _GivenStore(scratch, ())
        store.folders = folders
        store.check()
        change = Change(store)
        change.entries += changed
        syncing.refresh_scopes(change, {entry.scope for entry in changed}, tree, may_create=True)
    return {
        path: after
        for path, (before, after) in change.edits.items()
        if before != after and not layout.is_private(path)
    }


def _entries(
    repository: Repository, base: AtCommit, files: Files, like: Catalog
) -> dict[str, list[Entry]]:
    comparing = ("diff-index", "--name-only", "-z", str(base.commit), "--", layout.SCOPES)
    other = {*git.run(repository, *comparing).split("\0"), *files}
    known = {e.file: e for own in like.folders.values() for e in own if e.file not in other}
    unread = {p: blob for p, blob in base.stored.items() if p not in known and _is_entry(p)}
    data = blobs(repository, unread.values())
    texts = {path: data[blob] for path, blob in unread.items()} | files
    entries = [known[path] for path in base.stored if path in known and STORE.holds(path)]
    entries += [entry_file.read(p, text) for p, text in texts.items() if text and _is_entry(p)]
    folders: dict[str, list[Entry]] = {}
    for entry in entries:
        folders.setdefault(entry.folder, []).append(entry)
    return folders


def _is_entry(path: str) -> bool:
    return STORE.holds(path) and layout.is_entry_name(pathname.name_of(path))


def _work_tree(repository: Repository, root: str, commit: str) -> Repository:
    """Make an empty work tree at a commit. It borrows the clone's objects, which never knows."""
    scratch = Repository(root, git_dir := os.path.join(root, ".git"), git_dir)
    _write(scratch, ".git/HEAD", f"{commit}\n".encode())
    _write(scratch, ".git/commondir", os.fsencode(repository.common_dir))
    env = {"GIT_INDEX_FILE": os.path.join(git_dir, "index")}
    whole = ("-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout")
    git.run(repository, *whole, commit, env=env)
    return scratch


def _lay_out(scratch: Repository, folders: Mapping[str, list[Entry]], files: Files) -> Tree:
    """Write the scopes' folders and the files that sync reads. Return all the commit's files."""
    rows = (line.partition("\t") for line in git.run(scratch, "ls-files", "-sz").split("\0")[:-1])
    listed = {path: about for about, _, path in rows}
    tree = Tree(sorted(path for path in listed if not path.startswith(f"{layout.MEMORY}/")))
    for scope in {STORE.scope_of(folder) for folder in folders}:
        if tree.count(scope):
            os.makedirs(scratch.locate(scope), exist_ok=True)
    imported = {imported_from(e) for own in folders.values() for e in own if e.sources}
    skills = [pathname.parent(path) for path in imported if path.endswith("/SKILL.md")]
    wanted = {layout.CONFIG, *imported, *(path for path, _ in sync_targets.LISTS.values())}
    wanted.update(path for path in tree.files if f"/{path}".endswith(_NAMES))
    wanted.update(path for folder in (*_FOLDERS, *skills) for path in tree.beneath(folder))
    links = {path for path, about in listed.items() if about.startswith(_LINK)}
    wanted |= links
    done: set[str] = set()
    targets = {}
    while wanted := {p for p in wanted - done if listed.get(p, "").startswith(("100", _LINK))}:
        done |= wanted
        data = blobs(scratch, {listed[path].split()[1] for path in wanted})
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
    return tree


def _write(scratch: Repository, name: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path := scratch.locate(name)), exist_ok=True)
    with open(path, "wb") as file:
        file.write(data)
