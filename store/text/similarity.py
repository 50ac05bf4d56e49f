"""Compares two statements by their words, to tell whether one repeats or contradicts the other."""

import re
from functools import lru_cache
from typing import NamedTuple

from memtui.store.text.stemming import stems
from memtui.store.text.vocabulary import STOP_WORDS

_DENIES = re.compile(
    r"\b(?:not|no|never|dont|doesnt|cant|wont|cannot|avoid|stop|without|drop|instead of|rather than"
    r"|away from|moved off|off limits)\b|不要|禁止|不得|不能|しない"
)
_CLAUSE = re.compile(r"[,;:!?—(),。;\n]|\.(?=\s|$)| - |\b(?:but|because|since|so|only)\b")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+(?:[._/-][^\W_]+)*")
_EMPTY = {"always", "use", "using", "used", "repo", "project", "remember", "note", "fyi", "forward"}
_PADDING = {"always", "all", "the", "a", "an", "our", "we", "please"}
# Words that say an earlier choice is over, and those that only say a rule starts here.
TAKES_BACK = re.compile(
    r"(?i)\b(?:instead|no longer|any ?more|switch(?:ed|ing)?(?= (?:from|to|over))|change of plans?"
    r"|chang\w+ (?:my|our) mind|mov(?:ed|ing) (?:to|off|away)|(?:scrap|scratch|forget) that)\b"
)
_BEGINS = re.compile(r"(?i)\b(?:from now on|going forward|actually|now|decided)\b")


class Claim(NamedTuple):
    """The stemmed words of a statement: those it asserts, those it denies, and all of them."""

    said: frozenset[str]
    denied: frozenset[str]
    words: frozenset[str]

    def overlap(self, other: "Claim") -> float:
        """Return the share of the two claims' words that both have, from 0 to 1."""
        shared = len(self.words & other.words)
        return shared / (len(self.words) + len(other.words) - shared or 1)

    def opposes(self, other: "Claim") -> frozenset[str]:
        """The words that one says and the other denies."""
        only_i_say = (self.said - self.denied) & (other.denied - other.said)
        only_i_deny = (self.denied - self.said) & (other.said - other.denied)
        return only_i_say | only_i_deny

    def repeats(self, other: "Claim", *, loosely: bool = False) -> bool:
        """Whether this claim says the same as the other.

        Unless `loosely`, it may only add or leave out a little. One swapped word can be the point,
        so that is never a repeat.
        """
        mine, theirs = self.words - other.words, other.words - self.words
        if self.overlap(other) < 0.3 or self.opposes(other) or _numbers(mine | theirs):
            return False
        shared = len(self.words & other.words)
        if not loosely:
            return not (mine and theirs) and self.overlap(other) >= 0.85
        is_swap = len(mine) == len(theirs) == 1
        # Saying much more than the other, such as a second thing, is no repeat of it.
        is_part = shared >= 2 and (not mine or (not theirs and len(mine) <= shared))
        return not is_swap and (self.overlap(other) >= 0.6 or is_part)

    def contradicts(self, other: "Claim") -> str:
        """Return a phrase that says how the two claims disagree, or "" if they do not seem to."""
        mine, theirs = self.words - other.words, other.words - self.words
        overlap = self.overlap(other)
        enough = 0.45 if len(self.words | other.words) < 10 else 0.6
        if overlap >= enough and (opposed := self.opposes(other)):
            return f"one says “{min(opposed)}” and the other denies it"
        if overlap >= 0.5 and _numbers(mine) and _numbers(theirs) and len(mine | theirs) <= 3:
            return f"one says {min(_numbers(mine))} and the other {min(_numbers(theirs))}"
        return ""


@lru_cache(maxsize=1000)
def claim(text: str) -> Claim:
    """Reduce a statement to a `Claim`. In each clause, the words after a negation are denied."""
    said: set[str] = set()
    denied: set[str] = set()
    for clause in _CLAUSE.split(re.sub("['’`*]", "", text[:1500].lower())):
        before, *after = _DENIES.split(clause)
        said |= _stems(before)
        denied |= _stems(" ".join(after))
    return Claim(frozenset(said), frozenset(denied), frozenset(said | denied))


def changes_mind(text: str, earlier: str) -> bool:
    """Whether the first statement takes back the second. A wrong yes would retire a good entry."""
    takes_back = TAKES_BACK.search(text)
    if not (takes_back or _BEGINS.search(text)):
        return bool(claim(text).contradicts(claim(earlier)))
    new, old = _without_cues(text), _without_cues(earlier)
    shared = new.words & old.words
    if new.contradicts(old):
        return True
    if new.opposes(old):
        # What it drops must be most of what one of them is about.
        if len(shared) == 1:
            return len(old.words) == 1 or (len(new.words) <= 2 and len(old.words) <= 4)
        is_about_it = len(shared) >= 0.6 * len(new.words) and len(old.words) <= 3 * len(shared)
        return is_about_it or len(shared) >= len(old.words) / 2
    if len(shared) < 2:
        return False
    if takes_back and len(shared) > len(old.words) / 2:
        return True
    return _swaps_a_word(_BEGINS.sub("", text), earlier)


def _without_cues(text: str) -> Claim:
    whole, cues = claim(text), " ".join(_BEGINS.findall(text) + TAKES_BACK.findall(text))
    return Claim(*(words - _stems(cues.lower()) for words in whole))


def _swaps_a_word(one: str, other: str) -> bool:
    first, second = (
        [word for word in _WORD.findall(text.lower()) if word not in _PADDING]
        for text in (one, other)
    )
    return len(first) == len(second) and sum(map(str.__ne__, first, second)) == 1


def _stems(text: str) -> set[str]:
    words = (word for word in _WORD.findall(text) if word not in STOP_WORDS and word not in _EMPTY)
    return set(stems(words))


def _numbers(words: frozenset[str]) -> set[str]:
    return {word for word in words if any(map(str.isdigit, word))}
