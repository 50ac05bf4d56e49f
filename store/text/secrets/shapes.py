"""Finds the secrets that need no name: providers' tokens, private keys and long random text."""

import re
from collections.abc import Iterator

from memtui.store.text.secrets.noise import is_hex, is_random, noise
from memtui.store.text.secrets.spans import SecretKind, SecretSpan

# Each provider's prefix is fixed by the provider, so these need no context to be sure.
_TOKENS = {
    SecretKind.AWS: r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    SecretKind.GITHUB: r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",
    SecretKind.GITLAB: r"gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,}(?:\.\w+\.\w+)?",
    SecretKind.ANTHROPIC: r"sk-ant-[\w-]{20,}",
    SecretKind.OPENAI: r"sk-(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}",
    SecretKind.SLACK: r"x(?:ox[abeoprs]|app)-[A-Za-z0-9-]{10,}",
    SecretKind.SLACK_WEBHOOK: r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{20,}",
    SecretKind.DISCORD: r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{20,}",
    SecretKind.STRIPE: r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/]{24,}",
    SecretKind.GOOGLE: r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}[\w-]",
    SecretKind.NPM: r"npm_[A-Za-z0-9]{30,}",
    SecretKind.PYPI: r"pypi-Ag[\w-]{30,}",
    SecretKind.HUGGING_FACE: r"hf_[A-Za-z0-9]{30,}",
    SecretKind.SENDGRID: r"SG\.[\w-]{16,64}\.[\w-]{16,}",
    SecretKind.TWILIO: r"SK[0-9a-f]{32}(?![A-Za-z0-9])",
    SecretKind.MAILGUN: r"key-[0-9a-f]{32}(?![A-Za-z0-9])",
    SecretKind.DIGITALOCEAN: r"do[opr]_v1_[0-9a-f]{40,}",
    SecretKind.DOCKER: r"dckr_pat_[\w-]{20,}",
    SecretKind.SHOPIFY: r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}",
    SecretKind.VAULT: r"hv[sbr]\.[\w-]{24,}",
    SecretKind.TELEGRAM: r"\d{8,10}:AA[\w-]{30,}",
    SecretKind.ATLASSIAN: r"ATATT3[\w=-]{30,}",
    SecretKind.AGE: r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    SecretKind.API_KEY: r"(?:gsk_|xai-|pplx-|r8_|lin_api_|ntn_|sbp_|pnu_|pnb_|dapi|glsa_|nfp_"
    r"|figd_|pul-|memtui_)[A-Za-z0-9]{30}[\w-]*",
    SecretKind.SECRET_KEY: r"[sr]k[-_][a-z]{1,10}[-_](?=[a-z_-]{,60}\d)(?=[\d_-]{,60}[A-Za-z])"
    r"(?:[A-Za-z0-9]{24,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})[\w-]*",
    SecretKind.JWT: r"(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
}
_TOKEN = "(?<![A-Za-z0-9])(?:" + "|".join(f"({shape})" for shape in _TOKENS.values()) + ")"
_KEY_LINE = r"-{4,5} ?%s [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_PRIVATE_KEY = (
    rf"(?s){_KEY_LINE % 'BEGIN'}"
    # With its end line if there is one; a key that was pasted in part is still a key.
    rf"(?:(?:(?!----).)*+{_KEY_LINE % 'END'}"
    r"|(?:\s++[\w-]++: [^\n]*+)*+(?:(?:[\s\"'>#]|\\[rn])*+[A-Za-z0-9+/=]{20,}+)++"
    r"(?:\n[A-Za-z0-9+/=]++(?![^\n]))?)"
)
_LONG_RUN = r"(?a)(?<![\w+/-])[\w+/-]{20,}+=*+"
# Letters of both cases that stand alone: no part of a path, an address or a name in code.
_MIXED_WORD = (
    r"(?a)(?<![^\s\"'`(=:,|*])(?=[a-z\d]*+[A-Z])(?=[A-Z\d]*+[a-z])[A-Za-z\d]{12,19}+"
    r"(?![\w/(=+-]|\.\w)"
)
# Checksums, embedded files, public keys and ids say what they are.
_PUBLISHED = r"(?:sha\d+[-:=]|SHA256:|h1:|base64,|ssh-\w+ |nistp\d+ |(?:[\W_]id|Id|_ID)\W{1,6})$"


def tokens(text: str) -> Iterator[SecretSpan]:
    """Yield what has the shape of a provider's token, but for plain placeholders."""
    for word in re.finditer(r"(?<![!-~])[!-~]{15,}+", text):
        for found in re.compile(_TOKEN, re.ASCII).finditer(text, *word.span()):
            if not re.search(r"(?i)x{8}|your[_-][a-z]{3}|[_-]here$", found[0]):
                yield SecretSpan(*found.span(), list(_TOKENS)[(found.lastindex or 1) - 1])


def private_keys(text: str) -> Iterator[SecretSpan]:
    if "PRIVATE KEY" in text:
        for found in re.finditer(_PRIVATE_KEY, text):
            yield SecretSpan(*found.span(), SecretKind.PRIVATE_KEY)


def random_runs(text: str) -> Iterator[SecretSpan]:
    """Yield long random text. Hexadecimal text is not among it: most is a hash or an id."""
    for run in re.finditer(_LONG_RUN, text):
        start, end = run.span()
        if not _is_generated(run[0]) or re.match(r"sha\d+-", run[0]):
            continue
        if re.search(_PUBLISHED, text[max(start - 12, 0) : start]):
            continue
        # A path keeps the folders that lead to its random part.
        lead = re.match(r"(?:/?[a-z_-]{3,}+(?=/)|/v\d(?=/))*/?", run[0])
        if lead and len(lead[0]) > 3 and noise(lead[0]) < 0:
            start += lead.end()
        yield SecretSpan(start, end, SecretKind.RANDOM)


def random_words(text: str) -> Iterator[SecretSpan]:
    """Yield shorter random text, which must be plainly so, since names in code are as long."""
    for word in re.finditer(_MIXED_WORD, text):
        before = text[max(word.start() - 12, 0) : word.start()]
        in_words = sum(map(len, re.findall("[A-Z]?[a-z]{3,}", word[0])))
        is_plain = noise(word[0]) >= 8 + in_words // 2
        if is_plain and not is_hex(word[0]) and not re.search(_PUBLISHED, before):
            yield SecretSpan(*word.span(), SecretKind.RANDOM)


def _is_generated(run: str) -> bool:
    parts = [part for part in re.split(r"[_/-]", run) if len(part) > 4 or not part.islower()]
    rest = [part for part in parts if not is_hex(part) and not re.fullmatch("[0-9A-Fa-f]*", part)]
    joined = "-".join(rest)
    return len(joined) >= 18 and max(map(len, rest)) >= 10 and is_random(joined, 12)
