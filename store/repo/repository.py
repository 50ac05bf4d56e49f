"""Finds the repository and spells its paths, without starting git."""

import os
import sys

from memtui.store.errors import Refusal
from memtui.store.light import NamedTuple, suppress
from memtui.store.repo import layout, pathname
from memtui.store.repo.pathname import RepoPath, composed


class Repository(NamedTuple):
    """A git work tree: its root, its own git folder, and the one that all work trees share."""

    root: str
    git_dir: str
    common_dir: str

    @classmethod
    def holding(cls, path: str) -> "Repository":
        """The nearest repository at or above the path."""
        if found := cls._nearest(os.path.realpath(path)):
            return found
        raise Refusal(f"{os.path.abspath(path)} is not in a git repository")

    @classmethod
    def of_user(cls, folder: str = "") -> "Repository":
        """A stand-in whose private folder is the user's own, for its lock and its pending write."""
        above = os.path.dirname(folder or layout.user_folder())
        return cls(above, above, above)

    @classmethod
    def _nearest(cls, folder: str) -> "Repository | None":
        while not (git_dir := _git_dir(folder)):
            above = os.path.dirname(folder)
            if above == folder:
                return None
            folder = above
        common = _first_line(os.path.join(git_dir, "commondir"))
        return cls(folder, git_dir, os.path.normpath(os.path.join(git_dir, common)))

    @property
    def name(self) -> str:
        return os.path.basename(self.root)

    @property
    def worktree(self) -> str:
        """A name for this work tree that outlasts a move of the clone."""
        if self.git_dir == self.common_dir:
            return "main"
        return "linked-" + os.path.basename(self.git_dir)

    def work_trees(self) -> list[str]:
        """The roots of this clone's main and linked work trees."""
        roots = {self.root}
        if os.path.basename(self.common_dir) == ".git":
            roots.add(os.path.dirname(self.common_dir))
        linked = os.path.join(self.common_dir, "worktrees")
        for name in os.listdir(linked) if os.path.isdir(linked) else ():
            pointer = os.path.join(linked, name, _first_line(os.path.join(linked, name, "gitdir")))
            roots.add(os.path.dirname(os.path.normpath(pointer)))
        return sorted(roots)

    def with_superprojects(self) -> list["Repository"]:
        """This repository, the one that it is a submodule of, and so on outwards."""
        chain = [self]
        with suppress(OSError):
            while outer := Repository._nearest(os.path.dirname(chain[-1].root)):
                if (
                    outer in chain
                    or composed(outer.shown(chain[-1].root)) not in outer.submodules()
                ):
                    break
                chain.append(outer)
        return chain

    def submodules(self) -> list[str]:
        """The folders that `.gitmodules` lists, checked out or not."""
        path = self.locate(".gitmodules")
        if not os.path.isfile(path):
            return []
        from memtui.store.repo import gitmodules

        return gitmodules.paths(path)

    def inner_repository(self, folder: str) -> str:
        """Return the outermost submodule or nested repository that holds the folder, or ""."""
        listed = self.submodules()
        inner = (
            above
            for above in pathname.ancestors(folder)[1:]
            if composed(above) in listed or _git_dir(self.locate(above))
        )
        return next(inner, "")

    def branch(self) -> str:
        head = _first_line(os.path.join(self.git_dir, "HEAD"))
        if head == "ref: refs/heads/.invalid":  # What reftable repositories keep in that file.
            from memtui.store.repo import git

            return git.run(self, "branch", "--show-current") or self._detached()
        return (
            head.removeprefix("ref: refs/heads/") if head.startswith("ref:") else self._detached()
        )

    def _detached(self) -> str:
        """Return the branch that is being rebased, or else "(detached)".

        A rebase detaches HEAD, but what is done meanwhile ends up on its branch.
        """
        for folder in ("rebase-merge", "rebase-apply"):
            name = _first_line(os.path.join(self.git_dir, folder, "head-name"))
            if name.startswith("refs/heads/"):
                return name.removeprefix("refs/heads/")
        return "(detached)"

    def locate(self, name: str) -> str:
        """Return the absolute path of a name that is spelled as in `layout`."""
        if os.path.isabs(name):
            return name
        top, rest = (self.common_dir, name[5:]) if name.startswith(".git/") else (self.root, name)
        return top.rstrip(os.sep) + os.sep + rest.replace("/", os.sep)

    def shown(self, name: str) -> str:
        """Return a `layout` name as a path to show: from the root, or absolute if outside it."""
        path = self.locate(name)
        inside = self._from_root(path)
        return path if inside is None else inside

    def spellings(self, name: str) -> list[str]:
        """Return the paths on disk that are this name once composed (NFC), or else the name.

        A folder made on a Mac can reach other systems with its accents as separate characters.
        """
        if name.isascii() or layout.is_private(name):
            return [name]
        found = [""]
        for segment in composed(name).split("/"):
            found = [
                pathname.join(folder, spelled)
                for folder in found
                for spelled in ([segment] if segment.isascii() else sorted(self._names_in(folder)))
                if composed(spelled) == segment
            ]
        return found or [name]

    def is_personal(self, path: str) -> bool:
        """Whether a path on disk is among a person's own entries, for this clone or for all."""
        inside = os.path.normpath(path) + os.sep
        return layout.is_in_user_folder(path) or inside.startswith(self.locate(layout.MINE + "/"))

    def contains(self, path: str) -> bool:
        """Whether the path, with its links followed, is in the work tree and outside `.git`."""
        return self.real(path) is not None

    def real(self, path: str) -> str | None:
        """Return where a path leads, from the root, or None unless the work tree `contains` it."""
        inside = self._from_root(os.path.realpath(path))
        return None if inside is None or ".git" in inside.lower().split("/") else inside

    def resolve(self, path: str, start: str = ".") -> RepoPath:
        """Turn a typed path, absolute or relative to `start`, into a `RepoPath`, or refuse it."""
        if "\0" in path:
            raise Refusal("a path cannot hold a NUL character")
        typed = os.path.join(os.path.realpath(start), path.replace("\\", "/"))
        relative = self._from_root(os.path.realpath(typed))
        if relative is None:  # A link that leads out of the repository is still a path in it.
            relative = self._from_root(os.path.normpath(typed))
        if relative is None:
            raise Refusal(f"{path} is outside the repository {self.root}")
        relative = self._respell(relative)
        on_disk = self.locate(relative)
        relative = composed(relative)
        if os.path.exists(on_disk):
            return RepoPath(relative, os.path.isdir(on_disk))
        has_suffix = "." in pathname.name_of(relative) and not typed.endswith("/")
        is_scope = os.path.isdir(self.locate(pathname.join(layout.SCOPES, relative)))
        return RepoPath(relative, is_scope or not has_suffix)

    def _from_root(self, absolute: str) -> str | None:
        root = self.root.rstrip(os.sep) + os.sep
        if not os.path.normcase(absolute + os.sep).startswith(os.path.normcase(root)):
            return None
        return absolute[len(root) :].replace(os.sep, "/")

    def _respell(self, relative: str) -> str:
        """Take each segment's letter case from disk, as git does."""
        if self._is_spelled_right(relative):
            return relative
        spelled = ""
        for segment in relative.split("/"):
            names = self._names_in(spelled)
            if segment not in names:
                wanted = composed(segment).lower()
                alike = [name for name in names if composed(name).lower() == wanted]
                segment = alike[0] if len(alike) == 1 else segment
            spelled = pathname.join(spelled, segment)
        return spelled

    def _is_spelled_right(self, relative: str) -> bool:
        """Whether the path exists in just this letter case, found out without listing a folder."""
        path = self.locate(relative)
        if not os.path.lexists(path):
            return False
        return not os.path.lexists(self.locate(relative.swapcase())) or _as_stored(path) == path

    def _names_in(self, folder: str) -> list[str]:
        try:
            return os.listdir(self.locate(folder))
        except OSError:
            return []


def _as_stored(path: str) -> str:
    """Return the path in the letter case that the disk keeps, or "" if the system does not say."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):
            file = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                return os.fsdecode(fcntl.fcntl(file, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
            finally:
                os.close(file)
    return os.path.realpath(path) if os.name == "nt" else ""


def _git_dir(folder: str) -> str | None:
    candidate = os.path.join(folder, ".git")
    if not os.access(candidate, os.F_OK):  # Much quicker than a `stat` that fails.
        return None
    if os.path.isfile(candidate):
        pointer = _first_line(candidate).removeprefix("gitdir: ")
        candidate = os.path.realpath(os.path.join(folder, pointer))
    return candidate if os.path.isfile(os.path.join(candidate, "HEAD")) else None


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except FileNotFoundError:
        return ""
