"""Finds the values that a name shows to be secret.

The closer a value is tied to a name, the less random it has to look.
"""

import re
from collections.abc import Iterator

from memtui.store.text.secrets.names import Secrecy, SecretName, names
from memtui.store.text.secrets.noise import is_commit, is_hex, is_random, is_word, noise_in_words
from memtui.store.text.secrets.spans import HIDDEN, SecretSpan
from memtui.store.text.secrets.values import (
    WrittenValue,
    is_generated,
    is_passphrase,
    is_stand_in,
    is_term,
    value_at,
)
from memtui.store.text.vocabulary import STOP_WORDS

_GIVEN, _NEARBY = 2, 5
"""The noise that a value needs when it is given to a name, and when it is only near one."""
# What leads up to a value inside one run of text: `name=`, `call(`, `<tag>`, `"name":`.
_LEAD = (
    r"(?:\\[rn]|[-\\\"'`(\[{<>/,;&?.)\]}*]){0,8}(?P<name>[A-Za-z_][\w.:/?-]{0,80})"
    r"\\*[\"']?\]?(?:[=:>]|(?<=[\"']),|[(\[]{1,2}(?=\\*[\"']))|(?:\*\*|[(\[{=,:]{1,3})(?=\\*[\"'`])"
)
_HASH_LABEL = r"(?i)(?:commit|sha\d*|hash|digest|checksum|\brev|\bin|\bat|git \w+)s?\W{0,5}$"
_ID_LABEL = r"(?:[\W_]id|I[dD]|[sS]ession)s?\W{0,5}$"
_INTRODUCED = r"(?i)(?:\b(?:is|be|to|use|value)|[=:>\"'|]|[^\x00-\u2fff])[ \t]?$"
# The rest of a name's sentence. After a sign or an open bracket, it goes on in a short next line.
_AFTER = (
    r"\S{0,200}+(?:[ \t]++\S{1,200}+){0,10}"
    r"(?:(?<=[:=(,>\\{\[])[ \t\r]*+\n\s*+(?:```\w*\s+)?(?:\w+ ?[=:] )?"
    r"(?:\S{1,200}+(?![ \t]*\S)|[\"']))?"
)
_BEFORE = r"(?:\S++[ \t]*+){1,7}"


def named_secrets(text: str) -> Iterator[SecretSpan]:
    """Yield the values given to a name that speaks of a secret, and random ones near it."""
    # Each stretch is read once, however many names crowd into it.
    read_to = dict.fromkeys(Secrecy, 0)
    for name in names(text):
        if given := _given(text, name):
            yield SecretSpan(given.start, given.end, name.kind)
        start, end = _surroundings(text, name)
        done = read_to[name.secrecy]
        after = given.end + len(given.quote) if given else name.linked_end
        values = [
            *_values_in(text, max(start, done), name.start),
            *_values_in(text, max(after, done), end),
        ]
        for value in values:
            # What touches the name is more of the name, such as `token@v2`.
            is_apart = value.end <= name.start or value.start > name.end
            if is_apart and _is_nearby_secret(text, name, value):
                yield SecretSpan(value.start, value.end, name.kind)
        read_to[name.secrecy] = max(done, end, *(value.end for value in values))


def _given(text: str, name: SecretName) -> WrittenValue | None:
    """Return the name's own value, if that is a secret."""
    value = name.value
    if is_stand_in(value.text) or re.match(r"[\w.:\[\]]{4,}\(b?\\*[\"']", value.text):
        return None
    is_tied = name.is_assigned or name.is_said
    if name.secrecy == Secrecy.POSSIBLE:
        is_likely = name.is_assigned and not is_term(value.text)
        is_phrase = name.text.lower() == "pass" and is_passphrase(value.text)
        is_secret = is_likely and (is_phrase or is_generated(value.text, _NEARBY))
        return value if is_secret else None
    if name.secrecy == Secrecy.SECRET:
        if name.is_assigned and is_passphrase(value.text):
            return value
        if not name.is_assigned and is_term(value.text):
            return None
    if is_generated(value.text, _GIVEN if is_tied or value.quote else _NEARBY):
        return value
    if name.secrecy == Secrecy.SECRET:
        return None
    words = re.compile(r"[a-z]{3,12}(?: [a-z]{3,12}){3,23}(?! ?[A-Za-z])").match(text, value.start)
    if is_tied and not value.quote and words and is_passphrase(words[0]):
        return value._replace(text=words[0])
    return value if is_passphrase(value.text) or _is_chosen(text, name) else None


def _is_chosen(text: str, name: SecretName) -> bool:
    """Whether a password's value is one that a person chose, though it reads as words."""
    value, link = name.value, name.link
    if not link or len(value.text) < 4 or value.text.lower() in name.text.lower():
        return False
    if re.fullmatch(r"[A-Za-z][A-Za-z@$!#._-]{3,}\d+[^\w\s]*|\d{6,}", value.text):
        return name.is_assigned or name.is_said or bool(value.quote)
    if " " in value.text and not STOP_WORDS.isdisjoint(value.text.lower().split()):
        return False
    # Quotes, `NAME=` and a line of YAML can only hold a value; elsewhere a plain word is prose.
    if value.quote in ("", "`"):
        ends_line = text[value.end : value.end + 1] in ("", "\n") and not name.text.istitle()
        return (link["sign"] == "=" and not link["gap"]) or (link["sign"] == ":" and ends_line)
    return name.is_assigned or name.text.isupper()


def _surroundings(text: str, name: SecretName) -> tuple[int, int]:
    """Return the stretch of a few words on each side of a name, in which its value may stand."""
    backwards = text[max(name.start - 200, 0) : name.start].rpartition("\n")[2][::-1]
    before, after = re.search(_BEFORE, backwards), re.compile(_AFTER).match(text, name.end)
    return name.start - (before.end() if before else 0), after.end() if after else name.end


def _values_in(text: str, start: int, end: int) -> Iterator[WrittenValue]:
    """Yield each value that starts in a stretch, without the names and marks that lead up to it."""
    mark = re.compile("[!-~]")
    while found := mark.search(text, start, end):
        start = found.start()
        if (after := _after_lead(text, start)) > start:
            start = after
            continue
        value = value_at(text, start)
        if value.quote and _holds_more(value.text):
            start = value.start
            continue
        yield value
        start = max(value.end + len(value.quote), start + 1)


def _after_lead(text: str, at: int) -> int:
    led = re.compile(_LEAD).match(text, at)
    return led.end() if led and (not led["name"] or is_word(led["name"])) else at


def _holds_more(quoted: str) -> bool:
    """Whether quoted text is a sentence, a header or a document rather than one value."""
    return not is_passphrase(quoted) and (" " in quoted or _after_lead(quoted, 0) > 0)


def _is_nearby_secret(text: str, name: SecretName, value: WrittenValue) -> bool:
    word, before = value.text, text[max(value.start - 16, 0) : value.start]
    if len(word) < 6 or HIDDEN in word:
        return False
    is_password, follows = name.secrecy == Secrecy.PASSWORD, value.start > name.start
    is_set_apart = bool(
        value.quote not in ("", "`")
        or re.search(_INTRODUCED, before)
        or text.startswith(" is ", value.end)
    )
    is_of_login = follows and bool(re.search("(?i)(?:auth|login)$", name.text))
    if is_passphrase(word):
        return (is_password and (is_set_apart or follows)) or (is_of_login and bool(value.quote))
    if is_term(word) and not (is_password and is_set_apart):
        return False
    if is_hex(word.lstrip("(`[")):
        is_secret_id = re.search("(?i)cookie|secret|sess", name.text)
        if re.search(_HASH_LABEL, before) or (re.search(_ID_LABEL, before) and not is_secret_id):
            return False
        is_announced = follows and (name.secrecy != Secrecy.POSSIBLE or is_of_login)
        return not is_commit(word) or is_set_apart or is_announced
    if noise_in_words(word) < -2 and not is_random(word, 20):  # Words in markup or in code.
        return False
    is_token = len(word) >= 16 and re.fullmatch(r"[\w+/=.~%:-]+", word)
    if name.secrecy == Secrecy.POSSIBLE and not is_token and not (value.quote and is_of_login):
        return False
    return is_generated(word, _NEARBY + len(word) // 8 - 2 * is_set_apart)
