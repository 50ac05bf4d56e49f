"""Tells what a person typed from what a host injected."""

import re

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
