"""Reduces Markdown to what a formatter leaves alone. Hooks use it, so it has no parser."""

import re
from functools import lru_cache

from memtui.store.text.plain import digest

_FENCES = ("```", "~~~")
# Each pattern is compiled only for a text that holds one of the signs beside it.
_STYLE = (
    # Formatters restyle the code of these languages too.
    (
        _FENCES,
        r"(?ms)^ *(```|~~~)[`~]* ?(?:[jt]sx?|javascript|typescript|jsonc?|s?css)\b.*?\1",
        None,
    ),
    (_FENCES, r"(?m)^[ \t>]*+(?:`{3,}+|~{3,}+)", ""),
    ("\\", r"\\++(?=[^\w ]|_)", ""),
    # mdformat moves link definitions to the end of the file.
    ("[", r"(?m)^ {0,3}\[(?!\^)[^\]\n]++\]: *+\S++(?: +[\"'(].*)?$", ""),
    ("#", r"(?m)^ {0,3}#{1,6}+[ \t]*+(.*[^\s#.,;:!。，；：！])?.*", r"\1"),
    ("<", r"<((?:https?://|[\w.+-]++@)[^\s<>]++)>", r"\1"),
    ("|", r"(?m)^[ \t]*+\||\|[ \t]*+$", ""),
    ("", r"(?m)^(?:[-=_*|: \t]++$|(?:[ \t]*+(?:>|[-*+](?=\s)|\d{1,9}[.)](?=\s)))++)", ""),
)
_SAME = {"_": "*", "'": '"', "&lt;": "<", "&gt;": ">", "&amp;": "&", "&nbsp;": " "}


@lru_cache(maxsize=1024)
def of(text: str) -> str:
    """Return a digest of the text's words and signs, whatever its layout and style of markup."""
    for needs, pattern, kept in _STYLE:
        if not needs or any(map(text.__contains__, needs)):
            text = re.sub(pattern, _without_optional_signs if kept is None else kept, text)
    for written, same in _SAME.items():
        text = text.replace(written, same)
    return digest("".join(text.split()).encode(errors="replace"))


def _without_optional_signs(code: re.Match[str]) -> str:
    return code[0].translate(dict.fromkeys(map(ord, ";,()\"'")))
