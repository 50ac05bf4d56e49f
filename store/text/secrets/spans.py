"""The kinds of secret, where one stands in a text, and the stand-in that takes its place."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

HIDDEN = "\0"
"""What `masked` fills a stand-in with."""


class SecretKind(StrEnum):
    """Each value is what a stand-in and a message call it."""

    PASSWORD = "password"
    SECRET = "secret"
    TOKEN = "token"
    RANDOM = "random text"
    PRIVATE_KEY = "private key"
    PRIVATE_TEXT = "private text"
    ADDRESS = "e-mail address"
    CARD = "card number"
    PHONE = "phone number"
    IDENTITY = "identity number"
    ACCOUNT = "account number"
    AGE = "age key"
    ANTHROPIC = "Anthropic key"
    API_KEY = "API key"
    ATLASSIAN = "Atlassian token"
    AWS = "AWS access key"
    DIGITALOCEAN = "DigitalOcean token"
    DISCORD = "Discord webhook"
    DOCKER = "Docker token"
    GITHUB = "GitHub token"
    GITLAB = "GitLab token"
    GOOGLE = "Google key"
    HUGGING_FACE = "Hugging Face token"
    JWT = "JSON web token"
    MAILGUN = "Mailgun key"
    NPM = "npm token"
    OPENAI = "OpenAI key"
    PYPI = "PyPI token"
    SECRET_KEY = "secret key"
    SENDGRID = "SendGrid key"
    SHOPIFY = "Shopify token"
    SLACK = "Slack token"
    SLACK_WEBHOOK = "Slack webhook"
    STRIPE = "Stripe key"
    TELEGRAM = "Telegram token"
    TWILIO = "Twilio key"
    VAULT = "Vault token"


class SecretSpan(NamedTuple):
    start: int
    end: int
    kind: SecretKind


def merged(spans: Iterable[SecretSpan]) -> list[SecretSpan]:
    """Return the spans in order, with those that overlap joined under the first one's kind."""
    joined: list[SecretSpan] = []
    for span in sorted(spans, key=lambda span: span.start):
        if joined and span.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(span.end, joined[-1].end))
        else:
            joined.append(span)
    return joined


def replaced(text: str, spans: Iterable[SecretSpan], keep_lines: bool = False) -> str:
    """Return the text with a stand-in for each span. They must be in order, and not overlap."""
    parts, at = [], 0
    for start, end, kind in spans:
        gap = "\n" * text.count("\n", start, end) if keep_lines else ""
        parts += [text[at:start], f"[redacted {kind}]", gap]
        at = end
    return "".join([*parts, text[at:]])


def redactions(text: str) -> list[tuple[int, int]]:
    """Return where each `[redacted <kind>]` starts and ends."""
    return [found.span() for found in re.finditer(_stand_in(), text)]


def has_redactions(text: str) -> bool:
    """Whether the text holds a `[redacted <kind>]`."""
    return "[redacted " in text and bool(redactions(text))


def masked(text: str) -> str:
    """Return the text with its stand-ins blanked, so that their own words name no secret."""
    if "[redacted " not in text:
        return text
    return re.sub(_stand_in(), lambda found: HIDDEN * len(found[0]), text)


def _stand_in() -> str:
    return rf"\[redacted (?:{'|'.join(SecretKind)})\]"
