"""Tells what a person typed from what a host injected, or the person pasted."""

import re

from memtui.store.text.markdown import without_blocks

# Hosts wrap their own text in tags with a hyphen or an underscore, which no HTML element has.
_TAG = re.compile(r"<([a-z]+[-_][\w-]+|INSTRUCTIONS)(?: [^<>]*)?>")
_WHOLLY_INJECTED = (
    *("This session is being continued", "# AGENTS.md instructions", "Caveat: The messages below"),
    *("Another language model started", "Base directory for this skill"),
)
_OUTPUT = re.compile(
    r"(?i)\s*(?:[>$#|]|//|--> |at \S+ ?\(|File \"|Traceback|\S+:\d+[:)]|LINE \d|npm (?:warn|err)"
    r"|E {2,}"
    r"|\[?(?:error|warn(?:ing)?|info|debug|fatal|hint|panic|\w*(?:Exception|Error))\b(?:\[\w+\])?[\]:]"
    r"|\d{4}-\d\d-\d\d[T ]\d|\d\d:\d\d:\d\d)"
)
_PRESENTS = re.compile(
    r"(?i)\b(?:summari[sz]e|translate|proofread|rewrite|grammar|pasted?|forwarded|sample text"
    r"|puzzle"
    r"|from (?:a|an|some|the|their) (?:\w+ )?(?:blog|thread|forum|article|docs?|readme|e-?mail"
    r"|ticket|book|post|wiki|guide)"
    r"|here(?:'?s| is) (?:the|a|an|their|what)|look at this|read this"
    r"|this (?:bit|one|text|doc\w*|e-?mail|message)"
    r"|what(?:'?s| does) (?:it|this) mean|came in|sent (?:me )?this|says?|wrote|below|following)\b"
)
_LONGEST_TYPED = 700


def without_injections(text: str) -> str:
    if text.lstrip().startswith(_WHOLLY_INJECTED):
        return ""
    text, position = text[:200_000], 0
    while tag := _TAG.search(text, position):
        end = text.find(closing := f"</{tag[1]}>", tag.end())
        if end < 0:
            position = tag.end()
        else:
            text, position = text[: tag.start()] + text[end + len(closing) :], tag.start()
    if text.lstrip().startswith("[memtui]"):  # Copilot puts it before a sub-agent's prompt.
        return ""
    text = text.partition("\n[memtui]")[0]
    text = re.split(r"(?im)^#+ (?:my )?request(?: for \w+)?:\s*", text)[-1]
    return re.sub(r"\[Request interrupted[^\]]*\]", "", text).strip()


def typed(text: str) -> str:
    """Return what the person typed: the text without code, output, quotations or pasted text."""
    text = without_blocks(text, "\n\n")
    text = re.sub(r'"[^"]{45,}"|“[^”]{45,}”', "", text)
    first, *rest = text.strip().split("\n")
    after = "\n".join(rest)
    is_document = len(after) > _LONGEST_TYPED or re.search(r"(?m)^#+ ", after)
    # After pasted output, people go on in lower case; a pasted document does not.
    if _PRESENTS.search(first) or is_document:
        last = after.rpartition("\n\n")[2] if "\n\n" in after.strip() else ""
        rest = [last] if last[:1].islower() and not is_document else []
    if _OUTPUT.match(first) and "\n\n" not in text:
        return ""
    return "\n".join(line for line in (first, *rest) if not _OUTPUT.match(line))


def sentences(text: str) -> list[str]:
    parts = re.split(
        r"(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!\bvs\.)(?<=[.!?])\s+|(?<=[。!?])|\n+", text
    )
    unlisted = (re.sub(r"^\s*(?:[-*^]|\d+[.)])\s+", "", part).strip() for part in parts)
    return [sentence for sentence in unlisted if sentence]
