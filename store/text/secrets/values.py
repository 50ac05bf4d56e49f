"""Reads one value out of text in any syntax, and tells a literal from a pointer to one.

A password may hold any mark, so no mark ends a value by itself. It ends at a space, or where the
next field plainly starts.
"""

import re
from itertools import islice
from typing import NamedTuple

from memtui.store.text.secrets.noise import is_hex, is_random, is_word, noise_in_words
from memtui.store.text.secrets.spans import HIDDEN
from memtui.store.text.vocabulary import STOP_WORDS

LONGEST = 400
"""How far a value is parsed. Past that, only base64 goes on."""
_MOST_QUOTES = 6
_QUOTE = r"\\{0,3}(?:\"\"\"|'''|[\"'`])"
_OPENING = rf"(?:[bfru@$N]|br|rb)?(?P<quote>{_QUOTE})|<!\[CDATA\["
_NAME = r"[A-Za-z_][\w.-]{0,40}+"
# What closes one field and opens the next, whose name must then read as a word.
_NEXT_FIELD = (
    rf"(?:[,;&]|\\[rn])[,{{\[\\\"']{{0,6}}(?P<field>{_NAME})\\*[\"']?[=:]"
    rf"|(?:\]\]>|/?>)?</(?P<tag>{_NAME})[>:]|\)\.(?P<method>{_NAME})\("
)
_CLOSERS = ".,;:)]}>\"'`*\\/"
_POINTER = (
    # A variable, then a template's gap, then code, then a place.
    r"[$%@]\{?(?:env:)?[A-Za-z_][\w.]*+(?:[}%]|:?[-?]\}?|[/:-].*)?|\$\d|[A-Z]+(?:_[A-Z\d]+)+"
    r"|\$\(.*|[$#]?\{\{?.*|<[\w .|-]+>?|%\(\w+\)s|\[[\w -]+\]?"
    r"|[&*!]{0,2}[A-Za-z_][\w:-]*+(?:(?:\??\.|->|::)\w+|[(\[<]).*"
    r"|\w+://.*|[~.]{0,2}/.*|[\w.-]+/[\w./-]+|--?[a-z-]+"
)
_FILLER = (
    r"(?i)[\W_]{0,3}|```[a-z]+|(.)\1+|.*(?:x{5}|\*{4}|\.{3}|…).*|[$%]\{?[A-Z_]{2,}\}?"
    r"|\$\{\w+(?:\}(?:@.*)?)?|%[sqv]"
    r"|.*@sha\d+:[0-9a-f]+"
    r"|(?:true|false|none|null|nil|undefined|str|string|bytes|int|bool|required|optional)\W*"
)
_EXAMPLE = (
    r"(?i)your|example|placeholder|change.?me|dummy|replace|redacted|[_ -]here$|sample|fake"
    r"|^[a-z_. -]*(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|jwt)s?$"
)
# A file, an e-mail address or a time.
_PLAIN_DATA = (
    r"[\w./-]+/[\w-]+\.[a-z]{2,5}|[a-z\d._+-]+@[a-z\d.-]{3,}\.[a-z]{2,}|\d{4}-\d\d-\d\dT[\d:.+Z-]+"
)
# A regular expression or a template.
_PATTERN = (
    r"\$\{\w+\}|\\[swdS][*+{]|\[\^?(?:a-[fz]|A-[FZ]|0-9)"
    r"|[a-z]{3}(?:\\\||\.\*|\|)[A-Za-z][a-z]{2}"
)


class WrittenValue(NamedTuple):
    start: int
    text: str
    quote: str
    """The mark that opened it, or "" if none did."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def value_at(text: str, at: int) -> WrittenValue:
    """Return the value that starts at a position, without its quotes and the marks that follow."""
    if opening := re.compile(_OPENING).match(text, at):
        start, quote = opening.end(), opening["quote"] or "]]"
        line = text[start : start + LONGEST].partition("\n")[0]
        for closing in islice(re.finditer(f"(?={re.escape(quote)})", line), _MOST_QUOTES):
            after = line[closing.end() + len(quote) :]
            is_escaped = line[: closing.end()].endswith("\\") and after.startswith(quote)
            if not is_escaped and not _bare(after):
                return WrittenValue(start, line[: closing.end()], quote)
    value = _bare(text[at : at + LONGEST])
    if len(value) > LONGEST - 5 and (
        rest := re.compile(r"(?a)[\w+/=.-]+").match(text, at + len(value))
    ):
        value += rest[0]
    return WrittenValue(at, value, "")


def _bare(text: str) -> str:
    """Return the text up to a space or the next field, less the marks that close it."""
    run = re.split(r"[^!-~]", text, maxsplit=1)[0]
    for found in re.finditer(_NEXT_FIELD, run):
        if is_word(found[str(found.lastgroup)]):
            run = run[: found.start()]
            break
    kept = run.rstrip(_CLOSERS)
    # More marks than a sentence or a call ends with are the end of a password.
    return run[:-2] if kept and len(run) - len(kept) > 3 and "}" not in run[-3:] else kept


def is_stand_in(value: str) -> bool:
    """Whether a value only stands for a secret: a placeholder, a variable, a path or code."""
    if HIDDEN in value or re.fullmatch(_FILLER, value):
        return True
    if re.search(_EXAMPLE, value) and not is_random(value, 8):
        return True
    if (folder := re.match(r"~?/([A-Za-z][a-z]{2,})/", value)) and is_word(folder[1]):
        return True
    if re.fullmatch(_PLAIN_DATA, value):
        return True
    if is_passphrase(value):
        return False
    literal = re.sub(r"\$\{\w+\}", " ", value)
    words = re.findall(r"\w+", literal)
    return (
        bool(re.fullmatch(_POINTER, value) or re.search(_PATTERN, value))
        and noise_in_words(literal) < (-1 if len(value) >= 8 and words else 3)
        and not any(is_random(word, 8) or is_hex(word) for word in words)
    )


def is_passphrase(value: str) -> bool:
    """Whether a value is four or more words that make neither a sentence nor a secret's name."""
    words = re.split("[ ._-]", value.lower().lstrip("{"))
    if len(words) < 4 or len(set(value) & set(" ._-")) > 1:
        return False
    if not all(re.fullmatch(r"[a-z]{3,}\d*|\d+", word) for word in words):
        return False
    small = sum(word in STOP_WORDS for word in words)
    is_name = value.isupper() or re.search(r"token|secret|passw|\bkey|_key", value.lower())
    return small <= len(words) // 4 - (" " in value and len(words) < 6) and not is_name


def is_term(word: str) -> bool:
    """Whether a word is written as algorithms and standards are: short, and in one case."""
    return bool(re.fullmatch(r"[(\[#~]?(?:[A-Z]?[a-z\d./+(-]{1,15}|[A-Z\d./+-]{1,15})", word))


def is_generated(value: str, least: int) -> bool:
    """Whether a value is one unbroken string that a machine chose, given `least` noise."""
    if len(value) < 5 or " " in value:
        return False
    # A version, a size or an algorithm: few letters around numbers.
    if len(value) < 12 and re.fullmatch(r"v?[\d.,_]+[A-Za-z%]{0,3}|[A-Z]{1,4}[a-z]?-?\d+", value):
        return is_hex(value)
    return (is_hex(value) or is_random(value, least)) and not is_stand_in(value)
