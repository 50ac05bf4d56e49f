"""Asks the repository what a name is: a path, a program, a library, or code in some language."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial

from memtui.store.adopt.split import languages
from memtui.store.debug import tolerating
from memtui.store.entries.entry import Entry
from memtui.store.formats import host_text
from memtui.store.health.drafting import prohibitions
from memtui.store.health.drafting.passages import CODE, PACKAGE_MANAGERS, passages
from memtui.store.health.drafting.spelling import Spelled
from memtui.store.repo import git, globs, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository

_KIN = ("ts tsx mts js jsx mjs cjs vue svelte astro", "c h cc cpp hpp m mm ino")
"""Endings that pygments takes for different languages, though one name serves in them all."""
_KIN_OF = {ending: own for own in _KIN for ending in own.split()}
_TESTS = "*.test *.spec *_test *_spec test_* **/tests/**/* **/test/**/* **/Tests/**/* *Test *Tests"
_MINIFIED = 500
"""Nobody wrote a line as long as this."""
_MOST_MANIFESTS = 50
_SHELL_BLOCK = r"(?ms)^ *```(?:bash|sh|shell|zsh|console|powershell)\s*?\n(.*?)^ *```"
_WARNING = r"(?i)\b(?:not|never|don.?ts?|avoid|wrong|bad|forbidden)\b|❌"
_WRAPPER = r"(?:(?:uv|poetry|pdm|hatch|pipenv) run|\w+ (?:exec|dlx|-m)|npx|bunx|uvx) "


class Codebase:
    def __init__(self, repository: Repository, tree: Tree, entries: Sequence[Entry]) -> None:
        self._repository, self.tree, self._entries = repository, tree, entries
        self._manifests, self._advice = cache(self._read_manifests), cache(_advice_in)
        self._leave = cache(_leave_in)

    def having(self, entry: Entry) -> "Codebase":
        """Return it as it would be with this version of an entry."""
        others = (own for own in self._entries if own.id != entry.id)
        new = Codebase(self._repository, self.tree, [*others, entry])
        new._manifests, new._advice, new._endings = self._manifests, self._advice, self._endings
        new._leave = self._leave
        return new

    def path(self, name: str, scope: str) -> RepoPath | None:
        """Return the tracked file or folder with this name, seen from the scope or the root."""
        name = re.sub(r"^\.?/|(?:/\*{0,2})+$", "", name)
        for folder in (scope, "") if name else ():
            for is_folder in (True, False):
                if self.tree.has(found := RepoPath(pathname.join(folder, name), is_folder)):
                    return found
        return None

    def glob(self, name: str, scope: str) -> str:
        """Return the name as a glob in the scope, if it reaches tracked files or ignored ones."""
        name = name.removeprefix("./")
        if not re.fullmatch(r"[\w.*/@-]+", name) or ".." in name:
            return ""
        for glob in (name, f"**/{name}"):
            if re.search(r"\w", name) and self.tree.reaches_any(Place(scope, (glob,))):
                return glob
        path = pathname.join(scope, name.lstrip("/"))
        is_ignored = (git.is_ignored(self._repository, own) for own in (path, f"{path}/a"))
        return name if re.search(r"\w", name) and any(is_ignored) else ""

    def ignores_by_name(self, name: str) -> bool:
        """Whether git ignores this file, and not just any with its ending."""
        ignores = partial(git.is_ignored, self._repository)
        return ignores(name) and not ignores(f"a.{_ending(name)}")

    def ignores_ending(self, name: str) -> bool:
        """Whether a name such as `.pem` is an ending that git ignores and no tracked file has."""
        is_unused = name[0] == "." and not any(path.endswith(name) for path in self.tree.files)
        return is_unused and git.is_ignored(self._repository, f"a{name}")

    def runs(self, program: str) -> bool:
        """Whether the repository's scripts or its instructions run this program."""
        return bool(re.fullmatch(PACKAGE_MANAGERS, program)) or program in self._programs

    def advises(self, pattern: str) -> bool:
        """Whether the instructions tell the agent to run or use something that matches."""
        return any(re.search(pattern, own) for own in self._advised)

    def allows(self, name: str, but_for: str) -> bool:
        """Whether any sentence but this one names the same code, and gives leave for it."""
        name = name.removesuffix("()")
        return any(
            code.removesuffix("()") == name and words != but_for
            for entry in self._entries
            if name in entry.body and not entry.is_on_request
            for code, words in self._leave(entry.body)
        )

    def shown_with(self, entry: Entry) -> list[str]:
        """Return the commands that are advised anywhere, and any that the entry spells."""
        return [*self._advised, *_commands(re.findall(r"`([^`]+)`", entry.body))]

    def depends_on(self, library: str) -> bool:
        return library.lower() in self._libraries

    def has_script(self, name: str) -> bool:
        return any(name in scripts for scripts in self._packages("scripts"))

    def is_file_name(self, name: str) -> bool:
        return "." in name and _ending(name) in self._endings - {"log", "env"}

    def code_in(self, place: Place) -> list[str]:
        """Return the place's files that hold a programming language."""
        files = [*self.tree.reached_by(place)]
        counts = Counter(map(_ending, files))
        common = (ending for ending, number in counts.items() if number > len(files) / 5)
        kinds = {*filter(_is_code, counts), *filter(languages.is_unlisted, common)}
        return [path for path in files if _ending(path) in kinds]

    def holding(self, files: Sequence[str], code: Spelled) -> set[str]:
        """Return those of the files that have the code today."""
        if not (files and code.literal):
            return set()
        folder = globs.escape(posixpath.commonpath([*map(pathname.parent, files)]))
        where = [
            f":(glob){pathname.join(folder, f'**/*.{ending}')}" for ending in {*map(_ending, files)}
        ]
        found = git.ask(self._repository, "grep", "-IFz", "-e", code.literal, "--", *where) or ""
        lines = (line.split("\0") for line in found.split("\n"))
        fits = re.compile(code.pattern).search
        return {
            line[0] for line in lines if len(line[-1]) < _MINIFIED and fits(line[-1])
        }.intersection(files)

    @cached_property
    def _endings(self) -> set[str]:
        return {*map(_ending, self.tree.files)}

    @cached_property
    def _blocks(self) -> list[str]:
        return [block for entry in self._entries for block in re.findall(_SHELL_BLOCK, entry.body)]

    @cached_property
    def _programs(self) -> set[str]:
        scripts = [*self._blocks]
        inline = r"(?i:\brun:? )`([^`\n]+)`|`([\w -]+ --?[a-z][^`\n]*)`"
        scripts += ("".join(own) for e in self._entries for own in re.findall(inline, e.body))
        scripts += (str(own) for package in self._packages("scripts") for own in package.values())
        scripts += (
            recipe
            for text in self._manifests("Makefile", "justfile")
            for recipe in re.findall(r"(?m)^[\t ]+[@-]?(.*)", text)
        )
        found = {command.partition(" ")[0] for command in _commands(scripts)}
        return found | {"git", "gh", "sudo", "rm"}

    @cached_property
    def _advised(self) -> list[str]:
        """The commands of shell blocks, and the code that is advised before any negation."""
        found = [own for own in self._blocks if not re.search(_WARNING, own)]
        for entry in self._entries:
            found += () if entry.is_on_request else self._advice(entry.title, entry.body)
        return [*_commands(found)]

    @cached_property
    def _libraries(self) -> set[str]:
        found = {name for own in self._packages("dependencies") for name in own}
        for text in self._manifests("pyproject.toml", "requirements.txt"):
            found.update(re.findall(r"(?m)(?:^|\")([a-z][\w-]+)(?:\[\w+\])? ?[<>=~]=", text))
        return found

    def _packages(self, key: str) -> Iterator[dict[str, object]]:
        for text in self._manifests("package.json"):
            with tolerating(ValueError, TypeError, AttributeError, RecursionError):
                yield dict(json.loads(text).get(key, {}))

    def _read_manifests(self, *names: str) -> list[str]:
        paths = (path for path in self.tree.files if pathname.name_of(path) in names)
        nearest = sorted(paths, key=lambda path: path.count("/"))[:_MOST_MANIFESTS]
        return [host_text.text_of(self._repository, path) for path in nearest]


def _advice_in(title: str, body: str) -> list[str]:
    found: list[str] = []
    for passage in passages(body, [title]):
        if re.search(_WARNING, " ".join([*passage.over[-1:], passage.written[0][:3]])):
            continue
        for sentence in passage.plain:
            if prohibitions.is_advice(said := prohibitions.CUE.split(sentence)[0]):
                found += map(passage.spelled, re.findall(CODE, said))
    return found


def _leave_in(body: str) -> list[tuple[str, str]]:
    return [own for passage in passages(body, []) for own in prohibitions.allowed_in(passage)]


def in_language(files: Sequence[str], words: str) -> list[str]:
    """Return the files in the languages that the words name, if any."""
    samples = {f"a.{_ending(path)}" for path in files}
    named = {
        _language(glob)
        for name in languages.named_in(words)
        for glob in languages.globs_of(name, samples)
    }
    return [path for path in files if _language(path) in named]


def in_languages_of(samples: Iterable[str], files: Sequence[str]) -> list[str]:
    kinds = {*map(_language, samples)}
    return [path for path in files if _language(path) in kinds]


def tests_among(files: Sequence[str]) -> list[str]:
    """Return the usual globs of tests that reach any of the files, for each of their endings."""
    usual = (own + glob[1:] for glob in globs_for(files) for own in _TESTS.split())
    return [own for own in usual if any(globs.fits((own,), p, is_folder=False) for p in files)]


def globs_for(files: Sequence[str]) -> list[str]:
    return [f"*.{ending}" for ending in sorted({*map(_ending, files)})]


def _language(path: str) -> str:
    return _KIN_OF.get(ending := _ending(path), ending)


def _is_code(ending: str) -> bool:
    return ending in _KIN_OF or (ending.isalnum() and languages.is_code(ending))


def _ending(path: str) -> str:
    return path.rpartition(".")[2] if "." in path.rpartition("/")[2] else ""


def _commands(scripts: Sequence[str]) -> Iterator[str]:
    """Yield each command, and also what it runs if it is the likes of `uv run`."""
    for part in (part for text in scripts for part in re.split(r"\n|&&|\|\|?|;", text)):
        command = re.sub(r"^[\s$]*(?:\w+=\S* )*| +#.*", "", part).strip()
        yield from filter(None, {command, re.sub(rf"^{_WRAPPER}(?:-\S+ )*", "", command)})
