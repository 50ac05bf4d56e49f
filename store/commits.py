"""Committing the store's changes, and only those."""

import os
import tempfile
from collections import Counter
from typing import NamedTuple

from memtui.store import git, layout
from memtui.store.errors import Refusal
from memtui.store.repository import Repository
from memtui.store.text import count

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Pending(NamedTuple):
    diff: str
    files: list[tuple[str, str]]
    """What happened to each (`add`, `edit`, `archive`, ...), and its path."""

    @property
    def message(self) -> str:
        """A commit subject that says what changed."""
        verbs = Counter(
            verb
            for verb, path in self.files
            if path.startswith(layout.SCOPES) and layout.is_entry_name(layout.name_of(path))
        )
        parts = [f"{verb} {count(number, 'entry')}" for verb, number in verbs.most_common()]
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
        return Pending("", [])
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        git.run(repository, "read-tree", "HEAD", env=env, check=False)
        git.run(repository, "add", "--all", "--", layout.MEMORY, env=env)
        diff = ("diff", "--cached", "--find-renames", "--no-color", "--no-ext-diff")
        fields = iter(git.run(repository, *diff, "--name-status", "-z", env=env).split("\0")[:-1])
        files = []
        for status in fields:
            old = next(fields)
            new = next(fields) if status[0] in "RC" else old
            files.append((_verb(status[0], old, new), new))
        return Pending(git.run(repository, *diff, env=env), files)


def commit(repository: Repository, message: str) -> str:
    """Commit `.memory/`. Whatever else is staged stays staged. Returns the short hash."""
    _refuse_if_unfinished(repository)
    if not message.strip():
        raise Refusal("a commit needs a message")
    # Only the intent: if a hook refuses the commit, no content has been staged.
    git.run(repository, "add", "--intent-to-add", "--ignore-removal", "--", layout.MEMORY)
    git.run(repository, "commit", "--only", f"--message={message}", "--", layout.MEMORY)
    return git.run(repository, "rev-parse", "--short", "HEAD")


def _verb(status: str, old: str, new: str) -> str:
    if status == "D":
        return "remove"
    if status == "M":
        return "edit"
    if layout.is_archive(layout.parent(new)):
        return "archive"
    if status != "R" or not old.startswith(layout.SCOPES):
        return "add"
    return "restore" if layout.is_archive(layout.parent(old)) else "rescope"


def _refuse_if_unfinished(repository: Repository) -> None:
    for name, operation in _UNFINISHED.items():
        if os.path.exists(os.path.join(repository.git_dir, name)):
            raise Refusal(f"a {operation} is in progress; finish it with git first")
