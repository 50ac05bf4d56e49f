"""Removes whatever may be a secret from text that no person has vouched for."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from memtui.store.text.secrets import named, placed, shapes
from memtui.store.text.secrets.laid_out import laid_out_secrets
from memtui.store.text.secrets.personal import personal_data
from memtui.store.text.secrets.private import private_spans
from memtui.store.text.secrets.spans import SecretSpan, masked, merged, replaced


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
        # A removal can bring a value nearer to a name, and redacting again must change nothing.
        while spans := self._found(masked(text)):
            self.removed += [span.kind for span in spans]
            text = replaced(text, spans, self._keep_lines)
        return text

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

    def _found(self, text: str) -> list[SecretSpan]:
        # Of spans that start together, the earliest here gives its kind.
        return merged(
            [
                *private_spans(text),
                *shapes.private_keys(text),
                *shapes.tokens(text),
                *placed.url_secrets(text),
                *named.named_secrets(text),
                *laid_out_secrets(text),
                *placed.paired_passwords(text),
                *placed.option_passwords(text),
                *placed.login_passwords(text),
                *shapes.random_runs(text),
                *shapes.random_words(text),
                *(personal_data(text) if self._personal else ()),
            ]
        )
