"""Measures how unlike words and code a string is, from each pair of neighbouring characters."""

import re
from functools import cache
from itertools import pairwise

# Each letter, then those that commonly follow it: 96% of the pairs in English words and names in
# code, and 37% of those in random letters.
_FOLLOWERS = (
    "abcdfgiklmnprstuvy baeilorsuy cacehiklortu dabdeilosu eabcdefgilmnpqrstvwxy faefiloru "
    "gaehilnorsu haeiort iabcdefglmnoprstvxz jes keis ladeilostuy mabeimopsu nacdefgiklnostuv "
    "oabcdfgiklmnoprstuvw paehiloprstu qu racdegikmnorstuvy sacehikopstuwy tacehilorstuy "
    "uabcdegilmnprst vaei waehinors xceipt ypst ze"
)
_JOINERS = "_-./: "
_BRACKETS = "()[]{}<>\"'`,"
_HEX = (
    r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?:0x)?(?:(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,}|[0-9a-f]{16,})"
)


def noise(text: str) -> int:
    """Return a score that falls by about 1 a letter in words, and rises by 1 in random text."""
    return sum(map(_weight, pairwise(text))) if text.isascii() else 0


def noise_in_words(text: str) -> int:
    """Return the noise of the text's letters and digits, whatever marks stand between them."""
    return sum(map(noise, re.findall(r"\w+", text)))


def is_word(text: str) -> bool:
    """Whether the text reads as a word or a name in code."""
    if re.fullmatch("[a-z]{3,}(?:[A-Z]{2,})?|[A-Z_]{5,}", text):
        return True
    if len(text) < 5:
        return noise(text) < 0 and (text[1:].islower() or len(text) > 2) and text.isalpha()
    return noise(text) < (3 if len(text) > 8 else 0)


def is_hex(text: str) -> bool:
    """Whether the text is a UUID, or hexadecimal digits that are neither a word nor a count."""
    return bool(re.fullmatch(_HEX, text))


def is_commit(text: str) -> bool:
    """Whether the text could be a commit's hash, whole or shortened."""
    return (len(text) <= 12 or len(text) == 40) and is_hex(text)


def is_random(text: str, least: int) -> bool:
    """Whether some stretch of the text has `least` noise, and the rest does not explain it away.

    A prefix such as `live_secret_` does not make what follows it a word, while the few odd pairs
    that any long name has do not add up.
    """
    if not text.isascii():
        return False
    total = stretch = most = 0
    for weight in map(_weight, pairwise(text)):
        total += weight
        stretch = max(stretch + weight, 0)
        most = max(most, stretch)
    return total >= least or most >= least + 12


@cache
def _weight(pair: tuple[str, str]) -> int:
    first, second = pair
    if first == second and first in "xX+=*#~`":  # A placeholder's filling, a rule or a fence.
        return -1 if first.isalpha() else 0
    if first.isalpha() and second.isalpha():
        if first.islower() and second.isupper():
            return 2
        followers = _FOLLOWERS.split()[ord(first.lower()) - ord("a")][1:]
        return -1 if second.lower() in followers else 2
    if first.isalnum() and second.isalnum():
        return 0 if first.isdigit() and second.isdigit() else 2
    marks = [mark for mark in pair if not mark.isalnum()]
    return max(0 if mark in _JOINERS else 1 if mark in _BRACKETS else 2 for mark in marks)
