"""Turns text into search terms, the same way for entries and for queries."""

import re
from itertools import pairwise

from memtui.store.text.vocabulary import CHAT, STOP_WORDS

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(r"[^\W_]+")
_JOINED = re.compile(r"(?<![^\W_])[^\W_]++(?:[_./-]++[^\W_]++)++")
_CAMEL = re.compile(
    r"(?<![A-Za-z0-9])(?=[A-Za-z0-9]*?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))[A-Za-z0-9]++"
)
_HUMP = re.compile(r"[A-Z]+(?![a-z]{2})s?|[A-Z]?[a-z]+|\d+")
_MOST_TERMS = 150


def prepared(text: str) -> tuple[str, str]:
    """Return the text for the tokeniser, and the terms that it would not find by itself.

    Those are the parts of `parseConfig`, the whole of `lib/route.js`, and for scripts that have no
    spaces, each pair of neighbouring characters.
    """
    extra = []
    if not text.isascii():
        for run in re.findall(f"[{_UNSPACED}]+", text):
            extra += [run[at : at + 2] for at in range(len(run))]
        text = re.sub(f"[{_UNSPACED}]+", " ", text)
    for word in _CAMEL.findall(text):
        extra += _HUMP.findall(word)
    for joined in _JOINED.findall(text):
        extra.append("".join(_WORD.findall(joined)))
    return text, " ".join(extra)


def spelled(text: str) -> set[str]:
    """Return the words of a text that a typo in a query can be corrected to."""
    return set(re.findall(r"[a-z]{4,24}", text.lower()))


def terms(query: str) -> dict[str, bool]:
    """Return a query's search terms, each with whether it was typed rather than derived."""
    text, extra = prepared(query[:20_000])
    typed = [word.lower() for word in _WORD.findall(text)]
    found = {word: True for word in typed if word not in STOP_WORDS}
    for word in extra.lower().split():
        if word not in STOP_WORDS:
            # A lone character only stands for a word that is one character long.
            is_pair = not word.isascii() and len(word) == 2
            if word.isascii() or is_pair or not re.search(f"[{_UNSPACED}]{word}", query):
                found.setdefault(word, not word.isascii())
    return dict(list(found.items())[:_MOST_TERMS])


def pairs(query: str) -> list[str]:
    """Return each pair of neighbouring words in the query, once."""
    typed = _WORD.findall(query[:2000].lower())
    return list(dict.fromkeys(f"{one} {other}" for one, other in pairwise(typed)))


def is_chat(query: str) -> bool:
    """Whether the query has a word of conversation, such as "you" or "thanks"."""
    return not CHAT.isdisjoint(_WORD.findall(query[:2000].lower()))


def is_latin(text: str) -> bool:
    """Whether at least three quarters of the text's letters are Latin.

    The bar is high because a character of Chinese or Japanese says as much as several letters.
    """
    others = sum(letter > "\u024f" for letter in text if letter.isalpha())
    return 4 * others <= sum(map(str.isalpha, text))


def links(text: str) -> set[str]:
    """Return the file names and identifiers in backticks. Entries that share one are linked."""
    spans = re.findall(r"`([\w./-]{5,80})(?:\(\))?`", text)
    return {span for span in spans if re.search(r"\w[_./]\w|[a-z][A-Z]", span)}
