"""The one line that stands for an entry, and the file name made from it."""

import re
import unicodedata

from memtui.store.text.plain import fold, shorten

# Stands in a title between the headings that a point was found under and the point itself.
CRUMB = " › "
HEADLINE_WIDTH = 100
_MARKER = re.compile(r"\s*(?:(?:#{1,6}|[-*+>]|\d{1,3}[.)])\s+|(?:```|~~~).*\n)*")
_INLINE = re.compile(r"`+([^`]*)`+|\[([^\[\]]+)\]\([^()\s]*\)|\*\*")
_STOP = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!\.)\.(?= |$)|。|:$")


def plain(markdown: str) -> str:
    """A line without the marks for bold, code and links."""
    return fold(_INLINE.sub(lambda found: found[1] or found[2] or "", markdown))


def is_prose(body: str) -> bool:
    """Code, a table or a list has no opening words of its own: its heading says what it is."""
    return not re.match(r"```|~~~|\||[-*+] |\d+[.)] ", body)


def opening(body: str) -> str:
    """The first paragraph, or the first line of a list, table or code block, as plain text."""
    start = body[:600]
    start = start[marker.end() :] if (marker := _MARKER.match(start)) else start
    if body.startswith(("#", "```", "~~~", "|")):
        return plain(start.partition("\n")[0]).strip("| #")
    return plain(re.split(r"\n\s*(?:\n|[-*+>|#]\s|\d+[.)]\s|```|~~~)", start, maxsplit=1)[0])


def headline(body: str) -> str:
    """The body's bold lead-in if that says enough, or else its first sentence."""
    lead = re.match(r"\*\*([^*\n]{24,})\*\*(?=\s*(?:[-—–:.]|$))", body)
    text = plain(lead[1]) if lead else opening(body)
    stop = _STOP.search(text, 12)
    return shorten(text[: stop.start()] if stop else text.rstrip(".:"), HEADLINE_WIDTH)


def parts(title: str, body: str) -> tuple[str, str, bool]:
    """The title's context, its headline, and whether the body opens with that headline."""
    if not title:
        return "", headline(body), True
    context, _, line = title.rpartition(CRUMB)
    return context, line, opening(body).lower().startswith(line.rstrip("….").lower())


def slug(text: str) -> str:
    """Lower-case ASCII, at most 40 characters, cut between words; maybe empty."""
    letters = unicodedata.normalize("NFKD", text.lower().replace("ß", "ss"))
    words = "-".join(re.findall(r"[a-z0-9]+", re.sub("['’\u0300-\u036f]", "", letters)))
    return words if len(words) <= 40 else words[:41].rpartition("-")[0] or words[:40]
