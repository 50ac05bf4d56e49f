"""Every call to git. Through `Git`, since GitPython's own index reader fails on version 4."""

import getpass
import os
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Protocol

from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.repo.pathname import composed

if TYPE_CHECKING:
    from git import Git


class WorkTree(Protocol):
    """Where git is run. A `Repository` is one."""

    @property
    def root(self) -> str: ...


def run(
    repository: WorkTree,
    *arguments: str,
    env: Mapping[str, str] | None = None,
    check: bool = True,
) -> str:
    """Git's output. With `check` off, a failure is just empty output."""
    git = _git(repository)
    from git import GitCommandNotFound

    try:
        status, output, errors = git.execute(
            # A status in the background must not take a lock that the user's git needs.
            ["git", "--no-optional-locks", "-c", "core.quotePath=false", *arguments],
            with_extended_output=True,
            with_exceptions=False,
            env=env,
        )
    except GitCommandNotFound:
        raise Refusal("git is not installed, or not on PATH") from None
    if status and check:
        raise Refusal(f"git {arguments[0]}: {(errors or output).strip().removeprefix('fatal: ')}")
    return "" if status else str(output)


def _git(repository: WorkTree) -> "Git":
    # Without this, importing GitPython prints a page of advice when git is missing.
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
    from git import Git

    git = Git(repository.root)
    git.update_environment(GIT_NO_LAZY_FETCH="1")  # A partial clone must not go to the network.
    return git


class Objects:
    """Reads any number of files of any commits through one git process."""

    def __init__(self, repository: WorkTree) -> None:
        self._git = _git(repository)

    def exists(self, name: str) -> bool:
        with suppress(ValueError, OSError):
            return "\n" not in name and bool(self._git.get_object_header(name))
        return False

    def data(self, name: str) -> bytes | None:
        """`name` is a blob's hash, or `commit:path`."""
        with suppress(ValueError, OSError):
            return None if "\n" in name else self._git.get_object_data(name)[3]
        return None

    def close(self) -> None:
        self._git.clear_cache()


def files(repository: WorkTree, folder: str = "") -> list[str]:
    """Tracked files and new ones that are not ignored, sorted, without the store's own."""
    listed = run(
        repository,
        *("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
        *("--", f":(literal){folder or '.'}", f":(exclude){layout.MEMORY}"),
    )
    return sorted({path.rstrip("/") for path in composed(listed).split("\0") if path})


def user_name(repository: WorkTree) -> str:
    try:
        return (
            os.environ.get("GIT_AUTHOR_NAME")
            or run(repository, "config", "user.name", check=False)
            or getpass.getuser()
        )
    except (KeyError, ImportError, OSError):  # A container's user often has only a number.
        return "unknown"


def hidden_by_sparse_checkout(repository: WorkTree, folder: str) -> bool:
    listed = run(repository, "ls-files", "-t", "-z", "--", folder)
    return any(line.startswith("S ") for line in listed.split("\0"))


def committed(repository: WorkTree, paths: Sequence[str]) -> list[str]:
    """Those of the files and folders that HEAD has."""
    with closing(Objects(repository)) as objects:
        return [path for path in paths if objects.exists(f"HEAD:{path}")]


def is_ignored(repository: WorkTree, path: str) -> bool:
    return bool(run(repository, "check-ignore", "--", path, check=False))
