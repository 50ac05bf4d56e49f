"""Tells what a person typed from what a host injected, or the person pasted."""

import re

from memtui.store.text.markdown import without_blocks

# Hosts wrap their own text in tags with a hyphen or an underscore, which no HTML element has.
_TAG = re.compile(r"\s*+<([a-z]+[-_][\w-]+|INSTRUCTIONS)(?: [^<>]*)?>")
_APPENDED = re.compile(r"<(system[-_]\w+|hook_context|ide_\w+)>")
_STOP = re.compile(r"\[Request interrupted by user[^\]]*\]")
# How the fixed messages begin that hosts write in the person's role, with nothing to mark them.
_HOSTS_OWN = (
    *("This session is being continued", "# AGENTS.md instructions", "Caveat: The messages below"),
    *("Another language model started", "Base directory for this skill", "<task-notification>"),
    *("Implement the following plan:", "Operation stopped by hook", "Stop hook feedback"),
    *("Unknown skill:", "Unknown slash command", "[Image: ", "Tool loaded.", "[memtui]"),
    *("Continue from where you left off", "The user wants to clarify these questions"),
    *("@agent Continue", "@agent Try Again", "System: Please continue."),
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


def is_stop(text: str) -> bool:
    """Whether a message is the host's notice that the person stopped the agent."""
    return bool(_STOP.match(text.lstrip()))


def without_injections(text: str) -> str:
    """Return a message less what the host put around it. A slash command leaves its arguments."""
    text, start = text.strip(), 0
    if stop := _STOP.match(text):
        start = stop.end()
    while (tag := _TAG.match(text, start)) and (end := text.find(f"</{tag[1]}>", tag.end())) >= 0:
        if tag[1] == "command-args":
            return text[tag.end() : end].strip()
        if tag[1] == "task-notification":
            return ""
        start = end + len(f"</{tag[1]}>")
    text = text[start:].lstrip()
    if text.startswith(_HOSTS_OWN):
        return ""
    while (start := text.rfind("</")) >= 0 and (
        tag := _APPENDED.fullmatch(f"<{text[start + 2 :]}")
    ):
        if tag[0] not in text:
            break
        text = text[: text.rindex(tag[0])].rstrip()
    if text.startswith(("# Context from my IDE", "# Files mentioned by the user")):
        text = re.split(r"(?im)^#+ my request(?: for \w+)?:", text, maxsplit=1)[-1]
    return text.partition("\n[memtui]")[0].strip()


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
