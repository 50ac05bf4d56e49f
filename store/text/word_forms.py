"""Guesses, in any language, whether two words are forms of one, or one is a part of the other."""

import unicodedata

SHORTEST = 3
_SHORTEST_PART = 4


def trunk(word: str) -> str:
    """The word less what may be an ending."""
    start = word[: max(len(word) - 2, _SHORTEST_PART + word.isascii())]
    # In Indian scripts, an ending changes the last consonant's vowel sign.
    return (
        start[:-1] if len(start) > SHORTEST and unicodedata.category(start[-1])[0] == "M" else start
    )


def share_a_trunk(one: str, other: str) -> bool:
    """Whether words in plain letters have more in common than `index` and `indent`, by chance."""
    short, long = sorted((one, other), key=len)
    return not (one + other).isascii() or short[:5] in long


def other_number(word: str) -> list[str]:
    """The plural of a Latin noun such as `index` or `matrix`, or the singular. Stems miss both."""
    if word.endswith("ices"):
        return [f"{word[:-4]}ex", f"{word[:-4]}ix"] if len(word) > 6 else []
    return [f"{word[:-2]}ices"] if len(word) > 4 and word.endswith(("ex", "ix")) else []


def cores(word: str) -> list[str]:
    """What to look for inside other words."""
    if _takes_articles(word):
        return [trunk(word[at:]) for at in range(3) if len(word) - at >= SHORTEST + bool(at)]
    return [trunk(word)] if len(word) >= _SHORTEST_PART else []


def closeness(one: str, other: str) -> float:
    """Return the share of their letters that two related words have in common, or else 0."""
    short, long = sorted((one, other), key=len)
    shared = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    # The fewer letters they share, the shorter the endings must be for that to mean anything.
    is_form = shared >= max(SHORTEST, 0.6 * len(short)) and len(long) <= 3 * shared - 4
    if not is_form:
        inside = [core for core in cores(short) if _is_part(core, long)]
        if not inside:
            return 0
        shared = len(short) if short in long else len(inside[0])
    return 2 * shared / (len(short) + len(long))


def _is_part(core: str, word: str) -> bool:
    """One or two letters before a short core are no first part: `demain` holds no `main`."""
    at = word.find(core)
    return at >= 0 and (at not in (1, 2) or len(core) > 5 or _takes_articles(word))


def _takes_articles(word: str) -> bool:
    """Whether it is in a script, Arabic or Hebrew, that joins articles to the front of a word."""
    return unicodedata.bidirectional(word[0]) in ("R", "AL")
