"""Small helpers that read, decode, shorten and write text, and make it safe to show."""

import os
import re
import time

from memtui.store.errors import Refusal

_INVISIBLE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f"
    "\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff9-\ufffb"
    "\U000e0000-\U000e0fff]"
    # One joiner or selector after a non-ASCII character spells Persian words and emoji.
    # After ASCII, or in a run, it can only hide something.
    "|(?<![^\x00-\x7f\u200c\u200d])[\u200c\u200d]"
    "|(?<![^\x00-\x7f\u200c\u200d\ufe00-\ufe0f])[\ufe00-\ufe0f](?!\u20e3)"
)
_BLANKS = "\u034f\u115f\u1160\u3164\uffa0" + "".join(map(chr, range(0xFE00, 0xFE10)))
"""Those that Python calls printable, but for plane 14, whose UTF-8 begins with `_PLANE_14`."""
_PLANE_14 = b"\xf3\xa0"


def decode(data: bytes) -> str:
    """Decode UTF-8 to text with no BOM and with Unix line ends. Refuse any other encoding."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal(f"line {line} is not UTF-8; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def whole_characters(json_text: str) -> str:
    """Replace each lone surrogate escape in JSON text with the replacement character.

    JavaScript cuts emoji in half, and half of one cannot be written as UTF-8.
    """
    if "\\ud" not in json_text and "\\uD" not in json_text:
        return json_text
    escapes = r"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)"
    return re.sub(escapes, lambda found: "\\ufffd" if found[1] else found[0], json_text)


def read_bytes(path: str, limit: int) -> bytes:
    """Return a file's bytes. Refuse, without reading it, a file of more than `limit` bytes."""
    with open(path, "rb") as file:
        size = file.seek(0, 2)
        if size > limit:
            raise Refusal(f"it holds {size // 1024:,} KB, over the limit of {limit // 1024:,} KB")
        file.seek(0)
        return file.read(size)


def visible(text: str) -> str:
    """Spell out control, bidirectional and zero-width characters. All shown text comes here."""
    # Most text is cleared without the pattern, which would take a tenth of a hook to compile.
    is_plain = text.isascii() or not (
        any(map(text.__contains__, _BLANKS)) or _PLANE_14 in text.encode(errors="replace")
    )
    if is_plain and text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_INVISIBLE, lambda found: f"‹U+{ord(found[0]):04X}›", text)


def restored(text: str) -> str:
    """Turn the `‹U+XXXX›` that `visible` wrote back into characters, for text edited in a form."""

    def character(found: re.Match[str]) -> str:
        hidden = chr(int(found[1], 16))
        return hidden if visible(hidden) != hidden else found[0]

    return re.sub(r"‹U\+([0-9A-F]{4,5})›", character, text)


def items(text: str, between: str = ",") -> list[str]:
    """Split a list typed on one line into its items. The commas of `*.{ts,tsx}` do not split."""
    parts = re.findall(rf"(?:\{{[^{{}}]*+\}}|[^{between}])++", text)
    return [part.strip() for part in parts if part.strip()]


def fold(text: str) -> str:
    """The text on one line, with single spaces."""
    return " ".join(text.split())


def shorten(text: str, width: int) -> str:
    """The text on one line of at most `width` characters, cut at a word where there are words."""
    text = fold(text)
    if len(text) <= width:
        return text
    cut = text.rfind(" ", width // 2, width)
    return text[: cut if cut > 0 else width - 1].rstrip(",;:") + "…"


def tokens(size: int) -> int:
    """Estimate tokens from UTF-8 bytes, which unlike words also holds for Chinese and Japanese."""
    return (size + 3) // 4


def count(number: int, noun: str) -> str:
    """Return a number with its noun in the singular or plural: `1 entry`, `2 entries`."""
    if number != 1:
        noun = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number:,} {noun}"


def sentence(text: str) -> str:
    """Turn a refusal's message into a sentence, with a capital and a full stop."""
    first = text.partition(" ")[0]
    return (text[:1].upper() + text[1:] if first.isalpha() else text).rstrip(".") + "."


def digest(data: bytes) -> str:
    """Return the first 12 hex digits of the data's SHA-256."""
    from hashlib import sha256

    return sha256(data).hexdigest()[:12]


def today() -> str:
    """Return today's date in UTC, as YYYY-MM-DD."""
    return time.strftime("%Y-%m-%d", time.gmtime())


def write_file(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="\n") as file:
        file.write(text)
