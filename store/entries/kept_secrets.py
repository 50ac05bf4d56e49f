"""The secrets that a person chose to keep in an entry. `kept_secrets` lists their digests."""

from memtui.store.entries import entry_file
from memtui.store.text.plain import digest
from memtui.store.text.secrets import Secret, sure


def unkept(text: str, elsewhere: str = "") -> list[Secret]:
    """Return a file's sure secrets, less those whose digest it or `elsewhere` holds."""
    known = text + elsewhere
    return [secret for secret in sure(text) if _digest(text, secret) not in known]


def keeping(text: str, but: list[Secret]) -> str:
    """Return the file's text with each of its sure secrets listed as kept, except these."""
    kept = {_digest(text, secret) for secret in sure(text) if secret not in but}
    return entry_file.rewrite(text, {"kept_secrets": sorted(kept)})


def _digest(text: str, secret: Secret) -> str:
    return digest(text[secret.start : secret.end].encode())
