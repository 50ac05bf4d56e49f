"""Finds the paths, packages and identifiers that a text names, and where they are in the tree."""

import json
import os
import re
import stat
from collections.abc import Callable, Iterable, Set
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from memtui.store.debug import tolerating
from memtui.store.errors import Refusal
from memtui.store.repo import layout, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.text import toml_text
from memtui.store.text.plain import decode, read_bytes

_TOKEN = re.compile(r"[A-Za-z0-9_@.$~][A-Za-z0-9_@.$*/-]*")
_IDENTIFIER = re.compile(r"(?=\w*(?:[a-z0-9]_[a-z]|[a-z][A-Z]|[A-Z]_[A-Z]))[A-Za-z_]\w{5,60}")
MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml")
_MALFORMED = (ValueError, LookupError, AttributeError, TypeError, RecursionError)
# A name in more places than this says nothing about any of them.
_MOST_PLACES = 40
_PROSE = (".md", ".mdc", ".mdx", ".txt", ".rst", ".jsonl", ".lock", "rules", ".svg", ".map")
MAX_CODE_BYTES = 2 * 1024 * 1024
_WORDS_APART = bytes(c if c < 128 and (chr(c).isalnum() or c == 95) else 32 for c in range(256))


class MentionKind(StrEnum):
    """What a name in a text turned out to be."""

    PATH = "path"
    PACKAGE = "package"
    IDENTIFIER = "identifier"
    WORD = "word"
    """A bare name that some file or folder has."""


class Mention(NamedTuple):
    """A name in a text, with the paths in the repository that it could refer to."""

    name: str
    kind: MentionKind
    paths: tuple[str, ...]
    """All that a path or package could mean, or all the files that use an identifier."""
    before: str
    """The words that lead up to it in its sentence."""


def identifiers(text: str) -> set[str]:
    """Return the names in backticks that are spelled like code: snake_case or camelCase."""
    spans = re.findall(r"(?<!`)`([^`\n]{1,200})`", text)
    words = (word for span in spans if "/" not in span for word in re.findall(r"\w+", span))
    return {word for word in words if word.isascii() and _IDENTIFIER.fullmatch(word)}


def path_names(text: str) -> list[str]:
    """Return the words of a text that are spelled like paths, whether or not they exist."""
    tokens = (token.rstrip(".-") for token in _TOKEN.findall(re.sub(r"\w+://\S+", "", text)))
    names = (_as_path(token) for token in tokens if "/" in token or "." in token[1:])
    return [name for name in dict.fromkeys(names) if name]


def _as_path(name: str) -> str:
    fixed = name.partition("*")[0].rpartition("/")[0] if "*" in name else name
    return re.sub(r"^(?:[.~@]{1,2}/)+", "", fixed).strip("/")


def is_code(path: str) -> bool:
    return not path.lower().endswith(_PROSE) and not path.startswith(layout.MEMORY)


def named_in(data: bytes, wanted: Set[bytes]) -> Set[bytes]:
    """Return those of the `wanted` words that occur in a file's bytes; none if it is binary.

    This is many times quicker than a pattern, or than `git grep` with one for each name.
    """
    return set() if b"\0" in data[:1000] else set(data.translate(_WORDS_APART).split()) & wanted


def users_of(
    repository: Repository,
    tree: Tree,
    names: Iterable[str],
    pause: Callable[[], object] = lambda: None,
) -> dict[str, list[str]]:
    """The source files in which each identifier occurs."""
    wanted = {name.encode() for name in names}
    users: dict[str, list[str]] = {}
    if not wanted:
        return users
    for path in filter(is_code, tree.files):
        pause()
        on_disk = repository.locate(path)
        with tolerating(OSError, Refusal):
            if stat.S_ISREG(os.lstat(on_disk).st_mode):
                for name in named_in(read_bytes(on_disk, MAX_CODE_BYTES), wanted):
                    users.setdefault(name.decode(), []).append(path)
    return users


def _package_name(manifest: str) -> str:
    text = decode(read_bytes(manifest, 1 << 20))
    data = json.loads(text) if manifest.endswith(".json") else toml_text.read(text)
    named = data if "name" in data else data.get("project") or data.get("package") or {}
    return str(named.get("name", ""))


class Resolver:
    """Looks up the names that a text mentions among the repository's files and packages."""

    def __init__(self, repository: Repository, tree: Tree, texts: Iterable[str] = ()) -> None:
        """Find the files that use each identifier in `texts`. No other identifier is looked up."""
        self._repository, self._tree = repository, tree
        names = {name for text in texts for name in identifiers(text)}
        self._users = users_of(repository, tree, names)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for path in (*self._tree.folders, *self._tree.files):
            names.setdefault(pathname.name_of(path), []).append(path)
        return names

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        stems: dict[str, list[str]] = {}
        for name, paths in self._by_name.items():
            stems.setdefault(name.partition(".")[0], []).extend(paths)
        return stems

    @cached_property
    def packages(self) -> dict[str, str]:
        """Each workspace package's folder, by the name in its manifest."""
        found = {}
        for manifest in (path for name in MANIFESTS for path in self._by_name.get(name, ())):
            on_disk = self._repository.locate(manifest)
            if self._repository.contains(on_disk):
                with tolerating(OSError, Refusal, *_MALFORMED):
                    found[_package_name(on_disk)] = pathname.parent(manifest)
        found.pop("", None)
        return found

    def ending_in(self, name: str) -> list[str]:
        """The files and folders whose path ends with these segments."""
        paths = self._by_name.get(pathname.name_of(name), ())
        return [path for path in paths if path == name or path.endswith(f"/{name}")]

    def folders_named(self, word: str) -> list[str]:
        return [
            path for path in self._by_name.get(word, ()) if self._tree.has(RepoPath(path, True))
        ]

    def mentions(self, text: str) -> list[Mention]:
        """Return each name in the text that refers to something in the repository."""
        found: dict[str, Mention] = {}
        named = identifiers(text)
        text = re.sub(r"\w+://\S+", "", text)
        for token in _TOKEN.finditer(text):
            name = token[0].rstrip(".-")
            if name in found:
                continue
            kind, paths = self._resolve(name, named)
            if 0 < len(paths) <= _MOST_PLACES or (paths and kind == MentionKind.IDENTIFIER):
                before = re.split(r"[.;!?]\s|\n", text[max(0, token.start() - 80) : token.start()])
                found[name] = Mention(name, kind, tuple(paths), before[-1])
        return list(found.values())

    def _resolve(self, name: str, named: set[str]) -> tuple[MentionKind, list[str]]:
        if (name.startswith("@") or "-" in name) and "." not in name.rpartition("/")[2]:
            package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
            if package in self.packages:
                return MentionKind.PACKAGE, [self.packages[package]]
            if name.startswith("@"):
                return MentionKind.PACKAGE, self.ending_in(pathname.name_of(package))
            if "/" not in name:
                return MentionKind.WORD, self.ending_in(name)
        if "/" in name or "." in name[1:]:
            path = _as_path(name)
            paths = self.ending_in(path) if path else []
            if not paths and "/" not in name and name.count(".") > 1:  # A dotted module.
                module = name.replace(".", "/")
                paths = self.ending_in(module) or self.ending_in(f"{module}.py")
            return MentionKind.PATH, paths
        if name in self._users:
            return MentionKind.IDENTIFIER, self._users[name]
        if name in named:
            return MentionKind.WORD, self._by_stem.get(name, [])
        return MentionKind.WORD, []
