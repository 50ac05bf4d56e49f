"""Finding entries and paths as a person types, and the entry that a proposal most resembles."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.text import scripts, word_forms
from memtui.store.text.similarity import ALIKE, likeness

_WORD = re.compile(r"[^\x00-`{-\x7f]{3,}")
_AT_ONCE = 1000
_FILTERS = ("type", "tag", "status")


class Query(NamedTuple):
    """What was typed in the search box: words, and `type:`, `tag:` and `status:` filters."""

    words: list[str]
    filters: dict[str, list[str]]

    @classmethod
    def parse(cls, text: str) -> "Query":
        query = cls([], {})
        for word in scripts.folded(text).split()[:20]:
            key, colon, value = word.partition(":")
            if colon and key in _FILTERS:
                query.filters.setdefault(key, []).append(value)
            else:
                query.words.append(word)
        return query

    def is_in_heading(self, entry: Entry) -> bool:
        """Whether the entry's own heading, without those above it, holds every word."""
        heading = scripts.folded(entry.headline)
        return all(word in heading for word in self.words)

    def admits(self, entry: Entry) -> bool:
        """Whether the entry passes the filters. Values match by prefix, to suit typing."""
        tags = [scripts.folded(tag) for tag in entry.tags]
        return (
            entry.type.startswith(tuple(self.filters.get("type", [""])))
            and entry.status.startswith(tuple(self.filters.get("status", [""])))
            and all(
                any(tag.startswith(wanted) for tag in tags)
                for wanted in self.filters.get("tag", ())
            )
        )


class Texts:
    """Finds the texts that hold every word. One found nowhere is a typo, or in another form."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = texts

    @cached_property
    def vocabulary(self) -> list[str]:
        # Splitting first is several times faster than one pattern over everything.
        pieces = {piece for text in self.texts for piece in text.replace("/", " ").split()}
        return sorted(set(_WORD.findall(scripts.separated(" ".join(pieces)))))

    def holding(self, words: Sequence[str]) -> tuple[Sequence[int], list[str]]:
        """Return the positions of the texts that hold every word, and the spellings tried."""
        texts = self.texts
        positions: Sequence[int] = range(len(texts))
        spellings = []
        for word in words:
            found = [at for at in positions if word in texts[at]]
            spellings.append(word)
            if not found and (repairs := self._repairs(word)):
                found = sorted({at for fix in repairs for at in positions if fix in texts[at]})
                spellings[-1:] = repairs
            positions = found
        return positions, spellings

    def _repairs(self, word: str) -> list[str]:
        if scripts.piece_size(word):  # It may end in a particle.
            return [word[:-1], word[:-2]][: max(len(word) - 2, 0)]
        if len(word) < 4 or not _WORD.fullmatch(word):
            return []
        near = process.extract(
            word, self.vocabulary, scorer=OSA.distance, score_cutoff=1 + (len(word) > 7), limit=4
        )
        typos = [choice for choice, distance, _ in near if distance == near[0][1]]
        starting_alike = (other for other in self.vocabulary if other[:3] == word[:3])
        return typos or [own for own in starting_alike if word_forms.closeness(word, own) > 0.6][:8]


class EntryFinder:
    def __init__(self, entries: Iterable[Entry]) -> None:
        # Among equal matches: live, then proposed, then the rest.
        rank = {Status.LIVE: 0, Status.PROPOSED: 1}
        self.entries = sorted(entries, key=lambda entry: rank.get(entry.status, 2))
        self.titles = [scripts.folded(entry.label) for entry in self.entries]
        self.texts = Texts(
            [
                scripts.folded(" ".join((e.title, e.body, e.why, *e.tags, *e.match, e.scope, e.id)))
                for e in self.entries
            ]
        )

    def find(self, query: Query) -> list[Entry]:
        """Return the entries that match the query, with matches in the title first."""
        positions, spellings = self.texts.holding(query.words)
        for word in reversed(spellings):
            has_it = {at for at in positions if word in self.titles[at]}
            positions = sorted(positions, key=has_it.__contains__, reverse=True)
        found = [self.entries[at] for at in positions]
        return [entry for entry in found if query.admits(entry)] if query.filters else found


class PathFinder:
    def __init__(self, tree: Tree) -> None:
        self._folders = set(tree.folders)
        self.paths = sorted(tree.folders, key=len) + sorted(tree.files, key=len)
        self.texts = Texts([_folded(path) for path in self.paths])

    def find(self, text: str, limit: int) -> list[RepoPath]:
        """Return up to `limit` paths that match the typed text.

        A path that ends in what was typed comes first; then folders, and short before long.
        """
        typed = scripts.folded(text).strip().removeprefix("./").strip("/")
        positions, spellings = self.texts.holding(typed.replace("/", " ").split()[:20])
        texts = self.texts.texts
        if not positions and len(typed) > 2:  # Initials, as in `srvbill`.
            letters = "".join(f"[^{c}]*+{c}" for c in map(re.escape, typed.replace(" ", "")[:40]))
            has_letters = re.compile(letters).match
            positions = [at for at in range(len(self._folders)) if has_letters(texts[at])]
        last = "/" + (spellings or [""])[-1]
        whole = [at for at in positions if texts[at].endswith(last) or texts[at] == last[1:]]
        whole.sort(key=lambda at: texts[at] != typed)
        best = list(dict.fromkeys([*whole[:limit], *positions[:limit]]))[:limit]
        return [RepoPath(self.paths[at], self.paths[at] in self._folders) for at in best]


def most_similar(
    proposal: Entry,
    live: Sequence[Entry],
    limit: int = 1,
    pause: Callable[[], object] = lambda: None,
) -> list[tuple[Entry, int]]:
    """The live entries that read most like the proposal, each with a score out of 100.

    `pause` is called between small pieces of work, if there is more than one.
    """
    text = proposal.body or proposal.title
    choices: list[str] = []
    for start in range(0, len(live), _AT_ONCE):
        if start:
            pause()
        choices += [_sorted_words(e.body or e.title) for e in live[start : start + _AT_ONCE]]
    # A cheap measure shortlists, since stemming a large store would take seconds.
    shortlist = process.extract(
        _sorted_words(text), choices, scorer=fuzz.ratio, limit=max(limit, 20)
    )
    scored = [
        (live[at], round(100 * likeness(text, live[at].body or live[at].title)))
        for _, _, at in shortlist
        if live[at].id != proposal.id
    ]
    return sorted(scored, key=lambda pair: -pair[1])[:limit]


def lookalike(
    proposal: Entry, live: Sequence[Entry], pause: Callable[[], object] = lambda: None
) -> tuple[Entry, int] | None:
    """The most similar live entry, if it is similar enough to be worth a look."""
    found = most_similar(proposal, live, pause=pause)
    return next((pair for pair in found if pair[1] >= 100 * ALIKE), None)


def _folded(path: str) -> str:
    """Case-fold a path. To save memory, one that is lower-case already is not copied."""
    return path if path.isascii() and path.islower() else scripts.folded(path)


@lru_cache(maxsize=200_000)
def _sorted_words(text: str) -> str:
    return " ".join(sorted(set(re.findall(r"[\u3000-\u9fff]|\w+", text[:400].casefold()))))
