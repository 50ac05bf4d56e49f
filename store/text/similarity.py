"""Compares two texts. Only `same` is exact, so only it may decide that one of them can go."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from memtui.store.text import markdown, scripts
from memtui.store.text.stemming import stems
from memtui.store.text.vocabulary import STOP_WORDS

ALIKE = 0.5
"""The likeness from which a person may want to see two texts side by side."""

# Indentation that means something: an indented code block, and the depth of a list item.
_INDENTED = r"((?:\A|\n[ \t]*+\n)(?:(?: {4}|\t).*+\n?)++|\n[ \t]++(?=[-*+] |\d+[.)] ))"
_DENIES = re.compile(
    r"\b(?:not|no|never|dont|doesnt|cant|wont|cannot|avoid|stop|without|drop|instead of|rather than"
    r"|away from|moved off|off limits)\b|不要|禁止|不得|不能|しない"
)
_CLAUSE = re.compile(r"[,;:!?—(),。;\n]|\.(?=\s|$)| - |\b(?:but|because|since|so|only)\b")
_WORD = re.compile(rf"{scripts.LETTER}+(?:[._/-]{scripts.LETTER}+)*")
_EMPTY = {"always", "use", "using", "used", "repo", "project", "remember", "note", "fyi", "forward"}
# A longer word may be a secret, and what is said about it reaches CI.
_LONGEST_NAMED = 16


def same(one: str, other: str) -> bool:
    """Whether two texts are equal, word for word and sign for sign.

    Only where lines wrap, Unicode normal form, a first capital and a final full stop may differ,
    and nothing inside code.
    """
    return one == other or wording(one) == wording(other)


@lru_cache(maxsize=20_000)
def wording(text: str) -> str:
    """Return what `same` compares, for use as a key."""
    text = markdown.outside_blocks(text, lambda prose: f"\n{_evened(prose)}\n").strip("\n")
    if (first := re.match(r"[^\W\d_]+(?![^\s,:;'’-])", text)) and first[0].istitle():
        text = text[0].lower() + text[1:]
    # In `git add .` and `cd ..`, a dot is no full stop.
    return re.sub(r"(?<=[^\s./\\])[.。]\Z", "", text)


def _evened(prose: str) -> str:
    """Even out the line wraps and the normal form of all but code spans and indentation."""
    parts = re.split(_INDENTED, prose)
    parts[::2] = (_outside_spans(part.strip()) for part in parts[::2])
    return "".join(parts)


def _outside_spans(text: str) -> str:
    parts, opened_by = re.split("(`+)", text), ""
    for at, part in enumerate(parts):
        if at % 2:
            opened_by = "" if part == opened_by else opened_by or part
        elif not opened_by:
            parts[at] = re.sub(r"[ \t\r\n]+", _unwrapped, unicodedata.normalize("NFC", part))
    return "".join(parts)


def _unwrapped(gap: re.Match[str]) -> str:
    """A line wrap is a space. White space within a line may be what the text is about."""
    return (gap[0], " ", "\n\n")[min(gap[0].count("\n"), 2)]


class Claim(NamedTuple):
    """The stems of a statement's words: those it asserts, those it denies, and all of them."""

    said: frozenset[str]
    denied: frozenset[str]
    words: frozenset[str]
    spelled: Mapping[str, str]
    """The word behind each stem, to show to people."""

    def likeness(self, other: "Claim") -> float:
        """Return the share of the two claims' words that both have, from 0 to 1."""
        return shared_share(len(self.words & other.words), len(self.words), len(other.words))

    def opposes(self, other: "Claim") -> frozenset[str]:
        """The words that one says and the other denies."""
        only_i_say = (self.said - self.denied) & (other.denied - other.said)
        only_i_deny = (self.denied - self.said) & (other.said - other.denied)
        return only_i_say | only_i_deny

    def contradicts(self, other: "Claim") -> str:
        """Return a phrase that says how the two claims disagree, or "" if they do not seem to."""
        mine, theirs = self.words - other.words, other.words - self.words
        alike = self.likeness(other)
        enough = 0.62 if len(self.words | other.words) < 10 else 0.75
        if alike >= enough and (opposed := self.opposes(other)):
            return f"one says “{self._named(opposed)}” and the other denies it"
        if alike >= 0.66 and _numbers(mine) and _numbers(theirs) and len(mine | theirs) <= 3:
            one, another = self._named(_numbers(mine)), other._named(_numbers(theirs))
            return f"one says {one} and the other {another}"
        return ""

    def _named(self, among: frozenset[str]) -> str:
        word = min((self.spelled[stem] for stem in among), key=lambda word: (len(word), word))
        return word if len(word) <= _LONGEST_NAMED else f"{word[:4]}…"


def likeness(one: str, other: str) -> float:
    """Guess how alike two texts are, from 0 to 1. Opposites are very alike."""
    return 1 if one == other else claim(one).likeness(claim(other))


def shared_share(shared: int, one: int, other: int) -> float:
    """The likeness of two texts, from how many words they share and how many each has."""
    return 2 * shared / (one + other or 1)


@lru_cache(maxsize=1000)
def claim(text: str) -> Claim:
    """Reduce a statement to a `Claim`. In each clause, the words after a negation are denied."""
    said: list[str] = []
    denied: list[str] = []
    for clause in _CLAUSE.split(re.sub("['’`*]", "", text[:1500].lower())):
        before, *after = _DENIES.split(clause)
        said += _words(before)
        denied += _words(" ".join(after))
    found = stems([*said, *denied])
    spelled = dict(zip(found, [*said, *denied], strict=True))
    return Claim(
        frozenset(found[: len(said)]), frozenset(found[len(said) :]), frozenset(found), spelled
    )


def _words(text: str) -> list[str]:
    text, runs = scripts.without_runs(text)
    words = [word for word in _WORD.findall(text) if word not in STOP_WORDS and word not in _EMPTY]
    return words + [piece for run in runs for piece in scripts.pieces(run)]


def _numbers(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in words if any(map(str.isdigit, word)))
