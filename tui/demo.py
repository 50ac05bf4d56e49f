"""Builds a throwaway repository of sample data, for `memtui demo` and the screenshots."""

import os
import tomllib
from importlib.resources import files
from typing import Any

from memtui.store.api import Memory
from memtui.store.entries import entry_file
from memtui.store.entries.origin import STORE
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.storage import scaffold

START = RepoPath("services/billing", True)
_GIT_SETTINGS = {
    "user.name": "Sample User",
    "user.email": "sample@example.com",
    "commit.gpgSign": "false",
    "core.hooksPath": ".git/hooks",
}


def build(folder: str) -> Memory:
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
    live: dict[str, str] = {}
    for commit in sample["commits"]:
        stamp = {"by": f"human:{commit['by']}", "at": commit["at"]}
        for fields in commit["entries"]:
            folder = STORE.live_folder(fields.pop("scope"))
            live[fields["id"]] = _write_entry(repository, folder, fields | {"verified": stamp})
            for old in fields.get("supersedes", ()):
                archived = (
                    f"{pathname.parent(live[old])}/{layout.ARCHIVE}/{pathname.name_of(live[old])}"
                )
                os.renames(repository.locate(live[old]), repository.locate(archived))
        env = {
            "GIT_AUTHOR_NAME": commit["by"],
            "GIT_AUTHOR_DATE": commit["at"],
            "GIT_COMMITTER_DATE": commit["at"],
        }
        git.run(repository, "add", "--all", "--force")
        git.run(repository, "commit", "--quiet", "--message", commit["message"], env=env)
    for fields in sample["proposals"]:
        _write_entry(repository, layout.INBOX, fields)
    return Memory.open(root)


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
