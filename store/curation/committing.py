"""Commits the store's changes, and only those."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial

from memtui.store.curation.pending_commit import Pending
from memtui.store.debug import tolerating
from memtui.store.entries import entry_file
from memtui.store.errors import Refusal
from memtui.store.repo import commit_style, diffs, git, layout, pathname
from memtui.store.repo.diffs import Changed, FileChange
from memtui.store.repo.repository import Repository
from memtui.store.storage import log_files, transaction, undo_stack
from memtui.store.storage.documents.record import SectionRecord

_NO_TREE = "--empty"
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def uncommitted(repository: Repository) -> frozenset[str]:
    """Return the files that have uncommitted changes, in `.memory/` and among those curated."""
    if not (paths := _paths(repository, list(SectionRecord.read(repository).accepted))):
        return frozenset()
    return frozenset(git.status(repository, "-uall", "--", *paths))


def pending(repository: Repository) -> Pending:
    """What a commit would hold, worked out in a scratch index so that the user's is untouched."""
    _refuse_if_unfinished(repository)
    beside, mixed = _written_beside(repository)
    if not (own := _paths(repository, beside)):
        return Pending([], [], mixed)
    paths = ("--", *own)
    head = git.head(repository)
    with _scratch_index(repository, head or _NO_TREE) as env:
        with transaction.locked(repository):
            git.run(repository, "add", "--all", *paths, env=env)
            log_files.close(repository)
        listed = diffs.between(repository, "--cached", "-p", "--text", "-M", *paths, env=env)
        tree = git.run(repository, "write-tree", env=env)
    entries = _paired(repository, listed)
    verbs = {path: _verb(entry) for entry in entries for path in (entry.old, entry.new) if path}
    files = [(verbs.get(file.path) or _verb(file), file) for file in listed]
    style = commit_style.of(repository, head)
    return Pending(files, beside, mixed, [*map(_verb, entries)], head, tree, style)


@contextmanager
def _scratch_index(repository: Repository, tree: str) -> Iterator[dict[str, str]]:
    """Yield the environment that makes git use a throwaway index, which holds this tree."""
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        with suppress(FileNotFoundError):  # Its file times spare git from reading every entry.
            shutil.copy2(os.path.join(repository.git_dir, "index"), env["GIT_INDEX_FILE"])
        # Comparing skips each folder that git knows to be the same, and reading skips none.
        comparing = ("diff-index", "--cached", "--name-only", "--ignore-submodules=none")
        if tree == _NO_TREE or git.run(repository, *comparing, tree, "--", env=env):
            git.run(repository, "read-tree", "-i", "--reset", tree, env=env)
        yield env


def _paired(repository: Repository, files: Sequence[FileChange]) -> list[FileChange]:
    """Return one change for each changed entry, pairing moves by file name and then by id.

    Git's own pairing will not do: to git, short entries are alike and an edited one is new.
    """
    entries = []
    for file in files:
        halves = [
            FileChange(Changed.DELETED, file.old, ""),
            FileChange(Changed.ADDED, "", file.new),
        ]
        entries += halves if file.how == Changed.MOVED else [file]
    entries = [file for file in entries if _is_entry(file.path)]
    entries = _joined(entries, lambda file: pathname.name_of(file.path))
    with closing(git.Objects(repository)) as objects:
        return _joined(entries, partial(_id_of, repository, objects))


def _joined(files: list[FileChange], key: Callable[[FileChange], str]) -> list[FileChange]:
    """Join each removal and addition that have the same key into one move."""
    removed: dict[str, list[FileChange]] = {}
    for file in files:
        if not file.new:
            removed.setdefault(key(file), []).append(file)
    found = []
    for file in files:
        if removed and not file.old and (twins := removed.get(key(file))):
            found.append(FileChange(Changed.MOVED, twins.pop(0).old, file.new))
        elif file.new:
            found.append(file)
    return found + [file for rest in removed.values() for file in rest]


def _is_entry(path: str) -> bool:
    return pathname.within(path, layout.SCOPES) and layout.is_entry_name(pathname.name_of(path))


def _id_of(repository: Repository, objects: git.Objects, file: FileChange) -> str:
    data = None
    with tolerating(Refusal, OSError):
        data = (
            transaction.current(repository, file.new)
            if file.new
            else objects.data(f"HEAD:{file.old}")
        )
    return entry_file.read(file.path, data or b"").id


def commit(repository: Repository, pending: Pending, message: str) -> str:
    """Commit exactly what is pending, and return the short hash.

    What was written since stays uncommitted, and what else is staged stays staged.
    """
    _refuse_if_unfinished(repository)
    if not message.strip():
        raise Refusal("a commit needs a message")
    if git.head(repository) != pending.head:
        raise Refusal("HEAD has moved since the diff was shown; look at it again")
    if os.path.exists(lock := os.path.join(repository.git_dir, "index.lock")):
        raise Refusal(f"another git is at work here, or has left {lock} behind")
    git.refuse_if_nameless(repository)
    with _scratch_index(repository, pending.tree) as env:
        git.run(repository, "commit", "--cleanup=whitespace", f"--message={message}", env=env)
    git.run(repository, "reset", "--quiet", "HEAD", "--", *_paths(repository, pending.beside))
    return git.run(repository, "rev-parse", "--short", "HEAD")


def _paths(repository: Repository, beside: Sequence[str]) -> list[str]:
    has_store = os.path.isdir(repository.locate(layout.MEMORY))
    return [layout.MEMORY] * has_store + git.literal(beside)


def _written_beside(repository: Repository) -> tuple[list[str], list[str]]:
    """Return the files outside `.memory/` that only memtui changed, and those others did too.

    A file is memtui's alone if following it back through the undo stack leads to what HEAD has.
    """
    chains: dict[str, list[tuple[bytes | None, bytes | None]]] = {}
    for name in reversed(undo_stack.stack(repository, undo_stack.DONE)):
        with suppress(Refusal):
            edits = undo_stack.read(transaction.current(repository, name) or b"").edits
            for file, edit in edits.items():
                if not (file.startswith(layout.MEMORY) or layout.is_private(file)):
                    chains.setdefault(file, []).append(edit)
    if chains:  # It looks at the whole work tree, which is slow in a large one.
        changed = git.status(repository, "-uall")
        chains = {file: chain for file, chain in chains.items() if file in changed}
    if not chains:
        return [], []
    head = git.head(repository)
    listed = git.ls_tree(repository, head, "--", *git.literal(chains)) if head else []
    committed = {path: blob for _, blob, path in listed}
    beside = []
    for file, chain in chains.items():
        data = transaction.current(repository, file)
        for before, after in chain:
            if after != data:
                break
            data = before
            if _is_blob(data, committed.get(file)):
                beside.append(file)
                break
    return sorted(beside), sorted(chains.keys() - set(beside))


def _is_blob(data: bytes | None, hash: str | None) -> bool:
    if data is None or hash is None:
        return data is None and hash is None
    return hash in git.hashes_of(data)


def _verb(file: FileChange) -> str:
    old, new = file.old, file.new
    if not new:
        return "remove"
    if old and pathname.parent(old) == pathname.parent(new):
        return "edit"
    if layout.is_archive(pathname.parent(new)):
        return "archive"
    if not old.startswith(layout.SCOPES):
        return "add"
    return "restore" if layout.is_archive(pathname.parent(old)) else "rescope"


def _refuse_if_unfinished(repository: Repository) -> None:
    for name, operation in _UNFINISHED.items():
        if os.path.exists(os.path.join(repository.git_dir, name)):
            raise Refusal(f"a {operation} is in progress; finish it with git first")
    # A squash merge or a stash leaves no such file, and git would commit the conflict markers.
    if unmerged := git.unmerged(repository, layout.MEMORY):
        raise Refusal(
            f"{unmerged[0]} has an unresolved conflict; resolve it and `git add` it first"
        )
