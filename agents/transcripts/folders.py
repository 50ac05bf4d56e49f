"""Makes a session's paths relative to the repository, on whatever machine the session ran."""

import os
import posixpath
import re
from collections.abc import Sequence

from memtui.store.repo import layout
from memtui.store.repo.repository import Repository
from memtui.store.storage.sessions import Note

_HOME = r"(?:(?:[A-Za-z]:|/mnt/[a-z]|/[a-z])?[\\/]+Users|/home)[\\/]+[\w.-]+"
_WINDOWS_HOME = r"[A-Za-z]:[\\/]+Users[\\/]+[\w. -]{1,60}"
_BEFORE, _AFTER = r"(?<![\w./~-])", r"(?![\w.-])"


class Folders:
    """The folders that stand for the repository's root in one session."""

    def __init__(self, work_trees: Sequence[str], cwd: str, found: Sequence[str] = ()) -> None:
        """Start from this clone's work trees, the session's folder, and what was `found` before."""
        self._here, self._cwd = [_plain(root) for root in work_trees], _plain(cwd)
        self.found = list(found)
        """Roots on other machines, each shown by a file beneath it that this repository has."""
        self._paths: dict[str, str] = {}
        names = "|".join(re.escape(posixpath.basename(root)) for root in self._here)
        self._namesake = re.compile(rf"~(?:[\\/]+\w[\w.-]*){{1,8}}?[\\/]+(?:{names}){_AFTER}")
        """A folder of this repository's name in someone's home. Some transcripts have no cwd."""
        self._arrange()

    @classmethod
    def of(cls, repository: Repository, note: Note) -> "Folders":
        """Return the folders of a captured session."""
        return cls(repository.work_trees(), note.cwd, note.cursor.get("roots", ()))

    def _arrange(self) -> None:
        roots = {*self._here, *self.found}
        is_within = any(self._cwd.startswith(f"{root}/") for root in roots)
        if not is_within and self._cwd.count("/") and not re.fullmatch(f"/|{_HOME}", self._cwd):
            roots.add(self._cwd)
        self._roots = sorted(roots, key=len, reverse=True)
        either = "|".join(map(_spellings, self._roots))
        self._pattern = re.compile(rf"{_BEFORE}(?:{either})(?:([\\/]+)([\w.\\/@-]*)|{_AFTER})")

    def relative(self, path: str) -> str:
        """Return a file's path from the repository's root, or "" if it is outside or memtui's."""
        if path not in self._paths:
            self._paths[path] = self._relative(_plain(path))
        return self._paths[path]

    def _relative(self, path: str) -> str:
        if _is_absolute(path):
            inside = [path[len(r) + 1 :] for r in self._roots if path.startswith(f"{r}/")]
            path = next(filter(self._has, inside), "") or self._find(path) or "".join(inside[:1])
        return "" if path.startswith(("..", "~", layout.MEMORY)) or path == "." else path

    def _has(self, path: str) -> bool:
        return any(os.path.exists(f"{root}/{path}") for root in self._here)

    def _find(self, path: str) -> str:
        """Return the longest end of another machine's path that is a file here, with a folder."""
        names = path.split("/")
        for cut in range(2, min(len(names) - 1, 30)):
            root, rest = "/".join(names[:cut]), "/".join(names[cut:])
            if self._has(rest) and self._may_be_a_root(root, rest):
                self.found.append(root)
                self._arrange()
                return rest
        return ""

    def _may_be_a_root(self, folder: str, rest: str) -> bool:
        if os.path.exists(folder) or re.fullmatch(_HOME, folder):
            return False
        # Inside a root, a file that was moved looks the same as one in a second work tree.
        if outer := next((root for root in self._roots if folder.startswith(f"{root}/")), ""):
            return "worktree" in folder.removeprefix(outer).lower()
        # Unrelated repositories have the same hidden files.
        return self._cwd.startswith(f"{folder}/") or not rest.startswith(".")

    def shortened(self, text: str) -> str:
        """Return text with its paths relative to the repository, and `~` for any home folder."""
        if "/" not in text and "\\" not in text:
            return text
        text = self._pattern.sub(lambda m: re.sub(r"\\+(?=.)", "/", m[2] or "."), text)
        text = text.replace(os.path.expanduser("~/"), "~/")
        text = re.sub(rf"{_BEFORE}(?:{_WINDOWS_HOME}|{_HOME})(?=[\\/])", "~", text)
        return self._namesake.sub(".", text)


def _plain(path: str) -> str:
    """Return a path with forward slashes, and any drive in upper case."""
    if re.match(r"/?[A-Za-z]:", path):
        path = path.lstrip("/")
        path = path[0].upper() + path[1:]
    return posixpath.normpath(path.replace("\\", "/")) if path else ""


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def _spellings(root: str) -> str:
    """Return a pattern for a folder. Git Bash and WSL have their own names for Windows' drives."""
    if root[1:2] != ":":
        return r"\\? ".join(map(re.escape, root.split(" ")))
    rest = r"[\\/]+".join(map(re.escape, root[2:].split("/")))
    return f"(?i:(?:{root[0]}:|(?:/mnt)?/{root[0]}){rest})"
