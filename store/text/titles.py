"""Works out an entry's one-line headline, and the slug for its file name."""

import re
import unicodedata

from memtui.store.text.plain import fold, shorten

# Stands in a title between the headings that a point was found under and the point itself.
CRUMB = " › "
HEADLINE_WIDTH = 100
_MARKER = re.compile(r"\s*(?:(?:#{1,6}|[-*+>]|\d{1,3}[.)])\s+|(?:```|~~~).*\n)*")
_INLINE = re.compile(r"`+([^`]*)`+|\[([^\[\]]+)\]\([^()\s]*\)|\*\*")
_MARKUP = re.compile(
    r"`+([^`]+)`+|!?\[([^\[\]]+)\]\([^()\s]*\)|<!--(.*?)(?:-->|$)|^<([\w-]+)>$|^#{1,6} "
    r"|<(?P<tag>[a-z]\w*)\b[^<>]*>([^<>]*)</(?P=tag)>"
    r"|(?<![^\s(“])(?P<mark>\*\*?|~~)([\w`][^*~]*?(?<! ))(?P=mark)(?![\w/*])"
)
_STOP = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!\.)\.(?= |$)|。|:$")


def plain(markdown: str) -> str:
    """Return Markdown on one line, without the syntax for bold, code and links."""
    return fold(_INLINE.sub(lambda found: found[1] or found[2] or "", markdown))


def unmarked(title: str) -> str:
    """Return a title for a list, without whatever in it is surely Markdown or HTML.

    Most titles have lost their code marks already, so a Markdown parser would take `__init__.py`
    or `<Price>` for markup. Only marks that open and close around words are dropped.
    """

    def words(found: re.Match[str]) -> str:
        return found[1] or found[3] or unmarked(found[2] or found[4] or found[6] or found[8] or "")

    return fold(_MARKUP.sub(words, title)) if title else ""


def is_prose(body: str) -> bool:
    """Whether the body opens with prose, rather than with a code block, a table or a list."""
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
    text = _lead(body)
    # A dot in a code span ends nothing. The mask keeps each character in its place.
    masked = _lead(_INLINE.sub(_without_dots, body[:600]) + body[600:]) if "`" in body else text
    stop = _STOP.search(masked, 12)
    return shorten(text[: stop.start() if stop else len(masked.rstrip(".:"))], HEADLINE_WIDTH)


def _lead(body: str) -> str:
    lead = re.match(r"\*\*([^*\n]{24,})\*\*(?=\s*(?:[-—–:.]|$))", body)
    return plain(lead[1]) if lead else opening(body)


def _without_dots(found: re.Match[str]) -> str:
    return found[0].replace(".", ",") if found[1] and "\n" not in found[1] else found[0]


def parts(title: str, body: str) -> tuple[str, str, bool]:
    """Return an entry's context (its headings), its headline, and whether that opens the body."""
    if not title:
        return "", headline(body), True
    context, _, line = title.rpartition(CRUMB)
    return context, line, opening(body).lower().startswith(line.rstrip("….").lower())


def slug(text: str) -> str:
    """Make a file name's slug: lower-case ASCII words, at most 40 characters. It may be empty."""
    letters = unicodedata.normalize("NFKD", text.lower().replace("ß", "ss"))
    words = "-".join(re.findall(r"[a-z0-9]+", re.sub("['’\u0300-\u036f]", "", letters)))
    return words if len(words) <= 40 else words[:41].rpartition("-")[0] or words[:40]
