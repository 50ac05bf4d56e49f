"""Removes secrets from text. Everything that memtui stores passes through here first."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from memtui.store.text import markdown

_REDACTED = "[redacted "
_EDGE = r"(?<![A-Za-z0-9])"
# Each provider's prefix is fixed by the provider, so these need no context to be sure.
_TOKENS = {
    "AWS access key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",
    "GitLab token": r"gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,}(?:\.\w+\.\w+)?",
    "Anthropic key": r"sk-ant-[\w-]{20,}",
    "OpenAI key": r"sk-(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}",
    "Slack token": r"x(?:ox[abeoprs]|app)-[A-Za-z0-9-]{10,}",
    "Slack webhook": r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{20,}",
    "Discord webhook": r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{20,}",
    "Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/]{24,}",
    "Google key": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}[\w-]",
    "npm token": r"npm_[A-Za-z0-9]{30,}",
    "PyPI token": r"pypi-Ag[\w-]{30,}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{30,}",
    "SendGrid key": r"SG\.[\w-]{16,64}\.[\w-]{16,}",
    "Twilio key": r"SK[0-9a-f]{32}(?![A-Za-z0-9])",
    "Mailgun key": r"key-[0-9a-f]{32}(?![A-Za-z0-9])",
    "DigitalOcean token": r"do[opr]_v1_[0-9a-f]{40,}",
    "Docker token": r"dckr_pat_[\w-]{20,}",
    "Shopify token": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}",
    "Vault token": r"hv[sbr]\.[\w-]{24,}",
    "Telegram token": r"\d{8,10}:AA[\w-]{30,}",
    "Atlassian token": r"ATATT3[\w=-]{30,}",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "API key": r"(?:gsk_|xai-|pplx-|r8_|lin_api_|ntn_|sbp_|pnu_|pnb_|dapi|glsa_|nfp_|figd_|pul-)"
    r"[A-Za-z0-9]{30}[\w-]*",
    "secret key": r"[sr]k[-_][a-z]{1,10}[-_](?=[a-z_-]*\d)(?=[\d_-]*[A-Za-z])"
    r"(?:[A-Za-z0-9]{24,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})[\w-]*",
    "JSON web token": r"(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
}
_TOKEN = re.compile(_EDGE + "(?:" + "|".join(f"({shape})" for shape in _TOKENS.values()) + ")")
_LONG_WORD = re.compile(r"(?<![!-~])[!-~]{15,}+")
_LETTER = r"[^\W\u3000-\u9fff]"
_ADDRESS = re.compile(
    rf"(?<![.+-])(?<!{_LETTER})(?!git@)(?:{_LETTER}|[.+-])++@[\w-]++(?:\.[\w-]+)*"
    r"\.[A-Za-z]{2,}(?![A-Za-z0-9])"
)
_NUMBER = re.compile(
    r"(?=[+(\dA-Z])(?<![\w.-])(?:(?P<card>[2-6]\d{3}(?:[ -]?\d){9,15})"
    r"|(?P<phone>\+\d{1,3}(?:[ .-]?\(?\d\)?){7,12}|\(\d{3}\) ?\d{3}-\d{4}|\d{3}-\d{3}-\d{4}"
    r"|1[3-9]\d{9}|0[789]0-\d{4}-\d{4})"
    r"|(?P<identity>\d{3}-\d\d-\d{4})"
    r"|(?P<account>[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?))(?![\w-])",
    re.ASCII,  # Chinese and Japanese put no space around a number.
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    # With its end line if there is one; a key that was pasted in part is still a key.
    r"(?:(?:(?!-----).)*+-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{20,}+)++)",
    re.DOTALL,
)
# A tag quoted as code is someone writing about the tag. An unclosed one runs to the end.
_PRIVATE_TAG = re.compile(r"`</?private>`|<(/?)private>", re.IGNORECASE)
_URL_PASSWORD = re.compile(
    r"://[^\s:/@]{0,200}+:(?!\d+[/?#])(?P<value>[^\s/]{1,200})@(?=[\w\[$<{])"
)
_HEADER = re.compile(r"(?i)\b(?:bearer|authorization: (?:basic|token)) +(?P<value>[\w.~+/=-]{16,})")
# Programs that take a password after a one-letter option, which says nothing by itself.
_OPTIONS = r"(?: +-[\w=.:/-]++(?: +\w[\w.:/@-]*+)?+){0,8}?"
_OPTION = re.compile(
    r"(?<![\w/:-])(?:curl\b[^\n|;`]{0,300}? (?:-u|--user)[ =]?['\"]?[^\s:]{0,100}:"
    rf"|(?:redis-cli{_OPTIONS} -a|docker login{_OPTIONS} -p|mongosh{_OPTIONS} -p|sshpass -p) +"
    rf"|(?:mysql|mysqldump|mariadb){_OPTIONS} -p)['\"]?"
    # A port, or what a development database is known to have.
    r"(?![\d:]+(?!\S)|(?:root|admin|guest|test)\b)(?P<value>[^\s'\"`]{1,200})"
)
_PASSWORD = "pass|pwd|密码|密碼|口令|パスワード|비밀번호"
_UNSPACED_SECRET = "密钥|密鑰|令牌|秘密鍵|トークン|シークレット"
_SIGNS = re.compile(f"{_PASSWORD}|secret|token|credential|key|{_UNSPACED_SECRET}")
_NAME = (
    r"(?P<name>pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|(?<=_)pass)|secret(?:[_-]?key(?:_base)?)?"
    r"|token|credentials?|(?:api|access|account|auth|private|signing|encryption|master)[_ -]?key"
    rf"|(?![a-z])(?:{_PASSWORD}|{_UNSPACED_SECRET}))"
)
_ASSIGNMENT = re.compile(
    rf"(?i)(?P<flag>--[a-z-]{{0,20}})?{_NAME}(?:\\?[\"'`]|\*\*)?"
    r"(?P<sign>[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:)(?:\*\*)?| is "
    r"|[是为為は][：:]?|[：＝])[ \t]{0,20}|(?(flag) |(?!)))"
    r"(?:\\?(?P<quote>[\"'`])(?P<quoted>(?:(?!\\?(?P=quote)).){1,500})\\?(?P=quote)"
    r"|(?P<value>[^\s\"'`\u3000-\u9fff\uff00-\uffef]{1,500}))"
)
_PLACEHOLDER = re.compile(
    r"(?i)^[$<{%\[(/~#]|^-|^\W*$|x{4}|\*{3}|\.{3}|…|\{\{|\$\{|\\[sSwdb]|\[\^|\.[*+]|redacted"
    r"|your|example|placeholder|change.?me|dummy|replace.?me|[_-]here$"
    r"|^(?:my|the|a|some|fake|test)?[_-]?(?:pass(?:word|wd)?|pwd|pw|secret|token|(?:api)?[_-]?key)$"
    r"|^(?:none|null|nil|true|false|str|string|bytes|int|bool|required|optional|undefined)$"
)
# Code that says where a value comes from, rather than the value.
_REFERENCE = re.compile(
    r"[A-Za-z_][\w.]*[(\[<].*|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+!?|[A-Z]+(?:_[A-Z0-9]+)+|\w+://.*"
    r"|[a-z]+(?:_[a-z]+)+|[\w.-]+/[\w./-]+\.[a-z]{2,4}"
)


class Redactor:
    """Removes secrets from text, and remembers which kinds it removed."""

    def __init__(self, *, keep_lines: bool = False, personal: bool = False) -> None:
        """Choose what is removed, and what is left in its place.

        `keep_lines` leaves blank lines for those removed, so that line numbers still hold.
        `personal` also removes e-mail addresses and phone, card, account and identity numbers.
        """
        self.removed: list[str] = []
        self._keep_lines, self._personal = keep_lines, personal

    def text(self, text: str) -> str:
        """Return the text with each secret replaced by `[redacted <kind>]`."""
        # Each pattern is tried only where its cheapest sign occurs, which in most text is nowhere.
        lower = text.lower()
        if "private" in lower:
            text = self._private_spans(text)
            text = _PRIVATE_KEY.sub(lambda key: self._mark("private key") + self._gap(key[0]), text)
        text = _LONG_WORD.sub(lambda word: _TOKEN.sub(self._token, word[0]), text)
        text = _URL_PASSWORD.sub(lambda found: self._value(found, "value", "password"), text)
        if " -" in text:
            text = _OPTION.sub(lambda found: self._value(found, "value", "password"), text)
        if "bearer" in lower or "authorization" in lower:
            text = _HEADER.sub(self._header, text)
        if _SIGNS.search(lower):
            text = _ASSIGNMENT.sub(self._assignment, text)
        if self._personal and "@" in text:
            text = _ADDRESS.sub(lambda _: self._mark("e-mail address"), text)
        return _NUMBER.sub(self._number, text) if self._personal else text

    def value(self, value: Any) -> Any:
        """Return a field's value with every string in it redacted, however it is nested."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, Mapping):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        return value

    def report(self) -> str:
        """Return a sentence that lists what was removed, or "" if nothing was."""
        tally = Counter(self.removed)
        kinds = [kind if times == 1 else f"{kind} ({times})" for kind, times in tally.items()]
        return f"Redacted: {', '.join(kinds)}." if kinds else ""

    def _mark(self, kind: str) -> str:
        self.removed.append(kind)
        return f"{_REDACTED}{kind}]"

    def _gap(self, removed: str) -> str:
        return "\n" * removed.count("\n") if self._keep_lines else ""

    def _private_spans(self, text: str) -> str:
        kept, start, depth = [], 0, 0
        for tag in _PRIVATE_TAG.finditer(text):
            if tag[1] == "":
                if depth == 0:
                    kept += [text[start : tag.start()], self._mark("private text")]
                    start = tag.start()
                depth += 1
            elif tag[1] and depth:
                depth -= 1
                kept.append(self._gap(text[start : tag.end()]))
                start = tag.end()
        return "".join(kept) + ("" if depth else text[start:])

    def _token(self, found: re.Match[str]) -> str:
        if re.search(r"(?i)x{8}|your[_-]|[_-]here$", found[0]):
            return found[0]
        return self._mark(list(_TOKENS)[(found.lastindex or 1) - 1])

    def _number(self, found: re.Match[str]) -> str:
        digits = [int(digit) for digit in reversed(found[0]) if digit.isdigit()]
        checksum = sum(d if at % 2 == 0 else sum(divmod(2 * d, 10)) for at, d in enumerate(digits))
        is_real = found.lastgroup != "card" or checksum % 10 == 0
        return self._mark(f"{found.lastgroup} number") if is_real else found[0]

    def _header(self, found: re.Match[str]) -> str:
        return self._value(found, "value", "token") if _is_random(found["value"]) else found[0]

    def _assignment(self, found: re.Match[str]) -> str:
        kind = "password" if re.match(_PASSWORD, found["name"].lower()) else "secret"
        sign = found["sign"].strip(" \t*")
        if found["quoted"]:
            value = found["quoted"]
            if found["quote"] == "`" and _REFERENCE.fullmatch(value):
                return found[0]
            is_secret = (kind == "password" and sign != "is") or _is_random(value)
            return self._value(found, "quoted", kind) if is_secret else found[0]
        value = re.split(r"[&;](?=\w+=)", found["value"])[0].rstrip(".,;:)}]\\")
        # `PASSWORD=word` can only be a value. After a colon or a space, a plain word is prose.
        is_secret = not _REFERENCE.fullmatch(value) and (
            _is_random(value) or (kind == "password" and found["sign"] == "=")
        )
        start = found.start("value") - found.start()
        if not is_secret or _PLACEHOLDER.search(value):
            # What looked like a value may hold the next assignment.
            return found[0][:start] + _ASSIGNMENT.sub(self._assignment, found["value"])
        rest = _ASSIGNMENT.sub(self._assignment, found[0][start + len(value) :])
        return found[0][:start] + self._mark(kind) + rest

    def _value(self, found: re.Match[str], group: str, kind: str) -> str:
        if _PLACEHOLDER.search(found[group]):
            return found[0]
        start, end = (edge - found.start() for edge in found.span(group))
        return found[0][:start] + self._mark(kind) + found[0][end:]


class Secret(NamedTuple):
    kind: str
    line: int
    start: int
    end: int


def sure(text: str) -> list[Secret]:
    """Return the secrets that are beyond doubt, in order."""
    spans = [("private key", *key.span()) for key in _PRIVATE_KEY.finditer(text)]
    spans += [
        (list(_TOKENS)[(token.lastindex or 1) - 1], *token.span())
        for token in _TOKEN.finditer(text)
        if not _PLACEHOLDER.search(token[0])
    ]
    named = r"(?i)(?:password|secret|token|api_?key)\w{0,40}[\"']? ?[=:] ?[\"']?([A-Za-z0-9]{20,})"
    spans += [("secret", *m.span(1)) for m in re.finditer(named, text) if _is_random(m[1])]
    found: list[Secret] = []
    for kind, start, end in sorted(spans, key=lambda span: span[1]):
        if not found or start >= found[-1].end:
            found.append(Secret(kind, text.count("\n", 0, start) + 1, start, end))
    return found


def without_sure(text: str) -> str:
    """Return the text with a stand-in for each sure secret."""
    for secret in reversed(sure(text)):
        text = f"{text[: secret.start]}{_REDACTED}{secret.kind}]{text[secret.end :]}"
    return text


def without_private(text: str) -> str:
    """Return the text with a stand-in for each closed `<private>` span outside code."""
    span = r"(?s)(`[^`\n]+`)|<private>.*?</private>"
    return markdown.outside_blocks(
        text, lambda prose: re.sub(span, lambda m: m[1] or f"{_REDACTED}private text]", prose)
    )


def redactions(text: str) -> list[tuple[int, int]]:
    """Return where each stand-in starts and ends."""
    return [found.span() for found in re.finditer(r"\[redacted [\w -]{1,40}\]", text)]


def has_redactions(text: str) -> bool:
    """Whether the text holds a `[redacted ...]` placeholder."""
    return _REDACTED in text


def _is_random(value: str) -> bool:
    """Whether a value looks like a generated secret rather than a word, a number or a phrase."""
    if not value.isascii() or " " in value or len(value) < 6:
        return False
    if re.fullmatch(
        r"\d+(?:[.,-]\d+)*-?[A-Za-z]{0,10}|(?i:base|sha|utf|hs|rs|es|aes)-?\d+\S*", value
    ):
        return len(value) >= 20
    has_letter, has_digit = re.search("[A-Za-z]", value), re.search(r"\d", value)
    case_changes = len(re.findall("[a-z][A-Z]", value))
    is_noise = len(value) >= 16 and case_changes >= len(value) / 6
    return bool((has_letter and (has_digit or re.search(r"\w[@#$%^&!]+\w", value))) or is_noise)
