"""Turns a prohibition into what a rule forbids and where, if the repository bears it out."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.formats import discovery
from memtui.store.health.drafting import codebase, spelling
from memtui.store.health.drafting.codebase import Codebase
from memtui.store.health.drafting.passages import CODE, PACKAGE_MANAGERS, Prose
from memtui.store.health.drafting.prohibitions import LIST, Deed, Prohibition, bare
from memtui.store.health.drafting.spelling import Spelled
from memtui.store.repo import globs, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import NOT_DOCUMENTS, Place
from memtui.store.repo.references import MANIFESTS

_DOCUMENT = r"\.(?:md[xc]?|rst|txt|\w*rules)"
_KEYWORD = r"if|else|for|while|case|do|function|export|import|from|return|set|type|eval|const|#|//"
"""A script's line may begin with one, but that does not make it a program."""
_GIT_COMMAND = r"(?:add|checkout|commit|merge|push|rebase|reset|stash)"
"""People leave out the `git` before these."""
_FEW_FILES = 3
_RARE, _COMMON = 0.05, 0.3
"""The share of files that may hold a name today: with some doubt, and if forbidden outright."""


class Forbidden(NamedTuple):
    kind: str
    patterns: list[str]
    place: Place
    example: str = ""
    """A command or a text that breaks it."""
    unchecked: str = ""
    """The words that narrow the prohibition, and not the rule."""
    left_out: tuple[str, ...] = ()
    """The names that the prohibition has, and the rule does not."""


class ClauseReader:
    """Reads the prohibitions of one passage."""

    def __init__(self, codebase: Codebase, entry: Entry, passage: Prose) -> None:
        self._codebase, self._entry, self._passage = codebase, entry, passage

    def forbidden_by(self, said: Prohibition) -> Iterator[Forbidden]:
        entry, spelled = self._entry, self._passage.spelled
        named, said = self._placed(said)
        said = said._replace(names=[*map(spelled, said.names)], better=[*map(spelled, said.better)])
        allowed = [name for name in said.names if self._codebase.allows(name, said.words)]
        said = said._replace(names=[name for name in said.names if name not in allowed])
        folder = Place(named.scope if named else command_folder(entry, self._codebase.tree))
        if said.is_contrast and self._is_for_a_purpose(said):
            return  # It advises on a choice, and the other thing has its own uses.
        if deed := spelling.of_git_deed(spelled(said.stretch)):
            if any(name in deed[0].example for name in allowed):
                return
            rest = deed[1] if bare(deed[1]) and not re.match(r",|or |and ", deed[1]) else ""
            yield self._forbidden("command", [deed[0]], folder, said._replace(conditions=[rest]))
        if said.deed == Deed.EDIT:
            is_plain = not (said.conditions or said.setting or said.is_contrast or entry.when)
            if is_plain and (paths := self._place(said.names)):
                yield Forbidden("edit", [], paths)
            return
        if len(said.conditions) == 1 and self._codebase.runs(program := said.conditions[0]):
            options = [f"{program} {name}" for name in said.names if name.startswith("-")]
            said = said._replace(names=options, conditions=[])  # "Never use curl `-v`."
        names = [name for name in said.names if name and not (deed and name in deed[0].example)]
        names = [re.sub(rf"^(?={_GIT_COMMAND} -)", "git ", name) for name in names]
        commands = [name for name in names if self._is_command(name, said)]
        if found := {name: own for name in commands if (own := self._command(name, said))}:
            if all(map(_is_manager, commands)):
                said = said._replace(conditions=[], setting=[])
            forbidden = self._forbidden("command", [*found.values()], folder, said)
            yield forbidden._replace(left_out=tuple(name for name in names if name not in found))
        if not (commands or deed or entry.when or said.deed == Deed.RUN):
            yield from self._in_code(said, named or entry.place)

    def _is_for_a_purpose(self, said: Prohibition) -> bool:
        own = (
            words for words in (*said.conditions, *said.setting) if words not in self._passage.over
        )
        is_narrowed = any(re.match(r"(?i)(?:for|when\w*|if|while) ", words) for words in own)
        return is_narrowed and not all(map(_is_manager, said.names))

    def _forbidden(
        self, kind: str, found: Sequence[Spelled], place: Place, said: Prohibition
    ) -> Forbidden:
        task = [f"when: {', '.join(self._entry.when)}"] * bool({*self._entry.when} - {"commit"})
        conditions = [own.rstrip(":") for own in (*task, *said.setting, *said.conditions) if own]
        unchecked = self._passage.spelled("” or “".join(dict.fromkeys(conditions)))
        return Forbidden(kind, [own.pattern for own in found], place, found[0].example, unchecked)

    def _is_command(self, name: str, said: Prohibition) -> bool:
        runs, program = self._codebase.runs, name.split()[0]
        if said.deed == Deed.IMPORT or re.fullmatch(_KEYWORD, program):
            return False
        if said.deed == Deed.COMMIT:
            # By its shape alone, `console.log` may be a file as well as `composer.lock`.
            is_code = re.search(r"(?i)\b(?:statement|call)s?\b", said.stretch)
            is_shaped = not is_code and re.fullmatch(r"[\w.-]+\.\w+", name)
            return bool(is_shaped or self._is_file(name))
        if runs(program) or _is_manager(name):
            return True
        if "/" in program:
            path = self._codebase.path(program, self._entry.scope)
            is_script = re.search(r"/[\w-]+(?:\.sh)?$", program) or said.deed == Deed.RUN
            return bool(path and not path.is_folder and is_script)
        has_rival = any(runs(own.partition(" ")[0]) for own in said.better)
        is_run = said.deed == Deed.RUN or has_rival or re.search(r" --?[a-z]", name)
        if name.startswith("--"):  # With a place or a purpose, it may be written and not run.
            return said.deed == Deed.RUN or not said.conditions
        return bool(is_run and re.fullmatch(r"[a-z][a-z\d-]+", program))

    def _is_file(self, name: str) -> bool:
        return bool(re.search(r"^[.*]|/", name)) or self._codebase.is_file_name(name)

    def _command(self, name: str, said: Prohibition) -> Spelled | None:
        if said.deed == Deed.COMMIT:
            is_absent = re.search(r"[./]", name) and not self._codebase.path(name, "")
            is_file = self._is_file(name) or self._codebase.ignores_by_name(name)
            is_plain = is_absent and is_file and not said.conditions
            is_ending = self._codebase.ignores_ending(name)
            return spelling.of_staging(name, is_ending=is_ending) if is_plain else None
        is_manager = _is_manager(name)
        found = spelling.of_command(name.lower() if is_manager else name) or spelling.of_option(
            name
        )
        if not found or name == "git" or any(re.search(found.pattern, b) for b in said.better):
            return None
        if name.startswith("python") and any(map(_is_manager, said.better)):
            return None  # `uv run python` is `python` too.
        conditions = " ".join([*said.conditions, *said.setting])
        # Installing is all that a package manager is for, so that purpose is no condition.
        if is_manager and re.search(r"(?i)^$|packag|dependenc|install|\ball\b", conditions):
            return found
        # With a condition, an everyday command would mostly be matched where it is allowed.
        is_specific = re.search(r"(?:^| )[-.]| \S+ ", name)
        is_always = not conditions
        holds = (is_specific or is_always) and not re.search(r"(?i)before|until", conditions)
        return found if holds and not self._codebase.advises(found.pattern) else None

    def _in_code(self, said: Prohibition, place: Place) -> Iterator[Forbidden]:
        code, passage = self._codebase, self._passage
        named = {name: self._code(name, said) for name in said.names}
        spelled = [*filter(None, named.values())]
        topic = " ".join([*passage.over[-2:], passage.plain[0].partition(": ")[0][:40]])
        if not spelled or re.search(r"(?i)\bnam(?:es?|ing)\b|\bfor example", topic):
            return  # There, a name is an example of a style.
        every = code.code_in(place)
        tied = self._in_language(spelled[0], said, every)
        files = tied if tied or spelled[0].language else every
        endings = codebase.globs_for(files)
        if "any" in said.names:  # JavaScript has no types.
            endings = [glob for glob in endings if "js" not in glob]
        in_tests = [own for own in said.conditions if re.fullmatch(r"in tests?", bare(own))]
        if in_tests or re.search(r"(?i)\btest(?:s|ing)?\b", topic):
            if not re.search(r"(?i)test|spec", str(place)):
                tied = endings = codebase.tests_among(files)
            said = said._replace(conditions=[c for c in said.conditions if c not in in_tests])
        said = said._replace(
            conditions=[own for own in said.conditions if not _is_language(own, files)],
            setting=[own for own in said.setting if not _is_language(own, files)],
        )
        # What is preferred often wraps the name, so a few files must have that.
        is_narrowed = bool(said.conditions or (said.setting and not said.is_contrast))
        is_outright = not (said.setting or "directly" in said.stretch)
        where = _narrowed(place, endings) if tied else without_docs(place)
        files = files if tied else [*code.tree.reached_by(where)]
        found = []
        for own in spelled:
            is_plain = not spelling.is_distinctive(own.example.removesuffix("("))
            share = _COMMON if is_outright and not is_plain else _RARE
            # Where words narrow it, the uses of today are most likely the allowed ones.
            holding = code.holding(files, own)
            alike = len(codebase.in_languages_of(holding, files))
            if len(holding) <= (0 if is_narrowed else max(_FEW_FILES, share * alike)):
                found.append(own)
        if is_narrowed and found != spelled:
            return  # What allows one of its names allows the others.
        if found and endings:
            left_out = tuple(name for name, own in named.items() if own not in found)
            yield self._forbidden("content", found, where, said)._replace(left_out=left_out)

    def _in_language(self, name: Spelled, said: Prohibition, files: list[str]) -> list[str]:
        """Return the files in a name's language, or none if nothing ties it to one.

        A distinctive name is best sought everywhere, templates and manifests too. A heading's
        language limits it only if other languages use it.
        """
        if name.language:
            return codebase.in_language(files, name.language)
        is_word = not spelling.is_distinctive(name.example.removesuffix("("))
        is_word |= name in spelling.KEYWORDS.values()
        for words in (said.words, *self._passage.over[::-1]):
            if named := codebase.in_language(files, re.sub(r"`[^`]*`", "", words)):
                is_tied = is_word or words == said.words
                # A heading about style sheets is as often over the templates that use them.
                is_topic = named == codebase.in_language(named, "CSS SCSS")
                others = [] if is_topic else [*{*files} - {*named}]
                if is_tied or self._codebase.holding(others, name):
                    return named
        return files if is_word else []

    def _code(self, name: str, said: Prohibition) -> Spelled | None:
        code = self._codebase
        is_library = code.depends_on(name) or (
            name.islower() and any(map(code.depends_on, said.better))
        )
        if said.deed == Deed.IMPORT or (is_library and "(" not in name):
            is_shaped = "/" in name or code.is_file_name(name)
            is_path = is_shaped and any(code.glob(own, "") for own in (name, f"{name}.*"))
            found = spelling.of_import(name, is_path=is_path)
        elif not name or code.is_file_name(name) or code.path(name, self._entry.scope):
            return None
        elif code.has_script(name):
            return None  # It is run, and not written.
        elif spelling.is_distinctive(name) or name in spelling.KEYWORDS:
            found = spelling.of_code(spelling.less_example(name, said.better))
        else:
            return None  # A plain word is also in comments, and in other names.
        if not found or any(re.search(found.pattern, own) for own in said.better):
            return None
        # Neither `camelCase` nor "secrets like `API_KEY`" forbids those very letters.
        # Nor does "parameters like `$value`".
        is_variable = name.isupper() or re.fullmatch(r"\$[a-z]\w*|\$?\{\w+\}", name)
        is_sample = is_variable and re.search(r" (?:like|such as) ", said.stretch)
        is_style = is_sample or re.search(r"(?i)case$", name)
        return None if is_style or code.advises(f"^{re.escape(name)}$") else found

    def _placed(self, said: Prohibition) -> tuple[Place | None, Prohibition]:
        """Return the place that it names, and itself without the condition that names it."""
        for words in (*said.conditions, *said.setting) if said.deed != Deed.EDIT else ():
            if within := re.fullmatch(rf"(?i)(?:in|under|inside|within) ({LIST})", bare(words)):
                names = [*map(self._passage.spelled, re.findall(CODE, within[1]))]
                if all(self._place([name]) for name in names) and (place := self._place(names)):
                    return place, said._replace(
                        conditions=[own for own in said.conditions if own != words],
                        setting=[own for own in said.setting if own != words],
                    )
        return None, said

    def _place(self, names: Sequence[str]) -> Place | None:
        """Return the place that these paths name. Those that the repository lacks are left out."""
        scope, paths, loose = self._entry.scope, [], []
        for name in names:
            if path := self._codebase.path(name, scope):
                paths.append(path)
            elif glob := self._codebase.glob(name, scope):
                loose.append(glob)
        if not loose:
            return Place.of(paths) if paths else None
        inside = (path for path in paths if pathname.within(path.path, scope))
        anchored = ("/" + globs.escape(pathname.below(path.path, scope)) for path in inside)
        return Place(scope, (*anchored, *loose))


def command_folder(entry: Entry, tree: Tree) -> str:
    """Return the folder in which an entry's words on commands hold.

    Globs say which files the text is about, and not where commands are run. So for a rule file,
    it is the package that they lie in, or else the folder that they start from.
    """
    base = discovery.base_of_globs(entry.path) if entry.in_file else None
    if base is None or not pathname.within(entry.scope, base):
        return entry.scope
    packages = (
        folder
        for folder in pathname.ancestors(entry.scope)
        if any(tree.has(RepoPath(pathname.join(folder, name), False)) for name in MANIFESTS)
    )
    return max([base, *packages], key=len)


def _is_manager(name: str) -> bool:
    return bool(re.fullmatch(rf"(?i)(?:{PACKAGE_MANAGERS})(?: install)?", name))


def _is_language(condition: str, files: Sequence[str]) -> bool:
    """Whether a condition only names the files' language, which the globs see to."""
    named = re.fullmatch(r"(?i)(?:in|for) (\S+)(?: code)?", bare(condition))
    return bool(named and codebase.in_language(files, named[1]))


def _narrowed(place: Place, code: Sequence[str]) -> Place:
    """Return the part of a place that is code."""
    if set(place.match) <= {"*", "**", "**/*"}:
        return Place(place.scope, tuple(code))
    if len(anchors := place.anchors()) == len(place.match):
        return Place.of(anchors, code)
    return without_docs(place)


def names_docs(place: Place) -> bool:
    """Whether a place's globs ask for documents."""
    return any(re.search(rf"{_DOCUMENT}$", g) for g in place.match if not g.startswith("!"))


def without_docs(place: Place) -> Place:
    """Keep a content rule from documents, which must be able to state it."""
    endings = [re.search(r"\.\w+$", glob) for glob in place.match if not glob.startswith("!")]
    is_code = endings and all(e and not re.fullmatch(_DOCUMENT, e[0]) for e in endings)
    return place if is_code else Place(place.scope, (*place.match, *NOT_DOCUMENTS))
