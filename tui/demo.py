"""Builds a throwaway repository of sample data, for `memtui demo` and the screenshots."""

import os
import tomllib
from functools import partial
from importlib.resources import files
from operator import itemgetter
from typing import Any

from memtui.store.api import Memory
from memtui.store.entries import entry_file
from memtui.store.entries.origin import STORE
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.storage import said_again, scaffold, sessions
from memtui.store.storage.said_again import SaidAgain
from memtui.store.storage.sessions import Moment, MomentKind, Note

START = RepoPath("services/billing", True)
_SHARED_BRANCH = "label-links"
_GIT_SETTINGS = {
    "user.name": "Sample User",
    "user.email": "sample@example.com",
    "commit.gpgSign": "false",
    "core.hooksPath": ".git/hooks",
}


def build(folder: str, *, with_sessions: bool = True) -> Memory:
    """`with_sessions` adds sessions, the instruction files that they loaded, and a remote."""
    sample = tomllib.loads(files("memtui.tui").joinpath("demo.toml").read_text(encoding="utf-8"))
    root = os.path.join(os.path.realpath(folder), sample["name"])
    os.makedirs(root)
    repository = Repository(root, f"{root}/.git", f"{root}/.git")
    git.run(repository, "init", "--quiet", "--initial-branch=main", "--template=")
    for key, value in _GIT_SETTINGS.items():
        git.run(repository, "config", key, value)
    texts = scaffold.FILES | dict.fromkeys(sample["paths"], "") | sample["files"]
    for name, text in texts.items():
        _write(repository, name, text)
    history = _SampleCommits(repository)
    for commit in sorted(
        sample["commits"] + sample["growth"] * with_sessions, key=itemgetter("at")
    ):
        history.commit(commit)
    if with_sessions:
        history.share(sample["shared"])
    for fields in sample["proposals"]:
        _write_entry(repository, layout.INBOX, fields)
    for session in sample["sessions"] * with_sessions:
        _keep_sessions(repository, session)
    return Memory.open(root)


class _SampleCommits:
    """Makes the sample's commits."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._live: dict[str, str] = {}
        self._appended: dict[str, str] = {}

    def commit(self, commit: dict[str, Any]) -> None:
        repository, live = self._repository, self._live
        for name, text in commit.get("appends", {}).items():
            self._appended[name] = self._appended.get(name, "") + text
            _write(repository, name, self._appended[name])
        stamp = {"by": f"human:{commit['by']}", "at": commit["at"]}
        for fields in commit.get("entries", ()):
            folder = STORE.live_folder(fields.pop("scope"))
            live[fields["id"]] = _write_entry(repository, folder, fields | {"verified": stamp})
            for old in map(live.__getitem__, fields.get("supersedes", ())):
                archived = f"{pathname.parent(old)}/{layout.ARCHIVE}/{pathname.name_of(old)}"
                os.renames(repository.locate(old), repository.locate(archived))
        env = {
            "GIT_AUTHOR_NAME": commit["by"],
            "GIT_AUTHOR_DATE": commit["at"],
            "GIT_COMMITTER_DATE": commit["at"],
        }
        git.run(repository, "add", "--all", "--force")
        git.run(repository, "commit", "--quiet", "--message", commit["message"], env=env)

    def share(self, commit: dict[str, Any]) -> None:
        """Make a remote beside the repository, with this commit on a branch of its own."""
        run, remote = partial(git.run, self._repository), f"{self._repository.root}.git"
        run("switch", "--quiet", "--create", _SHARED_BRANCH)
        self.commit(commit)
        run("switch", "--quiet", "main")
        run("clone", "--quiet", "--bare", "--template=", ".", remote)
        run("branch", "--quiet", "--delete", "--force", _SHARED_BRANCH)
        run("remote", "add", "origin", remote)
        run("fetch", "--quiet", "origin")
        run("remote", "set-head", "origin", "main")


def _keep_sessions(repository: Repository, session: dict[str, Any]) -> None:
    """Store the same session once for each day. In the last, a person may repeat an entry."""
    for day in session["days"]:
        at, id = f"{day}T09:30:00Z", f"sample{day.replace('-', '')}"
        moments = [Moment(MomentKind(kind), text, at) for kind, text in session["moments"]]
        if again := day == session["days"][-1] and session.get("said_again"):
            said_again.record(repository, [SaidAgain(again["entry"], id, len(moments), at)])
            moments.append(Moment(MomentKind.PERSON, again["words"], at))
        note = Note(id, session["host"], at, moments[0].text, distilled={"sample": len(moments)})
        sessions.keep(repository, note, moments)


def _write_entry(repository: Repository, folder: str, fields: dict[str, Any]) -> str:
    body = fields.pop("body")
    text = entry_file.rewrite("", fields, body)
    name = f"{folder}/{entry_file.file_name(entry_file.parse(f'{folder}/new.md', text))}"
    _write(repository, name, text)
    return name


def _write(repository: Repository, name: str, text: str) -> None:
    path = repository.locate(name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="\n") as file:
        file.write(text)
