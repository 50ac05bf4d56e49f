"""Reads the letters of any script: their case, their marks, and runs of them without spaces."""

import re
import unicodedata
from collections.abc import Callable
from itertools import groupby

LETTER = r"[^\x00-/:-@\[-`{-\x7f]"
"""A letter, digit or mark of text that has been through `separated`."""
# The scripts that put no space between words, or between a word and its particles, each with how
# many letters make a piece: Thai and Lao, Burmese, Khmer; kana, Han and Hangul.
_UNSPACED = (
    ("\u0e00", "\u0eff", 3),
    ("\u1000", "\u109f", 3),
    ("\u1780", "\u17ff", 3),
    ("\u3005", "\u9fff", 2),
    ("\uac00", "\ud7af", 2),
    ("\U00020000", "\U0003ffff", 2),
)


class _Translation(dict[int, str]):
    """A table for `str.translate` that works out each character on first sight."""

    def __init__(self, change: Callable[[str], str]) -> None:
        self._change = change

    def __missing__(self, code: int) -> str:
        self[code] = changed = chr(code) if code < 128 else self._change(chr(code))
        return changed

    def applied_to(self, text: str) -> str:
        return re.sub(r"[^\x00-\x7f]+", lambda run: run[0].translate(self), text)


def _is_optional(mark: str) -> bool:
    """Whether people type words without this: an accent, a Hebrew or Arabic vowel, a selector."""
    is_vowel_point = 10 <= unicodedata.combining(mark) <= 35
    is_unseen = "\ufe00" <= mark <= "\ufe0f" or mark in "\xad\u0640\u200d\u20e3"
    return (
        is_vowel_point or is_unseen or "\u0300" <= mark <= "\u036f" or "\u0653" <= mark <= "\u0655"
    )


def _plain(character: str) -> str:
    parts = (part for part in unicodedata.normalize("NFD", character) if not _is_optional(part))
    letter = unicodedata.normalize("NFC", "".join(parts))
    # By way of the capital, so that Turkish dotless i is an i.
    return letter if letter.isascii() else letter.upper().casefold()


_PLAIN = _Translation(_plain)
_IN_WORDS = _Translation(
    lambda c: _plain(c) if unicodedata.category(c)[0] in "LMN" or not _plain(c) else " "
)


def folded(text: str) -> str:
    """The text in lower case and one normal form, without the marks that people leave out."""
    if not text.isascii():
        text = _PLAIN.applied_to(unicodedata.normalize("NFKC", text))
    return text.lower()


def separated(text: str) -> str:
    """Like `folded`, but ASCII keeps its case, and all other punctuation becomes a space."""
    return text if text.isascii() else _IN_WORDS.applied_to(unicodedata.normalize("NFKC", text))


def piece_size(word: str) -> int:
    """How many letters make a piece in the script that the word starts in. 0 if it has spaces."""
    return next((size for first, last, size in _UNSPACED if first <= word[0] <= last), 0)


def letters(run: str) -> list[str]:
    """Split text into its letters, each with the marks that it carries."""
    found: list[str] = []
    for character in run:
        if found and not character.isalnum() and len(found[-1]) < 8:
            found[-1] += character
        else:
            found.append(character)
    return found


def pieces(run: str, shorter_by: int = 0) -> list[str]:
    """Return the overlapping pieces of a run of unspaced text. A short run is its own piece."""
    own, size = letters(run), piece_size(run) - shorter_by
    return ["".join(own[at : at + size]) for at in range(max(len(own) - size, 0) + 1)]


def without_runs(text: str) -> tuple[str, list[str]]:
    """Return `separated` text less its runs of unspaced script, and those runs."""
    runs: list[str] = []

    def taken(found: re.Match[str]) -> str:
        if max(found[0]) < _UNSPACED[0][0]:
            return found[0]
        parts = [(size, "".join(run)) for size, run in groupby(found[0], piece_size)]
        runs.extend(run for size, run in parts if size)
        return "".join(" " if size else run for size, run in parts)

    text = separated(text)
    return text if text.isascii() else re.sub(r"[^\x00-\x7f]+", taken, text), runs


def is_latin(text: str) -> bool:
    """Whether at least three quarters of the text's letters are Latin.

    The bar is high because a character of Chinese or Japanese says as much as several letters.
    """
    others = sum(letter > "\u024f" for letter in text if letter.isalpha())
    return 4 * others <= sum(map(str.isalpha, text))
