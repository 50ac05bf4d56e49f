"""What happens to text that a person typed: it is stored as it is, or refused for a sure secret.

The exception is a span that the person marked as private.
"""

from collections.abc import Sequence

from memtui.store.entries import kept_secrets
from memtui.store.entries.draft import Draft
from memtui.store.errors import HoldsSecret
from memtui.store.storage.change import Change
from memtui.store.text.secrets import Secret, SecretKind, sure, without_private


def without_private_spans(change: Change, draft: Draft) -> Draft:
    if (public := draft.filtered(without_private)) != draft:
        change.redactor.removed.append(SecretKind.PRIVATE_TEXT)
    return public


def checked(text: str, before: str = "", *, keep: bool = False) -> str:
    """Return an entry file's text as it is to be stored.

    A sure secret that is not in `before` is refused, or with `keep` is listed as kept.
    """
    if not kept_secrets.unkept(text):
        return text
    unkept = [] if keep else kept_secrets.unkept(text, before)
    _refuse([secret for secret in unkept if text[secret.start : secret.end] not in before])
    return kept_secrets.keeping(text, but=unkept)


def refuse_new_secrets(text: str, before: str, *, keep: bool = False) -> None:
    """Refuse a sure secret that is typed into one of the team's own files."""
    _refuse([s for s in sure(text) if not keep and text[s.start : s.end] not in before])


def for_the_log(change: Change, text: str, *, keep: bool = False) -> str:
    text = without_private_spans(change, Draft(text)).body or ""
    _refuse([] if keep else sure(text))
    return text


def _refuse(secrets: Sequence[Secret]) -> None:
    if kinds := dict.fromkeys(secret.kind for secret in secrets):
        raise HoldsSecret(f"it holds a secret ({', '.join(kinds)}), which git would keep for good")
