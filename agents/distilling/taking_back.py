"""Guesses whether a statement takes back an earlier one. A person approves what follows from it."""

import re

from memtui.store.text.similarity import Claim, claim

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+(?:[._/-][^\W_]+)*")
_PADDING = {"always", "all", "the", "a", "an", "our", "we", "please"}
# Words that say an earlier choice is over, and those that only say a rule starts here.
TAKES_BACK = re.compile(
    r"(?i)\b(?:instead|no longer|any ?more|switch(?:ed|ing)?(?= (?:from|to|over))|change of plans?"
    r"|chang\w+ (?:my|our) mind|mov(?:ed|ing) (?:to|off|away)|(?:scrap|scratch|forget) that)\b"
)
_BEGINS = re.compile(r"(?i)\b(?:from now on|going forward|actually|now|decided)\b")


def changes_mind(text: str, earlier: str) -> bool:
    """Whether the first statement takes back the second."""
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
    left_out = claim(cues).words
    return Claim(
        whole.said - left_out, whole.denied - left_out, whole.words - left_out, whole.spelled
    )


def _swaps_a_word(one: str, other: str) -> bool:
    first, second = (
        [word for word in _WORD.findall(text.lower()) if word not in _PADDING]
        for text in (one, other)
    )
    return len(first) == len(second) and sum(map(str.__ne__, first, second)) == 1
