"""Reads CODEOWNERS as GitHub, GitLab and Gitea do, and mirrors its folders onto `.memory/`."""

import os
import re
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from memtui.store.debug import tolerating
from memtui.store.entries import patterns
from memtui.store.errors import Refusal
from memtui.store.repo import globs, layout, pathname
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository
from memtui.store.text.plain import read_bytes

_PLACES = (".github", "", "docs", ".gitlab", ".gitea")
_MOST_BYTES = 3 * 1024 * 1024
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?:\s+(.*))?")
_WORD = re.compile(r"(?:\\.|[^\s\\])+")
_ANY_FILE = "\0"


class _Rule(NamedTuple):
    pattern: str
    owners: tuple[str, ...]


class _FiledRules:
    """One section's rules, filed by folder, so that a path is tried only against its own few."""

    def __init__(self, forge: str, rules: Iterable[_Rule]) -> None:
        self._forge, self.all = forge, list[_Rule]()
        self._within: dict[str, list[int]] = {}
        for rule in rules:
            self.append(rule)

    def append(self, rule: _Rule) -> None:
        self._within.setdefault(self._top(rule.pattern), []).append(len(self.all))
        self.all.append(rule)

    def near(self, path: str) -> list[_Rule]:
        """Return the rules that could match the path, in their order."""
        numbers = (n for up in pathname.ancestors(path) for n in self._within.get(up, ()))
        return [self.all[number] for number in sorted(numbers)]

    def _top(self, pattern: str) -> str:
        """Return a path outside which the pattern matches nothing."""
        if self._forge == "gitea":
            plain = re.fullmatch(r"((?:[\w/-]|\\\\\.)+)/\.[*+]", pattern)
            return plain[1].replace("\\", "") if plain else ""
        glob = pattern.removeprefix("!")
        is_anchored = glob.startswith("/") if self._forge == "gitlab" else "/" in glob.rstrip("/")
        parts = [part for part in glob.split("/") if part not in ("", ".")] if is_anchored else []
        return "/".join(filter(None, takewhile(bool, map(globs.literal, parts))))


class CodeOwners:
    """One CODEOWNERS file.

    In each of GitLab's sections the last rule that matches decides, and GitHub has one section.
    Gitea's patterns are regular expressions, and all that match count.
    """

    def __init__(self, path: str, data: bytes, forge: str) -> None:
        self.path, self._forge = path, forge
        self._lines = data.decode(errors="surrogateescape").splitlines(keepends=True)
        self._sections: dict[str, list[_Rule]] = {"": []}
        self._ends = {"": 0}
        """How many lines come up to each section's last one."""
        self._slow: set[str] = set()
        self.of = cache(self._of)
        name, default = "", tuple[str, ...]()
        for number, line in enumerate(self._lines, 1):
            line = re.sub(r"(?:^|(?<=\s))#.*", "", line.lstrip("\ufeff")).strip()
            if forge != "gitea" and (header := _SECTION.fullmatch(line)):
                name, default = header[1].lower(), tuple((header[2] or "").split())
                self._sections.setdefault(name, [])
                self._forge = "gitlab"
            elif (words := _WORD.findall(line)) and len(words[0]) <= layout.MAX_PATH:
                self._sections[name].append(_Rule(words[0], tuple(words[1:]) or default))
            if line:
                self._ends[name] = number
        self._filed = [_FiledRules(self._forge, rules) for rules in self._sections.values()]

    def _of(self, place: Place) -> tuple[str, ...]:
        """Return the owners of the files that a place names, or else of its scope."""
        named = [a.path if not a.is_folder else _in(a.path) for a in place.anchors()]
        paths = named or [_in(place.scope)]
        found = (self._owners(rules, path) for path in paths for rules in self._filed)
        return tuple(dict.fromkeys(owner for owners in found for owner in owners))

    def mirrored(self, scopes: Iterable[str]) -> tuple[list[str], bytes]:
        """Return the lines that give each folder's entries its owners, and the file with them."""
        lines, added = list(self._lines), list[str]()
        end = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
        for name in sorted(self._sections, key=self._ends.__getitem__, reverse=True):
            if new := self._missing(
                _FiledRules(self._forge, self._sections[name]), scopes := set(scopes)
            ):
                at = self._ends[name]
                lines[at - 1] += end * (not lines[at - 1].endswith("\n"))
                lines[at:at] = [line + end for line in new]
                added[:0] = new
        return added, "".join(lines).encode(errors="surrogateescape")

    def _missing(self, rules: _FiledRules, scopes: set[str]) -> list[str]:
        named = (self._folder(rule.pattern) for rule in rules.all)
        folders = {up for folder in (*scopes, *named) for up in pathname.ancestors(folder)}
        lines = []
        for folder in sorted(f for f in folders if not pathname.within(f, layout.MEMORY)):
            mirror = pathname.join(layout.SCOPES, folder)
            wanted = self._owners(rules, _in(folder))
            deciding = self._matching(rules, f"{_in(mirror)}.md")
            have = {owner for rule in deciding for owner in rule.owners}
            # The team has chosen owners for all of its memory.
            if any("memory" in r.pattern and "memory/scopes/" not in r.pattern for r in deciding):
                continue
            if self._forge == "gitea":
                rule = _Rule(_as_regex(mirror), tuple(o for o in wanted if o not in have))
            else:
                rule = _Rule(f"/{re.sub(r'([ #])', _escaped, globs.escape(mirror))}/", wanted)
            # Only GitHub has a line that takes owners away.
            is_cleared = self._forge == "github" and any("memory" in r.pattern for r in deciding)
            if (rule.owners or is_cleared) and have != set(wanted) and mirror.isprintable():
                rules.append(rule)
                lines.append(" ".join((rule.pattern, *rule.owners)))
        return lines

    def _folder(self, pattern: str) -> str:
        """Return the folder that a pattern names, if it is written as one."""
        if self._forge == "gitea":
            return found[1] if (found := re.fullmatch(r"([\w/-]+)/\.[*+]", pattern)) else ""
        is_folder = pattern.endswith(("/", "/**")) and not pattern.startswith("!")
        return (globs.literal(pattern.removesuffix("**")) or "").strip("/") if is_folder else ""

    def _owners(self, rules: _FiledRules, path: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(o for rule in self._matching(rules, path) for o in rule.owners))

    def _matching(self, filed: _FiledRules, path: str) -> list[_Rule]:
        rules = filed.near(path)
        if self._forge == "gitea":
            return [rule for rule in rules if self._fits_regex(rule.pattern, path)]
        found = [rule for rule in rules if self._fits_glob(rule.pattern.removeprefix("!"), path)]
        if self._forge == "gitlab" and any(rule.pattern.startswith("!") for rule in found):
            return []
        return [rule for rule in found if not rule.pattern.startswith("!")][-1:]

    def _fits_glob(self, glob: str, path: str) -> bool:
        if self._forge == "gitlab" and not glob.startswith("/"):
            glob = f"**/{glob}"
        # Unlike in gitignore, `docs/*` stops at the first level.
        is_deeper = glob.endswith("/*") and glob != "**/*" and globs.fits([f"{glob}/*"], path)
        return globs.fits([glob], path) and not is_deeper

    def _fits_regex(self, pattern: str, path: str) -> bool:
        regex = re.sub(r"\\(.)", r"\1", pattern.removeprefix("!"))
        try:
            if regex not in self._slow:
                return bool(patterns.spans(f"^{regex}$", [path], 0.25)[0]) != (pattern[0] == "!")
        except (patterns.TooSlow, re.error, RecursionError, OverflowError):
            self._slow.add(regex)
        return False


def read(repository: Repository) -> CodeOwners | None:
    """Return the work tree's CODEOWNERS, if it has one."""
    for folder in _PLACES:
        on_disk = repository.locate(path := pathname.join(folder, "CODEOWNERS"))
        if os.path.isfile(on_disk) and not os.path.islink(on_disk) and repository.contains(on_disk):
            with tolerating(OSError, Refusal):
                return CodeOwners(
                    path, read_bytes(on_disk, _MOST_BYTES), _forge(repository, folder)
                )
    return None


def _forge(repository: Repository, folder: str) -> str:
    """Name the forge whose syntax a file has. Where all three look, their own files tell."""
    if folder.startswith("."):
        return folder[1:]
    signs = {".gitea": "gitea", ".gitlab": "gitlab", ".gitlab-ci.yml": "gitlab"}
    return next((f for at, f in signs.items() if os.path.exists(repository.locate(at))), "github")


def _in(folder: str) -> str:
    return pathname.join(folder, _ANY_FILE)


def _escaped(found: re.Match[str]) -> str:
    return f"\\{found[0]}"


def _as_regex(folder: str) -> str:
    """Spell a folder's files for Gitea, which takes one level of backslashes off a line."""
    escaped = re.sub(r"[.^$*+?{}\[\]|()\\]", _escaped, folder)
    return re.sub(r"[\\ #]", _escaped, escaped) + "/.*"
