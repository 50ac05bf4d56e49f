"""Judges where the text under one heading applies. Too narrow hides it, so doubt stays wide.

Only a heading says where. What the text names can bear a heading out or speak against it, but a
path in a sentence is as often an example, a tool or a signpost.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from memtui.store.adopt.split import languages
from memtui.store.repo import globs, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.references import Mention, MentionKind, Resolver, is_code

# The share of what a text names that must lie in a folder, to bear its heading out.
_SHARE = 0.5
_MOST_ELSEWHERE = 4
_MOST_OTHER_WORDS = 3
# Words that say what kind of text or place this is, and nothing of its subject.
_FILLER = {"the", "and", "for", "code", "coding", "style", "guide", "guideline", "rule", "standard"}
_FILLER |= {"convention", "specific", "directory", "folder", "package", "module", "crate"}
# Folders that serve work done anywhere: how to test is needed by whoever changes the code.
_SERVING = {"test", "spec", "doc", "script", "tool", "build", "config", "src", "source", "lib"}
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml")
_SAMPLES = re.compile(r"(?i)(?:^|/)(?:\.|_*(?:fixtures|testdata|vendor|third_party)_*/)")


class Narrower(NamedTuple):
    """A narrower place, and the reasons for it."""

    place: Place
    evidence: list[str]


class Judge:
    """Judges the headings of the documents of one scope."""

    def __init__(self, resolver: Resolver, tree: Tree, scope: str) -> None:
        self._resolver, self._tree, self._scope = resolver, tree, scope

    def narrower(self, heading: str, text: str) -> Narrower | None:
        """Return where a heading says that all the text under it applies, if it says so."""
        # Documents and libraries are used from anywhere, and a bare word may mean anything.
        clues = [
            mention
            for mention in self._resolver.mentions(text)
            if mention.kind in (MentionKind.PATH, MentionKind.IDENTIFIER) and is_code(mention.name)
        ]
        if spelled := self._spelled_in(heading):
            is_opposed = len(clues) > 2 and len(self._inside(clues, spelled)) < len(clues) / 3
            # A sentence uses a path as prose does: "New routes go to `api/v2`" is for those in v1.
            is_a_sentence = len(_words(heading) - _FILLER - _words(*spelled)) > _MOST_OTHER_WORDS
            return (
                None if is_opposed or is_a_sentence else self._in_folders(heading, spelled, clues)
            )
        if (named := languages.named_in(heading)) and _words(heading) - _FILLER <= _words(*named):
            return self._in_languages(heading, named)
        if folders := self._named_by(heading, clues):
            return self._in_folders(heading, folders, clues)
        return self._in_folders_of_a_name(heading, text)

    def _spelled_in(self, heading: str) -> list[str]:
        """Return the folders that a heading gives as paths or packages; none if one is unclear."""
        folders = []
        for word in re.findall(r"[\w@./-]+", heading):
            for mention in self._resolver.mentions(word):
                if mention.kind in (MentionKind.PATH, MentionKind.PACKAGE):
                    exact = pathname.join(self._scope, mention.name.strip("/"))
                    meant = [exact] if exact in mention.paths else mention.paths
                    if len(meant) > 1 or not self._is_subfolder(meant[0]):
                        return []
                    folders.append(meant[0])
        return folders

    def _named_by(self, heading: str, clues: Sequence[Mention]) -> list[str]:
        """Return the folders whose name the heading has, if more than that word speaks for them."""
        words = _words(heading)
        telling = words - _FILLER
        scored: dict[tuple[int, bool, int], list[str]] = {}
        for folder in sorted({f for word in telling for f in self._by_word.get(word, ())}):
            own = _words(pathname.name_of(folder))
            if not {word for word in own if not re.fullmatch(r"v\d+", word)} <= words:
                continue
            family = self._family(folder)
            inside = len(self._inside(clues, family))
            is_all_it_says = telling <= _words(folder)
            is_package = folder in self._packages
            fewest = (0 if is_package else 1) if is_all_it_says else 2
            is_borne_out = inside >= max(fewest, _SHARE * len(clues) if len(clues) > 1 else 0)
            # If the folder that fits the heading best is not borne out, a worse one will not do.
            rank = (len(telling & _words(folder)), is_borne_out, inside)
            scored.setdefault(rank, []).extend(family if is_borne_out else ())
        return scored[max(scored)] if scored else []

    def _family(self, folder: str) -> list[str]:
        """Return a folder and its siblings such as `NAME_core`, which the name may mean as well."""
        prefixes = tuple(folder + mark for mark in "_-.")
        siblings = self._tree.children(pathname.parent(folder))
        return [folder, *(s.path for s in siblings if s.is_folder and s.path.startswith(prefixes))]

    def _in_folders(self, heading: str, folders: list[str], clues: Sequence[Mention]) -> Narrower:
        inside = self._inside(clues, folders)
        named = ", ".join(f"{folder}/" for folder in folders[:3]) + ", …" * (len(folders) > 3)
        evidence = [f"the heading “{heading}” names {named}"]
        if inside:
            names = ", ".join(f"`{mention.name}`" for mention in inside[:6])
            evidence.append(f"{len(inside)} of {len(clues)} names in the text are there: {names}")
        elsewhere = sorted(
            {
                mention.paths[0]
                for mention in clues
                if mention.kind == MentionKind.PATH and len(mention.paths) == 1
                if mention not in inside and self._tree.has(RepoPath(mention.paths[0], False))
                if pathname.within(mention.paths[0], self._scope)
            }
        )
        repo_paths = [RepoPath(folder, True) for folder in folders]
        if len(elsewhere) > _MOST_ELSEWHERE:
            evidence.append(f"against: it also names {', '.join(elsewhere[:8])}, which lose it")
        elif elsewhere:
            evidence.append(f"it also names {', '.join(elsewhere)}, which keep it")
            repo_paths += [RepoPath(path, False) for path in elsewhere]
        return Narrower(Place.of(repo_paths), evidence)

    def _in_languages(self, heading: str, named: list[str]) -> Narrower | None:
        own = [languages.globs_of(language, self._file_names) for language in named]
        if not all(own):
            return None
        match = tuple(dict.fromkeys(glob for found in own for glob in found))
        evidence = f"the heading “{heading}” names a language, whose files are {', '.join(match)}"
        return Narrower(Place(self._scope, match), [evidence])

    def _in_folders_of_a_name(self, heading: str, text: str) -> Narrower | None:
        """Narrow to all folders of a name, such as `migrations`, that the text gives as a path."""
        for word in re.findall(r"[a-z0-9_]+", heading.lower()):
            folders = [f for f in self._resolver.folders_named(word) if "/." not in f"/{f}"]
            is_usual = len(folders) > 2 and word not in folders and not _words(word) <= _SERVING
            as_path = rf"[`\"'](?:\./{word}|{word}/|\*\*/{word}/\S*)[`\"']"
            if is_usual and re.search(rf"{as_path}|`/?{word}` (?:director|folder)", text):
                evidence = f"the heading “{heading}” and a path in the text name `{word}/` folders"
                return Narrower(Place(self._scope, (f"{globs.escape(word)}/",)), [evidence])
        return None

    def _inside(self, clues: Sequence[Mention], folders: Sequence[str]) -> list[Mention]:
        """Return the paths that can be in these folders, and the identifiers mostly used there."""
        prefixes = tuple(f"{folder}/" for folder in folders)
        inside = []
        for mention in clues:
            there = sum(f"{path}/".startswith(prefixes) for path in mention.paths)
            if there and (mention.kind != MentionKind.IDENTIFIER or there * 3 > len(mention.paths)):
                inside.append(mention)
        return inside

    def _is_subfolder(self, path: str) -> bool:
        is_below = path != self._scope and pathname.within(path, self._scope)
        return is_below and self._tree.has(RepoPath(path, True))

    @cached_property
    def _packages(self) -> set[str]:
        manifests = (path for name in _MANIFESTS for path in self._resolver.ending_in(name))
        return {pathname.parent(path) for path in manifests}

    @cached_property
    def _file_names(self) -> set[str]:
        return {pathname.name_of(path) for path in self._tree.beneath(self._scope)}

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for folder in self._tree.folders:
            # Whoever wrote a nested file has said where it applies, so a word counts for less.
            is_near = not self._scope or pathname.parent(folder) == self._scope
            if is_near and self._is_subfolder(folder) and not _SAMPLES.search(folder):
                for word in _words(pathname.name_of(folder)) - _SERVING:
                    folders.setdefault(word, []).append(folder)
        return folders


def _words(*texts: str) -> set[str]:
    """Return the words, in the singular. They are not stemmed: "Testing" is not `tests/`."""
    words = re.findall(r"[^\W_]+", " ".join(texts).lower())
    return {word.removesuffix("s") if len(word) > 3 else word for word in words}
