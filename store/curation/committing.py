"""Committing the store's changes, and only those."""

import hashlib
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from memtui.store.entries import entry_file
from memtui.store.errors import Refusal
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage import transaction, undo_stack
from memtui.store.text.plain import count

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_PATHS_PER_COMMAND = 500


class _File(NamedTuple):
    """One side is empty if it was added or removed."""

    old: str
    new: str

    @property
    def path(self) -> str:
        return self.new or self.old


class Pending(NamedTuple):
    diff: str
    files: list[tuple[str, str]]
    """What happened to each (`add`, `edit`, `archive`, ...), and its path."""
    beside: list[str]
    """Files outside the store whose every change is memtui's."""
    mixed: list[str]
    """Those that it changed and someone else did too, which it leaves."""
    verbs: Sequence[str] = ()
    """What happened to each entry. One that moved may be two of `files`."""

    @property
    def message(self) -> str:
        """A commit subject that says what changed."""
        verbs = Counter(self.verbs)
        parts = [f"{verb} {count(number, 'entry')}" for verb, number in verbs.most_common()]
        if self.beside:
            parts.append(f"sync {count(len(self.beside), 'agent file')}")
        return f"Memory: {', '.join(parts)}" if parts else "Update memory"


def uncommitted(repository: Repository) -> int:
    listed = git.run(
        repository, "status", "--porcelain", "-z", "-uall", "--no-renames", "--", layout.MEMORY
    )
    return listed.count("\0")


def pending(repository: Repository) -> Pending:
    """What a commit would hold, worked out in a scratch index so that the user's is untouched."""
    _refuse_if_unfinished(repository)
    if not os.path.isdir(repository.locate(layout.MEMORY)):
        return Pending("", [], [], [])
    beside, mixed = _written_beside(repository)
    paths = ("--", *_paths(beside))
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        with suppress(FileNotFoundError):  # Its file times spare git from reading every entry.
            shutil.copy2(os.path.join(repository.git_dir, "index"), env["GIT_INDEX_FILE"])
        git.run(repository, "read-tree", "-i", "--reset", "HEAD", env=env, check=False)
        git.run(repository, "add", "--all", *paths, env=env)
        diff = ("diff", "--cached", "--find-renames", "--no-color", "--no-ext-diff")
        listed = _listed(git.run(repository, *diff, "--name-status", "-z", *paths, env=env))
        patches = git.run(repository, *diff, *paths, env=env)
    entries = _paired(repository, listed)
    verbs = {path: _verb(entry) for entry in entries for path in entry if path}
    files = [(verbs.get(file.path) or _verb(file), file.path) for file in listed]
    return Pending(patches, files, beside, mixed, [*map(_verb, entries)])


def _listed(name_status: str) -> list[_File]:
    fields = iter(name_status.split("\0")[:-1])
    files = []
    for status in fields:
        old = next(fields)
        new = next(fields) if status[0] == "R" else old
        files.append(_File("" if status == "A" else old, "" if status == "D" else new))
    return files


def _paired(repository: Repository, files: Sequence[_File]) -> list[_File]:
    """One for each changed entry. To git, short entries are alike and an edited one is new."""
    entries = []
    for old, new in files:
        entries += [_File(old, new)] if old == new else [_File(old, ""), _File("", new)]
    entries = [file for file in entries if _is_entry(file.path)]
    entries = _joined(entries, lambda file: pathname.name_of(file.path))
    with closing(git.Objects(repository)) as objects:
        return _joined(entries, partial(_id_of, repository, objects))


def _joined(files: list[_File], key: Callable[[_File], str]) -> list[_File]:
    """A removal and an addition with the same key are one move."""
    removed: dict[str, list[_File]] = {}
    for file in files:
        if not file.new:
            removed.setdefault(key(file), []).append(file)
    found = []
    for file in files:
        if removed and not file.old and (twins := removed.get(key(file))):
            found.append(_File(twins.pop(0).old, file.new))
        elif file.new:
            found.append(file)
    return found + [file for rest in removed.values() for file in rest]


def _is_entry(path: str) -> bool:
    return pathname.within(path, layout.SCOPES) and layout.is_entry_name(pathname.name_of(path))


def _id_of(repository: Repository, objects: git.Objects, file: _File) -> str:
    data = None
    with suppress(Refusal, OSError):
        data = (
            transaction.current(repository, file.new)
            if file.new
            else objects.data(f"HEAD:{file.old}")
        )
    return entry_file.read(file.path, data or b"").id


def commit(repository: Repository, message: str, beside: Sequence[str] = ()) -> str:
    """Commit `.memory/` and `beside`, and return the hash. What else is staged stays staged."""
    _refuse_if_unfinished(repository)
    if not message.strip():
        raise Refusal("a commit needs a message")
    if not git.run(repository, "var", "GIT_COMMITTER_IDENT", check=False):
        raise Refusal("git does not know who you are; set user.name and user.email with git config")
    there = [name for name in beside if os.path.exists(repository.locate(name))]
    with _intending_to_add(repository, _paths(there)):
        git.run(repository, "commit", "--only", f"--message={message}", "--", *_paths(beside))
    return git.run(repository, "rev-parse", "--short", "HEAD")


@contextmanager
def _intending_to_add(repository: Repository, paths: Sequence[str]) -> Iterator[None]:
    """Git commits only files that the index names. A failure takes the new names out again."""
    listed = git.run(repository, "ls-files", "-z", "--others", "--exclude-standard", "--", *paths)
    new = listed.split("\0")[:-1]
    try:
        git.run(repository, "add", "--intent-to-add", "--ignore-removal", "--", *paths)
        yield
    except BaseException:
        for start in range(0, len(new), _PATHS_PER_COMMAND):
            some = new[start : start + _PATHS_PER_COMMAND]
            git.run(repository, "update-index", "--force-remove", "--", *some, check=False)
        raise


def _paths(beside: Sequence[str]) -> list[str]:
    return [layout.MEMORY, *_literal(beside)]


def _literal(names: Iterable[str]) -> list[str]:
    return [f":(literal){name}" for name in names]


def _written_beside(repository: Repository) -> tuple[list[str], list[str]]:
    """Follow each synced file back through the journal, to see whether it leads to HEAD."""
    status = git.run(repository, "status", "--porcelain", "-z", "-uall", "--no-renames")
    changed = {line[3:] for line in status.split("\0") if not line[3:].startswith(layout.MEMORY)}
    chains: dict[str, list[tuple[bytes | None, bytes | None]]] = {}
    for name in reversed(undo_stack.stack(repository, undo_stack.DONE)):
        with suppress(Refusal):
            edits = undo_stack.read(transaction.current(repository, name) or b"").edits
            for file in changed & edits.keys():
                chains.setdefault(file, []).append(edits[file])
    if not chains:
        return [], []
    listed = git.run(repository, "ls-tree", "-z", "HEAD", "--", *_literal(chains), check=False)
    committed = {line.partition("\t")[2]: line.split()[2] for line in listed.split("\0") if line}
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
    algorithm = hashlib.sha1 if len(hash) == 40 else hashlib.sha256
    stored = (data, data.replace(b"\r\n", b"\n"))  # Git may have converted the line ends.
    return any(algorithm(b"blob %d\0%b" % (len(d), d)).hexdigest() == hash for d in stored)


def _verb(file: _File) -> str:
    old, new = file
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
    if unmerged := git.run(repository, "ls-files", "--unmerged", "-z", "--", layout.MEMORY):
        file = unmerged.partition("\0")[0].partition("\t")[2]
        raise Refusal(f"{file} has an unresolved conflict; resolve it and `git add` it first")
