"""Finds the names that speak of a secret, and the value that each is given."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from memtui.store.text.secrets.spans import SecretKind
from memtui.store.text.secrets.values import LONGEST, WrittenValue, value_at


class Secrecy(Enum):
    PASSWORD = auto()
    """A person may have chosen its value, so that may read as words."""
    SECRET = auto()
    POSSIBLE = auto()
    """A word such as `key`, which has other uses."""


_PASSWORDS = (
    "pass(?:word|wd|phrase|code|wort)?|pwd|pw|psk|mnemonic|seed phrase|identified|securestring"
    "|密码|密碼|口令|パスワード|パスフレーズ|暗証番号|비밀번호|암호|비번|пароль|contraseña|senha"
)
_SECRETS = (
    "secret|token|cred(?:ential)?|bearer|authori[sz]ation"
    "|密钥|密鑰|秘钥|金鑰|令牌|凭证|憑證|秘密鍵|トークン|シークレット|토큰|시크릿"
)
_POSSIBLES = (
    "key|auth(?:enticate)?|login|cookie|sig(?:nature)?|salt|pepper|hmac|jwt|pat|dsn|sess(?:ion)?id"
    "|sid|seed|キー|鍵|키"
)
# What makes a key a secret one. So does being an environment variable.
_OF_A_KEY = (
    r"(?i:api|access|account|app|auth|private|signing|encryption|master|licen[cs]e)[_ -]?$"
    r"|[A-Z\d]_$"
)
# A name that goes on like this holds something about the secret.
_ABOUT = (
    r"(?:^|[_.-]|(?=[A-Z][a-z]))(?i:id|name|path|file|dir|ur[il]|type|field|label|hash"
    r"|length|policy|ref|env|hint|prompt|error|message|arn|address|count|sha\d*)[sS]?$"
)
_SIGN = r"(?::=|=>|->|[?+]=|={1,3}|:(?!:)|[：＝])"
_LINK = (
    # What closes the name, a type, then a sign, or the comma or bracket of a call.
    r"(?P<close>(?:\\{0,3}[\"'`]|[\]*]){0,3})"
    r"(?:(?:\??: ?| )[&\w][\w\[\]<>&'|.]{0,30}+(?: \| \w+| str)?(?= = ))?"
    rf"(?:(?P<sign>[ \t]*+{_SIGN})(?:\*\*(?= ))?(?P<gap>[ \t]*+)(?:[|>][+-]?\r?\n[ \t]++)?"
    r"|(?P<call>\(|(?<=[\"']), ?)(?=[b@]?\\*[\"'])|(?P<element>>)\s*+"
    r"|(?P<said> +(?:is|was|to|by|BY|为|是)(?::| now)? +| *(?:[是为為は는은]|设为|改为)[：:]? *)"
    r"|(?P<pair>\s++\W?value\W?[=:] ?)|[ \t]++)"
)


class SecretName(NamedTuple):
    text: str
    start: int
    end: int
    secrecy: Secrecy
    link: re.Match[str] | None
    value: WrittenValue

    @property
    def is_assigned(self) -> bool:
        """Whether syntax ties the value to it: a sign, a call, an element, a pair or an option."""
        ties = self.link.group("sign", "call", "element", "pair") if self.link else ()
        return any(ties) or self.text.startswith("-")

    @property
    def is_said(self) -> bool:
        """Whether a sentence ties the value to it."""
        return bool(self.link and self.link["said"])

    @property
    def linked_end(self) -> int:
        """Where it ends, with whatever joins it to its value."""
        return self.link.end() if self.link else self.end

    @property
    def kind(self) -> SecretKind:
        return SecretKind.PASSWORD if self.secrecy == Secrecy.PASSWORD else SecretKind.SECRET


def names(text: str) -> Iterator[SecretName]:
    """Yield each name that has a secret word in it, whatever stands before and after the word."""
    lower = text.replace("İ", "I").lower()  # That letter alone would change the positions.
    read_to = 0
    for word in re.finditer(f"{_PASSWORDS}|{_SECRETS}|{_POSSIBLES}", lower):
        start, end = word.span()
        if start < read_to or not _is_whole(text, start, end):
            continue
        before = re.split(r"(?a)[^\w.-]", text[max(start - 40, 0) : start])[-1]
        after = re.split(r"(?a)[^\w.-]", text[end : end + 40], maxsplit=1)[0].rstrip(".")
        if word[0] == "key" and re.search("(?i)public[_.-]?$", before):
            continue
        secrecy = _secrecy(text[max(start - 12, 0) : start], word[0], after)
        start, end = start - len(before), end + len(after)
        link = re.compile(_LINK).match(text, end)
        value = value_at(text, link.end()) if link else WrittenValue(end, "", "")
        if len(value.text) > LONGEST:  # Or each name inside it would read the rest again.
            read_to = value.end
        yield SecretName(text[start:end], start, end, secrecy, link, value)


def _secrecy(before: str, word: str, after: str) -> Secrecy:
    is_verb = word == "pass" and not re.search(r"(?i)[\w.-](?<!by)(?<!com)$", before)
    if is_verb or re.search(_ABOUT, after):
        return Secrecy.POSSIBLE
    if re.fullmatch(_PASSWORDS, word):
        return Secrecy.PASSWORD
    is_secret_key = word in ("key", "キー", "키") and re.search(_OF_A_KEY, before)
    return Secrecy.SECRET if is_secret_key or re.fullmatch(_SECRETS, word) else Secrecy.POSSIBLE


def _is_whole(text: str, start: int, end: int) -> bool:
    """Whether a word is a part of a name, not of a longer word such as `passed` or `dispatch`."""
    word = text[start:end]
    if not word.isascii():
        return True
    same_case = "[A-Z]" if word[-1].isupper() else "[a-z]"
    if re.match(f"[sS]?+{same_case}", text[end : end + 2]) and len(word) < 6:
        return False
    before = text[start - 1 : start]
    is_joined = before.isalpha() and before.isascii() and before.isupper() == word[0].isupper()
    return not is_joined or len(word) > 3 or word.lower() in ("key", "pwd")
