"""Suggests the narrowest scope that is safe. Too narrow hides knowledge, so doubt stays wide.

A section is judged by everything it names. An entry outside such a section moves only if it says
where it applies: a path that it merely names is as often an example, a tool or a signpost. Either
way, an entry goes on reaching every path that it names outright.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from memtui.store.adopt.split import cjk_wording
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType
from memtui.store.repo import globs, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.references import Mention, MentionKind, Resolver
from memtui.store.text.stemming import stems
from memtui.store.text.titles import CRUMB

# The share of a section's mentions that must lie in a folder: less if its heading names it too.
_SHARE, _SHARE_IF_NAMED = 0.85, 0.4
_FEWEST = 4
_MOST_EXTRA = 4
# Words that any heading may have, and that say nothing of where.
_FILLER = set(stems(["the", "a", "an", "and", "of", "for", "to", "in", "on", "how", "with", "our"]))
_FILLER |= set(stems(["side", "guide", "guideline", "rule", "convention", "note", "overview"]))
_FILLER |= set(stems(["suite", "sdk", "core"]))
_PLACE_WORDS = set(stems(["directory", "folder", "package", "module", "service", "crate", "app"]))
# Subjects that bear on all code, though a folder may happen to have their name.
_TOPICS = set(stems(["security", "style", "build", "tool", "script", "config", "architecture"]))
_TOPICS |= set(stems(["generated", "file", "code"]))
_SOURCE_FOLDERS = ("src", "lib", "source")
_SAMPLES = re.compile(r"(?i)(?:^|/)_*(?:fixtures|testdata|vendor|node_modules|third_party)_*/")
# Where to look, what to run or what to use is needed by someone who is not there yet.
_POINTS_AWAY = re.compile(
    r"(?i)\b(?:see|read|follow|refer|run|use|using|via|import\w*|from|call|prefer|lives?|go(?:es)?"
    r"|put|add|place|belongs?|located|defined|documented|update|through|instead|like|e\.g)\b"
)
_LOCATES = re.compile(
    r"(?i)(?:^\W*(?:in|under|within|inside|for)|\b(?:working|editing|changing|touching"
    r"|changes?|modifying)(?: (?:in|on|to|under|inside|files?|code|anything)){0,2})"
    r"\W*(?:the\W*)?$"
)
# "`pricing.py` must round once", "New examples under `fixtures/` need a README".
_SUBJECT = re.compile(r"(?i)\W*(?:(?:\w+ ){1,3}(?:in|under|inside|within) \W*)?")
_OBLIGED = re.compile(
    r"(?i)[`*/ ]*(?:\w+ )?(?:must|should|needs?|requires?|may not|never|cannot)\b"
)
_IN_TESTS = re.compile(r"(?i)\b_*(?:tests?|spec)_*\b")
_EVERYWHERE = re.compile(
    r"(?i)\b(?:every|any)where|\b(?:whole|entire) (?:repo|codebase|project)|repo-wide|\bacross\b"
    r"|任何地方|所有地方|整个(?:仓库|项目|代码库)|全(?:仓库|项目)|どこでも|(?:リポジトリ|プロジェクト)全体"
)


class Suggestion(NamedTuple):
    entry: Entry
    place: Place
    section: str
    evidence: list[str]


class _Narrowing(NamedTuple):
    folders: tuple[str, ...]
    section: str
    evidence: list[str]
    name: str = ""
    """In place of folders: every folder that has this name."""


class Judge:
    """Suggests narrower places for one scope's entries from one file, given in file order."""

    def __init__(self, resolver: Resolver, tree: Tree, scope: str, entries: list[Entry]) -> None:
        self._tree, self._scope, self._entries = tree, scope, entries
        self._resolver = resolver
        self._mentions = {entry.file: resolver.mentions(entry.body) for entry in entries}

    def suggestions(self) -> Iterator[Suggestion]:
        for entry, verdict in self._judge(self._entries, 0, None):
            verdict = verdict or self._judge_alone(entry)
            if verdict and not self._must_stay(entry):
                place = self._place(entry, verdict)
                if place and place != entry.place:
                    yield Suggestion(entry, place, verdict.section, verdict.evidence)

    def _must_stay(self, entry: Entry) -> bool:
        if entry.type == EntryType.SKILL:  # It costs one line, and is asked for from anywhere.
            return True
        # An untracked path, such as build output, could lie outside any scope that we chose.
        unplaced = [n for n in self._resolver.unresolved(entry.body) if not _is_document(n)]
        return bool(unplaced or _EVERYWHERE.search(entry.headline))

    def _judge(
        self, entries: list[Entry], depth: int, outer: _Narrowing | None
    ) -> Iterator[tuple[Entry, _Narrowing | None]]:
        for path, run in groupby(entries, key=lambda entry: _headings(entry)[: depth + 1]):
            section = list(run)
            if len(path) <= depth:
                yield from ((entry, outer) for entry in section)
                continue
            own = None if outer and outer.name else self._judge_section(path, section)
            verdict = outer or own
            if outer and own and not own.name:
                # It stands under that heading but speaks of another place too, so it gets both.
                aside = [
                    folder
                    for folder in own.folders
                    if not any(pathname.within(other, folder) for other in outer.folders)
                ]
                verdict = outer._replace(folders=(*outer.folders, *aside))
            yield from self._judge(section, depth + 1, verdict)

    def _judge_section(self, path: tuple[str, ...], section: list[Entry]) -> _Narrowing | None:
        heading, title = path[-1], CRUMB.join(path)
        if _is_topic(heading) or any(map(self._names_top_file, path)):
            return None
        named = {m.name: m for entry in section for m in self._mentions[entry.file]}
        # Documents and libraries are used from anywhere, so they do not say where this applies.
        clues = [
            m for m in named.values() if m.kind != MentionKind.PACKAGE and not _is_document(m.name)
        ]
        votes: Counter[str] = Counter()
        for mention in clues:
            votes.update(self._folders_holding(mention))
        votes[self._scope] = len(named)
        folders = self._spelled_in(heading) or self._named_by(heading, votes, len(clues))
        evidence = []
        if folders:
            evidence.append(f"the heading “{heading}” names it")
        elif name := self._recurring_name(heading, section):
            evidence.append(f"the heading and the text both name the `{name}` folders")
            return _Narrowing((), title, evidence, name)
        elif len(section) > 1 and not self._scope:
            enough = max(_FEWEST, _SHARE * len(clues))
            folders = _deepest([f for f in votes if votes[f] >= enough and f != self._scope])
            folders = [_above_sources(folder) for folder in folders]
        if not folders or not all(self._is_narrower(folder) for folder in folders):
            return None
        inside = [m for m in clues if not self._folders_holding(m).isdisjoint(folders)]
        if inside and len(clues) > 1:
            evidence.append(f"{len(inside)} of the {len(clues)} things it names are there")
        evidence += [_cited(mention, folders[0]) for mention in inside[:6]]
        return _Narrowing(tuple(folders), title, evidence)

    def _names_top_file(self, heading: str) -> bool:
        """Whether the heading names a file directly in the scope, which no subfolder covers."""
        paths = (pathname.join(self._scope, m.name) for m in self._resolver.mentions(heading))
        return any(
            pathname.parent(path) == self._scope and self._tree.has(RepoPath(path, False))
            for path in paths
        )

    def _spelled_in(self, heading: str) -> list[str]:
        """Return the folders that the heading's paths could mean, or [] if one is unclear."""
        folders = []
        for mention in self._resolver.mentions(heading):
            if mention.kind == MentionKind.WORD or (
                mention.kind != MentionKind.PATH and len(mention.paths) > 1
            ):
                continue
            meant = [path for path in mention.paths if pathname.within(path, self._scope)]
            if not 0 < len(meant) <= _MOST_EXTRA:
                return []
            folders += [self._repo_path(path).folder for path in meant]
        return folders

    def _named_by(self, heading: str, votes: Counter[str], clues: int) -> list[str]:
        """The folders whose path explains most of the heading, if the section bears that out."""
        words = _words(heading)
        telling = (words - _FILLER - _PLACE_WORDS) or words
        is_a_name = bool(words & _PLACE_WORDS) or not re.search(r"[A-Z ]", heading)
        scored: dict[tuple[int, bool], list[str]] = {}
        for word in telling:
            for folder in self._by_word.get(word, ()):
                own, whole = _words(pathname.name_of(folder)), _words(folder)
                fewest = 1 if telling <= whole else 2
                is_borne_out = votes[folder] >= max(_SHARE_IF_NAMED * clues, fewest)
                own = {word for word in own if word in words or not re.fullmatch(r"v\d+", word)}
                is_unopposed = votes[folder] > 0 or votes[self._scope] < 2
                is_plain = own == telling and (len(own) > 1 or (is_a_name and is_unopposed))
                if own <= words and (is_borne_out or is_plain):
                    scored.setdefault((len(telling & whole), is_borne_out), []).append(folder)
        best = sorted(set(scored[max(scored)])) if scored else []
        most = max((votes[folder] for folder in best), default=0)
        best = [folder for folder in best if 2 * votes[folder] >= most]
        widest = [
            folder for folder in best if set(best).isdisjoint(pathname.ancestors(folder)[:-1])
        ]
        return widest if len(widest) <= _MOST_EXTRA else []

    def _recurring_name(self, heading: str, section: list[Entry]) -> str:
        """Return a folder name, such as `migrations`, that heading and text both use, or "".

        The repository must have folders of that name in several places.
        """
        text = "\n".join(entry.body for entry in section)
        for word in re.findall(r"[a-z0-9_]+", heading.lower()):
            is_spoken_of = re.search(
                rf"[`\"'](?:\.?/{word}|{word}/|\*\*/{word}/\S*)[`\"']|`{word}` (?:director|folder)",
                text,
            )
            folders = self._resolver.folders_named(word)
            if is_spoken_of and len(folders) > 2 and _words(word) - _FILLER and word not in folders:
                return str(word)
        return ""

    def _judge_alone(self, entry: Entry) -> _Narrowing | None:
        mentions = [
            mention for mention in self._mentions[entry.file] if mention.kind != MentionKind.WORD
        ]
        has_several_parts = re.search(r"\n\s*(?:\n|[-*]|\d+\.) ?", entry.body)
        if not mentions or has_several_parts:
            return None
        if not _says_where(entry, mentions[0]):
            return None
        paths = [path for mention in mentions for path in mention.paths]
        folder = posixpath.commonpath([self._repo_path(path).folder for path in paths])
        if not self._is_narrower(folder):
            return None
        return _Narrowing((folder,), "", [_cited(mention, folder) for mention in mentions[:6]])

    def _place(self, entry: Entry, verdict: _Narrowing) -> Place | None:
        """Return the verdict's folders plus other paths that the entry names; None if too many."""
        repo_paths = [RepoPath(folder, True) for folder in verdict.folders]
        elsewhere = [
            self._repo_path(mention.paths[0])
            for mention in self._mentions[entry.file]
            if len(mention.paths) == 1
            and mention.kind == MentionKind.PATH
            and self._is_narrower(mention.paths[0])
            and not _is_document(mention.name)
            and not any(
                pathname.within(mention.paths[0], repo_path.path) for repo_path in repo_paths
            )
        ]
        if verdict.name:
            below = (pathname.below(repo_path.path, self._scope) for repo_path in elsewhere)
            return Place(self._scope, (f"{verdict.name}/", *(f"/{globs.escape(p)}" for p in below)))
        return Place.of(repo_paths + elsewhere) if len(elsewhere) <= _MOST_EXTRA else None

    def _is_narrower(self, path: str) -> bool:
        return path != self._scope and pathname.within(path, self._scope)

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for folder in self._tree.folders:
            is_aside = _SAMPLES.search(folder) or "/." in f"/{folder}"
            # Whoever wrote a nested file has said where it applies, so a word counts for less.
            is_near = not self._scope or pathname.parent(folder) == self._scope
            if self._is_narrower(folder) and is_near and not is_aside:
                for word in _words(pathname.name_of(folder)):
                    folders.setdefault(word, []).append(folder)
        return folders

    def _folders_holding(self, mention: Mention) -> set[str]:
        folders = [self._repo_path(path).folder for path in mention.paths]
        if (
            mention.kind == MentionKind.IDENTIFIER
        ):  # Where most of its uses are; tests follow their subject.
            folders = [folder for folder in folders if not _IN_TESTS.search(folder)] or folders
            uses = Counter(up for folder in folders for up in pathname.ancestors(folder))
            holding = {folder for folder, number in uses.items() if number * 2 >= len(folders)}
        else:
            holding = {up for folder in folders for up in pathname.ancestors(folder)}
        return {f for f in holding if self._is_narrower(f) and not _SAMPLES.search(f)}

    def _repo_path(self, path: str) -> RepoPath:
        return RepoPath(path, self._tree.has(RepoPath(path, True)))


def _words(text: str) -> set[str]:
    return set(stems(re.findall(r"[a-z0-9]+", text.lower())))


def _is_topic(heading: str) -> bool:
    # "Testing" is a subject, where "Tests" can be a folder.
    words = _words(heading.lower().replace("testing", ""))
    return words - _FILLER <= _TOPICS and not cjk_wording.names_a_subject(heading)


def _above_sources(folder: str) -> str:
    """Return the parent of a source folder such as `src`, or any other folder as it is.

    Nearly all that a package names is in its `src`, so that says only which package it is.
    """
    return pathname.parent(folder) if pathname.name_of(folder) in _SOURCE_FOLDERS else folder


def _deepest(folders: Sequence[str]) -> list[str]:
    return [
        f for f in folders if not any(other != f and pathname.within(other, f) for other in folders)
    ]


def _says_where(entry: Entry, first: Mention) -> bool:
    """Whether the first thing named is where the whole entry applies, and not a means to it."""
    lead, _, rest = entry.body.partition(first.name)
    if _is_document(first.name) or re.search(r"[.;!?]\s|[。；！？]", lead):
        return False
    if _LOCATES.search(lead) or cjk_wording.says_where(lead, rest):
        return True
    if _POINTS_AWAY.search(lead):
        return False
    if first.kind == MentionKind.IDENTIFIER and lead.endswith(" in `"):
        return not re.search(r"\w", rest)
    return bool(_SUBJECT.fullmatch(lead) and _OBLIGED.match(rest))


def _is_document(name: str) -> bool:
    return name.lower().endswith((".md", ".mdx"))


def _headings(entry: Entry) -> tuple[str, ...]:
    whole = entry.context if entry.body_leads else entry.title
    return tuple(whole.split(CRUMB)) if whole else ()


def _cited(mention: Mention, folder: str) -> str:
    path = next((path for path in mention.paths if pathname.within(path, folder)), mention.paths[0])
    verb = "is used in" if mention.kind == MentionKind.IDENTIFIER else "is"
    if mention.name.strip("/") == path:
        return f"it names {path}"
    return f"`{mention.name}` {verb} {path}"
