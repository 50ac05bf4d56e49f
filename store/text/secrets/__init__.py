"""Finds secrets in text: eagerly to redact it, or only the sure ones to refuse it.

Patterns here are strings, compiled on first use, because every write imports this package.
"""

from memtui.store.text.secrets.certainty import Secret, sure, without_sure
from memtui.store.text.secrets.private import without_private
from memtui.store.text.secrets.redacting import Redactor
from memtui.store.text.secrets.spans import SecretKind, has_redactions, redactions

__all__ = [
    "Redactor",
    "Secret",
    "SecretKind",
    "has_redactions",
    "redactions",
    "sure",
    "without_private",
    "without_sure",
]
