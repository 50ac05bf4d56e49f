"""Keeps pasted text from being run as keys.

Textual ends a bracketed paste's protection at any escape character inside it, such as a colour
code, and takes what follows for key presses. It has no hook between the terminal and its parser,
so this wraps the parser's `feed`.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from textual._xterm_parser import XTermParser

_START, _END = "\x1b[200~", "\x1b[201~"
# As ECMA-48 and ECMA-35 define them, in their 7-bit and 8-bit forms.
_ESCAPES = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"  # A control sequence.
    r"|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x80-\x9f]*+(?:\x07|\x1b\\|\x9c)"  # A string.
    r"|\x1b(?: [@-_]|(?:[!-/][ -/]*+)?[0-~])?"  # Any other sequence, or a stray escape.
)


class PasteFilter:
    """Passes a terminal's input on, less the escape sequences inside each paste."""

    def __init__(self) -> None:
        self._pasted: list[str] | None = None
        self._tail = ""
        """The last characters seen, since a marker can be cut between two reads."""

    def feed(self, data: str) -> str:
        """Return the input to pass on now. A paste is held back until its end has come."""
        passed: list[str] = []
        while data:
            marker = _START if self._pasted is None else _END
            seen = self._tail + data
            at = seen.find(marker)
            end = len(data) if at < 0 else at + len(marker) - len(self._tail)
            (passed if self._pasted is None else self._pasted).append(data[:end])
            data, self._tail = data[end:], seen[1 - len(marker) :] if at < 0 else ""
            if at >= 0 and self._pasted is None:
                self._pasted = []
            elif at >= 0 and self._pasted is not None:
                passed += [_ESCAPES.sub("", "".join(self._pasted).removesuffix(_END)), _END]
                self._pasted = None
        return "".join(passed)


@cache
def protect() -> None:
    """Put a filter in front of each of Textual's parsers."""
    filters: WeakKeyDictionary[XTermParser, PasteFilter] = WeakKeyDictionary()
    unfiltered = XTermParser.feed

    def feed(parser: XTermParser, data: str) -> Iterable[Any]:
        passed = filters.setdefault(parser, PasteFilter()).feed(data)
        return unfiltered(parser, passed) if passed or not data else ()  # No data is the end.

    XTermParser.feed = feed  # type: ignore[method-assign, assignment]
