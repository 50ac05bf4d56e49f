"""Helpers for repository paths, which are `/`-separated and start at the root (the empty path)."""

from memtui.store.light import NamedTuple


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def ancestors(folder: str) -> list[str]:
    """The root, then each folder down to and including this one."""
    found = [""]
    for segment in folder.split("/") if folder else ():
        found.append(join(found[-1], segment))
    return found


def within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies beneath it. `billing-export` is not in `billing`."""
    return not folder or path == folder or path.startswith(folder + "/")


def below(path: str, folder: str) -> str:
    """Return the path relative to the folder, which it must be within."""
    return path[len(folder) + 1 :] if folder else path


class RepoPath(NamedTuple):
    """A file or folder of the repository, from its root. It need not exist yet."""

    path: str
    is_folder: bool

    @property
    def folder(self) -> str:
        return self.path if self.is_folder else parent(self.path)


ROOT = RepoPath("", True)


def composed(text: str) -> str:
    """Return the text in Unicode's composed form (NFC), in which scopes are spelled."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)
