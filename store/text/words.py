"""Turns text into search terms, the same way for entries and for queries.

Hooks import this, so patterns are compiled on first use, and none holds a large range of letters.
"""

import re
from collections.abc import Collection
from enum import Enum
from functools import lru_cache
from itertools import chain, pairwise

from memtui.store.light import NamedTuple
from memtui.store.text.scripts import LETTER, folded, letters, piece_size, pieces, without_runs
from memtui.store.text.vocabulary import CHAT, ONLY_ENGLISH, STOP_WORDS

_WORD = f"{LETTER}+"
_JOINED = rf"(?<!{LETTER}){LETTER}++(?:[_./-]++{LETTER}++)++"
_CAMEL = r"(?<![A-Za-z0-9])(?=[A-Za-z0-9]*?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}))[A-Za-z0-9]++"
_HUMP = r"[A-Z]+(?![a-z]{2})s?|[A-Z]?[a-z]+|\d+"
# Signs that belong to a name: `C++17`, `F#`, `ASP.NET`, but not `page#anchor` or `PR#12`.
_SIGNED = r"\b([A-Za-z]++)(\+\+|#(?!\w)|(?<=\b[A-Za-z])#(?=\d))"
_DOTTED_NAME = r"\.(?<!\.\.)([A-Z]{2,}+)\b"
_DOT_FILE = r"\.(?<![\w.)\]]\.)([A-Za-z][a-z0-9]++)"
_SIGNS = {"++": "plusplus", "#": "sharp"}
_MOST_TERMS = 150
# Written as a name: in capitals, with a capital inside a sentence, or alone in quotes.
_AS_A_NAME = r"\b[A-Z]{2,}\b|(?<=[\w,] )[A-Z][a-z]+\b|(?<=[`\"“])\w+(?=[`\"”])"


class TermKind(Enum):
    """Where a query's term comes from."""

    WORD = 1
    SIGNED = 2
    """A name with a sign, spelled out: `csharp` for `C#`."""
    PIECE = 3
    """A few neighbouring letters of a script without spaces."""
    DERIVED = 4
    """A part of an identifier, or its parts joined."""
    SLIGHT = 5
    """A stop word that may be the subject. It counts for an entry, and never against one."""


class QueryTerm(NamedTuple):
    kind: TermKind
    typed: str


class Split(NamedTuple):
    """A text taken apart for search."""

    text: str
    """What a tokeniser can cut at spaces and punctuation."""
    derived: list[str]
    """The parts of `parseConfig`, the whole of `lib/route.js`, the `NET` of `.NET`."""
    runs: list[str]
    signed: dict[str, str]
    """Each name with a sign as it is spelled out, and as it was written."""

    @property
    def words(self) -> list[str]:
        return re.findall(_WORD, self.text.lower())


def split(text: str) -> Split:
    text, runs = without_runs(text)
    derived: list[str] = []
    signed: dict[str, str] = {}

    def spelled_out(found: re.Match[str]) -> str:
        name = found[1].lower()
        if len(name) > 1:
            derived.append(name)
        term = f"dot{name}" if found[0][0] == "." else name + _SIGNS[found[2]]
        signed[term] = found[0]
        return f" {term} "

    if "++" in text or "#" in text:
        text = re.sub(_SIGNED, spelled_out, text)
    derived += chain.from_iterable(map(_derived_from, text.split()))
    if "." in text:
        text = re.sub(_DOTTED_NAME, spelled_out, text)
    return Split(text, derived, runs, signed)


@lru_cache(maxsize=50_000)
def _derived_from(chunk: str) -> list[str]:
    """Return the terms that a stretch of text without spaces holds, beside its words."""
    chunk = chunk.strip(',:;?!()`*"').rstrip(".")
    if chunk.isalpha() and (chunk.islower() or chunk.istitle()):
        return []
    camels = [] if chunk.islower() else re.findall(_CAMEL, chunk)
    derived = [part for word in camels for part in re.findall(_HUMP, word)]
    if not chunk.isalnum():
        derived += ["".join(re.findall(_WORD, joined)) for joined in re.findall(_JOINED, chunk)]
    if "." in chunk:
        derived += [f"dot{name}" for name in re.findall(_DOT_FILE, chunk)]
    return derived


def prepared(text: str) -> tuple[str, str]:
    """Return the text for the index's tokeniser, and the terms that it would not find by itself."""
    if not text:
        return "", ""
    text, extra, runs, _ = split(text)
    for run in runs:
        # The ends too, so that every letter starts a piece and a short word is found as a prefix.
        own = letters(run)
        extra += pieces(run)
        extra += ["".join(own[-size:]) for size in range(1, min(piece_size(run), len(own)))]
    return text, " ".join(extra)


def spelled(text: str) -> set[str]:
    """Return the words of prepared text to which a query's word can be corrected or extended."""
    return set(re.findall(r"[^\x00-`{-\x7f]{3,40}", text.lower()))


def is_english(words: Collection[str]) -> bool:
    """Guess from its distinct words whether a text is English, which the stemmer serves."""
    return 40 * len(ONLY_ENGLISH.intersection(words)) >= max(len(words), 1)


def terms(query: str) -> dict[str, QueryTerm]:
    """Return a query's search terms."""
    query = query[:20_000]
    parts = split(query)
    typed = {} if query.isascii() else {folded(w): w for w in re.split(r"[\s!-/:-@]+", query)}
    found = {word: QueryTerm(TermKind.WORD, typed.get(word, word)) for word in parts.words}
    found |= {term: QueryTerm(TermKind.SIGNED, name) for term, name in parts.signed.items()}
    found |= {own: QueryTerm(TermKind.PIECE, own) for run in parts.runs for own in pieces(run)}
    for word in map(str.lower, parts.derived):
        found.setdefault(word, QueryTerm(TermKind.DERIVED, word))
    return dict([pair for pair in found.items() if pair[0] not in STOP_WORDS][:_MOST_TERMS])


def stop_terms(query: str) -> dict[str, QueryTerm]:
    """Return the stop words that someone who searches may mean, such as `Go`, `make` or `IT`.

    Those are all of them in a query of two words or with no other term, and else those written as
    names.
    """
    said, has_others = in_order(query), bool(terms(query))
    if has_others and len(said) > 2:
        said = [name.lower() for name in re.findall(_AS_A_NAME, query[:2000])]
    kind = TermKind.SLIGHT if has_others else TermKind.WORD
    return {word: QueryTerm(kind, word) for word in said if word in STOP_WORDS}


def in_order(query: str) -> list[str]:
    """Return the words at the start of a query, in lower case, with stop words."""
    return split(query[:2000]).words


def pairs(words: list[str]) -> list[str]:
    """Return each pair of neighbouring words, once."""
    return list(dict.fromkeys(f"{one} {other}" for one, other in pairwise(words)))


def is_chat(words: list[str]) -> bool:
    """Whether there is a word of conversation, such as "you" or "thanks"."""
    return not CHAT.isdisjoint(words)


def links(text: str) -> set[str]:
    """Return the file names and identifiers in backticks. Entries that share one are linked."""
    if "`" not in text:
        return set()
    spans = re.findall(r"`([\w./-]{5,80})(?:\(\))?`", text)
    return {span for span in spans if re.search(r"\w[_./]\w|[a-z][A-Z]", span)}
