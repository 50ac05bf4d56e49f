"""Copies a work tree into a repository of its own, with or without its memory.

A linked work tree would share the person's branches, config and Inbox, and its history would still
hold the instruction files.
"""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from memtui.agents import hosts
from memtui.store.errors import GitError
from memtui.store.formats import discovery, host_files
from memtui.store.repo import git, layout, pathname, processes
from memtui.store.repo.repository import Repository

_MORE_SETTINGS = (
    *(".github/hooks", ".github/mcp.json", ".github/copilot/settings.json", ".vscode/mcp.json"),
    *(".opencode/plugins", ".opencode/plugin", ".opencode/opencode.json"),
    *(".opencode/opencode.jsonc", "opencode.jsonc"),
)
_GIT_CONFIG = "[user]\nname = memtui eval\nemail = eval@memtui.invalid\n[gc]\nauto = 0\n"
_GIT_SECONDS = 600


class Throwaway:
    """The files to copy: those that git tracks, as they are now, and all of `.memory/`."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        listed = git.run(repository, "ls-files", "-z", "--recurse-submodules")
        listed += git.run(repository, "ls-files", "-z", "--others", "--", layout.MEMORY)
        # The hosts' settings bring hooks and servers, and the cases would give the checks away.
        unwanted = [layout.EVALS, *_MORE_SETTINGS]
        for host in map(hosts.by_name, hosts.NAMES):
            unwanted += filter(None, (host.hooks_file, host.private_hooks_file, host.mcp_file))
        self._paths = [
            path
            for path in sorted(set(listed.split("\0")[:-1]))
            if not any(pathname.within(path, other) for other in unwanted)
        ]
        documents = {original.path for original in discovery.discover(repository, self._paths)}
        self.documents = [
            path
            for path in self._paths
            if path in documents
            or host_files.is_loaded(path)
            or pathname.name_of(path) in host_files.PERSONAL
        ]
        """The instruction files, rules, skills and notes, which are memory too."""

    def copy(self, tree: Path, env: Mapping[str, str], *, with_memory: bool) -> None:
        """Make `tree` a repository with one commit and no remote."""
        repository, left_out = self._repository, set(() if with_memory else self.documents)
        tree.mkdir()
        for path in self._paths:
            source, copy = repository.locate(path), tree / path
            if path in left_out or (not with_memory and layout.MEMORY in path.split("/")):
                continue
            if os.path.islink(source):  # It must lead to the copy, and never out of it.
                if (target := repository.real(source)) is not None:
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.symlink_to(os.path.relpath(tree / target, copy.parent))
            elif os.path.isfile(source):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, copy)
        for step in ("init -q -b main", "add --all --force", "commit -q --allow-empty -m Start"):
            ended = processes.run(["git", *step.split()], str(tree), env, b"", _GIT_SECONDS)
            if ended.status != 0:
                raise GitError(ended.failure("git", _GIT_SECONDS))


def environment(folder: Path, tree: Path) -> dict[str, str]:
    """Return the person's variables, changed so that git and memtui know only this folder."""
    (folder / "gitconfig").write_text(_GIT_CONFIG, encoding="utf-8")
    inherited = ("GIT_", "MEMTUI_", "OLDPWD")
    return {name: value for name, value in os.environ.items() if not name.startswith(inherited)} | {
        "GIT_CONFIG_GLOBAL": str(folder / "gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(folder),
        layout.DATA_VARIABLE: str(folder),
        "PWD": str(tree),
    }
