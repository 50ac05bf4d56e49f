"""Finds e-mail addresses, and phone, card, bank account and identity numbers."""

import re
from collections.abc import Iterator

from memtui.store.text.secrets.spans import SecretKind, SecretSpan

_LETTER = r"[^\W\u3000-\u9fff]"
_ADDRESS = (
    rf"(?<![.+-])(?<!{_LETTER})(?!git@)(?:{_LETTER}|[.+-])++@[\w-]++(?:\.[\w-]+)*"
    r"\.[A-Za-z]{2,}(?![A-Za-z0-9])"
)
# What has the form of an address and is nobody's: a login to a host, or a picture's density.
_LOGIN_BEFORE = r"(?:://[^\s/]*|\b(?:ssh|sftp|scp|rsync|mosh)(?: +-\S+(?: +[^\s-]\S*)?){0,8} +)$"
_NOBODYS = r"(?i)no-?reply|@\d+x\.\w+$"
# In ASCII mode, because Chinese and Japanese put no space around a number.
_NUMBER = (
    r"(?a)(?=[+(\dA-Z])(?<![\w.-])(?:(?P<CARD>[2-6]\d{3}(?:[ -]?\d){9,15})"
    r"|(?P<PHONE>\+\d{1,3}(?:[ .-]?\(?\d\)?){7,12}|\(\d{3}\) ?\d{3}-\d{4}|\d{3}-\d{3}-\d{4}"
    r"|1[3-9]\d{9}|0[789]0-\d{4}-\d{4})"
    r"|(?P<IDENTITY>\d{3}-\d\d-\d{4})"
    r"|(?P<ACCOUNT>[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?))(?![\w-])"
)


def personal_data(text: str) -> Iterator[SecretSpan]:
    if "@" in text:
        for found in re.finditer(_ADDRESS, text):
            if _is_a_persons(text, found):
                yield SecretSpan(*found.span(), SecretKind.ADDRESS)
    for found in re.finditer(_NUMBER, text):
        kind = SecretKind[str(found.lastgroup)]
        if kind != SecretKind.CARD or _has_check_digit(found[0]):
            yield SecretSpan(*found.span(), kind)


def _is_a_persons(text: str, address: re.Match[str]) -> bool:
    start, end = address.span()
    return not (
        re.search(_NOBODYS, address[0])
        or re.search(_LOGIN_BEFORE, text[max(start - 200, 0) : start])
        or re.match(r":(?:[~/]|[\w.-]+/)", text[end : end + 100])  # A path on that host.
    )


def _has_check_digit(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    total = sum(d if at % 2 == 0 else sum(divmod(2 * d, 10)) for at, d in enumerate(digits))
    return total % 10 == 0
